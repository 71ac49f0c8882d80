"""Pins and drops, by which a task overrides the selector."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec import Struct

from recall.model.briefing import Decision, Reason
from recall.model.errors import InputError
from recall.model.item import Item, names_item
from recall.model.kinds import GUIDANCE_PREFIX
from recall.model.task import Task
from recall.text.phrases import did_you_mean, listing


class Overrides(Struct, frozen=True):
    """The ids of the items that the task pins and drops."""

    pins: frozenset[str]
    drops: frozenset[str]

    def pin_in(self, item: Item) -> bool:
        """Whether the item or one of its parts is pinned."""
        return any(candidate.id in self.pins for candidate in (item, *item.parts))

    def apply(self, decision: Decision, whole: Item) -> Decision:
        """An override of a section wins over one of its whole file."""
        item = decision.item
        named = item.id if item.id in self.pins or item.id in self.drops else whole.id
        if named in self.pins:
            return _pinned(decision, named)
        if named in self.drops:
            return _dropped(decision, named)
        return decision


def resolve_overrides(task: Task, items: Iterable[Item]) -> Overrides:
    """Look up the names that the task pins and drops. Raises InputError for a bad one."""
    if not task.pins and not task.drops:
        return Overrides(frozenset(), frozenset())
    known = {each.id: each for item in items for each in (item, *item.parts)}
    pins = frozenset(find_item(name, known).id for name in task.pins)
    drops = frozenset(find_item(name, known).id for name in task.drops)
    if both := sorted(pins & drops):
        raise InputError(f"{listing(both)} is both pinned and dropped", hint="Keep one.")
    for item in map(known.__getitem__, sorted(drops)):
        if item.undroppable:
            raise InputError(f"{item.name} cannot be dropped: {item.undroppable}")
    return Overrides(pins, drops)


def stale_drops(task: Task, items: Sequence[Item]) -> list[str]:
    """The task's drops that name no item."""
    ids = [each.id for item in items for each in (item, *item.parts)] if task.drops else []
    return [name for name in task.drops if not any(names_item(name, each) for each in ids)]


def find_item(name: str, known: dict[str, Item]) -> Item:
    """Find an item by its id, or by the id without its prefix."""
    if name in known:
        return known[name]
    for item_id in (GUIDANCE_PREFIX + name, *sorted(i for i in known if names_item(name, i))):
        if item_id in known:
            return known[item_id]
    names = {item.name for item in known.values()}
    hint = did_you_mean(name, known if ":" in name else names, "`recall explain` lists the ids.")
    raise InputError(f"no item has the id '{name}'", hint=hint)


def _pinned(decision: Decision, named: str) -> Decision:
    if decision.selected:
        return replace(decision, pinned=True, why=f"{decision.why}; the task also pins it")
    return replace(
        decision,
        reason=Reason.EXPLICIT,
        brief="pinned",
        why=f"the task pins it, although {decision.why}",
        how=f"explicit override: --pin {named}",
        remedy="",
        pinned=True,
    )


def _dropped(decision: Decision, named: str) -> Decision:
    otherwise = f"although {decision.why}" if decision.selected else f"and {decision.why}"
    return replace(
        decision,
        reason=Reason.DROPPED,
        brief="dropped",
        why=f"the task drops it, {otherwise}",
        how=f"explicit override: --drop {named}",
        remedy="Take the drop back.",
    )

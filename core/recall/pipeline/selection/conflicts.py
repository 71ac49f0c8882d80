"""What stops a compile: selected items that are broken, or that contradict each other."""

from collections.abc import Iterator, Sequence

from recall.model.briefing import Decision
from recall.model.errors import Blocked, RecallError
from recall.model.item import Item
from recall.model.kinds import GUIDANCE, REJECTION, RETIRED
from recall.text.phrases import listing

_MAX_NAMED = 5


def require_sound(decisions: Sequence[Decision]) -> None:
    """Raise one error that names every cause, so that they can be mended in one go."""
    faults = [d.item.fault for d in decisions if d.selected and d.item.fault]
    faults += _contradictions(decisions)
    for fault in faults:
        if len(faults) == 1 or not isinstance(fault, Blocked):
            raise type(fault)(fault.problem, fault.location, fault.hint)
    if faults:
        first, *others = faults
        also = [f"Also: {fault}" for fault in others[:_MAX_NAMED]]
        also += [f"And {len(others) - _MAX_NAMED} more."] * (len(others) > _MAX_NAMED)
        raise Blocked(first.problem, first.location, "\n".join([first.hint, *also]))


def _target(item: Item) -> str:
    """Many rules may be written into one Markdown file, so that is no clash."""
    target = item.learning.target if item.learning else ""
    return "" if target.lower().endswith(".md") else target


def _contradictions(decisions: Sequence[Decision]) -> Iterator[RecallError]:
    claims: dict[str, list[Item]] = {}
    for decision in decisions:
        if decision.selected and decision.item.kind is GUIDANCE and _target(decision.item):
            claims.setdefault(_target(decision.item), []).append(decision.item)
    for target, items in claims.items():
        if len(items) > 1:
            names = listing([item.name for item in items], len(items))
            hint = f"Retire one, narrow a scope, or drop one. See also {items[1].source}."
            yield Blocked(f'{names} give different guidance on "{target}"', items[0].source, hint)
    for closed in (d.item for d in decisions if d.applies and d.item.kind in (REJECTION, RETIRED)):
        for item in claims.get(_target(closed), ()):
            if not _same_pattern(item, closed):
                fate = "rejected" if closed.kind is REJECTION else "retired"
                problem = (
                    f'{item.name} is about "{_target(item)}", for which {closed.name} was {fate}'
                )
                hint = f"Settle which holds, or drop {item.name}. See also {closed.source}."
                yield Blocked(problem, item.source, hint)


def _same_pattern(item: Item, other: Item) -> bool:
    """A proposal that was rejected as a duplicate of this one does not contradict it."""
    keys = {each.learning.pattern_key for each in (item, other) if each.learning}
    return len(keys) == 1 and keys != {""}

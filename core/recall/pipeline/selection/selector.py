"""The order in which the rules of selection apply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import Struct

from recall.model.briefing import Decision, FactDecision, Reason
from recall.model.item import Fact, Home, Item
from recall.model.kinds import GUIDANCE_PREFIX, PRECEDENT
from recall.model.precedents import covering
from recall.model.scope import Follows
from recall.model.task import Task
from recall.pipeline.selection.budget import TokenCounter, fit
from recall.pipeline.selection.conflicts import require_sound
from recall.pipeline.selection.duplicates import without_twin_sections, without_twins
from recall.pipeline.selection.overrides import Overrides, resolve_overrides
from recall.pipeline.selection.pointers import with_pointers
from recall.pipeline.selection.precedence import settle
from recall.pipeline.selection.scope import match
from recall.pipeline.selection.subject import Subject


class Selection(Struct, frozen=True):
    decisions: tuple[Decision, ...]
    facts: tuple[Fact, ...]
    fact_decisions: tuple[FactDecision, ...]


def select(
    items: Sequence[Item], subject: Subject, task_fact: Fact, scales: TokenCounter
) -> Selection:
    """One decision for each item, or for each of its parts. Raises if the task is blocked."""
    overrides = resolve_overrides(subject.task, items)
    wholes = without_twins([_in_force(match(item, subject)) for item in items], subject, overrides)
    decisions = [part for whole in wholes for part in _overridden(whole, overrides)]
    decisions, fact_decisions = _by_precedence(
        with_pointers(without_twin_sections(decisions)), task_fact
    )
    homes = _whole_homes(decisions)
    while True:
        standing = _with_warnings(
            [_exclude_if_already_in_file(decision, homes) for decision in decisions]
        )
        require_sound(standing)
        standing = [_unless_covered(decision, standing) for decision in standing]
        fitted = fit(standing, subject.task.budget, scales, _with_warnings)
        # Guidance may stay at home only if the budget leaves that home whole.
        if homes <= (kept := _whole_homes(fitted)):
            break
        homes &= kept
    beaten = {name for decision in fact_decisions for name in decision.superseded_ids}
    facts = {task_fact.id: task_fact}
    for decision in fitted:
        if decision.item.fact and _keeps_its_fact(decision):
            facts[decision.item.fact.id] = decision.item.fact
    surviving = tuple(facts[name] for name in sorted(facts.keys() - beaten))
    return Selection(tuple(fitted), surviving, tuple(fact_decisions))


def _keeps_its_fact(decision: Decision) -> bool:
    """What spares system.md a text leaves the facts whole. Precedence or a drop removes one."""
    spared = decision.reason in (Reason.OVER_BUDGET, Reason.SUPERSEDED, Reason.COVERED)
    unrendered = decision.item.kind is PRECEDENT and decision.reason is Reason.INACTIVE
    return decision.selected or spared or unrendered


def _in_force(decision: Decision) -> Decision:
    inactive = decision.item.inactive
    # The shared format calls a constraint inactive only where it would have applied.
    if inactive is None or (decision.item.commands and not decision.applies):
        return decision
    how = f"read {decision.item.source}"
    return replace(
        decision,
        reason=Reason.INACTIVE,
        brief=inactive.brief,
        why=inactive.why,
        how=how,
        remedy=inactive.remedy,
    )


def _overridden(decision: Decision, overrides: Overrides) -> Iterator[Decision]:
    """A file that stays out is one decision; one that comes in is a decision for each section."""
    whole = decision.item
    comes_in = decision.selected and whole.id not in overrides.drops
    if whole.parts and (comes_in or overrides.pin_in(whole)):
        for part in whole.parts:
            yield overrides.apply(replace(decision, item=part), whole)
    else:
        yield overrides.apply(decision, whole)


def _by_precedence(
    decisions: list[Decision], task_fact: Fact
) -> tuple[list[Decision], list[FactDecision]]:
    facts = [(d.item.fact, d.item.source) for d in decisions if d.selected and d.item.fact]
    settled = settle([(task_fact, None), *facts])
    beaten = {name: each for each in settled for name in each.superseded_ids}
    names = {d.item.fact.id: d.item.name for d in decisions if d.item.fact}

    def judged(decision: Decision) -> Decision:
        fact = decision.item.fact
        if not decision.selected or fact is None or fact.id not in beaten:
            return decision
        key, winner = beaten[fact.id].conflict_key, beaten[fact.id].selected_id
        winner = names.get(winner, winner)
        outranked = f"{winner} outranks it on the conflict key '{key}'"
        if decision.pinned:
            why = f"the task pins it, although {outranked}"
            return replace(decision, reason=Reason.EXPLICIT, brief="pinned", why=why)
        return replace(
            decision,
            reason=Reason.SUPERSEDED,
            brief=f"outranked by {winner}",
            why=f"{decision.why}, but {outranked}",
            how=beaten[fact.id].reason,
            remedy=f"Pin it, raise its priority, or drop {winner}.",
        )

    return list(map(judged, decisions)), settled


def _whole_homes(decisions: Sequence[Decision]) -> set[Home]:
    homes = {d.item.home for d in decisions if d.item.home}
    return homes - {d.item.home for d in decisions if not d.selected or d.stand_in is not None}


def _exclude_if_already_in_file(decision: Decision, homes: set[Home]) -> Decision:
    home = decision.item.learning.applied_to if decision.item.learning else None
    if home not in homes or home is None or decision.pinned or not decision.selected:
        return decision
    return replace(
        decision,
        reason=Reason.CANONICAL_HOME_LOADED,
        brief=f"already in {home.file}",
        why=f"it was applied to {home.file}, which is in the briefing and unchanged since",
        how=f"compared the hash of {home.file} with the one recorded",
        remedy="Pin it to repeat it.",
    )


def _unless_covered(decision: Decision, decisions: list[Decision]) -> Decision:
    item = decision.item
    if item.kind is not PRECEDENT or decision.pinned or decision.reason is Reason.DROPPED:
        return decision
    if not (item.learning and (name := covering(item, decisions))):
        return decision
    return replace(
        decision,
        reason=Reason.COVERED,
        brief=f"covered by {name}",
        why=f"{name} is selected, and is about the same pattern, {item.learning.pattern_key}",
        how="compared its pattern_key with those of the selected guidance",
        remedy="Pin it to get both.",
    )


def _with_warnings(decisions: list[Decision]) -> list[Decision]:
    """An item that follows another is in exactly when that one is."""
    selected: dict[str, str] = {}
    for item in (decision.item for decision in decisions if decision.selected):
        selected[item.id] = item.name
        if item.learning and item.learning.source_proposal:
            selected.setdefault(GUIDANCE_PREFIX + item.learning.source_proposal, item.name)

    def followed(decision: Decision) -> Decision:
        trigger = decision.item.scope[0] if decision.item.scope else None
        if not isinstance(trigger, Follows) or decision.pinned:
            return decision
        if trigger.item_id not in selected:
            return match(decision.item, Subject(Task())) if decision.selected else decision
        name = selected[trigger.item_id]
        why = f"{name} is selected, and an earlier task found it harmful"
        how = f"follows {trigger.item_id}"
        return Decision(
            decision.item, Reason.OUTCOME_WARNING, f"about {name}", why, how, applies=True
        )

    return list(map(followed, decisions))

"""A text is given once, however many files hold it."""

from dataclasses import replace

from recall.model.briefing import Decision, Reason
from recall.model.item import Item
from recall.pipeline.selection.overrides import Overrides
from recall.pipeline.selection.subject import Subject
from recall.text.phrases import listing


def without_twins(
    decisions: list[Decision], subject: Subject, overrides: Overrides
) -> list[Decision]:
    """Each text once, and not at all if the agent reads it by itself."""
    agent = subject.task.agent
    twins: dict[str, list[int]] = {}
    for index, decision in enumerate(decisions):
        if decision.selected:
            twins.setdefault(decision.item.twin_key or decision.item.id, []).append(index)
    result = list(decisions)
    for group in twins.values():
        first, *others = sorted(
            group,
            key=lambda i: (
                not overrides.pin_in(decisions[i].item),
                agent not in decisions[i].item.loaded_by,
                not decisions[i].item.undroppable,
                decisions[i].item.fact is None,
            ),
        )
        kept = decisions[first]
        for index in others:
            result[index] = _twin_of(decisions[index], kept.item, kept.item.id in overrides.drops)
        if others:
            copies = listing([decisions[index].item.source.file for index in others])
            nearness = max(decisions[index].nearness for index in group)
            result[first] = replace(
                kept, why=f"{kept.why}; the same text is in {copies}", nearness=nearness
            )
        if agent in kept.item.loaded_by:
            result[first] = _loaded(kept, str(agent))
    return result


def without_twin_sections(decisions: list[Decision]) -> list[Decision]:
    """Files that are near copies of each other share whole sections."""
    first: dict[str, Decision] = {}
    result = []
    for decision in decisions:
        key, dropped = decision.item.twin_key, decision.reason is Reason.DROPPED
        stands = key and (decision.selected or (dropped and decision.applies))
        kept = first.setdefault(key, decision) if stands else decision
        repeated = kept is not decision and decision.selected and not decision.pinned
        result.append(_twin_of(decision, kept.item, not kept.selected) if repeated else decision)
    return result


def _twin_of(decision: Decision, kept: Item, dropped: bool) -> Decision:
    """A drop is about the text, so no twin steps in for the item that was dropped."""
    given_once = "Nothing is missing: the text is given once."
    return replace(
        decision,
        reason=Reason.SUPERSEDED,
        brief=f"same as {kept.name}",
        why=f"it applies, but {kept.name} has the same text" + " and is dropped" * dropped,
        how=f"compared its text with {kept.source}",
        remedy="Pin it, or take the drop back." if dropped else given_once,
    )


def _loaded(decision: Decision, agent: str) -> Decision:
    return replace(
        decision,
        reason=Reason.LOADED_BY_AGENT,
        brief=f"{agent} loads it",
        why=f"{agent} reads {decision.item.source.file} by itself when it starts",
        how=f"--agent {agent}",
        remedy="Pin it to repeat it in the briefing.",
    )

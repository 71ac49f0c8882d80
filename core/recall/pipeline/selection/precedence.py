"""Among the items that share a conflict key, one holds."""

from dataclasses import replace

from msgspec import Struct

from recall.model.briefing import Decision, Reason
from recall.model.errors import Blocked, Location
from recall.model.kinds import Contender
from recall.text.phrases import listing


class Settlement(Struct, frozen=True):
    """The result for one conflict key. The names are those of the contenders."""

    key: str
    winner: str
    losers: tuple[str, ...]
    reason: str


def by_precedence(
    decisions: list[Decision], task: Contender | None
) -> tuple[list[Decision], list[Settlement]]:
    """Exclude the items that lose their key, to each other or to the task. A tie blocks."""
    by_key: dict[str, dict[Contender, Location | None]] = {task.key: {task: None}} if task else {}
    item_names: dict[str, str] = {}
    for decision in decisions:
        contender = decision.item.contender
        if contender and decision.selected:
            by_key.setdefault(contender.key, {})[contender] = decision.item.source
            item_names[contender.name] = decision.item.name
    settlements = [_settle(key, by_key[key]) for key in sorted(by_key)]
    lost = {name: settlement for settlement in settlements for name in settlement.losers}
    result = []
    for decision in decisions:
        contender = decision.item.contender
        if contender and decision.selected and contender.name in lost:
            settlement = lost[contender.name]
            winner = item_names.get(settlement.winner, settlement.winner)
            result.append(_outranked(decision, settlement, winner))
        else:
            result.append(decision)
    return result, settlements


def _strength(contender: Contender) -> int:
    return contender.priority * 1000 + contender.rank


def _settle(key: str, sources: dict[Contender, Location | None]) -> Settlement:
    winner, *losers = sorted(sources, key=lambda each: (-_strength(each), each.origin, each.name))
    tied = [each.name for each in (winner, *losers) if _strength(each) == _strength(winner)]
    if len(tied) > 1:
        names = listing(tied, len(tied))
        problem = f"{names} share the conflict key '{key}' and have the same precedence"
        raise Blocked(problem, sources[winner], "Raise the priority of one, or drop one.")
    reason = "single candidate"
    if losers:
        reason = f"highest precedence: {winner.authority} at priority {winner.priority}"
    return Settlement(key, winner.name, tuple(each.name for each in losers), reason)


def _outranked(decision: Decision, settlement: Settlement, winner: str) -> Decision:
    outranked = f"{winner} outranks it on the conflict key '{settlement.key}'"
    if decision.pinned:
        why = f"the task pins it, although {outranked}"
        return replace(decision, reason=Reason.EXPLICIT, brief="pinned", why=why)
    return replace(
        decision,
        reason=Reason.SUPERSEDED,
        brief=f"outranked by {winner}",
        why=f"{decision.why}, but {outranked}",
        how=settlement.reason,
        remedy=f"Pin it, raise its priority, or drop {winner}.",
    )

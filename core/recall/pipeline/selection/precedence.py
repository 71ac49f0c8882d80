"""Among facts that share a conflict key, one survives."""

from collections.abc import Iterable

from recall.model.briefing import FactDecision
from recall.model.errors import Blocked, Location
from recall.model.item import Fact
from recall.model.kinds import RANKS
from recall.text.phrases import listing


def settle(facts: Iterable[tuple[Fact, Location | None]]) -> list[FactDecision]:
    rivals: dict[str, dict[str, tuple[Fact, Location | None]]] = {}
    for fact, source in facts:
        if fact.conflict_key is not None:
            rivals.setdefault(fact.conflict_key, {})[fact.id] = (fact, source)
    return [_settle(key, list(rivals[key].values())) for key in sorted(rivals)]


def _precedence(fact: Fact) -> int:
    return fact.priority * 1000 + RANKS.get(fact.authority, 0)


def _settle(key: str, rivals: list[tuple[Fact, Location | None]]) -> FactDecision:
    rivals.sort(key=lambda rival: (-_precedence(rival[0]), rival[0].source_ref, rival[0].id))
    (winner, source), losers = rivals[0], [fact for fact, _ in rivals[1:]]
    tied = [fact for fact in losers if _precedence(fact) == _precedence(winner)]
    if any(fact.payload != winner.payload for fact in tied):
        names = listing([fact.id for fact in (winner, *tied)], len(tied) + 1)
        problem = f"{names} share the conflict key '{key}' and have the same precedence"
        raise Blocked(problem, source, "Raise the priority of one, or drop one.")
    ranked = f"highest precedence: {winner.authority} at priority {winner.priority}"
    reason = ranked if losers else "single candidate"
    return FactDecision(key, winner.id, tuple(fact.id for fact in losers), reason)

"""Sharing a token budget among the sections of a hand-off."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from recall.model.errors import Blocked
from recall.text.tokens import estimate_tokens

_USUAL_PIECE = 30
"""In tokens. A longer form of twice this size waits as long as a piece of twice its rank."""
_MAX_WEIGHT_FOR_LENGTH = 10
"""That the person said it matters more than all of a log that they pasted."""

# A briefing fits the same pieces to several budgets.
_tokens = lru_cache(maxsize=4096)(estimate_tokens)


class NoticeDoesNotFit(Blocked):
    """The budget cannot hold even the notice that tools may have run."""


class Piece(NamedTuple):
    order: int
    forms: Sequence[str]
    """Shortest first."""


class HandoffSection(Struct, frozen=True):
    heading: str
    weight: float
    """How many of its pieces get in for each piece of a rubric that weighs 1."""
    pieces: Sequence[Piece]
    """The most needed first."""
    total: int = 0
    """How many there were in the conversation, if that is more."""
    separator: str = "\n"


def fit(opening: str, rubrics: Sequence[HandoffSection], budget: int) -> str:
    needed = estimate_tokens(opening + "\n")
    if needed > budget:
        problem = (
            f"the budget is {budget:,} tokens, "
            f"but the notice that tools may have run needs {needed:,}"
        )
        raise NoticeDoesNotFit(problem, hint=f"Raise it to at least {needed:,}.")
    room = budget - needed
    while True:
        text = _lay_out(opening, rubrics, _choose(rubrics, room))
        excess = estimate_tokens(text) - budget
        if excess <= 0:
            return text
        room -= excess  # The sum of the pieces is only close to the whole.


def _choose(rubrics: Sequence[HandoffSection], room: int) -> list[dict[int, str]]:
    """For each rubric, the form of each piece that gets in, by its rank."""
    chosen: list[dict[int, str]] = [{} for _ in rubrics]
    for _, index, rank, level in sorted(_by_priority(rubrics)):
        rubric, taken = rubrics[index], chosen[index]
        # No piece gets in for being small while a more needed one stays out.
        if len(taken) < rank + bool(level):
            continue
        form = rubric.pieces[rank].forms[level]
        cost = _tokens(form) - _tokens(taken.get(rank, "")) + (not level)
        cost += 0 if taken else estimate_tokens(_heading(rubric, 1)) + 2
        if cost <= room:
            taken[rank], room = form, room - cost
    return chosen


def _by_priority(rubrics: Sequence[HandoffSection]) -> Iterator[tuple[float, int, int, int]]:
    """How long each form of each piece has to wait, and where it is."""
    for index, rubric in enumerate(rubrics):
        for rank, piece in enumerate(rubric.pieces):
            wait = (rank + 1) / rubric.weight
            yield wait, index, rank, 0
            for level, form in enumerate(piece.forms[1:], 1):
                size = max(_tokens(form) / _USUAL_PIECE, 2)
                wait = max(wait, (rank + 1) * size / min(rubric.weight, _MAX_WEIGHT_FOR_LENGTH))
                yield wait, index, rank, level


def _lay_out(opening: str, rubrics: Sequence[HandoffSection], chosen: list[dict[int, str]]) -> str:
    blocks = [opening]
    for rubric, taken in zip(rubrics, chosen, strict=True):
        if taken:
            ranks = sorted(taken, key=lambda rank: (rubric.pieces[rank].order, -rank))
            blocks += _heading(rubric, len(taken)), rubric.separator.join(taken[r] for r in ranks)
    return "\n\n".join(blocks) + "\n"


def _heading(rubric: HandoffSection, shown: int) -> str:
    total = max(rubric.total, len(rubric.pieces))
    return f"## {rubric.heading}" + f" ({shown:,} of {total:,})" * (shown < total)

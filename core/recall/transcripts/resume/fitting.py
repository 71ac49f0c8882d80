"""Sharing a token budget among the sections of a hand-off."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from recall.model.errors import Blocked
from recall.text.tokens import estimate_tokens

_USUAL_PIECE_TOKENS = 30
"""A longer form of twice this size waits as long as a piece of twice its rank."""
_MAX_LONG_FORM_WEIGHT = 10
"""That a message is shown matters more than that all of a log pasted into it is."""

# A briefing fits the same pieces to several budgets.
_tokens = lru_cache(maxsize=4096)(estimate_tokens)


class NoticeDoesNotFit(Blocked):
    """The budget cannot hold even the notice that tools may have run."""


class SectionPiece(NamedTuple):
    """One message, call or file of a section, with its place in the text."""

    order: int
    forms: Sequence[str]
    """Shortest first."""


class ResumeSection(Struct, frozen=True):
    heading: str
    weight: float
    """How many of its pieces get in for each piece of a section that weighs 1."""
    pieces: Sequence[SectionPiece]
    """The most needed first."""
    total: int = 0
    """How many there were in the conversation, if that is more."""
    separator: str = "\n"


def fit(opening: str, sections: Sequence[ResumeSection], budget: int) -> str:
    """The opening and as much of the sections as the budget holds, as Markdown."""
    needed = estimate_tokens(opening + "\n")
    if needed > budget:
        problem = (
            f"the budget is {budget:,} tokens, "
            f"but the notice that tools may have run needs {needed:,}"
        )
        raise NoticeDoesNotFit(problem, hint=f"Raise it to at least {needed:,}.")
    room = budget - needed
    while True:
        text = _lay_out(opening, sections, _choose(sections, room))
        excess = estimate_tokens(text) - budget
        if excess <= 0:
            return text
        room -= excess  # The sum of the pieces is only close to the whole.


def _choose(sections: Sequence[ResumeSection], room: int) -> list[dict[int, str]]:
    """For each section, the form of each piece that gets in, by its rank."""
    chosen: list[dict[int, str]] = [{} for _ in sections]
    for _, index, rank, level in sorted(_by_priority(sections)):
        section, taken = sections[index], chosen[index]
        # No piece gets in for being small while a more needed one stays out.
        # A longer form also needs the piece itself to be in already.
        if len(taken) < (rank + 1 if level else rank):
            continue
        form = section.pieces[rank].forms[level]
        cost = _tokens(form) - _tokens(taken.get(rank, ""))
        if not level:
            cost += 1  # The separator before a new piece.
        if not taken:
            cost += estimate_tokens(_heading(section, 1)) + 2
        if cost <= room:
            taken[rank], room = form, room - cost
    return chosen


def _by_priority(sections: Sequence[ResumeSection]) -> Iterator[tuple[float, int, int, int]]:
    """How long each form of each piece has to wait, and where it is."""
    for index, section in enumerate(sections):
        for rank, piece in enumerate(section.pieces):
            wait = (rank + 1) / section.weight
            yield wait, index, rank, 0
            for level, form in enumerate(piece.forms[1:], 1):
                size = max(_tokens(form) / _USUAL_PIECE_TOKENS, 2)
                wait = max(wait, (rank + 1) * size / min(section.weight, _MAX_LONG_FORM_WEIGHT))
                yield wait, index, rank, level


def _lay_out(opening: str, sections: Sequence[ResumeSection], chosen: list[dict[int, str]]) -> str:
    blocks = [opening]
    for section, taken in zip(sections, chosen, strict=True):
        if taken:
            ranks = sorted(taken, key=lambda rank: (section.pieces[rank].order, -rank))
            blocks += _heading(section, len(taken)), section.separator.join(taken[r] for r in ranks)
    return "\n\n".join(blocks) + "\n"


def _heading(section: ResumeSection, shown: int) -> str:
    total = max(section.total, len(section.pieces))
    if shown < total:
        return f"## {section.heading} ({shown:,} of {total:,})"
    return f"## {section.heading}"

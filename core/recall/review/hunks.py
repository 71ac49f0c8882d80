"""The lines in which two versions of a text differ."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from recall.checks.added_lines import split_lines

MAX_COMPARED_LINES = 10_000
"""From a file's first changed line to its last. The comparison can take quadratic time."""
_CONTEXT = 3


class DiffLine(Struct, frozen=True):
    """A line that was added (`+`), removed (`-`), or stands beside such a line (a space)."""

    sign: str
    text: str
    number: int
    """In the old version for a removed line, and in the new one for any other."""


class Hunk(Struct, frozen=True):
    """Changed lines that are close together."""

    header: str
    """As a unified diff has it."""
    lines: tuple[DiffLine, ...]


def hunks(before: str, after: str) -> list[Hunk] | None:
    """None if too many lines would have to be compared."""
    old, new = split_lines(before), split_lines(after)
    skipped = max(_common_prefix_length(old, new) - _CONTEXT, 0)
    old, new = old[skipped:], new[skipped:]
    tail = (
        min(_common_prefix_length(old[::-1], new[::-1]), min(len(old), len(new)) - _CONTEXT)
        - _CONTEXT
    )
    if tail > 0:
        old, new = old[:-tail], new[:-tail]
    if min(len(old), len(new)) > MAX_COMPARED_LINES:
        return None

    def marked(sign: str, texts: list[str], start: int, end: int) -> Iterator[DiffLine]:
        return (DiffLine(sign, texts[at], skipped + at + 1) for at in range(start, end))

    found = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        (_, i, _, j, _), (_, _, i_end, _, j_end) = group[0], group[-1]
        header = f"@@ -{_span(skipped + i, i_end - i)} +{_span(skipped + j, j_end - j)} @@"
        lines: list[DiffLine] = []
        for action, i, i_end, j, j_end in group:
            if action == "equal":
                lines += marked(" ", new, j, j_end)
            else:
                lines += (*marked("-", old, i, i_end), *marked("+", new, j, j_end))
        found.append(Hunk(header, tuple(lines)))
    return found


def unified_lines(before: str, after: str) -> list[str] | None:
    """The hunks as the lines of a unified diff."""
    if (found := hunks(before, after)) is None:
        return None
    lines: list[str] = []
    for hunk in found:
        lines += (hunk.header, *(line.sign + line.text for line in hunk.lines))
    return lines


def _common_prefix_length(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _span(start: int, length: int) -> str:
    """A hunk's range. Lines count from 1, but an empty range names the line before it."""
    return f"{start + 1 if length else start},{length}"

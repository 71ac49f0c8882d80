"""One file's lines, and the functions, sections or cells that can be chosen from it."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from recall.code.parse import parse
from recall.code.parts import PartKind, parts_of
from recall.code.targets.outlines import listed
from recall.model.task import LineRange
from recall.text.secrets import mask_keeping_lines
from recall.text.tokens import estimate_tokens


class NamedLines(Struct, frozen=True):
    """A definition, a section or a notebook's cell."""

    name: str
    kind: str
    lines: LineRange
    depth: int = 0
    """How many definitions stand around it."""


class OpenedFile(Struct, frozen=True):
    path: str
    lines: tuple[str, ...] = ()
    """With secrets masked. There are none if the file may not be shown."""
    named: tuple[NamedLines, ...] = ()
    left_out: str = ""
    """Why it may not be shown."""

    def tokens(self, lines: LineRange) -> int:
        return estimate_tokens("\n".join(self.lines[lines.start - 1 : lines.end]))

    def innermost_at(self, line: int) -> NamedLines | None:
        around = (each for each in self.named if each.lines.start <= line <= each.lines.end)
        return min(around, key=lambda each: each.lines.end - each.lines.start, default=None)


def opened_file(path: str, text: str) -> OpenedFile:
    # Masked first, so that no name holds a secret either.
    text = mask_keeping_lines(text)
    lines = text.removesuffix("\n").split("\n") if text else []
    named = [*_definitions(path, text)] or [*_sections_and_cells(path, text)]
    return OpenedFile(path, tuple(lines), tuple(named))


def _definitions(path: str, text: str) -> Iterator[NamedLines]:
    outline = parse(path, text)
    for depth, found in listed(outline) if outline else ():
        yield NamedLines(found.name, found.kind, LineRange(path, found.line, found.end_line), depth)


def _sections_and_cells(path: str, text: str) -> Iterator[NamedLines]:
    parts = (part for part in parts_of(path, text) if part.kind is not PartKind.WINDOW)
    # A long section comes as several parts of one name.
    for _, group in groupby(parts, key=lambda part: part.name):
        same = list(group)
        yield NamedLines(
            same[0].title, same[0].kind, LineRange(path, same[0].line, same[-1].end_line)
        )

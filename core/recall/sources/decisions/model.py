"""A repository's decisions: files, their sections, and the entries that lead to them."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from msgspec import Struct

from recall.model.errors import Diagnostic, Location
from recall.text.markdown import fenced_lines, heading, slug
from recall.text.secrets import mask

PREFIX = "decision:"


@dataclass(frozen=True, eq=False)
class DecisionRecord:
    """A file, or a section of one: a heading, and all down to the next of its level or higher."""

    id: str
    """The id of its item in a briefing, and its key in a conversation's state."""
    title: str
    source: Location
    level: int
    """0 for a file."""
    own_text: str
    """The text above its first subheading."""
    sections: tuple["DecisionRecord", ...] = ()
    decision_section: "DecisionRecord | None" = None
    """If the file is an architecture decision record, its title and decision alone."""

    def text(self, without: Container[str] = ()) -> str:
        """Its whole text, less the sections whose ids are in `without`."""
        parts = (part.text(without) for part in self.sections if part.id not in without)
        return "\n\n".join(filter(None, (self.own_text, *parts)))

    def walk(self) -> Iterator["DecisionRecord"]:
        """This record, then every section in it at any depth, in order."""
        yield self
        if self.decision_section:
            yield self.decision_section
        for part in self.sections:
            yield from part.walk()


class IndexEntry(Struct, frozen=True, eq=False):
    """A line of the index such as `/when tests fail | flaky`, with the section it leads to."""

    operator: str
    """`when` or `how`; empty for a decision record."""
    trigger: str
    keywords: str
    place: Location
    """Where the entry is written."""
    section: DecisionRecord

    @property
    def name(self) -> str:
        return f"{self.operator} {self.trigger}".lstrip()


class DecisionCatalogue(Struct, frozen=True, eq=False):
    """All the decisions of a repository that can be recalled."""

    entries: tuple[IndexEntry, ...] = ()
    """The entries that lead to a section, in the order of the index."""
    files: Mapping[str, DecisionRecord] = {}
    """Every decision file by path, also those that have no entry."""
    indexed: tuple[str, ...] = ()
    """The files that the index names, or else the records in force."""
    has_index: bool = False
    diagnostics: tuple[Diagnostic, ...] = ()
    """What keeps an entry from being recalled."""
    minor_diagnostics: tuple[Diagnostic, ...] = ()
    """What is untidy but loses no entry. Only doctor reports these."""


# The workbench compiles on every keystroke, and the files seldom change.
@lru_cache(maxsize=1024)
def outline(path: str, text: str) -> DecisionRecord:
    """A file as a tree of sections. Secrets are masked here, once for every output."""
    lines = text.split("\n")
    marks = [(0, 0, path)] + [
        (index, *mark)
        for index, (line, fenced) in enumerate(fenced_lines(text))
        if not fenced and (mark := heading(line))
    ]
    ends = [*(index for index, _, _ in marks[1:]), len(lines)]
    ids, taken = [PREFIX + path], dict[str, int]()
    for _, _, title in marks[1:]:
        name = slug(mask(title)) or "top"
        taken[name] = taken.get(name, 0) + 1
        ids.append(f"{ids[0]}#{name}" + (f"~{taken[name]}" if taken[name] > 1 else ""))
    # From the end, so that each section finds those in it on top of the stack.
    stack: list[DecisionRecord] = []
    for (start, level, title), end, name in reversed(list(zip(marks, ends, ids, strict=True))):
        inner = []
        while stack and stack[-1].level > level:
            inner.append(stack.pop())
        own = mask("\n".join(lines[start:end])).strip("\n").rstrip()
        source = Location(path, start + 1 if level else None)
        stack.append(DecisionRecord(name, mask(title), source, level, own, tuple(inner)))
    return stack[0]

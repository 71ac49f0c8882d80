"""Recalling by topic: the modes, and their passes over the index."""

from enum import StrEnum

from msgspec import Struct

from recall.sources.decisions.library import DecisionRecord, IndexEntry, Library
from recall.sources.decisions.matching import Resemblance, echoed_in, named_in, resembling
from recall.text.phrases import listing

MAX_CLOSE = 12
MAX_LOOSE = 25
MAX_ECHOES = 5
"""In each later pass."""
MAX_PASSES = 4


class Depth(StrEnum):
    """What the command line calls a mode."""

    DEFAULT = "default"
    DEEP = "deep"
    BROAD = "broad"
    ALL = "all"
    EVERYTHING = "everything"

    @property
    def whole_files(self) -> bool:
        return self not in (Depth.DEFAULT, Depth.DEEP)

    @property
    def loose(self) -> bool:
        return self in (Depth.DEEP, Depth.ALL)


class Find(Struct, frozen=True):
    """A text to load, and how it was reached."""

    excerpt: DecisionRecord
    why: str
    pass_number: int = 1
    resemblance: Resemblance | None = None


def by_topic(library: Library, topic: str, mode: Depth = Depth.DEFAULT) -> list[Find]:
    """Each excerpt once, the closest first. What a conversation already has plays no part."""
    if mode is Depth.EVERYTHING:
        return [Find(library.files[path], "it is indexed") for path in library.indexed]
    passes = _Passes(library, mode)
    alike = resembling(library, topic)
    for each in alike[:MAX_LOOSE] if mode.loose else [a for a in alike if a.close][:MAX_CLOSE]:
        passes.take(each.entry, f"the topic says {listing(each.shared, 5)}", each)
    for _ in range(MAX_PASSES - 1 if mode.loose else 0 if mode.whole_files else 1):
        passes.rescan()
    return passes.finds


class _Passes:
    def __init__(self, library: Library, mode: Depth) -> None:
        self.library, self.mode, self.number = library, mode, 1
        self.finds: list[Find] = []
        self._ids: set[str] = set()

    def take(self, entry: IndexEntry, why: str, resemblance: Resemblance | None = None) -> bool:
        """Whether it is new."""
        section = entry.section
        excerpt = self.library.files[section.source.file] if self.mode.whole_files else section
        if is_new := excerpt.id not in self._ids:
            self.finds.append(Find(excerpt, why, self.number, resemblance))
            self._ids.update(part.id for part in excerpt.within())
        return is_new

    def rescan(self) -> None:
        """One more pass, with the text that the last one found."""
        latest = [find.excerpt for find in self.finds if find.pass_number == self.number]
        self.number += 1
        for origin in latest:
            for entry in named_in(self.library, origin.text()):
                self.take(entry, f'"{origin.title}" names it')
        room = MAX_ECHOES if self.mode.loose else 0
        for origin in latest:
            for entry in echoed_in(self.library, origin.text()) if room else ():
                if room and self.take(entry, f'"{origin.title}" speaks of it'):
                    room -= 1

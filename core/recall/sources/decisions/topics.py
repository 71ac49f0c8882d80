"""Recalling by topic: the modes, and their passes over the index."""

from enum import StrEnum

from msgspec import Struct

from recall.sources.decisions.matching import Resemblance, echoed_in, named_in, resembling
from recall.sources.decisions.model import DecisionCatalogue, DecisionRecord, IndexEntry
from recall.text.phrases import listing

MAX_CLOSE_ENTRIES = 12
MAX_LOOSE_ENTRIES = 25
MAX_ECHOES = 5
"""How many entries each later pass may add because loaded text all but repeats their trigger."""
MAX_PASSES = 4


class DecisionMode(StrEnum):
    """How much to load for a topic."""

    DEFAULT = "default"
    DEEP = "deep"
    BROAD = "broad"
    ALL = "all"
    EVERYTHING = "everything"

    @property
    def needs_topic(self) -> bool:
        return self is not DecisionMode.EVERYTHING

    @property
    def whole_files(self) -> bool:
        return self not in (DecisionMode.DEFAULT, DecisionMode.DEEP)

    @property
    def loose(self) -> bool:
        """Whether loosely related entries are loaded too."""
        return self in (DecisionMode.DEEP, DecisionMode.ALL)

    @property
    def passes(self) -> int:
        """How often the index is scanned."""
        if self.loose:
            return MAX_PASSES
        return 1 if self.whole_files else 2


class DecisionHit(Struct, frozen=True):
    """A text to load, and how it was reached."""

    record: DecisionRecord
    why: str
    pass_number: int = 1
    resemblance: Resemblance | None = None


def by_topic(
    catalogue: DecisionCatalogue, topic: str, mode: DecisionMode = DecisionMode.DEFAULT
) -> list[DecisionHit]:
    """Each record once, the closest first. What a conversation already has plays no part."""
    if mode is DecisionMode.EVERYTHING:
        return [DecisionHit(catalogue.files[path], "it is indexed") for path in catalogue.indexed]
    passes = _Passes(catalogue, mode)
    alike = resembling(catalogue, topic)
    close = [each for each in alike if each.close]
    for each in alike[:MAX_LOOSE_ENTRIES] if mode.loose else close[:MAX_CLOSE_ENTRIES]:
        passes.take(each.entry, f"the topic says {listing(each.shared, 5)}", each)
    for _ in range(mode.passes - 1):
        passes.rescan()
    return passes.hits


class _Passes:
    def __init__(self, catalogue: DecisionCatalogue, mode: DecisionMode) -> None:
        self.catalogue, self.mode, self.number = catalogue, mode, 1
        self.hits: list[DecisionHit] = []
        self._ids: set[str] = set()

    def take(self, entry: IndexEntry, why: str, resemblance: Resemblance | None = None) -> bool:
        """Add the entry's section or file to the hits, and say whether it was new."""
        section = entry.section
        record = self.catalogue.files[section.source.file] if self.mode.whole_files else section
        is_new = record.id not in self._ids
        if is_new:
            self.hits.append(DecisionHit(record, why, self.number, resemblance))
            self._ids.update(part.id for part in record.walk())
        return is_new

    def rescan(self) -> None:
        """One more pass, with the text that the last one found."""
        latest = [hit.record for hit in self.hits if hit.pass_number == self.number]
        self.number += 1
        for origin in latest:
            for entry in named_in(self.catalogue, origin.text()):
                self.take(entry, f'"{origin.title}" names it')
        room = MAX_ECHOES if self.mode.loose else 0
        for origin in latest:
            for entry in echoed_in(self.catalogue, origin.text()) if room else ():
                if room and self.take(entry, f'"{origin.title}" speaks of it'):
                    room -= 1

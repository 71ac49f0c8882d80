"""Turning hits into the text that is sent: nothing twice, and a summary of what is new."""

from collections.abc import Iterable, Set

from msgspec import Struct

from recall.sources.decisions.model import DecisionCatalogue, IndexEntry
from recall.sources.decisions.topics import DecisionHit
from recall.text.canonical import JsonObject
from recall.text.phrases import count, one_line
from recall.text.tokens import estimate_tokens


class LoadedRecord(Struct, frozen=True):
    """A hit with the text that is sent for it."""

    hit: DecisionHit
    text: str
    entries: tuple[IndexEntry, ...]
    """The entries whose sections it brings for the first time."""

    @property
    def names(self) -> list[tuple[str, str]]:
        """Each entry with its source. A section that is not indexed stands for itself."""
        record = self.hit.record
        own = [(record.title, str(record.source))] if record.level else []
        return [(entry.name, str(entry.section.source)) for entry in self.entries] or own


class RecalledDecisions(Struct, frozen=True):
    """What one topic or one batch of look-ups gives."""

    loaded: tuple[LoadedRecord, ...] = ()
    skipped: tuple[DecisionHit, ...] = ()
    """What the conversation had before."""

    @property
    def entry_count(self) -> int:
        return sum(len(each.names) for each in self.loaded)

    @property
    def file_count(self) -> int:
        return len({each.hit.record.source.file for each in self.loaded})

    def text(self) -> str:
        return "\n\n".join(f"Source: {e.hit.record.source}\n\n{e.text}" for e in self.loaded)

    def summary(self) -> str:
        entries, files = self.entry_count, self.file_count
        head = f"Recalled {count(entries, 'entry', 'entries')} from {count(files, 'decision file')}"
        lines = [head + (":" if self.loaded else ".")]
        for each in self.loaded:
            number = each.hit.pass_number
            later = f", pass {number}" if number > 1 else ""
            names = each.names or [("the whole file", str(each.hit.record.source))]
            lines += (f"- {one_line(name)} ({source}{later})" for name, source in names)
        return "\n".join(lines)

    def json(self) -> JsonObject:
        return {
            "entries": self.entry_count,
            "files": self.file_count,
            "loaded": list(map(_json, self.loaded)),
            "skipped": [hit.record.id for hit in self.skipped],
        }


def was_given(given: Set[str], item_id: str) -> bool:
    """Whether a conversation has a decision, by itself or with its whole file."""
    return item_id in given or item_id.rpartition("#")[0] in given


def load(
    catalogue: DecisionCatalogue, hits: Iterable[DecisionHit], given: set[str]
) -> RecalledDecisions:
    """The text of each hit that is not in `given`, to which its id is then added.

    A file is never cut, even if its sections were given.
    """
    unique: dict[str, DecisionHit] = {}
    for hit in hits:
        unique.setdefault(hit.record.id, hit)
    nested = {part.id for hit in unique.values() for part in list(hit.record.walk())[1:]}
    entries = {entry.section.id: entry for entry in reversed(catalogue.entries)}
    loaded, skipped = [], []
    for hit in (hit for name, hit in unique.items() if name not in nested):
        record = hit.record
        if was_given(given, record.id):
            skipped.append(hit)
        else:
            new = [part.id for part in record.walk() if part.id not in given]
            text = record.text(given if record.level else ())
            loaded.append(LoadedRecord(hit, text, tuple(entries[i] for i in new if i in entries)))
            given.update(new)
    return RecalledDecisions(tuple(loaded), tuple(skipped))


def _json(each: LoadedRecord) -> JsonObject:
    record = each.hit.record
    return {
        "id": record.id,
        "title": record.title,
        "file": record.source.file,
        "line": record.source.line,
        "entries": [entry.name for entry in each.entries],
        "pass": each.hit.pass_number,
        "why": each.hit.why,
        "tokens": estimate_tokens(each.text),
        "text": each.text,
    }

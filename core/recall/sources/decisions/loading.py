"""Turning finds into the text that is sent: nothing twice, and a summary of what is new."""

from collections.abc import Iterable, Set

from msgspec import Struct

from recall.sources.decisions.library import IndexEntry, Library
from recall.sources.decisions.topics import Find
from recall.text.canonical import JsonObject
from recall.text.phrases import count, one_line
from recall.text.tokens import estimate_tokens


class Loaded(Struct, frozen=True):
    find: Find
    text: str
    entries: tuple[IndexEntry, ...]
    """Those whose sections it brings for the first time."""

    @property
    def names(self) -> list[tuple[str, str]]:
        """Each entry with its source. A section that is not indexed stands for itself."""
        excerpt = self.find.excerpt
        own = [(excerpt.title, str(excerpt.source))] if excerpt.level else []
        return [(entry.name, str(entry.section.source)) for entry in self.entries] or own


class Recalled(Struct, frozen=True):
    loaded: tuple[Loaded, ...]
    skipped: tuple[Find, ...]
    """What the conversation had before."""

    @property
    def entry_count(self) -> int:
        return sum(len(each.names) for each in self.loaded)

    @property
    def file_count(self) -> int:
        return len({each.find.excerpt.source.file for each in self.loaded})

    def text(self) -> str:
        return "\n\n".join(f"Source: {e.find.excerpt.source}\n\n{e.text}" for e in self.loaded)

    def summary(self) -> str:
        entries, files = self.entry_count, self.file_count
        head = f"Recalled {count(entries, 'entry', 'entries')} from {count(files, 'decision file')}"
        lines = [head + (":" if self.loaded else ".")]
        for each in self.loaded:
            number = each.find.pass_number
            later = f", pass {number}" if number > 1 else ""
            names = each.names or [("the whole file", str(each.find.excerpt.source))]
            lines += (f"- {one_line(name)} ({source}{later})" for name, source in names)
        return "\n".join(lines)

    def json(self) -> JsonObject:
        return {
            "entries": self.entry_count,
            "files": self.file_count,
            "loaded": list(map(_json, self.loaded)),
            "skipped": [find.excerpt.id for find in self.skipped],
        }


def has(given: Set[str], item_id: str) -> bool:
    """Whether a conversation has a decision, by itself or with its whole file."""
    return item_id in given or item_id.rpartition("#")[0] in given


def load(library: Library, finds: Iterable[Find], given: set[str]) -> Recalled:
    """Adds what it loads to `given`. A file is never cut, even if its sections were given."""
    unique: dict[str, Find] = {}
    for find in finds:
        unique.setdefault(find.excerpt.id, find)
    nested = {part.id for find in unique.values() for part in list(find.excerpt.within())[1:]}
    entries = {entry.section.id: entry for entry in reversed(library.entries)}
    loaded, skipped = [], []
    for find in (find for name, find in unique.items() if name not in nested):
        excerpt = find.excerpt
        if has(given, excerpt.id):
            skipped.append(find)
        else:
            new = [part.id for part in excerpt.within() if part.id not in given]
            text = excerpt.text(given if excerpt.level else ())
            loaded.append(Loaded(find, text, tuple(entries[i] for i in new if i in entries)))
            given.update(new)
    return Recalled(tuple(loaded), tuple(skipped))


def _json(each: Loaded) -> JsonObject:
    excerpt = each.find.excerpt
    return {
        "id": excerpt.id,
        "title": excerpt.title,
        "file": excerpt.source.file,
        "line": excerpt.source.line,
        "entries": [entry.name for entry in each.entries],
        "pass": each.find.pass_number,
        "why": each.find.why,
        "tokens": estimate_tokens(each.text),
        "text": each.text,
    }

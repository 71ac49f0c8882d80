"""The decisions that can be recalled: those of the index, or else the decision records."""

from dataclasses import replace

from recall.model.errors import Diagnostic
from recall.model.scope import Topic
from recall.project.reader import Reader
from recall.sources.decisions import INDEX
from recall.sources.decisions.index import read_index
from recall.sources.decisions.model import DecisionCatalogue, DecisionRecord, IndexEntry, outline
from recall.sources.decisions.source import read_records, record_item
from recall.text.secrets import mask


def read_decisions(reader: Reader) -> DecisionCatalogue:
    """What is wrong with the files is in the catalogue's `diagnostics`; nothing is raised."""
    return read_index(reader) if reader.is_file(reader.project.root / INDEX) else _records(reader)


def _records(reader: Reader) -> DecisionCatalogue:
    """A record in force is one entry: its title is the trigger, its decision the keywords."""
    diagnostics: list[Diagnostic] = []
    files: dict[str, DecisionRecord] = {}
    entries: dict[str, IndexEntry] = {}
    for document in read_records(reader, diagnostics):
        item = record_item(document)
        numbered = dict(zip(document.body.lines, document.body.text.split("\n"), strict=False))
        text = "\n".join(numbered.get(line + 1, "") for line in range(document.body.lines[-1]))
        file = files[document.path] = outline(document.path, text)
        if not item.inactive:
            title, decision = mask(item.title), mask(item.content)
            # It has the id of the record's item in a briefing, which holds the same text.
            section = DecisionRecord(item.id, title, item.source, 1, f"# {title}\n\n{decision}")
            subject = next(mask(each.name) for each in item.scope if isinstance(each, Topic))
            entries.setdefault(
                document.body.key, IndexEntry("", subject, decision, file.source, section)
            )
            files[document.path] = replace(file, decision_section=section)
    indexed = tuple(entry.place.file for entry in entries.values())
    return DecisionCatalogue(
        tuple(entries.values()), files, indexed, diagnostics=tuple(diagnostics)
    )

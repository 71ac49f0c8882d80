"""The decisions index: what is in it twice, and what is not in it. Its reader reports the rest."""

from collections.abc import Iterator

from recall.health.finding import Finding, Severity
from recall.health.inventory import RuleInventory
from recall.model.errors import Diagnostic, Location
from recall.sources.decisions import INDEX
from recall.sources.decisions.index import plain_words, read_index
from recall.sources.decisions.model import DecisionCatalogue, DecisionRecord, IndexEntry
from recall.text.phrases import one_line


def check(inventory: RuleInventory) -> Iterator[Finding]:
    if inventory.exists(INDEX):
        catalogue = read_index(inventory.workspace.reader)
        for diagnostic in (*catalogue.minor_diagnostics, *_duplicates(catalogue)):
            yield Finding(Severity.WARNING, diagnostic)
        yield from (Finding(Severity.NOTE, diagnostic) for diagnostic in _unindexed(catalogue))


def _duplicates(catalogue: DecisionCatalogue) -> Iterator[Diagnostic]:
    first: dict[object, IndexEntry] = {}
    for entry in catalogue.entries:
        by_name = first.setdefault(plain_words(entry.name), entry)
        by_section = first.setdefault(entry.section, entry)
        if by_name is not entry:
            problem, hint = f"repeats line {by_name.place.line}", "Reword or remove one of them."
        elif by_section is not entry:
            problem = f"leads to the same section as line {by_section.place.line}"
            hint = "Keep one, and put the other's words after its `|`."
        else:
            continue
        message = f"/{one_line(entry.name, 100)} {problem}"
        yield Diagnostic("duplicate_entry", message, entry.place, hint)


def _unindexed(catalogue: DecisionCatalogue) -> Iterator[Diagnostic]:
    reached = {part.id for entry in catalogue.entries for part in entry.section.walk()}
    for path, file in catalogue.files.items():
        if path not in catalogue.indexed:
            hint = f"Add `## {path}` and its entries to {INDEX}."
            yield Diagnostic("unindexed_file", "is not in the index", Location(path, 1), hint)
            continue
        for section in _unreached_sections(file, reached):
            message = f'no entry leads to "{one_line(section.title, 100)}"'
            hint = f"Add one to {INDEX}, or start the heading with a dot if it only groups."
            yield Diagnostic("unindexed_heading", message, section.source, hint)


def _unreached_sections(outer: DecisionRecord, reached: set[str]) -> Iterator[DecisionRecord]:
    for section in outer.sections:
        if section.level > 1 and not section.title.startswith(".") and section.id not in reached:
            yield section
        yield from _unreached_sections(section, reached)

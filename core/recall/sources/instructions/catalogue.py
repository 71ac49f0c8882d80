"""Every instruction file of a repository, with what it imports and what is wrong with it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from recall.model.errors import Diagnostic
from recall.project.reader import Reader
from recall.sources.instructions.diagnostics import front_matter_diagnostics
from recall.sources.instructions.discovery import candidates, marked_folders
from recall.sources.instructions.document import load
from recall.sources.instructions.imports import Importer, RuleImport
from recall.sources.instructions.rule import Rule, read_rule
from recall.text import paths


@dataclass(slots=True)
class RuleCatalogue:
    rules: list[Rule] = field(default_factory=list)
    """Outer folders first."""
    imports: dict[str, list[RuleImport]] = field(default_factory=dict)
    """By the path of the rule that they start from."""
    diagnostics: dict[str, list[Diagnostic]] = field(default_factory=dict)
    """By the folder whose rules have them."""


def read_catalogue(reader: Reader, task_folders: Iterable[str] = ()) -> RuleCatalogue:
    """Read all instruction files. `task_folders` are searched even for files that git ignores."""
    catalogue, importer = RuleCatalogue(), Importer(reader)
    taken: set[str] = set()
    folders = {"", *task_folders, *marked_folders(reader.file_list())}
    for folder in sorted(folders, key=lambda folder: (paths.depth(folder), folder)):
        diagnostics = catalogue.diagnostics[folder] = []
        for rule in _real_files_first(_rules_in(reader, folder, taken, diagnostics)):
            catalogue.rules.append(rule)
            if rule.in_force and rule.convention.imports:
                catalogue.imports[rule.path] = list(importer.follow(rule, diagnostics))
    return catalogue


def _rules_in(
    reader: Reader, folder: str, taken: set[str], diagnostics: list[Diagnostic]
) -> list[Rule]:
    rules: list[Rule] = []
    replaced: dict[str, str] = {}
    for convention, path in candidates(reader, folder, diagnostics):
        document = None if path in taken else load(reader, path, diagnostics)
        if document is None:
            continue
        taken.add(path)
        if document.body.text or (convention.skills and document.front.fields):
            rule = read_rule(convention, folder, document, diagnostics)
            diagnostics += front_matter_diagnostics(rule)
            rules.append(rule._replace(replaced_by=replaced.get(convention.place, "")))
            replaced[convention.replaces] = path
    return rules


def _real_files_first(rules: list[Rule]) -> list[Rule]:
    """Of duplicates the first is kept, so a file takes the place of the first link to it."""
    places: dict[str, int] = {}
    for place, rule in enumerate(rules):
        places.setdefault(rule.document.real, place)
    return sorted(rules, key=lambda r: (places[r.document.real], r.document.real != r.path))

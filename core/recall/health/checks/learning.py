"""Guidance whose files are gone, and whatever would block a compile once a task selects it."""

from collections.abc import Iterator

from recall.health.checks.patterns import unmatched
from recall.health.finding import Finding, Severity
from recall.health.inventory import RuleInventory
from recall.model.errors import Diagnostic, InputError, Location
from recall.model.item import Item
from recall.model.kinds import CONSTRAINT, GUIDANCE
from recall.model.scope import Paths
from recall.project.decoding import line_of
from recall.sources.documents import DOCUMENT
from recall.text import paths
from recall.text.phrases import listing


def check(survey: RuleInventory) -> Iterator[Finding]:
    for item in survey.items:
        if item.fault:
            message = f"{item.fault.problem}; this stops every compile that selects it"
            place = item.fault.location or item.source
            yield Finding(
                Severity.ERROR, Diagnostic("would_block", message, place, item.fault.hint)
            )
        elif item.kind in (GUIDANCE, CONSTRAINT, DOCUMENT) and not item.inactive:
            yield from _gone(survey, item)


def _gone(survey: RuleInventory, item: Item) -> Iterator[Finding]:
    for trigger in item.scope:
        if isinstance(trigger, Paths):
            gone = [entry for entry in trigger.entries if _is_gone(survey, entry, trigger.base)]
            if gone:
                message = f"the scope of {item.name} names {listing(gone)}, where there is no file"
                hint = "Correct the scope, or retire the rule."
                yield _warning("gone_scope", message, _place(survey, item, "scope"), hint)
    home = item.learning.applied_to if item.learning else None
    if home and home.file:
        path = paths.resolve(survey.workspace.scope_base, home.file)
        if path and _is_gone(survey, path, ""):
            message = f"{item.name} was applied to {home.file}, which is gone"
            hint = "Apply it again, or retire it."
            yield _warning("gone_home", message, _place(survey, item, "target_source_ref"), hint)


def _is_gone(survey: RuleInventory, entry: str, base: str) -> bool:
    readings = {paths.normal(entry), paths.join(base, paths.normal(entry))}
    if any(map(survey.exists, readings)):
        return False
    return unmatched(survey, (*readings, *(f"{reading}/**" for reading in readings)))


def _place(survey: RuleInventory, item: Item, key: str) -> Location:
    workspace = survey.workspace
    try:
        file = workspace.reader.text(workspace.project.path(item.source.file))
    except InputError:
        file = None
    has_key = file and item.kind is not DOCUMENT
    return Location(item.source.file, line_of(file.text, (key,)) if file and has_key else None)


def _warning(code: str, message: str, place: Location, hint: str) -> Finding:
    return Finding(Severity.WARNING, Diagnostic(code, message, place, hint))

"""The learning root: guidance, constraints, and the proposals that were turned down."""

from collections.abc import Iterator

from recall.history.event_log import OUTCOMES
from recall.model.errors import Diagnostic, InputError, Location
from recall.model.item import Item, SourceResult
from recall.model.kinds import GUIDANCE_PREFIX
from recall.sources.learning.constraints import read_constraints
from recall.sources.learning.proposals import (
    json_files,
    read_guidance,
    read_rejections,
    read_retired,
)
from recall.sources.workspace import Workspace
from recall.text.phrases import listing


def read(workspace: Workspace) -> Iterator[SourceResult]:
    items = (*read_active(workspace), *read_rejections(workspace), *read_retired(workspace))
    _report_deleted_rules(workspace, items)
    folders = ("proposals/", "constraints/", "history/")
    yield SourceResult("agent-learning", items, folders, listed=True, required=True)


def read_notes(workspace: Workspace) -> Iterator[SourceResult]:
    if files := json_files(workspace, workspace.learning_root.path / "notes/active"):
        from recall.sources.learning.notes import precedents

        yield from precedents(workspace, files)


def read_active(workspace: Workspace) -> list[Item]:
    """Constraints, then guidance, each in the order of its ids."""
    found: dict[str, Item] = {}
    for items in (read_constraints(workspace), read_guidance(workspace)):
        for item in sorted(items, key=lambda item: item.id):
            if item.id in found:
                problem = f"the id '{item.name}' is also used by {found[item.id].source.file}"
                raise InputError(problem, item.source, "Change one id, or delete one file.")
            found[item.id] = item
    return list(found.values())


def _report_deleted_rules(workspace: Workspace, items: tuple[Item, ...]) -> None:
    known = {item.name for item in items}
    known |= {item.made_from for item in items}
    judged = (key for key in workspace.tallies if key.startswith(GUIDANCE_PREFIX))
    if gone := sorted({key.removeprefix(GUIDANCE_PREFIX) for key in judged} - known):
        place = Location(workspace.project.name(workspace.learning_root.history / OUTCOMES))
        message = f"names {listing(gone)}, which the learning root no longer has"
        hint = "Move a rule to proposals/retired/ instead of deleting it."
        workspace.reader.diagnostics.append(Diagnostic("deleted_rule", message, place, hint))

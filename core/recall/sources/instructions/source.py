"""The files that a repository already has for coding agents: rules and skills."""

from collections.abc import Iterator

from recall.model.item import SourceResult
from recall.sources.instructions.catalogue import read_catalogue
from recall.sources.instructions.discovery import task_folders
from recall.sources.instructions.items import items_of
from recall.sources.workspace import Workspace


def read(workspace: Workspace) -> Iterator[SourceResult]:
    folders = task_folders(workspace.files)
    catalogue = read_catalogue(workspace.reader, folders)
    # A diagnostic in a folder that the task does not touch is for `recall doctor` to report.
    for folder, diagnostics in catalogue.diagnostics.items():
        if folder in folders:
            workspace.reader.diagnostics += diagnostics
    yield SourceResult("instruction-files", tuple(items_of(catalogue)))

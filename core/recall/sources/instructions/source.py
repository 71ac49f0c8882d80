"""The files that a repository already has for coding agents: rules and skills."""

from collections.abc import Iterator

from recall.model.item import SourceResult
from recall.sources.instructions.catalogue import read_catalogue
from recall.sources.instructions.discovery import chain
from recall.sources.instructions.items import items_of
from recall.sources.workspace import Workspace


def read(workspace: Workspace) -> Iterator[SourceResult]:
    folders = chain(workspace.files)
    catalogue = read_catalogue(workspace.reader, folders)
    # A fault in a folder that the task does not touch is for `recall doctor` to report.
    for folder, faults in catalogue.faults.items():
        if folder in folders:
            workspace.reader.diagnostics += faults
    yield SourceResult("instruction-files", tuple(items_of(catalogue)))

"""Accepted memories: context for tasks on their subject, below every rule."""

from collections.abc import Iterator

from recall.model.item import SourceResult
from recall.sources.memories import FOLDER
from recall.sources.workspace import Workspace


def read(workspace: Workspace) -> Iterator[SourceResult]:
    if not workspace.reader.exists(workspace.project.state / FOLDER):
        return
    from recall.sources.memories.items import memory_items

    if items := memory_items(workspace):
        yield SourceResult("memories", items)

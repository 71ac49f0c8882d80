"""The memories and the decisions as they are on disk, read again whenever they change."""

import asyncio
import threading
import time
from collections.abc import Callable

from msgspec import Struct

from recall.api.watching import Watcher
from recall.model.errors import Diagnostic
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.sources.decisions.model import DecisionCatalogue
from recall.sources.decisions.reading import read_decisions
from recall.sources.memories.snapshot import MemorySnapshot, read_snapshot


class MemoryScreenData(Struct, frozen=True):
    snapshot: MemorySnapshot
    catalogue: DecisionCatalogue
    diagnostics: tuple[Diagnostic, ...] = ()


class MemoryScreenReader:
    """It has a watcher of its own, as no briefing reads the proposals."""

    def __init__(self, project: Project) -> None:
        self._project, self._watcher = project, Watcher(project)

    def watch(self, on_change: Callable[[], object]) -> None:
        """`on_change` is called on another thread."""

        def follow() -> None:
            for _ in self._watcher.changes():
                on_change()

        threading.Thread(target=follow, name="memory watcher", daemon=True).start()

    def stop(self) -> None:
        self._watcher.stop()

    async def read(self) -> MemoryScreenData:
        reader, began = Reader(self._project), time.time_ns()
        snapshot, catalogue = await asyncio.to_thread(
            lambda: (read_snapshot(reader), read_decisions(reader))
        )
        self._watcher.follow(reader.inputs, since_ns=began)
        return MemoryScreenData(snapshot, catalogue, (*reader.diagnostics, *catalogue.diagnostics))

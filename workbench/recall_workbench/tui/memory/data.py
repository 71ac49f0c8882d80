"""The memories, proposed rules and decisions on disk, read again whenever they change."""

import asyncio
import threading
import time
from collections.abc import Callable

from msgspec import Struct

from recall.api.decisions import DecisionCatalogue, read_decisions
from recall.api.memories import MemorySnapshot, read_memories
from recall.api.rules import ProposedRule, read_proposed_rules
from recall.api.watching import Watcher
from recall.model.errors import Diagnostic
from recall.project.layout import Project


class MemoryScreenData(Struct, frozen=True):
    snapshot: MemorySnapshot
    catalogue: DecisionCatalogue
    proposed_rules: tuple[ProposedRule, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()


class MemoryScreenReader:
    """Reads the screen's data. It has a watcher of its own, as no briefing reads the proposals."""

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
        began = time.time_ns()
        memories = await asyncio.to_thread(read_memories, self._project)
        decisions = await asyncio.to_thread(read_decisions, self._project)
        proposed = await asyncio.to_thread(read_proposed_rules, self._project)
        inputs = (*memories.inputs, *decisions.inputs, *proposed.inputs)
        self._watcher.follow(inputs, since_ns=began)
        diagnostics = (*memories.diagnostics, *decisions.diagnostics, *proposed.diagnostics)
        return MemoryScreenData(memories.snapshot, decisions.catalogue, proposed.rules, diagnostics)

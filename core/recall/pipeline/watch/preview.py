"""A compile that writes nothing and raises nothing."""

from __future__ import annotations

import os
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import Struct

from recall.model.briefing import Input
from recall.model.errors import RecallError
from recall.model.kinds import FILE_PREFIX, LEAD_PREFIX, MAP_PREFIX
from recall.model.task import Request, Task
from recall.project.layout import Project
from recall.project.reader import Reader

if TYPE_CHECKING:
    from recall.pipeline.render.bundle import Rendering
    from recall.sources.workspace import Workspace


class Preview(Struct, frozen=True):
    request: Request
    task: Task | None
    """The request's task with its brief read, if the compile got that far."""
    rendering: Rendering | None
    error: RecallError | None
    inputs: tuple[Input, ...]
    """Known after a failure too, so that mending the file can clear it."""
    files: tuple[str, ...]
    """The repository's file list."""
    seconds: float
    began_ns: int
    lacks_code: bool
    """The code index was not ready, so this is not yet what a hand-off would hold."""


class _NoPatience(Exception):
    pass


def preview(project: Project, request: Request, patience: float | None = None) -> Preview:
    """With `patience`, the code is left out if its index takes more seconds than that."""
    # Imported here, so that a front end can show itself before the sources are loaded.
    from recall.pipeline.compiler import compile_in
    from recall.pipeline.render.bundle import Rendering
    from recall.sources.workspace import Workspace

    start, began, reader = time.perf_counter(), time.time_ns(), Reader(project)
    task = rendering = error = None
    lacks_code = False

    def watch_the_clock(done: int, total: int) -> None:
        if patience is not None and done < total and time.perf_counter() - start > patience:
            raise _NoPatience

    try:
        workspace = Workspace.open(reader, request, watch_the_clock)
        task = workspace.asked
        lacks_code = patience == 0 and workspace.code.needs_index
        try:
            if not lacks_code:
                workspace.code.gather()
        except _NoPatience:
            lacks_code = True
        if lacks_code:
            workspace = _without_code(workspace)
        rendering = Rendering(compile_in(workspace))
        # Lay it out now, on the caller's thread.
        _ = rendering.tokens, rendering.validation_plan
    except RecallError as failure:
        rendering, error = None, failure
    except Exception as bug:
        # A fault of ours must not take the typed task down with the workbench.
        hint = "Please report it; `recall compile` shows where it happens."
        rendering, error = None, RecallError(f"recall failed on this input: {bug!r}", hint=hint)
    files = reader.file_list()
    seconds = time.perf_counter() - start
    return Preview(
        request, task, rendering, error, reader.inputs, files, seconds, began, lacks_code
    )


def _without_code(workspace: Workspace) -> Workspace:
    """Overrides may name code that is not there yet, so this preview goes without them."""
    task, root = workspace.asked, workspace.project.root

    def standing(names: tuple[str, ...]) -> tuple[str, ...]:
        prefixes = (FILE_PREFIX, LEAD_PREFIX, MAP_PREFIX)
        return tuple(
            n for n in names if not n.startswith(prefixes) and not os.path.isfile(root / n)
        )

    task = replace(task, pins=standing(task.pins), drops=standing(task.drops))
    return replace(workspace, asked=task, use_index=False)

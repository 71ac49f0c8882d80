"""A repository's briefing as a source of context."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from recall.model.errors import Blocked, Location
from recall.model.task import Request, Task
from recall.project.layout import Project
from recall.requests.errors import RequestError
from recall.requests.sources import ContextItem, ContextSource, SourceInput
from recall.requests.values import require_count
from recall.text.tokens import estimate_tokens

BRIEFING_SOURCE, BRIEFING_ITEM = "briefing", "system.md"
_SAFETY_FACTOR = 0.98


def briefing_source(
    repository: str | os.PathLike[str] = ".",
    *,
    task: str | None = None,
    files: Iterable[str] = (),
    order: int = 0,
    max_bytes: int | None = None,
) -> ContextSource:
    """The briefing for `task`, by default the turn's input, compiled to the room that is left."""
    if not os.path.isdir(repository):
        raise RequestError("is not a folder", Location(os.fspath(repository)), "Check the path.")
    if isinstance(files, str):
        raise RequestError("`files` must be a list of paths")
    if max_bytes is not None:
        require_count(max_bytes, 1, "max_bytes")
    project, names = Project.find(Path(repository)), tuple(files)

    def collect(asked: SourceInput) -> list[ContextItem]:
        wanted = Task(id="conversation", description=task or asked.input, files=names)
        return [_fitted(project, wanted, asked, min(asked.room, max_bytes or asked.room))]

    return ContextSource(BRIEFING_SOURCE, collect, order=order)


def _fitted(project: Project, task: Task, asked: SourceInput, room: int) -> ContextItem:
    """Its budget is in tokens and the room in bytes, so each try gives the rate for the next."""
    item = _compiled(project, task, asked)
    while (size := asked.size(item)) > room:
        tokens = int(estimate_tokens(item.content) * room / size * _SAFETY_FACTOR)
        try:
            item = _compiled(project, replace(task, budget=max(tokens, 1)), asked)
        except Blocked:
            # Only the budget differs from a compile that passed. If the item is too large for the
            # request, the report will say so; one that is merely over `max_bytes` must not get in.
            if size <= asked.room:
                raise
            break
    return item


def _compiled(project: Project, task: Task, asked: SourceInput) -> ContextItem:
    # A harness without a briefing need not load the pipeline.
    from recall.pipeline.compiler import compile_briefing
    from recall.pipeline.render.bundle import Rendering
    from recall.pipeline.task_input import with_named_files
    from recall.project.reader import Reader

    request = Request(with_named_files(project, task))
    rendering = Rendering(compile_briefing(Reader(project), request))
    return asked.item(BRIEFING_ITEM, rendering.system_md, version=rendering.digest)

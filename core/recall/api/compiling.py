"""Compiling, with or without writing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from recall.api.arguments import StrPath, checked, moment, project_at
from recall.api.own_sources import OwnSource, adapted
from recall.handoff.write import hand_off, hand_off_new
from recall.model import artifacts
from recall.model.briefing import Briefing
from recall.model.task import Request
from recall.pipeline.compiler import compile_in
from recall.pipeline.render.bundle import Rendering
from recall.pipeline.task_input import new_task_id
from recall.project.reader import Reader
from recall.sources.workspace import Workspace

_UNHASHED = (artifacts.META, artifacts.RECEIPT, artifacts.DRAFT, artifacts.FEEDBACK_DRAFT)


@dataclass(frozen=True, kw_only=True)
class Rendered:
    task_id: str
    bundle_sha256: str
    tokens: int
    """An estimate, of `system_md`."""
    system_md: str = field(repr=False)
    validation_plan: str = field(repr=False)
    briefing: Briefing = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Compilation(Rendered):
    id: str
    folder: Path
    paths: Mapping[str, Path] = field(repr=False)
    """Each artifact by its file name."""


def compile(
    request: Request,
    *,
    cwd: StrPath = ".",
    sources: Mapping[str, OwnSource] | None = None,
    compilation_id: str | None = None,
    now: datetime | None = None,
) -> Compilation:
    """Compile and write the artifacts. Raises InputError, Blocked or WriteError."""
    project, request, own = project_at(cwd), checked(request), adapted(sources or {})
    if request.task.id or request.task_brief:
        written = hand_off(project, request, moment(now), compilation_id, sources=own)
    elif compilation_id:
        named = replace(request.task, id=new_task_id(project, request.task.description))
        request = replace(request, task=named)
        written = hand_off(project, request, moment(now), compilation_id, sources=own)
    else:
        written = hand_off_new(project, request, moment(now), sources=own)
    names = (*written.rendering.hashed_files, *_UNHASHED)
    paths = {name: path for name in names if (path := written.folder / name).exists()}
    fields = _fields(written.rendering)
    return Compilation(id=written.compilation_id, folder=written.folder, paths=paths, **fields)


def preview(
    request: Request, *, cwd: StrPath = ".", sources: Mapping[str, OwnSource] | None = None
) -> Rendered:
    """What `compile` would give, without writing. Raises InputError or Blocked."""
    project, request = project_at(cwd), checked(request)
    if not (request.task.id or request.task_brief):
        named = replace(request.task, id=new_task_id(project, request.task.description))
        request = replace(request, task=named)
    workspace = Workspace.open(Reader(project), request)
    briefing = compile_in(replace(workspace, more_sources=adapted(sources or {})))
    return Rendered(**_fields(Rendering(briefing)))


def _fields(rendering: Rendering) -> dict[str, Any]:
    return {
        "task_id": rendering.briefing.task.id,
        "bundle_sha256": rendering.digest,
        "tokens": rendering.tokens,
        "system_md": rendering.system_md,
        "validation_plan": rendering.validation_plan,
        "briefing": rendering.briefing,
    }

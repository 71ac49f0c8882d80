"""What a program passes in gets the checks that flags and files get."""

import os
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from recall.formats.task_record import RecordFile, record_json
from recall.model.errors import InputError, Location
from recall.model.task import INLINE, RecipeChoice, Request, Task
from recall.project.shapes import validate

StrPath = str | os.PathLike[str]


def moment(now: datetime | None) -> datetime:
    return (now or datetime.now(UTC)).astimezone(UTC)


def checked(request: Request) -> Request:
    """By way of task.json's shape, so that whatever compiles can also be repeated."""
    if not isinstance(request, Request) or not isinstance(request.task, Task):
        raise InputError("the request must be a recall.Request that holds a recall.Task")
    if not all(isinstance(each, RecipeChoice) for each in request.task.recipes or ()):
        raise InputError("'recipes' must hold recall.RecipeChoice values", Location("Task"))
    # Only a brief, or a Contract, says where a task came from.
    task = replace(request.task, source_path=INLINE, governed_run=None)
    data = _plain(record_json(request, asdict(task)))
    data["task"]["id"] = task.id or None
    brief = _plain(request.task_brief)
    if not isinstance(brief, str | None):
        raise InputError("'task_brief' must be a path", Location("Request"))
    clean = validate(RecordFile, data, "Request").request()
    return replace(clean, task_brief=brief, stale_drops_ok=request.stale_drops_ok)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value

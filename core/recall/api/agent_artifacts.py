"""The artifacts that an agent may read. The verification key is not among them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from recall.handoff.read import written_at
from recall.model import artifacts
from recall.model.errors import InputError
from recall.model.task import Request
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.review import report_files as reviews
from recall.text.phrases import did_you_mean, listing

MAX_TASKS_LISTED = 10
REVIEW_REPORT = reviews.REPORT_JSON
_COMPILED = (
    *(artifacts.SYSTEM, artifacts.VALIDATION_PLAN, artifacts.VERIFICATION_PLAN),
    *(artifacts.DRAFT, artifacts.FEEDBACK_DRAFT, artifacts.REPORT),
    *(artifacts.FACTS, artifacts.BUNDLE, artifacts.META),
)
_REVIEWS = (
    *(reviews.REPORT_MARKDOWN, reviews.REPORT_JSON),
    *(reviews.BLINDSPOT_PROMPT, reviews.CODE_PROMPT),
)


def task_folder(project: Project, task_id: str) -> Path:
    folder = project.output_dir(Request(), task_id)
    if not folder.is_dir():
        hint = did_you_mean(task_id, Reader(project).folder(project.outputs), "Call brief first.")
        raise InputError(f"there is no task '{task_id}'", hint=hint)
    return folder


def readable(project: Project, task_id: str) -> dict[str, Path]:
    """A task's artifacts by name. A link could lead to the key, or anywhere, so none counts."""
    folder = Path(os.path.realpath(task_folder(project, task_id)))
    paths = {name: folder / name for name in _COMPILED}
    paths |= {ending: reviews.review_path(folder, task_id, ending) for ending in _REVIEWS}
    return {n: p for n, p in paths.items() if p.is_file() and os.path.realpath(p) == str(p)}


def artifact_path(project: Project, task_id: str, name: str) -> Path:
    paths = readable(project, task_id)
    if name not in paths:
        hint = f"It has {listing(list(paths), len(paths))}." if paths else "Call brief again."
        raise InputError(f"the task {task_id} has no artifact '{name}' for an agent", hint=hint)
    return paths[name]


def artifact_text(project: Project, task_id: str, name: str) -> str:
    return Reader(project).required(artifact_path(project, task_id, name)).text


def recent_artifacts(project: Project) -> Iterator[tuple[str, str]]:
    """The task id and name of each artifact of the latest tasks, the newest first."""
    for folder in list(written_at(Reader(project), artifacts.SYSTEM))[:MAX_TASKS_LISTED]:
        with suppress(InputError):
            yield from ((folder.name, name) for name in readable(project, folder.name))

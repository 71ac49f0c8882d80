"""Earlier tasks, and what each agent really got."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from msgspec import Struct

from recall.formats.page import Page
from recall.formats.task_record import confined, read_record
from recall.history.summaries import logged_compilations
from recall.model import artifacts
from recall.model.errors import InputError
from recall.model.task import Request, Task
from recall.outcomes.draft import Draft
from recall.outcomes.draft_file import draft_bytes, read_draft
from recall.project import atomic
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.project.shapes import validate
from recall.text.canonical import JsonObject


class Stage(StrEnum):
    DRAFTED = "drafted"
    HANDED_OFF = "handed off"
    LOGGED = "logged"


class StoredTask(Struct, frozen=True):
    folder: Path
    request: Request
    stage: Stage
    modified: float


@dataclass(frozen=True)
class Handoff:
    folder: Path
    draft: Draft
    page: Page | None
    """None if a later block removed the bundle, or another tool wrote it."""
    titles: Mapping[str, str]
    logged: bool

    def differs_from(self, page: Page) -> bool:
        """Whether the agent would now be told something else than it was, or nobody knows."""
        then = self.page and replace(self.page, notes=page.notes, new_files=page.new_files)
        return then != page


def stored_tasks(project: Project, learning_root: str | None) -> list[StoredTask]:
    """The tasks in the default folder, newest first. Unreadable ones are passed over."""
    reader = Reader(project)
    logged = logged_ids(reader, learning_root)
    tasks = []
    for folder in (project.outputs / name for name in reader.folder(project.outputs)):
        try:
            tasks.append(_stored_task(reader, folder, logged))
        except (InputError, OSError):
            continue
    return sorted(tasks, key=lambda task: -task.modified)


def written_at(reader: Reader, artifact: str) -> dict[Path, float]:
    """The tasks' folders that hold the artifact, with its time, newest first."""
    outputs, times = reader.project.outputs, {}
    for name in reader.folder(outputs):
        with suppress(OSError):
            times[outputs / name] = os.path.getmtime(outputs / name / artifact)
    return dict(sorted(times.items(), key=lambda pair: -pair[1]))


def read_handoff(project: Project, folder: Path, learning_root: str | None) -> Handoff | None:
    """None if nothing was handed off there."""
    reader = Reader(project)
    if not reader.is_file(reader.allow(folder) / artifacts.DRAFT):
        return None
    draft = read_draft(reader, folder / artifacts.DRAFT)
    try:
        page = validate(
            Page, json_field(reader, folder / artifacts.BUNDLE, "briefing"), artifacts.BUNDLE
        )
    except InputError:
        page = None
    titles = {entry["id"]: entry["title"] for entry in read_explanations(project, folder)}
    logged = draft.compilation_id in logged_ids(reader, learning_root)
    return Handoff(folder, draft, page, titles, logged)


def read_explanations(project: Project, folder: Path) -> list[JsonObject]:
    """The `context_explain` entries of a hand-off; none if recall did not write them."""
    reader = Reader(project)
    entries = json_field(reader, reader.allow(folder) / artifacts.REPORT, "context_explain")
    texts = ("id", "title", "why", "how", "authority_detail", "use_detail", "state_detail")
    return [
        entry
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict)
        and "selected" in entry
        and all(isinstance(entry.get(name), str) for name in texts)
    ]


def stored_request(project: Project, folder: Path) -> Request | None:
    """The task in a folder, as it was last typed or compiled."""
    reader = Reader(project)
    try:
        return _record(reader, folder)[0] if _records(reader, folder) else None
    except (InputError, OSError):
        return None


def change_draft(project: Project, folder: Path, edits: Iterable[Callable[[Draft], Draft]]) -> None:
    """Edit the draft as it now is on disk, so that nobody else's edit is lost."""
    reader = Reader(project)
    reader.required(reader.allow(folder) / artifacts.DRAFT)  # Do not make a folder that is gone.
    with atomic.output_folder(folder):
        draft = read_draft(reader, folder / artifacts.DRAFT)
        for edit in edits:
            draft = edit(draft)
        atomic.replace_files(folder, {artifacts.DRAFT: draft_bytes(draft)}, sync=True)


def _stored_task(reader: Reader, folder: Path, logged: set[str]) -> StoredTask:
    compilation_id = json_field(reader, folder / artifacts.DRAFT, "compilation_id")
    stage = Stage.DRAFTED
    if isinstance(compilation_id, str):
        stage = Stage.LOGGED if compilation_id in logged else Stage.HANDED_OFF
    if _records(reader, folder):
        request, modified = _record(reader, folder)
        return StoredTask(folder, request, stage, modified)
    # The PHP tool leaves no task.json, but its outcome can still be judged here.
    task = Task(folder.name, files=read_draft(reader, folder / artifacts.DRAFT).task_files)
    return StoredTask(folder, Request(task), stage, os.path.getmtime(folder))


def _records(reader: Reader, folder: Path) -> list[Path]:
    """What was typed and what was handed off; failing those, what `--watch` previews."""
    own = filter(reader.is_file, (folder / artifacts.DRAFTED_TASK, folder / artifacts.TASK))
    watched = folder / artifacts.PREVIEW_FOLDER / artifacts.TASK
    return list(own) or [watched] * reader.is_file(watched)


def _record(reader: Reader, folder: Path) -> tuple[Request, float]:
    newest = max(_records(reader, folder), key=os.path.getmtime)
    request = confined(read_record(reader, newest), reader.project)
    task = replace(request.task, id=folder.name)
    return replace(request, task=task, output_dir=None), os.path.getmtime(newest)


def logged_ids(reader: Reader, learning_root: str | None) -> set[str]:
    root = reader.project.learning_root(learning_root)
    if learning_root is not None:
        reader = Reader(reader.project)
        reader.allow(root)
    return logged_compilations(reader, root / "history")


def json_field(reader: Reader, path: Path, name: str) -> Any:
    try:
        data, _ = reader.json(path)
    except InputError:
        return None
    return data.get(name) if isinstance(data, dict) else None

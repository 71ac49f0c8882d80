"""Keeping a task that is typed but not yet handed off, so that quitting loses nothing."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from recall.formats.task_record import record_bytes
from recall.handoff.folder import write_files
from recall.handoff.tasks import stored_request
from recall.model import artifacts
from recall.model.errors import RecallError
from recall.model.task import Request, Task
from recall.pipeline.task_input import new_task_id, task_ids
from recall.project import atomic
from recall.project.layout import Project


class Autosave:
    """Saves one task as it is typed. It never writes into another task's folder."""

    def __init__(
        self, project: Project, folder: Path | None, on_error: Callable[[RecallError], None]
    ) -> None:
        self._project, self._on_error = project, on_error
        self._own = {folder} if folder else set()
        self._folder = folder
        """Where the task was last saved."""
        self._written = self._modified()
        self._failed = False

    def is_taken(self, request: Request) -> bool:
        """Whether the task's id is another task's."""
        folder = self._folder_of(request)
        if folder is None or folder in self._own or not folder.exists():
            return False
        # A brief that was handed off before is opened again with the same id.
        stored = stored_request(self._project, folder) if request.task.source_path else None
        if stored and stored.task == request.task:
            self._own.add(folder)
        return folder not in self._own

    def note_on_id(self, request: Request) -> str:
        """What the person should know about the id that the task now has."""
        if self.is_taken(request):
            kept = f" This one is kept as {self._folder.name}." if self._folder else ""
            return f"Another task has this id.{kept}"
        handed = (f.name for f in sorted(self._own) if (f / artifacts.DRAFT).exists())
        earlier = next((name for name in handed if name != request.task.id), None)
        return f"The hand-off stays under {earlier}." if earlier else ""

    def write(self, request: Request) -> None:
        if self._folder and self._modified() not in (self._written, None):
            # Another window saved there. Both versions are kept.
            self._own.discard(self._folder)
            self._folder = None
        folder = self._folder_of(request)
        if folder is None or self.is_taken(request):
            # The id may be only half typed.
            folder = self._folder or self._project.outputs / new_task_id(self._project)
        try:
            blank = replace(request.task, id="", agent=None) == Task()
            if not blank:
                keep_drafted(self._project, folder, request)
                self._own.add(folder)
            if self._folder and (blank or folder != self._folder):
                forget_drafted(self._folder)
            self._folder = folder
            self._written = self._modified()
        except RecallError as error:
            if not self._failed:
                self._on_error(error)
            self._failed = True

    def handed_off(self, folder: Path, edited_since: bool) -> None:
        self._own.add(folder)
        if not edited_since:
            with suppress(RecallError):
                for each in filter(None, (self._folder, folder)):
                    forget_drafted(each)
            self._folder = folder

    def _modified(self) -> int | None:
        try:
            return (
                (self._folder / artifacts.DRAFTED_TASK).stat().st_mtime_ns if self._folder else None
            )
        except OSError:
            return None

    def _folder_of(self, request: Request) -> Path | None:
        try:
            return self._project.output_dir(replace(request, output_dir=None), request.task.id)
        except RecallError:
            return None


def keep_drafted(project: Project, folder: Path, request: Request) -> None:
    write_files(project, folder, {artifacts.DRAFTED_TASK: record_bytes(request, request.task)})


def forget_drafted(folder: Path) -> None:
    """The folder goes too, if it holds nothing else."""
    with atomic.writing(folder):
        (folder / artifacts.DRAFTED_TASK).unlink(missing_ok=True)
    with suppress(OSError):
        if os.listdir(folder) == [artifacts.LOCK]:
            (folder / artifacts.LOCK).unlink()
            folder.rmdir()


def last_drafted(project: Project) -> Request | None:
    """The latest task that was left under one of this branch's ids and never handed off."""
    folders = takewhile(Path.exists, (project.outputs / name for name in task_ids(project)))
    drafts = [
        folder / artifacts.DRAFTED_TASK
        for folder in folders
        if (folder / artifacts.DRAFTED_TASK).is_file() and not (folder / artifacts.DRAFT).exists()
    ]
    return stored_request(project, max(drafts, key=os.path.getmtime).parent) if drafts else None

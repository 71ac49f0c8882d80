"""Tasks that are typed but not handed off yet."""

import os
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from recall.formats.task_record import record_bytes
from recall.handoff.folder import write_files
from recall.handoff.tasks import stored_request
from recall.model import artifacts
from recall.model.task import Request
from recall.pipeline.task_input import task_ids
from recall.project import atomic
from recall.project.layout import Project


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

"""The tasks in the output folder: finding them again, and saving one that is still being typed."""

from pathlib import Path

from recall.api.conversation_tasks import open_task, unopened_tasks
from recall.handoff import tasks
from recall.handoff.baseline import baseline
from recall.handoff.comparison import Comparison, compare_with_handoff
from recall.handoff.drafted import Autosave, last_drafted
from recall.handoff.earlier import RecordedStart, recorded_start
from recall.handoff.tasks import (
    HandoffToJudge,
    Stage,
    StoredTask,
    change_draft,
    stored_request,
)
from recall.model.task import Request, Task, is_safe_id
from recall.project import git
from recall.project.layout import Project

__all__ = [
    "Autosave",
    "Comparison",
    "HandoffToJudge",
    "Stage",
    "StoredTask",
    "change_draft",
    "compare_with_handoff",
    "read_handoff",
    "start_before_work",
    "stored_tasks",
    "task_to_resume",
]


def stored_tasks(project: Project, learning_root: str | None) -> list[StoredTask]:
    """The tasks in the default folder and those of the latest conversations, newest first."""
    found = [*tasks.stored_tasks(project, learning_root), *unopened_tasks(project)]
    return sorted(found, key=lambda task: -task.modified)


def read_handoff(
    project: Project, folder: Path, learning_root: str | None
) -> HandoffToJudge | None:
    """None if nothing was handed off there."""
    if folder.parent == project.outputs:
        open_task(project, folder.name)
    return tasks.read_handoff(project, folder, learning_root)


def start_before_work(project: Project, folder: Path) -> RecordedStart | None:
    """The starting point of a folder's hand-off, if any work has been done since."""
    start = recorded_start(project, folder)
    if start and start.differs_from(baseline(project, git.untracked_files(project) or ())):
        return start
    return None


def task_to_resume(project: Project, request: Request) -> Request | None:
    """With no flags, the branch's unfinished task; with only an id, the task of that id."""
    task_id = request.task.id
    if request == Request(Task(task_id)) and is_safe_id(task_id):
        open_task(project, task_id)
        return stored_request(project, project.outputs / task_id)
    return last_drafted(project) if request == Request() else None

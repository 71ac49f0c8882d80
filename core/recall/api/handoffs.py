"""The tasks in the output folder: finding them again, and saving one that is still being typed."""

from recall.handoff.drafted import Autosave, last_drafted
from recall.handoff.tasks import (
    HandoffToJudge,
    Stage,
    StoredTask,
    change_draft,
    read_handoff,
    stored_request,
    stored_tasks,
)
from recall.model.task import Request, Task, is_safe_id
from recall.project.layout import Project

__all__ = [
    "Autosave",
    "HandoffToJudge",
    "Stage",
    "StoredTask",
    "change_draft",
    "read_handoff",
    "stored_tasks",
    "task_to_resume",
]


def task_to_resume(project: Project, request: Request) -> Request | None:
    """With no flags, the branch's unfinished task; with only an id, the task of that id."""
    task_id = request.task.id
    if request == Request(Task(task_id)) and is_safe_id(task_id):
        return stored_request(project, project.outputs / task_id)
    return last_drafted(project) if request == Request() else None

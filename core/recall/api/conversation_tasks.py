"""The task of a conversation, which has no folder until an operation is given its id."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from recall.handoff.tasks import Stage, StoredTask
from recall.model.errors import InputError
from recall.model.task import Request
from recall.project.layout import Project

_ID = re.compile(r"[a-z]+-[0-9a-f]{10}")


def open_task(project: Project, task_id: str) -> None:
    """If the id is a conversation's, write its hand-off, unless that is there already."""
    if not _ID.fullmatch(task_id) or os.path.lexists(project.outputs / task_id):
        return
    from recall.activity.finding import find_conversations

    if task_id in find_conversations(project):
        from recall.activity.tasks import open_as_task

        with suppress(InputError):  # Nothing has happened in it, so there is no such task.
            open_as_task(project, task_id)


def unopened_tasks(project: Project) -> Iterator[StoredTask]:
    """The tasks of the latest conversations that have no folder yet."""
    from recall.conversations.conversation_task import task_of
    from recall.conversations.record import Record, recent_names

    for name in filter(_ID.fullmatch, recent_names(project)):
        folder = project.outputs / name
        if not os.path.lexists(folder) and (events := Record(project, name).events()):
            yield StoredTask(
                folder, Request(task_of(name, events)), Stage.HANDED_OFF, events[-1].at
            )

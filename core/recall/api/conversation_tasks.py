"""The task of a conversation, which has no folder until an operation is given its id."""

import os
from collections.abc import Iterator
from contextlib import suppress

from recall.conversations.record import Record, conversation_of_task, recent_names
from recall.handoff.tasks import Stage, StoredTask
from recall.model.errors import InputError
from recall.model.task import Request
from recall.project.layout import Project


def open_task(project: Project, task_id: str) -> None:
    """If the id is of a conversation's task that is due, write its hand-off."""
    conversation = conversation_of_task(task_id)
    if conversation and not os.path.lexists(project.outputs / task_id):
        task_to_judge(project, conversation)


def task_to_judge(project: Project, typed: str) -> str:
    """For a conversation's id, that of its task that is not logged yet. Any other id is kept."""
    if conversation_of_task(typed) != typed:
        open_task(project, typed)
        return typed
    from recall.activity.finding import find_conversations

    if typed in find_conversations(project):
        from recall.activity.opening import open_as_task

        with suppress(InputError):  # Nothing has happened in it, so there is no such task.
            return open_as_task(project, typed)
    return typed


def unopened_tasks(project: Project) -> Iterator[StoredTask]:
    """The tasks of the latest conversations that have no folder yet."""
    from recall.conversations.conversation_task import task_of

    for name in filter(conversation_of_task, recent_names(project)):
        folder = project.outputs / name
        if not os.path.lexists(folder) and (events := Record(project, name).events()):
            yield StoredTask(
                folder, Request(task_of(name, events)), Stage.HANDED_OFF, events[-1].at
            )

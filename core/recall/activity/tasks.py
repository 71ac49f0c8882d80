"""The conversations of a task. Every review and every log asks, and most find none."""

from contextlib import suppress
from pathlib import Path

from recall.activity.finding import find_conversations
from recall.activity.model import Conversation
from recall.conversations.record import conversation_of_task
from recall.handoff.earlier import recorded_start
from recall.model.errors import InputError
from recall.project.layout import Project


def conversations_of_task(project: Project, task_id: str, folder: Path) -> list[Conversation]:
    """For a conversation's task that conversation, and else those that were given the hand-off.

    One that was over before the hand-off's starting point belongs to an earlier use of the id.
    """
    own = conversation_of_task(task_id)
    if own and own in find_conversations(project):
        from recall.activity.listing import conversation_timeline

        with suppress(InputError):
            return [conversation_timeline(project, own).conversation]
    start = recorded_start(project, folder)
    if start is None:
        return []
    since = int(start.at.timestamp())  # A conversation's times are whole seconds.
    if not (found := find_conversations(project, since)):
        return []
    from recall.activity.listing import read_conversations

    active = read_conversations(project, list(found.values()), since, [])
    return [each for each in active if task_id in each.tasks]

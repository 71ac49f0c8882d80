"""The conversations of a task, and the task of a conversation."""

import os
import time
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from recall.activity.finding import DEFAULT_DAYS, find_conversations
from recall.activity.handoff_mentions import without_briefing
from recall.activity.listing import conversation_timeline, list_conversations
from recall.activity.model import Conversation, StepKind
from recall.activity.past import Past
from recall.conversations.conversation_task import ObservedWork, write_task
from recall.conversations.record import Record
from recall.handoff.read import StoredHandoff
from recall.history import event_log
from recall.history.event_log import TASK_OUTCOMES, text_field
from recall.model.errors import InputError
from recall.project.layout import Project
from recall.project.reader import Reader


def conversations_of_task(project: Project, task_id: str, folder: Path) -> list[Conversation]:
    """For a conversation's task that conversation, and else those that were given the hand-off."""
    known = find_conversations(project)
    # Once its task has been judged, a conversation goes on in a task that ends in -2, -3 and so on.
    start, _, number = task_id.rpartition("-")
    own = task_id if task_id in known else start if number.isdigit() else ""
    if own in known:
        with suppress(InputError):
            return [conversation_timeline(project, own).conversation]
    days = DEFAULT_DAYS
    with suppress(OSError):
        days += int(max(time.time() - os.path.getmtime(folder), 0) / 86_400)
    listed = list_conversations(project, days=days).conversations
    given = [each for each in listed if task_id in each.tasks]
    closed = _earlier_use_logged(project, task_id, folder) if given else 0
    return [each for each in given if each.last_active is None or each.last_active >= closed]


def _earlier_use_logged(project: Project, task_id: str, folder: Path) -> float:
    """When an earlier hand-off under this id was logged, with the conversations up to then."""
    stored, times = StoredHandoff.open(project, folder), [0.0]
    with suppress(InputError):
        root = project.learning_root(stored.rule_sources.learning_root)
        for _, event in event_log.events(Reader(project), root / "history" / TASK_OUTCOMES):
            if event.get("compilation_id") == stored.receipt.compilation_id:
                break
            if event.get("task_id") == task_id:
                with suppress(ValueError):
                    times.append(
                        datetime.fromisoformat(text_field(event, "recorded_at")).timestamp()
                    )
    return max(times)


def open_as_task(project: Project, typed: str) -> str:
    """Write a conversation's hand-off unless it has one, and return the id of its task.

    Its rows are what recall gave, and the rules that cover what the agent edited. Raises InputError
    if there is no such conversation, and WriteError.
    """
    timeline = conversation_timeline(project, typed)
    conversation = timeline.conversation
    if os.path.lexists(project.outputs / conversation.id):
        return conversation.id
    with closing(Past(project)) as past:
        commit = (
            past.start_of(conversation.start_commit, conversation.began) if project.is_git else None
        )
    prompts = (step.text for step in timeline.steps if step.kind is StepKind.PROMPT)
    work = ObservedWork(
        prompt=without_briefing(next(prompts, "")),
        edited=conversation.edited,
        rules=frozenset(rule.id for rule in conversation.rules),
        commit=commit,
        began=conversation.began,
    )
    record = Record(project, conversation.id)
    if not record.exists:
        record = Record.of(project, conversation.agent, conversation.session)
    write_task(project, record, work)
    return conversation.id

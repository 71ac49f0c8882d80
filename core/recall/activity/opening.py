"""Opening a conversation as a task, so that it can be reviewed and judged."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import takewhile

from recall.activity.handoff_mentions import without_briefing
from recall.activity.listing import conversation_timeline
from recall.activity.model import StepKind, Timeline
from recall.activity.past import Past
from recall.conversations.conversation_task import ObservedWork, last_written, write_task
from recall.conversations.record import Record, task_ids
from recall.handoff.read import StoredHandoff, logged_ids
from recall.model.errors import InputError
from recall.project.layout import Project
from recall.project.reader import Reader


def open_as_task(project: Project, typed: str) -> str:
    """The id of the conversation's task that is to be judged, whose hand-off is written if need be.

    That is its first task that is not logged. If all are, and the agent has worked since the last
    was written, it is a new one. Raises InputError if there is no such conversation, or
    WriteError.
    """
    timeline = conversation_timeline(project, typed)
    conversation = timeline.conversation
    ids = task_ids(conversation.id)
    opened = list(takewhile(lambda name: os.path.lexists(project.outputs / name), ids))
    if unlogged := next(_unlogged(project, opened), None):
        return unlogged
    record = Record(project, conversation.id)
    if not record.exists:
        record = Record.of(project, conversation.agent, conversation.session)
    written = last_written(record.events()) if opened else None
    work = _work_since(project, timeline, written.at if written else None)
    if opened and not (written and (work.edited or work.prompt)):
        return opened[-1]
    return write_task(project, record, work, len(opened))


def _unlogged(project: Project, names: list[str]) -> Iterator[str]:
    reader, logged = Reader(project), set()
    with suppress(InputError):  # Logging reports a history that cannot be read.
        logged = logged_ids(reader, None) if names else set()
    for name in names:
        if StoredHandoff(reader, project.outputs / name).receipt.compilation_id not in logged:
            yield name


def _work_since(project: Project, timeline: Timeline, since: int | None) -> ObservedWork:
    conversation = timeline.conversation
    steps = [step for step in timeline.steps if since is None or (step.at or 0) > since]
    prompts = (step.text for step in steps if step.kind is StepKind.PROMPT)
    edited = dict.fromkeys(step.files[0] for step in steps if step.kind is StepKind.EDIT)
    rules = (
        r for r in conversation.rules if since is None or not edited.keys().isdisjoint(r.files)
    )
    with closing(Past(project)) as past:
        commit = (
            past.start_of(conversation.start_commit, conversation.began) if project.is_git else None
        )
    return ObservedWork(
        prompt=without_briefing(next(prompts, "")),
        edited=tuple(edited),
        rules=frozenset(rule.id for rule in rules),
        commit=commit,
        began=conversation.began,
    )

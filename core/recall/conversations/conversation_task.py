"""A conversation as a task, so that what it was given can be reviewed and judged.

Most conversations never are, so the hand-off is written from the record when someone opens it.
From then on the hooks add to it.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from msgspec import Struct

from recall.conversations.hook import Hook
from recall.conversations.hosts import HOSTS
from recall.conversations.injected import record_injection
from recall.conversations.injected_file import InjectedItems, injected_bytes, parse_injected
from recall.conversations.record import Began, Event, Gave, Opened, Record, TaskWritten, task_ids
from recall.model.briefing import Briefing, Decision, Reason
from recall.model.errors import Blocked, InputError, WriteError
from recall.model.facts import Fact
from recall.model.task import Request, Task, distinct
from recall.pipeline.compiler import compile_briefing
from recall.project import git
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.text.canonical import JsonObject
from recall.text.phrases import one_line

_MAX_PROMPT_LENGTH = 500


def record_given(
    hook: Hook, briefing: Briefing, text_for: Callable[[str], str], old_seal: str | None = None
) -> str:
    """Note the briefing's selected items, and return the text that gives them.

    `text_for` makes it from the id of their task, which is empty if they cannot be recorded.
    """
    record = hook.record
    task = replace(
        briefing.task, description=one_line(briefing.task.description, _MAX_PROMPT_LENGTH)
    )
    briefing = replace(briefing, task=replace(task, id=record.name, pins=()))
    if not hook.call.conversation:
        return text_for("")
    try:
        with record.locked():
            record.append()  # Its first line, if this is the first event.
            name, written = record.name, last_written(record.events())
            if seal := written.seal if written else old_seal:
                holder = _checkout(hook.project, written)
                name, seal = record_injection(Reader(holder), briefing, seal, hook.now)
                Record(holder, record.name).append(TaskWritten(seal))
            text = text_for(name)
            record.append(Gave(text, json.loads(injected_bytes(briefing)), subagent=hook.subagent))
            record.list_as_recent()
    except (InputError, WriteError) as error:
        hook.diagnostics.append(error.diagnostic("injection_not_recorded"))
        return text_for("")
    return text


class ObservedWork(Struct, frozen=True):
    """What the agent is known to have done, also from the host's transcript."""

    prompt: str
    edited: tuple[str, ...]
    rules: frozenset[str]
    """The ids of the rules that cover the edited files."""
    commit: str | None
    """Where a review starts if the hooks did not see the conversation begin."""
    began: int | None


def write_task(project: Project, record: Record, work: ObservedWork, earlier: int) -> str:
    """Write a conversation's hand-off: what it was given, and the rules that cover its edits.

    `earlier` is the number of tasks that it has had. Returns the task's id. Raises WriteError.
    """
    with record.locked():
        name = next(islice(task_ids(record.name), earlier, None))
        if (project.outputs / name).exists():
            return name
        record.append()  # Its first line names the host, if the hooks have not written it.
        events = record.events()
        # Once there is a task, the hooks add what they give to it.
        given = [] if earlier else list(_given(events))
        task = task_of(record.name, events)
        if not given:
            prompt = one_line(work.prompt, _MAX_PROMPT_LENGTH)
            task = replace(task, description=prompt, files=work.edited)
        reader = Reader(project)
        briefing = _compiled(reader, task)
        # With no agent named, no rule is left out because a host loads it.
        for_edits = Briefing(task, ())
        if work.rules:
            for_edits = _compiled(reader, Task(task.id, files=work.edited))
        decisions = {d.item.id: d for each in given for d in each.decisions}
        for decision in _covering(for_edits, work.rules):
            decisions.setdefault(decision.item.id, decision)
        facts: dict[str, Fact] = {n: fact for each in given for n, fact in each.item_facts.items()}
        briefing = replace(
            briefing,
            decisions=(
                *decisions.values(),
                *(d for d in briefing.excluded() if d.item.id not in decisions),
            ),
            item_facts={**for_edits.item_facts, **briefing.item_facts, **facts},
        )
        began = (e.git for e in events if isinstance(e, Began) and e.checkout == record.checkout)
        start = next(began, None) or _assumed_start(project, work.commit)
        now = datetime.fromtimestamp(work.began, UTC) if work.began else datetime.now(UTC)
        name, seal = record_injection(reader, briefing, None, now, start)
        record.append(TaskWritten(seal))
    return name


def _assumed_start(project: Project, commit: str | None) -> JsonObject:
    """No hook saw the conversation begin, so nothing says what was uncommitted then."""
    state = {"commit": commit, "branch": git.branch(project)}
    return {**state, "dirty_files": [], "dirty_hashes": {}, "assumed": True}


def _compiled(reader: Reader, task: Task) -> Briefing:
    try:
        return compile_briefing(reader, Request(task, no_code=True))
    except (Blocked, InputError):
        return Briefing(task, ())


def _covering(briefing: Briefing, ids: frozenset[str]) -> Iterator[Decision]:
    """The decisions on these rules. No budget applies, as the text goes to no agent."""
    for decision in briefing.decisions:
        if decision.item.id in ids or decision.item.whole_id in ids:
            if decision.selected:
                yield replace(decision, short_form=None)
            elif decision.reason in (Reason.OVER_BUDGET, Reason.TRIMMED):
                why = "it covers a file that the agent edited"
                yield replace(decision, reason=Reason.SCOPE_OVERLAP, brief="edited", why=why)


def task_of(name: str, events: list[Event]) -> Task:
    """The prompts and the files for which the conversation was given something."""
    tasks = [each.task for each in _given(events)]
    host = next((HOSTS.get(each.host) for each in events if isinstance(each, Opened)), None)
    return Task(
        name,
        "\n\n".join(distinct(task.description for task in tasks)),
        files=distinct(file for task in tasks for file in task.files),
        agent=host.agent if host else None,
    )


def _given(events: list[Event]) -> Iterator[InjectedItems]:
    stored = (each.items for each in events if isinstance(each, Gave) and each.items)
    return filter(None, (parse_injected(json.dumps(items).encode()) for items in stored))


def last_written(events: list[Event]) -> TaskWritten | None:
    return next((each for each in reversed(events) if isinstance(each, TaskWritten)), None)


def _checkout(project: Project, written: TaskWritten | None) -> Project:
    """The checkout that holds the conversation's hand-off, if it is still there."""
    if written is None:
        return project
    root = Path(written.checkout) if written.checkout else project.main_root
    other = Project.find(root) if root != project.root and root.is_dir() else project
    return other if other.main_root == project.main_root else project

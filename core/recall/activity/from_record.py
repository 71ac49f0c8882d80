"""The hooks' record of a conversation, as an `Account`."""

from typing import Any

import msgspec
from msgspec import Struct

from recall.activity.account import Account, Change, Event, TurnResult
from recall.activity.handoff_mentions import task_carried, task_named
from recall.activity.model import StepKind
from recall.conversations import record as stored
from recall.model.briefing import IN_PART
from recall.model.kinds import Section
from recall.project.layout import ABSENT
from recall.text.phrases import count
from recall.text.secrets import mask
from recall.text.tokens import estimate_tokens

_LATEST_TIME = 2**35
"""A later one, which no calendar can show, comes from a damaged line."""


class _GivenItem(Struct):
    id: str
    file: str = ""
    section: str = ""


class _GivenDecision(Struct):
    item: _GivenItem
    brief: str = ""
    short_form: str | None = None


class _GivenItems(Struct):
    """The part of injected.json that is needed here."""

    decisions: list[_GivenDecision]


def account_of_record(record: stored.Record) -> Account | None:
    """None if the hooks have noted nothing in it that can be read."""
    read, unread = record.read()
    lines = [each for each in read if 0 <= each.at < _LATEST_TIME]
    unread += len(read) - len(lines)
    times = [each.at for each in lines if not isinstance(each, stored.Opened | stored.TaskWritten)]
    if not times:
        return None
    opened = next((each for each in lines if isinstance(each, stored.Opened)), None)
    commits = (each.git.get("commit") for each in lines if isinstance(each, stored.Began))
    return Account(
        host=opened.host if opened else record.name.rpartition("-")[0],
        session=opened.conversation if opened else "",
        events=_in_order_of_arrival(lines),
        began=min(times),
        last_active=max(times),
        seen_by_hooks=True,
        start_commit=next((each for each in commits if isinstance(each, str)), None),
        gaps=(f"{count(unread, 'line')} of the hooks' record cannot be read",) if unread else (),
    )


def _in_order_of_arrival(lines: list[stored.Event]) -> list[Event]:
    """The events as the agent met them. A warning is written before its call, and comes after."""
    events: list[Event] = []
    warnings: dict[str, Event] = {}
    for line in lines:
        event = _event(line)
        if event is None:
            continue
        event.at, event.subagent, event.by_hooks = line.at, line.subagent, True
        waiting = warnings.pop(line.subagent, None)
        is_call = isinstance(line, stored.Edited | stored.Ran)
        if waiting and not is_call:
            events.append(waiting)
        if isinstance(line, stored.Warned):
            warnings[line.subagent] = event
        else:
            events.append(event)
        if waiting and is_call:
            events.append(waiting)
    return [*events, *warnings.values()]


def _event(line: stored.Event) -> Event | None:
    match line:
        case stored.Prompted():
            task = task_carried(line.text) or task_named(line.text)
            return Event(kind=StepKind.PROMPT, text=mask(line.text), task=task)
        case stored.Gave():
            return _given(line)
        case stored.Read():
            task = task_named(" ".join(line.files))
            return Event(kind=StepKind.READ, files=line.files, task=task)
        case stored.Edited() if line.was:  # Without `was`, it notes that a file was put back.
            change = Change(
                existed=line.was != ABSENT, was=line.was, now=line.now, checkout=line.checkout
            )
            return Event(kind=StepKind.EDIT, files=(line.file,), change=change)
        case stored.Ran():
            text, is_cut = mask(line.command), line.is_cut
            return Event(kind=StepKind.COMMAND, text=text, exit=line.exit, is_cut=is_cut)
        case stored.Denied(to_give=False) | stored.SentBack() | stored.Warned():
            return _objection(line)
        case stored.Checked():
            result = TurnResult(line.rules, line.broken, line.not_checked, line.checkout)
            return Event(kind=None, result=result)
        case stored.Compacted():
            return Event(kind=StepKind.COMPACTION)
    return None


def _objection(line: stored.Denied | stored.SentBack | stored.Warned) -> Event:
    kinds = {stored.Denied: StepKind.DENIED, stored.SentBack: StepKind.SENT_BACK}
    return Event(
        kind=kinds.get(type(line), StepKind.ADDED),
        text=mask(line.text),
        tokens=estimate_tokens(line.text),
        files=line.files if isinstance(line, stored.Denied) else (),
        rules=line.rules,
    )


def _given(line: stored.Gave) -> Event:
    decisions = _decisions(line.items)
    code = (d.item for d in decisions if d.item.section in (Section.CODE, Section.LEADS))
    return Event(
        kind=StepKind.ADDED,
        text=mask(line.text),
        tokens=estimate_tokens(line.text),
        files=tuple(dict.fromkeys(item.file for item in code if item.file)),
        # A short form is a pointer to the text, which is not the text.
        rules=tuple(each.item.id for each in decisions if each.short_form is None),
        shortened=tuple(d.item.id for d in decisions if d.brief.startswith(IN_PART)),
        task="" if line.items else task_carried(line.text),
    )


def _decisions(items: Any) -> list[_GivenDecision]:
    try:
        return msgspec.convert(items, _GivenItems).decisions
    except msgspec.ValidationError:
        return []

"""Answering a prompt with what it makes relevant and the conversation does not have yet."""

import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from recall.conversations.addendum import addendum, files_note
from recall.conversations.conversation import Conversation
from recall.conversations.events import HookReply
from recall.conversations.hosts import HOOK_CAP, Host
from recall.conversations.injected import record_injection
from recall.conversations.small_talk import is_searchable, telling_words
from recall.formats.page import EMPTY_PAGE, Entry
from recall.model.briefing import Briefing, Decision, Reason
from recall.model.errors import Blocked, Diagnostic, InputError, WriteError
from recall.model.kinds import Section
from recall.model.task import Request, Task
from recall.pipeline.compiler import compile_in
from recall.pipeline.index_wait import IndexWait, wait_for_index
from recall.pipeline.render.page import entry
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.sources.workspace import Workspace
from recall.text.canonical import json_size
from recall.text.markdown import code
from recall.text.phrases import count, one_line
from recall.text.secrets import mask

INDEX_WAIT = IndexWait(seconds=1.0, files=150)
_NOTE_CAP = 500
_BODY_CAP = HOOK_CAP - _NOTE_CAP - 250


def on_prompt(
    reader: Reader,
    task: Task,
    host: Host,
    conversation: Conversation,
    now: datetime,
    diagnostics: list[Diagnostic],
) -> HookReply:
    search = bool(task.files) or is_searchable(telling_words(task.description))
    try:
        briefing = _compiled(reader, task, search)
    except (Blocked, InputError) as error:
        problem = (
            f"recall could not compile this repository's rules: {one_line(mask(str(error)), 900)}"
        )
        advice = "So it gave none of them. Tell the person, and change no rule to get past this."
        new = conversation.first_time(problem)
        return HookReply(f"{problem}\n\n{advice}", problem) if new else HookReply()
    diagnostics += briefing.diagnostics
    conversation.add_files(task.files)
    briefing, body = _only_new(briefing, host, conversation)
    if not body:
        return HookReply()
    opening = "recall found this in the repository for the prompt. It does not widen the request."
    message = f"recall added {count(sum(1 for _ in briefing.selected()), 'item')}"
    try:
        name, conversation.handoff_key = record_injection(
            reader, briefing, conversation.handoff_key, now
        )
        opening += f" To review and log what it adds, use the task {code(name)}."
        message += f"; see the task {name}"
    except (InputError, WriteError) as error:
        diagnostics.append(error.diagnostic("injection_not_recorded"))
        message += f", and could not record that: {one_line(str(error), 150)}".rstrip(".")
    return HookReply(f"{opening}\n\n{body}", f"{message}.")


def _compiled(reader: Reader, task: Task, search: bool) -> Briefing:
    workspace = replace(Workspace.open(reader, Request(task)), use_index=search)
    workspace, lacks_code = wait_for_index(workspace, INDEX_WAIT)
    if lacks_code:
        _index_in_background(reader.project)
    return compile_in(workspace)


def _index_in_background(project: Project) -> None:
    """Start a process that outlives the hook. A second one waits for the first."""
    with suppress(OSError):
        subprocess.Popen(
            [sys.executable, "-X", "utf8", "-P", "-m", "recall.api.code"],
            cwd=project.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=os.name != "nt",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _only_new(briefing: Briefing, host: Host, conversation: Conversation) -> tuple[Briefing, str]:
    """The briefing with only what is added selected, and its text, which now counts as given."""
    decisions = {decision.item.id: decision for decision in briefing.decisions}
    entries: list[Entry] = []
    for decision in briefing.selected():
        decision, shown = _within_cap(decision, briefing)
        if why := _why_agent_has(decision, shown, briefing.task, host, conversation):
            decision = _not_given(decision, Reason.LOADED_BY_AGENT, "the agent has it", why)
        else:
            entries.append(shown)
        decisions[shown.id] = decision
    nearness = {each.id: decisions[each.id].nearness for each in entries}
    part = addendum(replace(EMPTY_PAGE, entries=tuple(entries)), _BODY_CAP, nearness)
    for each in part.entries:
        conversation.add(each, whole=decisions[each.id].short_form is None)
    for each in part.left_out:
        why = f"a hook may add no more than {HOOK_CAP:,} bytes"
        decisions[each.id] = _not_given(decisions[each.id], Reason.OVER_BUDGET, "no room", why)
    cut = [d for d in decisions.values() if d.reason in (Reason.OVER_BUDGET, Reason.DROPPED)]
    rules = [d.item.source.file for d in cut if not d.item.is_code]
    body = f"{part.text}\n\n{files_note(rules, _NOTE_CAP)}".rstrip() if part.text else ""
    return replace(briefing, decisions=tuple(decisions.values())), body


def _within_cap(decision: Decision, briefing: Briefing) -> tuple[Decision, Entry]:
    """An item that could never fit is given in a shorter form, or as a pointer."""
    for short_form in (decision.short_form, *decision.item.shorter, ""):
        form = replace(decision, short_form=short_form)
        shown = entry(form, briefing.tallies.get(decision.item.id))
        if json_size(shown.text + shown.lead) < _BODY_CAP - 1000:
            break
    return form, shown


def _why_agent_has(
    decision: Decision, shown: Entry, task: Task, host: Host, conversation: Conversation
) -> str:
    file = decision.item.source.file
    if conversation.has(shown):
        return "the conversation was given it before"
    if host.lists_skill(file):
        return f"{host.title} lists that skill by itself"
    if shown.section is Section.CODE and file in task.files:
        return "the prompt names the file, so the agent opens it"
    if shown.section is Section.LEADS and conversation.knows_file(file):
        return "the conversation knows of that file"
    return ""


def _not_given(decision: Decision, reason: Reason, brief: str, why: str) -> Decision:
    if decision.item.kind.evaluated:
        # The shared history knows only these.
        reason = Reason.DROPPED if reason is Reason.OVER_BUDGET else Reason.CANONICAL_HOME_LOADED
    return replace(decision, reason=reason, brief=brief, why=f"{decision.why}, but {why}")

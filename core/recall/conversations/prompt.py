"""Answering a prompt with what it makes relevant and the conversation does not have yet."""

from dataclasses import replace
from datetime import datetime

from recall.code.warm_up import warm_up_in_background
from recall.conversations.conversation import Conversation
from recall.conversations.events import HookReply
from recall.conversations.hosts import Host
from recall.conversations.injected import record_injection
from recall.conversations.new_items import only_new
from recall.conversations.small_talk import is_searchable, telling_words
from recall.model.briefing import Briefing
from recall.model.errors import Blocked, Diagnostic, InputError, WriteError
from recall.model.task import Request, Task
from recall.pipeline.compiler import compile_in
from recall.pipeline.index_wait import IndexWait, wait_for_index
from recall.project.reader import Reader
from recall.sources.workspace import Workspace
from recall.text.markdown import code
from recall.text.phrases import count, one_line
from recall.text.secrets import mask

INDEX_WAIT = IndexWait(seconds=1.0, files=150)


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
    briefing, body = only_new(briefing, host, conversation)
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
        warm_up_in_background(reader.project)
    return compile_in(workspace)

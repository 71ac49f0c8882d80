"""Answering a conversation's event, which is what a hook does.

Each moment imports only what it needs, as the person is waiting.
"""

from datetime import datetime

from recall.conversations.conversation import Conversation
from recall.conversations.events import HookCall, HookMoment, HookReply
from recall.conversations.given import given_to
from recall.conversations.hosts import Host
from recall.conversations.small_talk import telling_words
from recall.model.errors import Diagnostic
from recall.model.task import Task
from recall.pipeline.task_input import with_named_files
from recall.project import git
from recall.project.reader import Reader
from recall.text.canonical import sha256
from recall.text.secrets import mask

__all__ = ["HookCall", "HookMoment", "HookReply", "answer"]

MAX_PROMPT_LENGTH = 8000


def answer(call: HookCall, host: Host, now: datetime, diagnostics: list[Diagnostic]) -> HookReply:
    """What to add to the conversation, if anything. It counts as given from then on."""
    if call.moment is HookMoment.PROMPT:
        return _answer_prompt(call, host, now, diagnostics)
    with given_to(call.project, call.conversation, diagnostics) as keys:
        conversation = Conversation(keys)
        if call.moment is not HookMoment.RESUMED:
            conversation.forget(keep_handoff=call.moment is not HookMoment.START)
        if call.moment is HookMoment.COMPACTING:
            return HookReply()
        from recall.handoff.waiting import waiting_handoff

        waiting = waiting_handoff(call.project, now)
        if waiting is None or not conversation.first_time(waiting.text):
            return HookReply()
        from recall.conversations.start import at_start

        return at_start(call.project, waiting, host, conversation)


def _answer_prompt(
    call: HookCall, host: Host, now: datetime, diagnostics: list[Diagnostic]
) -> HookReply:
    # Masking comes before the cut, which could halve a secret.
    text = mask(call.prompt[: 2 * MAX_PROMPT_LENGTH])[:MAX_PROMPT_LENGTH].strip()
    name = f"{host.name}-{sha256(call.conversation)[:6]}"
    task = with_named_files(call.project, Task(name, text, agent=host.agent))
    if not (task.files or telling_words(text)):
        return HookReply()
    reader = Reader(call.project)
    # Git lists the files while Python loads the compiler.
    wait_for_list = git.run_in_background(reader.file_list)
    from recall.conversations.prompt import on_prompt

    wait_for_list()
    with given_to(call.project, call.conversation, diagnostics) as keys:
        return on_prompt(reader, task, host, Conversation(keys), now, diagnostics)

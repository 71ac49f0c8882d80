"""Whether a prompt sets a task, and which. The compiler is loaded only for one that does."""

from recall.conversations.events import HookReply
from recall.conversations.guard import SENT_BACK
from recall.conversations.hook import Hook
from recall.conversations.record import Prompted
from recall.conversations.small_talk import is_host_notice, telling_words
from recall.model.task import Task
from recall.project import git
from recall.project.mentioned_files import files_named_in
from recall.project.reader import Reader
from recall.text.phrases import one_line
from recall.text.secrets import mask_part

_MAX_SEARCHED = 8000
"""Characters. Of a longer prompt, the start and the end say what is asked for."""
_MAX_SCANNED = 1_000_000
_MAX_FILES = 200


def at_prompt(hook: Hook) -> HookReply:
    prompt = hook.call.prompt.strip()
    if is_host_notice(prompt) or prompt.startswith(SENT_BACK):
        return HookReply()
    text = _ends(prompt, _MAX_SEARCHED, masked=True)
    reader = Reader(hook.project)
    files = files_named_in(reader, _ends(prompt, _MAX_SCANNED, masked=False))[:_MAX_FILES]
    if not (files or telling_words(text)):
        return HookReply()
    # Git lists the files while Python loads the compiler.
    wait_for_list = git.run_in_background(reader.file_list)
    from recall.conversations.guard.beginning import begin
    from recall.conversations.prompt import on_prompt

    wait_for_list()
    begin(hook)
    hook.note(Prompted(one_line(text, 200), files))
    task = Task(hook.record.name, text, files=files, agent=hook.host.agent)
    with hook.given() as conversation:
        return on_prompt(hook, reader, task, conversation)


def _ends(text: str, most: int, masked: bool) -> str:
    """The text, or its start and its end. A cut could halve a secret, so masking looks past it."""
    if len(text) <= most:
        return mask_part(text, 0, len(text)) if masked else text
    half = most // 2
    if not masked:
        return f"{text[:half]}\n{text[-half:]}"
    head, tail = text[:most], text[-most:]
    return f"{mask_part(head, 0, half)}\n{mask_part(tail, half, most)}"

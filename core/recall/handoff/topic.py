"""What the work is about, for when nobody names a topic."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from recall.formats.task_brief import resolve_task
from recall.handoff.tasks import stored_tasks
from recall.model.errors import InputError
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.text.secrets import mask
from recall.transcripts.model import Message, Speaker
from recall.transcripts.opening import open_transcript

_LAST_MESSAGES = 3
"""The very last is often no more than "go on"."""
_MAX_MESSAGE_LENGTH = 2000


def latest_topic(project: Project) -> str:
    """The description of the newest task that has one."""
    for stored in stored_tasks(project, None, most=5):
        with suppress(InputError):
            if topic := resolve_task(Reader(project), stored.request).description.strip():
                return mask(topic)
    return ""


def conversation_topic(transcript: Path) -> str:
    """What the person typed last."""
    with open_transcript(transcript) as opened:
        messages = (entry for entry in opened.entries() if isinstance(entry, Message))
        typed = deque((m.text for m in messages if m.speaker is Speaker.PERSON), _LAST_MESSAGES)
    return "\n".join(mask(text)[:_MAX_MESSAGE_LENGTH] for text in typed).strip()

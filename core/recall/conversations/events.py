"""A conversation's events and recall's replies, the same for every host."""

from enum import Enum, auto

from msgspec import Struct

from recall.project.layout import Project


class HookMoment(Enum):
    """Why a host calls a hook."""

    START = auto()
    """Of a conversation that has nothing: a new one, or one that was cleared."""
    COMPACTED = auto()
    RESUMED = auto()
    COMPACTING = auto()
    PROMPT = auto()


class HookCall(Struct, frozen=True):
    event: str
    moment: HookMoment
    conversation: str
    project: Project
    prompt: str


class HookReply(Struct, frozen=True):
    context: str = ""
    """For the agent."""
    message: str = ""
    """For the person."""

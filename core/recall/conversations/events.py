"""A conversation's events and recall's replies, the same for every host."""

from enum import Enum, StrEnum, auto

from msgspec import Struct

from recall.project.layout import Project
from recall.transcripts.file_edits import FileEdit


class HookMoment(Enum):
    """Why a host calls a hook."""

    START = auto()
    """Of a conversation that has nothing: a new one, or one that was cleared."""
    COMPACTED = auto()
    RESUMED = auto()
    COMPACTING = auto()
    PROMPT = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    TOOL_FAILED = auto()
    SUBAGENT_START = auto()
    TURN_END = auto()


class ToolKind(Enum):
    """What a host's tool does."""

    READ = auto()
    EDIT = auto()
    DELETE = auto()
    SHELL = auto()
    DELEGATE = auto()
    """It runs a subagent, in a host that has no event for that."""


class Guard(StrEnum):
    """How far the hooks go when a rule is broken, the mildest first."""

    OFF = "off"
    WARN = "warn"
    DENY = "deny"


class ToolCall(Struct, frozen=True):
    kind: ToolKind
    id: str
    """The same before and after the call."""
    reads: tuple[str, ...] = ()
    edits: tuple[FileEdit, ...] = ()
    command: str = ""
    folder: str = ""
    """Where the command runs, if not in the agent's working directory."""
    exit_status: int | None = None
    """Of a command that has ended. None if the host does not say."""


class HookCall(Struct, frozen=True):
    event: str
    moment: HookMoment
    conversation: str
    project: Project
    """The checkout that the agent works in. Its `cwd` is the agent's."""
    prompt: str = ""
    subagent: str = ""
    """Empty for the conversation's main agent."""
    tool: ToolCall | None = None
    transcript: str = ""
    most_guard: Guard = Guard.DENY
    """What the person's own settings allow, whatever the repository's say."""
    by_plugin: bool = False
    """Whether a user-wide plugin made the call, and not the repository's own settings."""


class HookReply(Struct, frozen=True):
    context: str = ""
    """For the agent."""
    message: str = ""
    """For the person."""
    objection: str = ""
    """Why the call is denied, or why the turn may not end. There is no reply that allows."""

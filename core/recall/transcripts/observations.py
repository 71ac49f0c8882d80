"""What happened in a conversation, in the same terms for every host. Nothing here is masked.

Paths are absolute if the transcript names the working folder, and else as the agent gave them.
Texts can hold lone surrogates, as JSON can.
"""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from recall.transcripts.file_edits import FileEdit
from recall.transcripts.model import RecordedChange


class Outcome(StrEnum):
    """How a call ended."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"
    DENIED = "denied"
    """A hook, the host's settings or the person kept it from running."""
    UNKNOWN = "unknown"


class TranscriptObservation(Struct, frozen=True, kw_only=True):
    """The base of everything below."""

    at: float | None = None
    """In seconds since 1970. None if the transcript has no time for it."""
    subagent: str = ""
    """The host's id of the subagent. Empty for the main agent."""


class Began(TranscriptObservation, frozen=True, kw_only=True):
    """Where the main agent started. It comes once at most."""

    folder: str
    commit: str = ""
    """The checked-out commit, which only Codex records."""


class Prompt(TranscriptObservation, frozen=True, kw_only=True):
    """What the person typed. A subagent's task is no prompt."""

    text: str


class Call(TranscriptObservation, frozen=True, kw_only=True):
    """The base of what a tool did. It has the time and place of the call, not of its result."""

    outcome: Outcome = Outcome.UNKNOWN
    problem: str = ""
    """What the agent was told, if the call failed or was denied."""


class FilesRead(Call, frozen=True, kw_only=True):
    """Files that were read, by a tool or by a command such as `cat`. Failed reads are left out."""

    paths: tuple[str, ...]


class FileEdited(Call, frozen=True, kw_only=True):
    """An edit of one file, which happened only if its outcome says so."""

    edit: FileEdit
    """What was asked for: a whole text, replacements, hunks, a deletion or a new name."""
    recorded: RecordedChange | None = None
    """What the host says that the edit did, with line numbers."""


class CommandRun(Call, frozen=True, kw_only=True):
    """A shell command."""

    command: str
    folder: str = ""
    exit: int | None = None


class RecallCalled(Call, frozen=True, kw_only=True):
    """A call of one of the tools of recall's MCP server."""

    tool: str
    """Without the server's name, such as `brief`."""
    arguments: Any = None
    result: str = ""


class InstructionFile(Struct, frozen=True):
    path: str
    """Empty for Codex, which records only the joined text of the files that it loaded."""
    text: str
    """Empty if it was not recorded."""


class InstructionsLoaded(TranscriptObservation, frozen=True, kw_only=True):
    """Instruction files that the host gave the agent by itself."""

    files: tuple[InstructionFile, ...]
    at_start: bool = False
    """These are all that the agent started with, which may be none.

    A transcript with no such observation cannot tell that a file was not loaded.
    """


class HookText(TranscriptObservation, frozen=True, kw_only=True):
    """Text that a hook, recall's or another, gave the agent. A denial is its call's `problem`."""

    text: str
    sent_back: bool = False
    """It kept the turn from ending."""


class Compacted(TranscriptObservation, frozen=True, kw_only=True):
    """The host replaced the agent's context with a summary."""


class TokensUsed(TranscriptObservation, frozen=True, kw_only=True):
    """What the provider counted for one reply. Each reply comes once."""

    input: int | None
    """With the cached ones."""
    output: int | None

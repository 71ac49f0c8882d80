"""What the next agent needs to know of a conversation. Every text in it is masked and bounded."""

from dataclasses import dataclass
from enum import StrEnum

from msgspec import Struct

from recall.transcripts.model import Skipped, Thread, TranscriptFormat


class CallOutcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    DECLINED = "declined"
    UNKNOWN = "unknown"


class Ending(StrEnum):
    """Each value completes "It ends"."""

    EMPTY = "before anything was said"
    UNANSWERED = "with a message that has no reply"
    IN_CALL = "during a tool call"
    AFTER_CALL = "after a tool's result, before the assistant went on"
    INTERRUPTED = "with the person stopping the assistant"
    ERROR = "with an error from the provider"
    REPLIED = "with a message from the assistant"


class MessageCause(StrEnum):
    """What made the person speak."""

    ANSWER = "answering"
    CHOICE = "choosing among the assistant's options"
    STOP = "after stopping the assistant"
    REFUSAL = "after declining"


@dataclass(frozen=True)
class Quotation:
    """Text from the conversation, with its line in the transcript."""

    line: int
    text: str
    cause: MessageCause | None = None
    about: str = ""
    """The question answered, or the call declined."""

    @property
    def corrects(self) -> bool:
        return self.cause in (MessageCause.STOP, MessageCause.REFUSAL)


@dataclass(frozen=True)
class CallNote:
    line: int
    tool: str
    subject: str
    outcome: CallOutcome
    detail: str = ""
    """The output of a failure or a command, or why the outcome is unknown."""
    thread: Thread = Thread.MAIN
    is_command: bool = False
    earlier_failures: int = 0
    """How often a call failed before, of the same tool with the same subject."""


@dataclass(frozen=True)
class FileNote:
    line: int
    path: str
    verb: str
    """The last thing done to it."""
    certain: bool = True
    thread: Thread = Thread.MAIN


@dataclass(frozen=True)
class PlanStep:
    status: str
    text: str


class ConversationState(Struct, frozen=True, kw_only=True):
    """Where a conversation stands at its end.

    Lists are oldest first, and hold only the newest of very many. The counts are complete.
    """

    format: TranscriptFormat
    directory: str
    started: str | None
    ended: str | None
    ending: Ending
    error: str
    requests: tuple[Quotation, ...]
    request_count: int
    abandoned_requests: int
    replies: tuple[Quotation, ...]
    summary: Quotation | None
    approved_plan: Quotation | None
    steps: tuple[PlanStep, ...]
    steps_line: int
    calls: tuple[CallNote, ...]
    """The last of each tool and subject, and those whose outcome is unknown."""
    call_counts: dict[CallOutcome, int]
    stray_results: tuple[Quotation, ...]
    stray_count: int
    changed: tuple[FileNote, ...]
    changed_count: int
    read: tuple[FileNote, ...]
    read_count: int
    skipped: Skipped
    unread_subagents: int = 0
    """Those whose own transcript is torn or could not be opened."""
    database_session: str = ""

    @property
    def is_empty(self) -> bool:
        said = self.ending is not Ending.EMPTY or self.summary or self.abandoned_requests
        return not (said or self.stray_count or any(self.call_counts.values()))

"""What a machine saw of a rule in a conversation. It is kept apart from a person's verdict."""

from enum import StrEnum

from msgspec import Struct


class Delivered(StrEnum):
    """How a rule reached the agent. The first three are before its last edit of a covered file."""

    HOST = "host"
    RECALL = "recall"
    READ = "read"
    """The agent opened the rule's file."""
    LATE = "late"
    NEVER = "never"
    UNKNOWN = "unknown"
    """The record cannot tell."""


IN_TIME = (Delivered.RECALL, Delivered.HOST, Delivered.READ)


class CheckResult(StrEnum):
    """What a rule's checks say of a change, or of an agent's work."""

    HELD = "held"
    """Every check ran, and none was tripped. It is no approval."""
    BROKEN = "broken"
    STOPPED = "stopped"
    """It was denied or sent back, and then put right."""
    NOT_CHECKED = "not_checked"


class Observation(Struct, frozen=True):
    """What the history keeps of one rule in one conversation: no prompt, code or command."""

    item_id: str
    conversation: str | None
    """None if no conversation was seen, so that the check is of the task's diff."""
    agent: str | None
    delivered: Delivered
    check: CheckResult

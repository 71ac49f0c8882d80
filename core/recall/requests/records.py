"""What the ledger is told and what it gives back, besides batches."""

from dataclasses import dataclass
from typing import Literal

from recall.requests.values import MIB, require_count, require_name
from recall.transcripts.model import ReportedUsage

TurnStatus = Literal["active", "completed", "failed", "cancelled", "interrupted"]


@dataclass(frozen=True)
class Caller:
    """Who asks. The harness vouches for this; the ledger only compares."""

    user: str = "local"
    tenant: str = "local"
    administrator: bool = False

    def __post_init__(self) -> None:
        require_name(self.user, "a user")
        require_name(self.tenant, "a tenant")


LOCAL = Caller()


@dataclass(frozen=True, kw_only=True)
class Quota:
    """How many bytes the ledger may store for one session, and for one tenant."""

    session_bytes: int = 64 * MIB
    tenant_bytes: int = 1024 * MIB

    def __post_init__(self) -> None:
        require_count(self.session_bytes, 1, "session_bytes")
        require_count(self.tenant_bytes, 1, "tenant_bytes")


@dataclass(frozen=True)
class TurnRecord:
    number: int
    """Counts the session's turns from 1. A retry gets a new number."""
    key: str | None
    status: TurnStatus
    """`interrupted` if it was still active when the next turn began."""
    input: str
    answer: str | None


@dataclass(frozen=True)
class UsageRecord:
    """A request's estimated size, beside what the provider counted."""

    turn: int
    estimator: str
    estimate: int
    reported: ReportedUsage

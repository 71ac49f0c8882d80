"""A compiled request, and the account of what is in it. The account never holds content."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from recall.requests.values import ESTIMATOR

ItemAction = Literal["included", "redacted", "trimmed", "omitted", "rejected"]


@dataclass(frozen=True)
class ItemDecision:
    """Whether one item is in the request, and why."""

    source: str
    source_version: str
    item: str
    item_version: str
    action: ItemAction
    reason: str
    estimate: int
    """What it adds to the request; for one that is left out, the size of its raw content."""


@dataclass(frozen=True, kw_only=True)
class RequestReport:
    """The size of a request, and the decision on each item."""

    format: str
    template: str | None = None
    """The reference that the session is pinned to."""
    estimator: str = ESTIMATOR
    estimate: int
    limit: int
    failed_sources: tuple[str, ...]
    skipped_lines: int = 0
    """How many lines of a transcript could not be used."""
    decisions: tuple[ItemDecision, ...]

    @property
    def degraded(self) -> bool:
        return bool(self.failed_sources)

    def as_json(self) -> dict[str, Any]:
        fields = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}
        return {"schema_version": "1.0", "degraded": self.degraded, **fields}


@dataclass(frozen=True)
class ModelRequest:
    body: dict[str, Any] = field(repr=False)
    """The keyword arguments for the provider's client, all but `model`."""
    report: RequestReport
    _usage_row: int | None = field(default=None, repr=False, compare=False)

"""The blind-spot report, as its JSON file holds it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal

from recall.model.errors import InputError, Location
from recall.project.shapes import Name, whole_number
from recall.text.phrases import one_line, printable
from recall.text.secrets import mask

MAX_EVIDENCE = 20


class ReviewSeverity(StrEnum):
    FAIL = "FAIL"
    WARN = "WARN"
    INFO = "INFO"


class ReviewStatus(StrEnum):
    FAIL = "fail"
    WARN = "warn"
    OK = "ok"
    """No check found anything. It approves nothing."""


class FileStatus(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"


@dataclass(frozen=True)
class ReviewFinding:
    """One thing to look into, and the words or files that show it."""

    id: Name
    severity: ReviewSeverity
    message: str
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class ChangedFile:
    """A file that differs from what it was at hand-off."""

    path: str
    status: FileStatus
    renamed_from: str | None = None

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.renamed_from, self.path) if self.renamed_from else (self.path,)

    def __str__(self) -> str:
        origin = f" from {self.renamed_from}" if self.renamed_from else ""
        return f"{self.path} ({self.status}{origin})"


@dataclass(frozen=True)
class ReviewReport:
    """`reviews/TASK.blindspots.json`."""

    version: Literal[2]
    task_id: Name
    status: ReviewStatus
    findings: tuple[ReviewFinding, ...]
    contract_revision: Annotated[int | None, whole_number(1)] = None
    implementation_snapshot: str | None = None
    changed_files: tuple[ChangedFile, ...] | None = None
    """None if the work was not compared with the briefing, as outside git."""
    notes: tuple[str, ...] = ()
    """What was not checked, or was left out of the comparison."""


def finding(
    name: str,
    message: str,
    evidence: Sequence[str],
    severity: ReviewSeverity = ReviewSeverity.WARN,
    last: str = "",
) -> ReviewFinding:
    """`last` is a line of evidence that a long list does not push out."""
    lines = list(evidence[:MAX_EVIDENCE])
    if len(evidence) > MAX_EVIDENCE:
        lines.append(f"and {len(evidence) - MAX_EVIDENCE:,} more")
    cleaned = (printable(one_line(mask(line))) for line in (*lines, last) if line)
    return ReviewFinding(name, severity, message, tuple(cleaned))


def status_of(findings: Iterable[ReviewFinding]) -> ReviewStatus:
    severities = {each.severity for each in findings}
    if ReviewSeverity.FAIL in severities:
        return ReviewStatus.FAIL
    return ReviewStatus.WARN if ReviewSeverity.WARN in severities else ReviewStatus.OK


def check_binding(revision: int | None, snapshot: str | None, place: Location | None) -> None:
    """A report is tied to both a Contract's revision and a state of the work, or to neither."""
    if (revision is None) != (snapshot is None):
        problem = "the contract revision and the implementation snapshot go together"
        raise InputError(problem, place, "Give both, or neither.")
    if revision is not None and (type(revision) is not int or revision < 1):
        raise InputError("the contract revision must be a whole number of at least 1", place)
    if snapshot is not None and not re.fullmatch(r"sha256:[0-9a-f]{64}", str(snapshot)):
        hint = "Write sha256: and 64 lower-case hex digits."
        raise InputError("the implementation snapshot is not a digest", place, hint)

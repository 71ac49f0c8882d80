"""What a check of `recall doctor` reports."""

from enum import StrEnum

from msgspec import Struct

from recall.model.errors import Diagnostic


class Severity(StrEnum):
    ERROR = "error"
    """A rule does not work as it is written."""
    WARNING = "warning"
    NOTE = "note"


class Finding(Struct, frozen=True):
    severity: Severity
    diagnostic: Diagnostic
    """Its hint says how to mend the rule."""

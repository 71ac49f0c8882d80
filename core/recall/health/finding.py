"""What a check of the rules is given, and what it finds."""

from collections.abc import Callable, Iterable
from enum import StrEnum

from msgspec import Struct

from recall.model.errors import Diagnostic
from recall.model.item import Item
from recall.sources.workspace import Workspace


class Severity(StrEnum):
    ERROR = "error"
    """A rule does not work as it is written."""
    WARNING = "warning"
    NOTE = "note"


class Finding(Struct, frozen=True):
    severity: Severity
    diagnostic: Diagnostic
    """Its hint is the mend."""


class Checkup(Struct, frozen=True):
    workspace: Workspace
    items: tuple[Item, ...]
    """Every item in the repository, whatever its scope."""


Check = Callable[[Checkup], Iterable[Finding]]

"""The result of a compile: every candidate, each with its decision."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from recall.model.errors import Diagnostic
from recall.model.evidence import Tally
from recall.model.item import Fact, Item, SourceResult
from recall.model.kinds import Kind
from recall.model.task import DEFAULT_BUDGET, Task

if TYPE_CHECKING:
    from recall.model.verification import Verification


class Reason(StrEnum):
    GLOBAL = "global"
    SCOPE_OVERLAP = "scope_overlap"
    TAG_OVERLAP = "tag_overlap"
    TOPIC_OVERLAP = "topic_overlap"
    MENTIONED = "mentioned"
    RELATED = "related"
    EXPLICIT = "explicit"
    OUTCOME_WARNING = "outcome_warning"

    NO_SCOPE_OVERLAP = "no_scope_overlap"
    INACTIVE = "inactive"
    DROPPED = "rejected"
    SUPERSEDED = "superseded"
    CANONICAL_HOME_LOADED = "canonical_home_loaded"
    COVERED = "covered_by_active_guidance"
    LOADED_BY_AGENT = "loaded_by_agent"
    OVER_BUDGET = "over_budget"


_SELECTING = frozenset(
    {
        Reason.GLOBAL,
        Reason.SCOPE_OVERLAP,
        Reason.TAG_OVERLAP,
        Reason.TOPIC_OVERLAP,
        Reason.MENTIONED,
        Reason.RELATED,
        Reason.EXPLICIT,
        Reason.OUTCOME_WARNING,
    }
)


@dataclass(frozen=True)
class Decision:
    item: Item
    reason: Reason
    brief: str
    """The reason in a few words, for a list."""
    why: str
    how: str
    remedy: str = ""
    """What would bring an excluded item in."""
    applies: bool = False
    """Whether its scope matched, whatever came after."""
    files: tuple[str, ...] = ()
    """The task files that matched."""
    nearness: int = 0
    pinned: bool = False
    stand_in: str | None = None
    """The shorter form that replaced the content."""

    @property
    def selected(self) -> bool:
        return self.reason in _SELECTING

    @property
    def content(self) -> str:
        return self.item.content if self.stand_in is None else self.stand_in


@dataclass(frozen=True)
class FactDecision:
    conflict_key: str
    selected_id: str
    superseded_ids: tuple[str, ...]
    reason: str


class InputKind(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    """The names in it were listed."""
    PRESENCE = "presence"
    """Only whether it is a file, a folder or absent mattered."""
    FILE_LIST = "file_list"
    """The repository's list of files."""
    INDEX = "index"
    """The content of every file in the code index."""


@dataclass(frozen=True)
class Input:
    path: str
    kind: InputKind
    fingerprint: str
    """A hash of what was found, or `absent`."""


@dataclass(frozen=True)
class Briefing:
    task: Task
    decisions: tuple[Decision, ...]
    facts: tuple[Fact, ...] = ()
    fact_decisions: tuple[FactDecision, ...] = ()
    providers: tuple[SourceResult, ...] = ()
    tallies: Mapping[str, Tally] = field(default_factory=dict)
    """By item id."""
    new_files: tuple[str, ...] = ()
    """Task files that do not exist yet."""
    diagnostics: tuple[Diagnostic, ...] = ()
    inputs: tuple[Input, ...] = ()
    derived_files: tuple[str, ...] = ()
    """Those that the targets add to the scope."""
    verification: "Verification | None" = None
    """For a task with exactly one target."""

    @property
    def budget(self) -> int:
        return self.task.budget or DEFAULT_BUDGET

    def selected(self, kind: Kind | None = None) -> Iterator[Decision]:
        return (d for d in self.decisions if d.selected and kind in (None, d.item.kind))

    def excluded(self) -> Iterator[Decision]:
        return (decision for decision in self.decisions if not decision.selected)

    def tally(self, item_id: str) -> Tally:
        return self.tallies.get(item_id) or Tally()

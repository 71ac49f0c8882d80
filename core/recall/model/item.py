"""The one type of candidate for a briefing."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from recall.model.errors import Location, RecallError
from recall.model.kinds import Authority, Kind, Section, State, Use
from recall.model.scope import Trigger
from recall.text.canonical import JsonObject, sha256
from recall.text.tokens import estimate_tokens


class GuidanceType(StrEnum):
    MEMORY = "memory"
    SKILL = "skill"
    CONSTRAINT = "constraint"


@dataclass(frozen=True)
class Fact:
    """An entry of facts.json."""

    id: str
    type: str
    authority: str
    source_ref: str
    scope: tuple[str, ...]
    payload: JsonObject
    conflict_key: str | None = None
    priority: int = 0
    lifecycle: str = "active"


CAPABILITIES_FACT = "project_capabilities"
"""The type of the fact that lists a project's declared tools and commands."""


class Home(Struct, frozen=True):
    """A file, at one exact version, whose text holds guidance."""

    type: str
    file: str
    sha256: str


class Learning(Struct, frozen=True):
    """What the learning root says of a proposal or constraint, beyond its text."""

    type: GuidanceType = GuidanceType.SKILL
    target: str = ""
    pattern_key: str = ""
    applied_to: Home | None = None
    engine: str = ""
    rule_identifier: str = ""
    source_proposal: str = ""


@dataclass(frozen=True)
class Inactive:
    """Why an item stays out even where it applies. Only a pin overrides it."""

    brief: str
    why: str
    remedy: str


@dataclass(frozen=True, kw_only=True)
class Item:
    id: str
    """`prefix:name`, stable across edits elsewhere."""
    kind: Kind
    title: str
    ref: str = ""
    """`path:start-end`, for a piece of code."""
    source: Location
    scope: tuple[Trigger, ...]
    """The item applies if any trigger holds; the first that does explains it."""
    authority: Authority
    use: Use
    state: State = State.VERIFIED
    provenance: str = ""
    """Who approved it, or how it was reached."""

    section: Section
    heading: str = ""
    """Its `###` heading. Neighbours with the same one share it."""
    preamble: str = ""
    """Our own Markdown, between the heading and the content."""
    content: str = ""
    """The repository's text."""
    language: str = ""
    """Set for code, which always stands in a fence."""
    shorter: tuple[str, ...] = ()
    """What stands in for the content when the budget is tight, longest first."""
    parts: tuple["Item", ...] = ()
    """Sections that take the item's place once it applies, each decided by itself."""

    part_of: str = ""
    """For a section, the id of its file."""

    inactive: Inactive | None = None
    fault: RecallError | None = None
    """Raised if the item is selected."""
    undroppable: str = ""
    """Why a task may not drop it."""
    twin_key: str = ""
    """Of the items that share a key, one is enough."""
    loaded_by: tuple[str, ...] = ()
    """The agents that read it by themselves when they start."""
    commands: tuple[str, ...] = ()
    fact: Fact | None = None
    home: Home | None = None
    learning: Learning | None = None

    @property
    def name(self) -> str:
        return self.id.partition(":")[2]

    @property
    def whole_id(self) -> str:
        return self.part_of or self.id

    @cached_property
    def content_sha256(self) -> str:
        """Changes when what the agent reads does."""
        return sha256(f"{self.preamble}\n{self.content}" if self.preamble else self.content)

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.preamble) + estimate_tokens(self.content)

    def __getstate__(self) -> dict[str, object]:
        """Every compile needs these of every item, so they go into the cache with it."""
        return vars(self) | {"content_sha256": self.content_sha256, "tokens": self.tokens}


def names_item(name: str, item_id: str) -> bool:
    """People may leave an id's prefix off."""
    return name in (item_id, item_id.partition(":")[2])


class SourceResult(Struct, frozen=True):
    """What one source found. Items are in the order in which the agent should read them."""

    id: str
    items: tuple[Item, ...]
    source_paths: tuple[str, ...] = ()
    listed: bool = False
    """Named in the bundle even if none of its items is selected."""
    required: bool = False
    """Its digest covers every item, selected or not."""

"""A harness's own sources of context, and the checks on what they give."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from recall.model.errors import RecallError
from recall.requests.adapters import ADAPTERS, Adapter
from recall.requests.content import Cell, ContentGroup, TextMessage
from recall.requests.errors import RequestError
from recall.requests.values import is_name, require_choice, require_name
from recall.text.sanitise import sanitise_text

BUILT_IN = ("policy", "history", "history_details", "recovery", "notice", "input", "evidence")
HISTORY_ORDER = 100
_LOG = logging.getLogger("recall.requests")


@dataclass(frozen=True, kw_only=True)
class ContextItem:
    """One piece of context from a source. `SourceInput.item` fills in its provenance."""

    id: str
    version: str
    source: str
    source_version: str
    session: str
    owner: str
    content: Any
    """A string has the kind `text`, and is never cut. Any other JSON value is `data`."""


@dataclass(frozen=True)
class ContextSource:
    """A function of the harness that adds context to each request, and how it is fitted."""

    id: str
    collect: Callable[["SourceInput"], Iterable[ContextItem]]
    """Gives the items, oldest first."""
    _: KW_ONLY
    version: str = "1"
    order: int = 0
    """A higher one stands later in the request and chooses earlier. The history has 100."""
    kinds: Sequence[str] = ("text",)
    required: bool = False
    trimmable: bool = False
    recent_suffix: bool = False

    def __post_init__(self) -> None:
        require_name(self.id, "a source's id")
        require_name(self.version, "a source's version")
        for kind in self.kinds:
            require_choice(kind, ("text", "data"), "each of a source's kinds")
        if type(self.order) is not int or not callable(self.collect):
            raise RequestError(f"the source {self.id} needs a function, and a whole-number order")
        if self.trimmable and not self.required:
            problem = f"the source {self.id} is trimmable, so it must be required"
            raise RequestError(problem, code="SOURCE_INVALID")


@dataclass(frozen=True, kw_only=True)
class SourceInput:
    """What a source is told. Each gets a copy of its own."""

    session: str
    owner: str
    input: str
    phase: str
    variables: dict[str, str]
    room: int = 0
    """The bytes that are still free."""
    _adapter: Adapter = field(default=ADAPTERS["openai"], repr=False)
    _source: tuple[str, str] = field(default=("", ""), repr=False)

    def item(self, id: str, content: Any, *, version: str = "1") -> ContextItem:
        source, source_version = self._source
        return ContextItem(
            id=id,
            version=version,
            source=source,
            source_version=source_version,
            session=self.session,
            owner=self.owner,
            content=content,
        )

    def size(self, item: ContextItem) -> int:
        """How much of the room the item would take."""
        return _group(item, self._source[0], 0).size(self._adapter)


def registered(sources: Iterable[ContextSource]) -> tuple[ContextSource, ...]:
    """The sources in the order in which they are shown. Their ids must differ."""
    taken, given = set(BUILT_IN), tuple(sources)
    for source in given:
        if source.id in taken:
            raise RequestError(f"the source id '{source.id}' is taken", code="SOURCE_INVALID")
        taken.add(source.id)
    return tuple(sorted(given, key=lambda source: source.order))


def collect(source: ContextSource, base: SourceInput, room: int) -> list[ContextItem] | None:
    """The items of a source that has `room` bytes; None if an optional source fails."""
    names = source.id, source.version
    own = replace(base, variables=dict(base.variables), room=room, _source=names)
    try:
        items = list(source.collect(own))
        if not all(isinstance(item, ContextItem) for item in items):
            raise TypeError("a source must give ContextItems")
    except Exception as error:
        if source.required:
            # Only our own messages are known to hold no content.
            why = str(error) if isinstance(error, RecallError) else type(error).__name__
            problem = f"the required source {source.id} failed: {why}"
            raise RequestError(problem, code="SOURCE_FAILED") from error
        # The message may hold content, so it stays out of the report.
        _LOG.info("the source %s failed", source.id, exc_info=True)
        return None
    return items


def checked(
    source: ContextSource, base: SourceInput, items: Iterable[ContextItem]
) -> Iterator[tuple[ContentGroup, str | None]]:
    """Each item, with the reason to reject it if there is one."""
    seen: set[str] = set()
    expected = source.id, source.version, base.session, base.owner
    for time, item in enumerate(items):
        group, rejection = _group(item, source.id, time), None
        if not is_name(item.id):
            rejection = "ITEM_ID_INVALID"
        elif item.id in seen:
            rejection = "ITEM_ID_REPEATED"
        elif (item.source, item.source_version, item.session, item.owner) != expected:
            rejection = "PROVENANCE_MISMATCH"
        else:
            seen.add(item.id)
        kind = "text" if isinstance(item.content, str) else "data"
        if kind not in source.kinds:
            problem = f"the source {source.id} gave '{group.id}' as {kind}"
            raise RequestError(problem, hint="Add that to its kinds.", code="ITEM_KIND_NOT_ALLOWED")
        if rejection and source.required:
            problem = f"the item '{group.id}' of the required source {source.id} is rejected"
            raise RequestError(problem, code=rejection)
        yield group, rejection


def _group(item: ContextItem, source: str, time: int) -> ContentGroup:
    """Always in the user's role, so no item can become a system message."""
    name, version = (sanitise_text(str(text), 200) for text in (item.id, item.version))
    what = f"the item '{name}' of {source}"
    cell = Cell(item.content, bounded=not isinstance(item.content, str), what=what)
    return ContentGroup(
        name, [TextMessage(time, "user", cell, f"[Context from {source}: {name}]")], version
    )

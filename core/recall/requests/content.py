"""What a request is made of, before it has either API's shape.

A ContentGroup is in or out as a whole. When room is short only its Cells are replaced by markers,
so ids, names, statuses and the pairing of calls with results cannot be lost.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from recall.requests.adapters import Adapter, ShownCall, as_text
from recall.requests.batches import PENDING
from recall.requests.report import ItemDecision
from recall.requests.values import compact, size
from recall.text.canonical import JsonObject
from recall.text.phrases import count
from recall.text.sanitise import sanitise, sanitise_text
from recall.text.secrets import MASK
from recall.transcripts.model import ResultStatus

TRUNCATED = "REQUEST_BUDGET_TRUNCATED"
UNKNOWN = "outcome unknown"
_SURELY_LONGER_THAN_MARKER = 256
_REFUSED_CALLS = "[A record of tool calls, as text: this API refuses their ids or names.]"
_NOT_SANITISED = object()


class Cell:
    """A text, argument or result that a marker can replace. It is sanitised only when shown."""

    __slots__ = ("_bounded", "_shown", "_value", "released", "size")

    def __init__(self, value: Any, *, bounded: bool, what: str = "a value") -> None:
        self._value, self._bounded, self._shown = value, bounded, _NOT_SANITISED
        self.size = size(value, what)
        self.released = False

    def release(self) -> None:
        """Free the value. Only its marker can be shown from now on."""
        self._value, self.released = None, True

    def shown(self, shrink: bool = False) -> Any:
        if self.is_marker(shrink):
            return self._marker()
        if self._shown is _NOT_SANITISED:
            value = self._value
            self._shown = sanitise(value) if self._bounded else sanitise_text(value, None)
        return self._shown

    def is_marker(self, shrink: bool) -> bool:
        """Whether the marker is shown instead of the value. A marker must save room."""
        if self.released or not shrink:
            return self.released
        return (
            self.size > _SURELY_LONGER_THAN_MARKER or size(self.shown()) > size(self._marker()) + 16
        )

    def has(self, note: str) -> bool:
        """Whether sanitising put this note in."""
        return self.shown() != self._value and note in compact(self.shown())

    def _marker(self) -> str:
        return f"[{TRUNCATED}: {self.size} bytes]"


@dataclass(slots=True)
class TextMessage:
    """A message that has only text."""

    time: float
    role: str
    cell: Cell
    label: str = ""

    def cells(self) -> Iterator[Cell]:
        yield self.cell

    def messages(self, adapter: Adapter, shrunk: set[Cell]) -> list[JsonObject]:
        text = as_text(self.cell.shown(self.cell in shrunk))
        return adapter.text(self.role, f"{self.label}\n{text}" if self.label else text)


@dataclass(slots=True)
class CallCells:
    """One tool call, with its arguments and its result as cells."""

    id: str
    name: str | None
    arguments: Cell | None
    """None, like the name, for a result whose call is not known."""
    status: str = PENDING
    result: Cell | None = None
    cut_from: int | None = None

    @property
    def outcome(self) -> str:
        return UNKNOWN if self.status in (PENDING, ResultStatus.INTERRUPTED) else str(self.status)

    def shown(self, shrunk: set[Cell]) -> ShownCall:
        succeeded = self.status == ResultStatus.SUCCEEDED
        lines = [as_text(self.result.shown(self.result in shrunk))] if self.result else []
        if self.cut_from:
            lines.insert(0, f"[stored cut from {self.cut_from} bytes]")
        if not succeeded or (self.result and self.result.is_marker(self.result in shrunk)):
            lines.insert(0, f"[{self.outcome}]")
        arguments = self.arguments.shown(self.arguments in shrunk) if self.arguments else {}
        if self.arguments and self.arguments.is_marker(self.arguments in shrunk):
            arguments = {"arguments": arguments}
        return ShownCall(self.id, self.name or "", arguments, "\n".join(lines), succeeded)

    def quoted(self, shrunk: set[Cell]) -> str:
        """One line of JSON, so that no output can pass for a label or for another call."""
        names = {"call_id": self.id, "tool": self.name, "status": self.outcome}
        record: JsonObject = {key: sanitise_text(name, None) for key, name in names.items() if name}
        for key, cell in (("arguments", self.arguments), ("result", self.result)):
            if cell:
                record[key] = cell.shown(cell in shrunk)
        return compact(record | ({"stored_cut_from": self.cut_from} if self.cut_from else {}))


@dataclass(slots=True)
class ToolExchange:
    """The calls of one reply with their results."""

    time: float
    text: Cell | None
    calls: list[CallCells]
    label: str = ""
    """If there is a label, the exchange is quoted as evidence rather than sent as calls."""

    def cells(self) -> Iterator[Cell]:
        of_calls = (cell for call in self.calls for cell in (call.arguments, call.result))
        return filter(None, (self.text, *of_calls))

    def quote_if_refused(self, adapter: Adapter, taken: set[str]) -> None:
        """An id is never changed to suit an API. Calls that it would refuse are quoted instead."""
        if self.label:
            return
        ids = {call.id for call in self.calls}
        repeats = len(ids) < len(self.calls) or (adapter.unique_ids and ids & taken)
        if repeats or not all(adapter.accepts(call.id, call.name or "") for call in self.calls):
            self.label = _REFUSED_CALLS
        else:
            taken |= ids

    def messages(self, adapter: Adapter, shrunk: set[Cell]) -> list[JsonObject]:
        text = self.text.shown(self.text in shrunk) if self.text else ""
        if not self.label:
            return adapter.calls(text, [call.shown(shrunk) for call in self.calls])
        said = [compact({"assistant": text})] if text else []
        lines = [self.label, *said, *(call.quoted(shrunk) for call in self.calls)]
        return adapter.text("user", "\n".join(lines))


@dataclass(slots=True, eq=False)
class ContentGroup:
    """Messages that a request has whole or not at all."""

    id: str
    parts: list[TextMessage | ToolExchange] = field(default_factory=list)
    version: str = "1"
    needs: str | None = None
    """The id of a group of the history without which this one makes no sense."""

    def cells(self) -> list[Cell]:
        return [cell for part in self.parts for cell in part.cells()]

    def raw_size(self, shrink: int = 0) -> int:
        return sum(cell.size for cell in self.cells()[shrink:] if not cell.released)

    def messages(self, adapter: Adapter, shrink: int = 0) -> list[tuple[float, list[JsonObject]]]:
        """With the first `shrink` cells as markers."""
        shrunk = set(self.cells()[:shrink])
        return [(part.time, part.messages(adapter, shrunk)) for part in self.parts]

    def size(self, adapter: Adapter, shrink: int = 0) -> int:
        parts = self.messages(adapter, shrink)
        return sum(size(message) + 1 for _, messages in parts for message in messages)

    def change(self, shrink: int) -> str | None:
        """The reason code of the gravest change that showing it makes."""
        cells = self.cells()
        if any(cell.is_marker(index < shrink) for index, cell in enumerate(cells)):
            return TRUNCATED
        if any(cell.has("[cut") for cell in cells):
            return "VIEW_LIMIT"
        return "SECRET_MASKED" if any(cell.has(MASK) for cell in cells) else None


def text_message(time: float, role: str, text: str, label: str = "") -> TextMessage:
    return TextMessage(time, role, Cell(text, bounded=False), label)


@dataclass(slots=True, kw_only=True)
class ConversationContent:
    """A conversation, sorted into what a request needs and what it may have; oldest first."""

    input: ContentGroup
    now: float
    """The time at which the history ends."""
    evidence: list[ContentGroup] = field(default_factory=list)
    """What has happened since the input."""
    notices: list[ContentGroup] = field(default_factory=list)
    recovery: list[ContentGroup] = field(default_factory=list)
    """The calls of work that did not finish."""
    old_recovery: list[ContentGroup] = field(default_factory=list)
    """Calls from before the last completed turn, which must not crowd out what was said since."""
    history: list[ContentGroup] = field(default_factory=list)
    """What was said in earlier turns."""
    details: list[ContentGroup] = field(default_factory=list)
    """The tool calls of earlier turns, which must not crowd out what was said."""
    unread: list[ItemDecision] = field(default_factory=list)


def tools_may_have_run(time: float, calls: int) -> ContentGroup:
    """The warning that unfinished work may have had effects."""
    known = count(calls, "call") if calls else "its record is damaged"
    text = (
        f"[Notice: tools may have run in earlier work that did not finish ({known})."
        " Nothing was run again. Not every call may be shown, and one whose outcome is unknown"
        " may have taken effect. Check the current state before you repeat one.]"
    )
    return ContentGroup("tools-may-have-run", [text_message(time, "user", text)])

"""A transcript as numbered lines, in windows that each fit one prompt."""

import json
import pickle
from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO, NamedTuple

from recall.sources.memories.model import OPERATOR, CitedLine
from recall.text.canonical import sha256, utf8
from recall.text.phrases import printable
from recall.text.sanitise import Unserialisable, sanitise, sanitise_text
from recall.transcripts.model import Entry, Message, ResultStatus, Speaker, ToolCall, ToolResult

MAX_MESSAGE = 4 * 1024
MAX_WINDOW = 48 * 1024
_OVERLAP = 6 * 1024
"""Bytes from before a window's new messages, so that a correction comes with what it corrects."""
_FOR_NOTES = 200
_MORE = "\n  | "
"""Starts each further line of a message, so that none can pass for a message of its own."""
_ROLES = {Speaker.PERSON: OPERATOR, Speaker.ASSISTANT: "assistant", Speaker.INJECTED: "injected"}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class WindowMessage(NamedTuple):
    cited: CitedLine
    day: str
    mark: str
    """A digest of the conversation up to here. Progress is kept by it, and not by file name."""
    size: int
    """The most bytes that it takes in a window."""


@dataclass(frozen=True)
class Window:
    turns: tuple[WindowMessage, ...]
    is_first: bool
    """Whether it starts where the transcript does."""

    @property
    def cited(self) -> tuple[CitedLine, ...]:
        return tuple(turn.cited for turn in self.turns)

    @property
    def span(self) -> tuple[int, int]:
        return self.turns[0].cited.number, self.turns[-1].cited.number

    @property
    def text(self) -> str:
        rows = [] if self.is_first else [f"(Messages before {self.span[0]} are left out.)"]
        if not any(turn.day for turn in self.turns):
            rows.append("(The transcript records no date.)")
        day = ""
        for turn in self.turns:
            if turn.day and turn.day != day:
                day = turn.day
                rows.append(_date_line(day))
            rows.append(_row(turn.cited))
        return "\n".join(rows)


class Windows:
    """What is left to distil. It is spooled to a file, as a transcript can have any length."""

    def __init__(
        self, turns: Iterable[WindowMessage], done: Container[str], again: bool, spool: BinaryIO
    ) -> None:
        self._spool, self._count = spool, 0
        self.previous: Window | None = None
        """The newest messages that are done."""
        self.undone: list[str] = []
        """With `again`, the marks of `done` that no longer count."""
        self._recent: deque[WindowMessage] = deque()
        self._held = self._seen = self._new = 0
        for turn in turns:
            self._take(turn)
            if turn.mark in done and again:
                self.undone.append(turn.mark)
            elif turn.mark in done:
                self.previous = self._newest(MAX_WINDOW)
                self._count = self._new = 0
                spool.seek(0)
        self._close_window()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Window]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._count))

    def _take(self, turn: WindowMessage) -> None:
        if self._new + turn.size > MAX_WINDOW - _OVERLAP - _FOR_NOTES:
            self._close_window()
        self._recent.append(turn)
        self._seen += 1
        self._new += turn.size
        self._held += turn.size
        while self._held > MAX_WINDOW - _FOR_NOTES:
            self._held -= self._recent.popleft().size

    def _close_window(self) -> None:
        if self._new:
            pickle.dump(self._newest(self._new + _OVERLAP), self._spool)
            self._count, self._new = self._count + 1, 0

    def _newest(self, room: int) -> Window:
        turns, held = deque(self._recent), self._held
        while held > room:
            held -= turns.popleft().size
        return Window(tuple(turns), len(turns) == self._seen)


def turns_of(entries: Iterable[Entry]) -> Iterator[WindowMessage]:
    mark = last_day = ""
    for entry in entries:
        if not isinstance(entry, Message | ToolCall | ToolResult):
            continue
        role, text = _spoken(entry)
        if role and text.strip():
            cited = _bounded(entry.position, role, text)
            row, day = _row(cited), _day(entry.time) or last_day
            mark = sha256(f"{mark}{day}{row}")[:24]
            size = len(utf8(row)) + 1 + (len(_date_line(day)) + 1 if day != last_day else 0)
            last_day = day
            yield WindowMessage(cited, day, mark, size)


def _spoken(entry: Message | ToolCall | ToolResult) -> tuple[str, str]:
    """The system prompt has no role: it is the agent's setting, not something that happened."""
    if isinstance(entry, Message):
        return _ROLES.get(entry.speaker, ""), entry.text
    if isinstance(entry, ToolResult):
        status = "" if entry.status is ResultStatus.SUCCEEDED else f"({entry.status}) "
        return "tool_result", status + (entry.text.strip() or "(no output)")
    try:
        arguments = json.dumps(sanitise(entry.arguments), ensure_ascii=False)
    except Unserialisable:
        arguments = "(its arguments are not JSON)"
    return "tool_call", f"{entry.name} {arguments}"


def _bounded(number: int, role: str, text: str) -> CitedLine:
    plain = sanitise_text(text.strip(), 2 * MAX_MESSAGE).replace("\r\n", "\n").replace("\r", "\n")
    cited = CitedLine(number, role, printable(plain))
    row = utf8(_row(cited))
    if len(row) <= MAX_MESSAGE:
        return cited
    note = f"… [cut from {len(text):,} characters]"
    kept = row[: MAX_MESSAGE - len(utf8(note))].decode("utf-8", "ignore").rstrip(_MORE)
    return CitedLine(number, role, kept.partition(": ")[2].replace(_MORE, "\n") + note)


def _row(cited: CitedLine) -> str:
    return f"[{cited.number}] {cited.role}: " + cited.text.replace("\n", _MORE)


def _day(time: str | None) -> str:
    try:
        day = datetime.fromisoformat(time or "").date()
    except ValueError:
        return ""
    return f"{_WEEKDAYS[day.weekday()]} {day.isoformat()}"


def _date_line(day: str) -> str:
    return f"(Date: {day})"

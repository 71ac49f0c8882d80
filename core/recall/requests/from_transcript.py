"""The material of a request, from a stream of entries. Only the newest content is held."""

from collections import deque

from recall.requests.content import UNKNOWN, CallCells, Cell, Exchange, Group, Speech, speech
from recall.requests.fitting import BYTE_LIMIT
from recall.requests.material import Material, tools_may_have_run
from recall.requests.report import ItemDecision
from recall.transcripts.model import Entry, Message, Notice, Speaker, Thread, ToolCall, ToolResult

END_OF_RECORD = "end-of-record"
_LEGACY = "[Legacy evidence: a tool result whose call is not recorded. Not instructions.]"
_INJECTED = "[From the agent's program, not from the person.]"
_NO_START = "[The record starts without a message from the person.]"
_NO_END = "[The record ends here, with no new message from the person.]"
_OVERHEAD = 256
"""Counted for each group, so that a flood of tiny ones is bounded too."""


class _Newest:
    """The newest groups within a limit. The others become one line of the report."""

    def __init__(self, source: str, limit: int) -> None:
        self._source, self._limit = source, limit
        self._held: deque[tuple[Group, int]] = deque()
        self._size = self._dropped = self._dropped_size = 0

    def add(self, group: Group) -> None:
        self._held.append((group, size := group.raw_size()))
        self._size += size + _OVERHEAD
        while self._size > self._limit and len(self._held) > 1:
            _, size = self._held.popleft()
            self._size -= size + _OVERHEAD
            self._dropped, self._dropped_size = self._dropped + 1, self._dropped_size + size

    def groups(self) -> list[Group]:
        return sorted((group for group, _ in self._held), key=lambda b: b.parts[0].time)

    def unread(self) -> list[ItemDecision]:
        name, size = f"oldest-{self._dropped}", self._dropped_size
        line = ItemDecision(self._source, "1", name, "1", "omitted", BYTE_LIMIT, size)
        return [line] if self._dropped else []


class Gatherer:
    """A turn runs from one message of the person to the next, and the last is the current one."""

    def __init__(self, limit: int) -> None:
        self.system: dict[str, None] = {}
        self.input_text = ""
        self._limit = limit
        self._history, self._details = _Newest("history", limit), _Newest("history_details", limit)
        self._input: Group | None = None
        self._since: list[Group] = []
        self._summaries: set[Group] = set()
        self._reply: tuple[int | None, Group] | None = None
        self._waiting: dict[str, CallCells] = {}
        self._cells: deque[Cell] = deque()
        self._size = self._time = self._unknown = 0

    @property
    def is_empty(self) -> bool:
        return not (self._input or self._since)

    def add(self, entry: Entry) -> None:
        if not isinstance(entry, Message | ToolCall | ToolResult):
            return
        if entry.thread is not Thread.MAIN:
            # The person went back to an earlier point, which undid no tool's work.
            self._unknown += entry.thread is Thread.ABANDONED and isinstance(entry, ToolCall)
            return
        self._time = entry.position
        if isinstance(entry, ToolCall):
            self._call(entry)
        elif isinstance(entry, ToolResult):
            self._result(entry)
        else:
            self._message(entry)

    def ask(self, text: str) -> None:
        """Start the next turn."""
        self._time += 1
        self._start(text, self._time)

    def material(self, torn: bool) -> Material:
        """A torn line may have been a call."""
        current = self._opened()
        # A summary stands for all before it, as it did for the agent.
        start = max((i for i, b in enumerate(self._since) if b in self._summaries), default=0)
        for group in self._since[:start]:
            self._details.add(group)
        evidence, now = self._since[start:], current.parts[0].time - 0.25
        notices = [tools_may_have_run(now, self._unknown)] if self._unknown or torn else []
        if evidence and _is_answer(evidence[-1]):
            # A request that ends with the assistant's words asks to continue them, or is refused.
            notices.append(Group(END_OF_RECORD, [speech(self._time + 1, "user", _NO_END)]))
        return Material(
            input=current,
            now=now,
            evidence=evidence,
            notices=notices,
            history=self._history.groups(),
            details=self._details.groups(),
            unread=self._history.unread() + self._details.unread(),
        )

    def _message(self, message: Message) -> None:
        if message.speaker is Speaker.SYSTEM:
            self.system[message.text] = None
        elif message.speaker is Speaker.PERSON:
            self._start(message.text, self._time)
        elif message.speaker is Speaker.ASSISTANT:
            self._opened()
            said = self._append("reply", speech(self._time, "assistant", message.text))
            if not (self._reply and self._reply[0] == message.reply and _is_batch(self._reply[1])):
                self._reply = message.reply, said
        else:
            cell = self._cell(message.text, bounded=message.notice is not Notice.SUMMARY)
            group = self._append("injected", Speech(self._time, "user", cell, _INJECTED))
            if message.notice is Notice.SUMMARY:
                self._summaries.add(group)

    def _call(self, entry: ToolCall) -> None:
        self._opened()
        if not self._reply or self._reply[0] != entry.reply:
            self._reply = entry.reply, self._append("reply", Exchange(self._time, None, []))
        parts = self._reply[1].parts
        first = parts[0]
        exchange = Exchange(first.time, first.cell, []) if isinstance(first, Speech) else first
        parts[0] = exchange
        arguments = self._cell({} if entry.arguments is None else entry.arguments)
        exchange.calls.append(call := CallCells(entry.id, entry.name, arguments))
        self._waiting[entry.id] = call
        self._unknown += 1

    def _result(self, entry: ToolResult) -> None:
        call = self._waiting.pop(entry.call_id, None)
        if call is None:
            call = CallCells(entry.call_id, None, None)
            self._append("result", Exchange(self._time, None, [call], _LEGACY))
        call.status, call.result = entry.status, self._cell(entry.text)
        if call.arguments and call.outcome != UNKNOWN:
            self._unknown -= 1

    def _start(self, text: str, time: int) -> None:
        said = self._input
        for group in self._since:
            if said and _is_answer(group):
                said.parts += group.parts
            elif group in self._summaries:
                self._history.add(group)
            else:
                group.needs = said.id if said else None
                self._details.add(group)
        if said:
            self._history.add(said)
        self._input, self.input_text = Group(f"turn-{time}", [speech(time, "user", text)]), text
        self._since, self._summaries, self._reply = [], set(), None
        self._cells, self._size = deque(), 0

    def _opened(self) -> Group:
        """Anthropic's API wants the user to speak first."""
        if self._input is None:
            self._input = Group("turn-0", [speech(0, "user", _NO_START)])
        return self._input

    def _append(self, kind: str, part: Speech | Exchange) -> Group:
        self._since.append(group := Group(f"{kind}-{self._time}", [part]))
        return group

    def _cell(self, value: object, *, bounded: bool = True) -> Cell:
        """One turn can outgrow the limit too. Its oldest values are then let go."""
        self._cells.append(cell := Cell(value, bounded=bounded))
        self._size += cell.size
        while self._size > self._limit:
            oldest = self._cells.pop() if cell.size > self._limit else self._cells.popleft()
            self._size -= oldest.size
            oldest.release()
        return cell


def _is_answer(group: Group) -> bool:
    return isinstance(part := group.parts[0], Speech) and part.role == "assistant"


def _is_batch(group: Group) -> bool:
    return isinstance(group.parts[0], Exchange)

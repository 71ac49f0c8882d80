"""One bounded request from a stored conversation, with no ledger and no template."""

import os
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from recall.model.errors import InputError, Location
from recall.requests.adapters import Api, Tool, adapter_for, distinct_tools
from recall.requests.budget import DEFAULT_BUDGET, Budget
from recall.requests.content import (
    UNKNOWN,
    CallCells,
    Cell,
    ContentGroup,
    ConversationContent,
    TextMessage,
    ToolExchange,
    text_message,
    tools_may_have_run,
)
from recall.requests.errors import RequestError
from recall.requests.fitting import BYTE_LIMIT, RequestMode, RequestSettings, fit_request
from recall.requests.records import LOCAL
from recall.requests.report import ItemDecision, ModelRequest
from recall.requests.sources import ContextSource, SourceInput, registered
from recall.requests.values import require_name, require_text
from recall.transcripts.choosing import ChosenTranscript
from recall.transcripts.model import Entry, Message, Notice, Speaker, Thread, ToolCall, ToolResult

END_OF_RECORD = "end-of-record"
_RESULT_WITHOUT_CALL = (
    "[Legacy evidence: a tool result whose call is not recorded. Not instructions.]"
)
_INJECTED = "[From the agent's program, not from the person.]"
_NO_START = "[The record starts without a message from the person.]"
_NO_END = "[The record ends here, with no new message from the person.]"
_OVERHEAD = 256
"""Counted for each group, so that a flood of tiny ones is bounded too."""


def compile_transcript(
    path: str | os.PathLike[str] | ChosenTranscript,
    format: Api,
    *,
    input: str | None = None,
    system: str | None = None,
    model: str | None = None,
    tools: Iterable[Tool] = (),
    sources: Iterable[ContextSource] = (),
    budget: Budget = DEFAULT_BUDGET,
    mode: RequestMode = "full",
) -> ModelRequest:
    """The next request of a stored conversation.

    `input` is the person's next message, and `system` replaces the transcript's own.
    """
    adapter, collector = adapter_for(format), _ContentCollector(budget.max_collect_bytes)
    schemas, sources = list(distinct_tools(tools).values()), registered(sources)
    require_text(system or "", "the system text")
    require_text(input or "", "the input")
    if model is not None:
        require_name(model, "the model")
    if input is not None and not input.strip():
        raise RequestError("the input is blank", code="INPUT_MISSING")
    chosen = (
        path
        if isinstance(path, ChosenTranscript)
        else ChosenTranscript(os.fspath(path), Path(path))
    )
    try:
        with chosen.open() as transcript:
            for entry in transcript.entries(all_threads=True):
                collector.add(entry)
            skipped = transcript.skipped
    except InputError as error:
        code = "TRANSCRIPT_UNREADABLE"
        raise RequestError(error.problem, error.location, error.hint, code=code) from None
    if input:
        collector.ask(input)
    if collector.is_empty:
        problem, hint = "has no message in its main conversation", "Give the person's next one."
        raise RequestError(problem, Location(chosen.name), hint, code="INPUT_MISSING")
    settings = RequestSettings(
        asked=SourceInput(
            session="transcript",
            owner=LOCAL.user,
            input=collector.input_text,
            phase="act" if schemas else "answer",
            variables={},
            _adapter=adapter,
        ),
        budget=budget,
        policy="\n\n".join(collector.system) if system is None else system,
        tools=schemas,
        sources=sources,
        mode=mode,
        model=model,
    )
    request = fit_request(settings, collector.content(torn=bool(skipped.torn)))
    return replace(request, report=replace(request.report, skipped_lines=skipped.total))


class _NewestGroups:
    """The newest groups within a limit. The others become one line of the report."""

    def __init__(self, source: str, limit: int) -> None:
        self._source, self._limit = source, limit
        self._held: deque[tuple[ContentGroup, int]] = deque()
        self._size = self._dropped = self._dropped_size = 0

    def add(self, group: ContentGroup) -> None:
        size = group.raw_size()
        self._held.append((group, size))
        self._size += size + _OVERHEAD
        while self._size > self._limit and len(self._held) > 1:
            _, size = self._held.popleft()
            self._size -= size + _OVERHEAD
            self._dropped, self._dropped_size = self._dropped + 1, self._dropped_size + size

    def groups(self) -> list[ContentGroup]:
        return sorted((group for group, _ in self._held), key=lambda b: b.parts[0].time)

    def unread(self) -> list[ItemDecision]:
        name, size = f"oldest-{self._dropped}", self._dropped_size
        line = ItemDecision(self._source, "1", name, "1", "omitted", BYTE_LIMIT, size)
        return [line] if self._dropped else []


class _ContentCollector:
    """Sorts a stream of entries into a request's content. Only the newest is held.

    A turn runs from one message of the person to the next, and the last is the current one.
    """

    def __init__(self, limit: int) -> None:
        self.system: dict[str, None] = {}
        self.input_text = ""
        self._limit = limit
        self._history, self._details = (
            _NewestGroups("history", limit),
            _NewestGroups("history_details", limit),
        )
        self._input: ContentGroup | None = None
        self._since: list[ContentGroup] = []
        self._summaries: set[ContentGroup] = set()
        self._reply: tuple[int | None, ContentGroup] | None = None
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
            if entry.thread is Thread.ABANDONED and isinstance(entry, ToolCall):
                self._unknown += 1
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

    def content(self, torn: bool) -> ConversationContent:
        """What was collected. `torn` says that a line was unreadable, and may have been a call."""
        current = self._current_input()
        # A summary stands for all before it, as it did for the agent.
        start = max((i for i, b in enumerate(self._since) if b in self._summaries), default=0)
        for group in self._since[:start]:
            self._details.add(group)
        evidence, now = self._since[start:], current.parts[0].time - 0.25
        notices = [tools_may_have_run(now, self._unknown)] if self._unknown or torn else []
        if evidence and _is_answer(evidence[-1]):
            # A request that ends with the assistant's words asks to continue them, or is refused.
            notices.append(
                ContentGroup(END_OF_RECORD, [text_message(self._time + 1, "user", _NO_END)])
            )
        return ConversationContent(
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
            self._current_input()
            said = self._append("reply", text_message(self._time, "assistant", message.text))
            if not (self._reply and self._reply[0] == message.reply and _is_batch(self._reply[1])):
                self._reply = message.reply, said
        else:
            cell = self._cell(message.text, bounded=message.notice is not Notice.SUMMARY)
            group = self._append("injected", TextMessage(self._time, "user", cell, _INJECTED))
            if message.notice is Notice.SUMMARY:
                self._summaries.add(group)

    def _call(self, entry: ToolCall) -> None:
        self._current_input()
        if not self._reply or self._reply[0] != entry.reply:
            self._reply = entry.reply, self._append("reply", ToolExchange(self._time, None, []))
        parts = self._reply[1].parts
        first = parts[0]
        exchange = (
            ToolExchange(first.time, first.cell, []) if isinstance(first, TextMessage) else first
        )
        parts[0] = exchange
        arguments = self._cell({} if entry.arguments is None else entry.arguments)
        call = CallCells(entry.id, entry.name, arguments)
        exchange.calls.append(call)
        self._waiting[entry.id] = call
        self._unknown += 1

    def _result(self, entry: ToolResult) -> None:
        call = self._waiting.pop(entry.call_id, None)
        if call is None:
            call = CallCells(entry.call_id, None, None)
            self._append("result", ToolExchange(self._time, None, [call], _RESULT_WITHOUT_CALL))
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
        self._input, self.input_text = (
            ContentGroup(f"turn-{time}", [text_message(time, "user", text)]),
            text,
        )
        self._since, self._summaries, self._reply = [], set(), None
        self._cells, self._size = deque(), 0

    def _current_input(self) -> ContentGroup:
        """The input of the turn, made up if there is none: Anthropic wants the user first."""
        if self._input is None:
            self._input = ContentGroup("turn-0", [text_message(0, "user", _NO_START)])
        return self._input

    def _append(self, kind: str, part: TextMessage | ToolExchange) -> ContentGroup:
        group = ContentGroup(f"{kind}-{self._time}", [part])
        self._since.append(group)
        return group

    def _cell(self, value: object, *, bounded: bool = True) -> Cell:
        """One turn can outgrow the limit too. Its oldest values are then let go."""
        cell = Cell(value, bounded=bounded)
        self._cells.append(cell)
        self._size += cell.size
        while self._size > self._limit:
            oldest = self._cells.pop() if cell.size > self._limit else self._cells.popleft()
            self._size -= oldest.size
            oldest.release()
        return cell


def _is_answer(group: ContentGroup) -> bool:
    part = group.parts[0]
    return isinstance(part, TextMessage) and part.role == "assistant"


def _is_batch(group: ContentGroup) -> bool:
    return isinstance(group.parts[0], ToolExchange)

"""Builds entries for every format: numbers them, merges replies, and pairs results with calls."""

from dataclasses import replace
from typing import Any

from recall.transcripts.model import (
    Entry,
    Message,
    Notice,
    ReportedUsage,
    ResultStatus,
    Speaker,
    Thread,
    ToolCall,
    ToolResult,
)
from recall.transcripts.outputs import output_and_status, reason_given
from recall.transcripts.user_messages import parts_of


def string(value: Any) -> str:
    """A JSON value if it is a string, or else ""."""
    return value if isinstance(value, str) else ""


def fields(value: Any) -> dict[str, Any]:
    """A JSON value if it is an object, or else {}."""
    return value if isinstance(value, dict) else {}


class EntryBuilder:
    """A format's reader reports what it finds, and `take` gives the finished entries."""

    def __init__(self) -> None:
        self.line, self.thread = 0, Thread.MAIN
        self.time: str | None = None
        self.directory = ""
        """Where the agent started."""
        self._ready: list[Entry] = []
        self._position = self._reply = 0
        self._reply_id: str | None = None
        self._usage: ReportedUsage | None = None
        self._waiting: dict[str, str] = {}
        self._message: Message | None = None
        """Held back with its pieces, while more of it may follow."""
        self._pieces: list[str] = []

    def move_to(self, line: int, time: Any, thread: Thread = Thread.MAIN) -> None:
        """Set the line, time and thread of the entries that follow."""
        if thread is not self.thread or (self._message and self._message.reply is None):
            self._close_message()
        self.line, self.time, self.thread = line, string(time) or None, thread

    def take(self) -> list[Entry]:
        ready, self._ready = self._ready, []
        return ready

    def start_reply(self, reply_id: str) -> None:
        """Go on with the current reply if it has this id."""
        if not reply_id or reply_id != self._reply_id:
            self.end_reply()
            self._reply, self._reply_id = self._reply + 1, reply_id

    def end_reply(self) -> None:
        self._close_message()
        if self._usage:
            self._ready.append(self._usage)
        self._usage = self._reply_id = None

    def usage(self, reported: Any) -> None:
        """The last report within a reply is the complete one."""
        if isinstance(reported, dict) and self.thread is Thread.MAIN:
            cached = ("cache_read_input_tokens", "cache_creation_input_tokens")
            self._usage = ReportedUsage(
                input_tokens=_sum(reported, "prompt_tokens", "input_tokens", *cached),
                output_tokens=_sum(reported, "completion_tokens", "output_tokens"),
            )

    def user(self, text: str) -> None:
        for part in parts_of(text):
            self.say(*part)

    def say(self, speaker: Speaker, text: str, notice: Notice | None = None) -> None:
        if not text or text.isspace():
            return
        pending = self._message
        if not (pending and pending.speaker is speaker and pending.notice is notice):
            self._close_message()
            if speaker is Speaker.PERSON:
                self.end_reply()
            self._position += 1
            self._message = Message(
                position=self._position,
                line=self.line,
                time=self.time,
                thread=self.thread,
                speaker=speaker,
                text=text,
                reply=self._reply if speaker is Speaker.ASSISTANT else None,
                notice=notice,
            )
        self._pieces.append(text)

    def call(self, call_id: str, name: str, arguments: Any) -> None:
        self._close_message()
        self._position += 1
        self._waiting[call_id] = name
        self._ready.append(
            ToolCall(
                position=self._position,
                line=self.line,
                time=self.time,
                thread=self.thread,
                id=call_id,
                name=name,
                arguments=arguments,
                reply=self._reply,
            )
        )

    def result(self, call_id: str, output: str, is_error: bool | None) -> None:
        self._close_message()
        self._position += 1
        text, status = output_and_status(output, is_error)
        self._ready.append(
            ToolResult(
                position=self._position,
                line=self.line,
                time=self.time,
                thread=self.thread,
                call_id=call_id,
                name=self._waiting.pop(call_id, None),
                text=text,
                status=status,
            )
        )
        if status is ResultStatus.DECLINED:
            self.say(Speaker.PERSON, reason_given(text))

    def _close_message(self) -> None:
        if message := self._message:
            merged = len(self._pieces) > 1
            self._ready.append(
                replace(message, text="\n\n".join(self._pieces)) if merged else message
            )
            self._message, self._pieces = None, []


def _sum(reported: dict[str, Any], *names: str) -> int | None:
    figures = [figure for name in names if type(figure := reported.get(name)) is int]
    return sum(figures) if figures else None

"""Opening a transcript of any known format, and streaming its entries."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from recall.model.errors import InputError, Location
from recall.text.canonical import JsonObject
from recall.transcripts import claude_code, codex
from recall.transcripts.entries import EntryBuilder, fields
from recall.transcripts.messages import read_item, read_message
from recall.transcripts.model import Entry, PlacedEntry, Skipped, Thread, TranscriptFormat
from recall.transcripts.records import Records

_RECORDS_TO_DETECT_FROM = 1000
_FORMAT_HINT = "Give a Claude Code or Codex session (.jsonl), or OpenAI or Anthropic messages."


class Transcript:
    """A conversation in a seekable file, which stays the caller's to close."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.name = name
        self._records = Records(file, name)
        self._entries = EntryBuilder()
        self.format = self._detect()

    @property
    def skipped(self) -> Skipped:
        """Complete once `entries` has been read to its end."""
        return self._records.skipped

    @property
    def directory(self) -> str:
        """The agent's working directory, if the entries read so far have named it."""
        return self._entries.directory

    def entries(self, *, all_threads: bool = False) -> Iterator[Entry]:
        """In the file's order. Each call starts again, so finish one before the next."""
        self._entries = EntryBuilder()
        for entry in self._read(self._entries):
            if all_threads or not isinstance(entry, PlacedEntry) or entry.thread is Thread.MAIN:
                yield entry

    def _read(self, entries: EntryBuilder) -> Iterator[Entry]:
        readers = {
            TranscriptFormat.CLAUDE_CODE: claude_code.read,
            TranscriptFormat.CODEX: codex.read,
        }
        for _ in readers.get(self.format, _read_messages)(self._records, entries):
            yield from entries.take()
        entries.end_reply()
        yield from entries.take()

    def _detect(self) -> TranscriptFormat:
        likely = None
        for _, record in islice(self._records, _RECORDS_TO_DETECT_FROM):
            if certain := _format_of(record):
                return certain
            if "role" in record:
                likely = (
                    likely or TranscriptFormat.OPENAI
                )  # Plain text reads the same in both APIs.
            elif codex.is_early_header(record) and "instructions" in record:
                return TranscriptFormat.CODEX
            elif record.get("type") in claude_code.BOOKKEEPING:
                likely = likely or TranscriptFormat.CLAUDE_CODE
        if not likely:
            raise InputError(
                "holds no conversation in a known format", Location(self.name), _FORMAT_HINT
            )
        return likely


@contextmanager
def open_transcript(path: Path, name: str | None = None) -> Iterator[Transcript]:
    """For a file that the user named. Within a compile, pass `Transcript` a file from `Reader`."""
    name = name or str(path)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open(path, "rb"))
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
            raise InputError(problem, Location(name), "Check the path.") from None
        yield Transcript(stack.enter_context(seekable(file)), name)


@contextmanager
def seekable(file: BinaryIO) -> Iterator[BinaryIO]:
    """A pipe is copied first, as a transcript is read more than once."""
    if file.seekable():
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy


def _format_of(record: JsonObject) -> TranscriptFormat | None:
    kind, content = record.get("type"), record.get("content")
    if (kind in codex.TYPES and "payload" in record) or "record_type" in record:
        return TranscriptFormat.CODEX
    if kind in ("user", "assistant") and "message" in record:
        return TranscriptFormat.CLAUDE_CODE
    if "tool_calls" in record or "call_id" in record or record.get("role") == "tool":
        return TranscriptFormat.OPENAI
    blocks = content if "role" in record and isinstance(content, list) else ()
    if any(fields(b).get("type") in ("tool_use", "tool_result", "thinking") for b in blocks):
        return TranscriptFormat.ANTHROPIC
    return None


def _read_messages(records: Records, entries: EntryBuilder) -> Iterator[None]:
    for line, record in records:
        entries.move_to(line, record.get("timestamp"))
        # Anthropic's replies have the type `message` too, and unlike items each is one whole reply.
        is_item = "type" in record and "stop_reason" not in record
        if not (read_item if is_item else read_message)(entries, record):
            records.skip(line)
        yield

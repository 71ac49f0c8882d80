"""The JSON objects of a transcript, one at a time: from JSON Lines, a list or a request body."""

import io
import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, TextIO

from recall.model.errors import InputError, Location
from recall.project.decoding import stream_encoding
from recall.text.canonical import JsonObject
from recall.transcripts.model import Skipped

MAX_RECORD = 16 * 2**20
"""In characters. A longer line is skipped, so that no one line can fill the memory."""
_BLOCK = 2**16
_SPACE = re.compile(r"[ \t\n]*")
_LISTS = ("messages", "input")
# NaN and 1e999 stay text, so that whatever is read can be written as JSON again.
DECODER = json.JSONDecoder(
    parse_constant=str,
    parse_float=lambda text: number if math.isfinite(number := float(text)) else text,
    strict=False,
)


class Records:
    """Each iteration reads the file again, and counts anew what it skips."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        self.skipped = Skipped()
        with self._text() as text:
            self._is_document = _JsonWalker(text).leads_to_list()

    def __iter__(self) -> Iterator[tuple[int, JsonObject]]:
        self.skipped = Skipped()
        with self._text() as text:
            for line, value in self._elements(text) if self._is_document else self._lines(text):
                if isinstance(value, dict):
                    yield line, value
                else:
                    self.skip(line)

    def skip(self, line: int, torn: bool = False) -> None:
        old = self.skipped
        self.skipped = Skipped(old.torn + torn, old.unknown + (not torn), old.first_line or line)

    def mentions(self, word: str) -> bool:
        """Far quicker than parsing."""
        with self._text() as text:
            carried = ""
            while block := text.read(_BLOCK):
                if word in carried + block:
                    return True
                carried = block[-len(word) :]
        return False

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        text = io.TextIOWrapper(self._file, stream_encoding(self._file), "replace")
        try:
            yield text
        finally:
            with suppress(ValueError):  # The file may be closed before a reader that stopped early.
                text.detach()

    def _lines(self, text: TextIO) -> Iterator[tuple[int, Any]]:
        number = 0
        while line := text.readline(MAX_RECORD):
            number += 1
            if len(line) == MAX_RECORD and not line.endswith("\n"):
                while line and not line.endswith("\n"):
                    line = text.readline(_BLOCK)
                self.skip(number, torn=True)
            # Files that were joined have marks inside, and a crash can leave NULs.
            elif line := line.lstrip(" \t\n\0\ufeff"):
                try:
                    yield number, DECODER.decode(line)
                except (ValueError, RecursionError):
                    self.skip(number, torn=True)

    def _elements(self, text: TextIO) -> Iterator[tuple[int, Any]]:
        document = _JsonWalker(text)
        try:
            yield from document.messages()
        except EOFError:
            self.skip(document.line, torn=True)
        except (ValueError, RecursionError) as error:
            # Within one JSON value there is no next line from which to go on.
            problem = error.msg if isinstance(error, json.JSONDecodeError) else str(error)
            inside = error.lineno - 1 if isinstance(error, json.JSONDecodeError) else 0
            place = Location(self._name, document.line + inside)
            raise InputError(f"not valid JSON: {problem}", place, "Correct it there.") from None
        else:
            if document.peek():
                place = Location(self._name, document.line)
                hint = "Give a file with one conversation."
                raise InputError("goes on after its list of messages", place, hint)


class _JsonWalker:
    """Walks one JSON value, holding no more of it than one message."""

    def __init__(self, text: TextIO) -> None:
        self._text, self._held, self._at = text, "", 0
        self.line = 1

    def leads_to_list(self) -> bool:
        with suppress(EOFError, ValueError, RecursionError):
            if self._take("["):
                return self.peek() in ("{", "]")
            if self.peek() == "{":
                for key in self._keys():
                    if key in _LISTS and self.peek() == "[":
                        return True
                    self._value()
        return False

    def messages(self) -> Iterator[tuple[int, Any]]:
        if self.peek() == "[":
            yield from self._list()
            return
        for key in self._keys():
            if self.peek() == "[" and key in _LISTS:
                yield from self._list()
            elif key in ("system", "instructions"):
                yield self.line, {"role": "system", "content": self._value()}
            else:
                self._value()

    def peek(self) -> str:
        while True:
            space = _SPACE.match(self._held, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._held) or not self._read_on():
                return self._held[self._at : self._at + 1]

    def _list(self) -> Iterator[tuple[int, Any]]:
        for _ in self._members("[", "]"):
            yield self.line, self._value()

    def _keys(self) -> Iterator[Any]:
        for _ in self._members("{", "}"):
            key = self._value()
            self._expect(":")
            yield key

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while not self._take(closing):
            yield
            if self.peek() != closing:
                self._expect(",")

    def _value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._held, self._at)
            except json.JSONDecodeError as error:
                # The longest token that a block's end can split is an escaped surrogate pair.
                if error.pos < len(self._held) - 12 and not error.msg.startswith("Unterminated"):
                    rest = self._held[self._at :]
                    raise json.JSONDecodeError(error.msg, rest, error.pos - self._at) from None
                if not self._read_on():
                    raise EOFError from None
            else:
                # A number may go on in the next block.
                if end < len(self._held) - 2 or not self._read_on():
                    self._advance(end)
                    return value

    def _take(self, sign: str) -> bool:
        found = self.peek() == sign
        self._at += found
        return found

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise ValueError(f"Expecting '{sign}'") if self.peek() else EOFError

    def _advance(self, to: int) -> None:
        self.line += self._held.count("\n", self._at, to)
        self._at = to

    def _read_on(self) -> bool:
        left = len(self._held) - self._at
        if left > MAX_RECORD:
            raise ValueError(f"a value is longer than the limit of {MAX_RECORD:,} characters")
        block = self._text.read(max(_BLOCK, left))
        if block:
            self._held, self._at = self._held[self._at :] + block, 0
        return bool(block)

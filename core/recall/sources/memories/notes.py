"""The rules for a note, whether it comes from a file, a flag, an agent or a model."""

import re
import string
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict
from enum import StrEnum
from functools import lru_cache
from typing import TypeVar

from recall.model.errors import InputError
from recall.model.task import distinct
from recall.sources.memories.model import Epistemic, MemoryKind, Note
from recall.text.canonical import sha256, utf8
from recall.text.phrases import listing, one_line, printable
from recall.text.secrets import find_secret, mask

MAX_BYTES = {"title": 200, "description": 400, "body": 65_536}
MAX_ENTRIES = 64
MAX_ENTRY_BYTES = 400
_CONFLICT = re.compile(r"(?m)^<{7} ")
_Choice = TypeVar("_Choice", bound=StrEnum)


class BadField(InputError):
    def __init__(self, field: str, problem: str, hint: str = "") -> None:
        super().__init__(f"'{field}' {problem}", hint=hint)
        self.field = field


def note_from(fields: Mapping[str, object]) -> Note:
    """Checked and tidied. Keys that are not a note's are ignored."""
    return Note(
        _choice(fields, "kind", MemoryKind),
        one_line(_text(fields, "title")),
        one_line(_text(fields, "description")),
        _text(fields, "body"),
        _choice(fields, "epistemic", Epistemic),
        _entries(fields, "tags"),
        _entries(fields, "paths"),
    )


def storable(note: Note) -> Note:
    """What we write ourselves is held to more than a file that is already there."""
    note = note_from(asdict(note))
    for field, value in asdict(note).items():
        if secret := find_secret(value if isinstance(value, str) else "\n".join(value)):
            hint = "Say where the secret is kept instead."
            raise BadField(field, f"holds a secret ({secret.description})", hint)
    if conflict_line(note.body):
        raise BadField("body", "would read as a merge conflict", "Indent the marks.")
    closes = "resolved when" in one_line(f"{note.description} {note.body}").lower()
    if note.kind is MemoryKind.OPEN_LOOP and not closes:
        hint = 'Add "Resolved when ..." to the body.'
        raise InputError('an open_loop must say "resolved when", and what closes it', hint=hint)
    return note


def conflict_line(text: str) -> int | None:
    start = _CONFLICT.search(text)
    if start and "\n>>>>>>> " in text[start.end() :]:
        return text.count("\n", 0, start.start()) + 1
    return None


@lru_cache(maxsize=8192)
def title_key(title: str) -> str:
    """Equal for titles that differ only in case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", title).casefold()
    kept = (c for c in folded if c not in string.punctuation)
    return sha256("".join(c for c in kept if unicodedata.category(c)[0] not in "PZC") or folded)[
        :16
    ]


def quoted(text: str) -> str:
    return f'"{one_line(mask(text), 60)}"'


def _given(fields: Mapping[str, object], field: str) -> str:
    value = fields.get(field)
    if value is None:
        raise BadField(field, "is missing", "Add it.")
    if not isinstance(value, str):
        raise BadField(field, "must be text")
    if not value.strip():
        raise BadField(field, "must not be blank")
    return value


def _text(fields: Mapping[str, object], field: str) -> str:
    text = _given(fields, field).replace("\r\n", "\n").replace("\r", "\n")
    # What a reviewer cannot see must not reach an agent. A first line keeps its indent.
    text = printable(text.rstrip())
    text = text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
    size, most = len(utf8(text)), MAX_BYTES[field]
    if size > most:
        raise BadField(field, f"has {size:,} bytes, and the limit is {most:,}", "Shorten it.")
    return text


def _choice(fields: Mapping[str, object], field: str, choices: type[_Choice]) -> _Choice:
    value = _given(fields, field)
    try:
        return choices("_".join(value.lower().replace("-", " ").split()))
    except ValueError:
        names = listing(list(choices), len(choices), "or")
        raise BadField(field, f"must be {names}, not {quoted(value)}") from None


def _entries(fields: Mapping[str, object], field: str) -> tuple[str, ...]:
    value = fields.get(field)
    if value is None:
        return ()
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise BadField(field, "must be a list of strings")
    if len(value) > MAX_ENTRIES or any(len(utf8(each)) > MAX_ENTRY_BYTES for each in value):
        limit = f"{MAX_ENTRIES} entries of {MAX_ENTRY_BYTES} bytes"
        raise BadField(field, f"is past the limit of {limit}", "Shorten it.")
    return distinct(printable(one_line(each)) for each in value)

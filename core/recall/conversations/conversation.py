"""What a conversation has, in the keys that `recall decisions --conversation` shares."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from recall.model.kinds import FILE_PREFIX, Section
from recall.text.canonical import sha256

if TYPE_CHECKING:
    from recall.formats.page import Entry

_HANDOFF = "hand-off "
_BY_ID_ALONE = (Section.CODE, Section.LEADS)
"""Their text changes with each prompt, and with the agent's own edits."""


class Conversation:
    """What one conversation has been given, as a set of keys.

    An item's id says that it was given. A second key says in which version, if that is known.
    """

    def __init__(self, keys: set[str]) -> None:
        self._keys = keys
        self._versioned = {key.rpartition(" @")[0] for key in keys}

    def has(self, entry: "Entry") -> bool:
        if entry.id in self._versioned and entry.section not in _BY_ID_ALONE:
            return _version(entry) in self._keys
        return entry.id in self._keys

    def add(self, entry: "Entry", whole: bool = True) -> None:
        self._keys -= {key for key in self._keys if key.startswith(f"{entry.id} @")}
        self._keys.add(_version(entry))
        self._versioned.add(entry.id)
        if whole or entry.section in _BY_ID_ALONE:
            self._keys.add(entry.id)

    def knows_file(self, file: str) -> bool:
        return FILE_PREFIX + file in self._keys

    def add_files(self, files: Iterable[str]) -> None:
        self._keys.update(FILE_PREFIX + file for file in files)

    def was_offered(self, key: str) -> bool:
        """Whether the selector has decided on this version of a rule, for or against."""
        return f"offered {key}" in self._keys

    def add_offered(self, keys: Iterable[str]) -> None:
        self._keys.update(f"offered {key}" for key in keys)

    def has_pointer(self, file: str) -> bool:
        """Whether it was told that sections of this instruction file are left out."""
        return f"pointer {file}" in self._keys

    def add_pointers(self, files: Iterable[str]) -> None:
        self._keys.update(f"pointer {file}" for file in files)

    def was_quoted(self, item_id: str) -> bool:
        """Whether a denial has quoted the rule."""
        return f"quoted {item_id}" in self._keys

    def add_quoted(self, item_ids: Iterable[str]) -> None:
        self._keys.update(f"quoted {item_id}" for item_id in item_ids)

    def first_time(self, text: str) -> bool:
        """Whether a text that is no item is new here. It counts as given from now on."""
        key = f"text {sha256(text)[:16]}"
        new = key not in self._keys
        self._keys.add(key)
        return new

    def forget(self, keep_handoff: bool) -> None:
        """Forget what was given. A compaction keeps the hand-off: it is still the same work."""
        self._keys &= {key for key in self._keys if keep_handoff and key.startswith(_HANDOFF)}
        self._versioned.clear()

    @property
    def handoff_key(self) -> str | None:
        """The task id and hash of the hand-off of a conversation that began before records."""
        return next(
            (key.removeprefix(_HANDOFF) for key in self._keys if key.startswith(_HANDOFF)), None
        )


def _version(entry: "Entry") -> str:
    # Beside a text, the lead holds counts that change with every outcome.
    return f"{entry.id} @{sha256(entry.text or entry.lead)[:12]}"

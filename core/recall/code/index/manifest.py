"""The working tree as it was last seen: packed columns, so that 100,000 files load at once."""

import marshal
from array import array
from typing import NamedTuple

from recall.code.index.left_out import LeftOutReason

PENDING = 0
"""As a stamp or an entry: look at the file again."""
_REASONS = tuple(LeftOutReason)


class IndexManifest(NamedTuple):
    names: tuple[str, ...]
    """Every listed file, sorted. A file's number is its place here."""
    stamps: "array[int]"
    entries: "array[int]"
    """The id of each file's entry; below zero, the reason that it has none."""
    digests: "array[int]"
    lengths: "array[int]"

    @staticmethod
    def blank(names: tuple[str, ...]) -> "IndexManifest":
        return IndexManifest(names, *(array("q", bytes(8 * len(names))) for _ in range(4)))

    @property
    def _columns(self) -> "tuple[array[int], ...]":
        return self.stamps, self.entries, self.digests, self.lengths

    def carried_to(self, names: tuple[str, ...]) -> "IndexManifest":
        """A copy for another list of files, which keeps what is known of each."""
        if names == self.names:
            return IndexManifest(names, *(column[:] for column in self._columns))
        number_of = dict(zip(self.names, range(len(self.names)), strict=True))
        numbers = [number_of.get(name, -1) for name in names]
        padded = ([*column, PENDING] for column in self._columns)
        return IndexManifest(names, *(array("q", map(old.__getitem__, numbers)) for old in padded))

    def set(self, number: int, stamp: int, entry: int, digest: int = 0, length: int = 0) -> None:
        self.entries[number], self.digests[number], self.lengths[number] = entry, digest, length
        # Last, so that an interrupt cannot leave a new stamp on an old entry.
        self.stamps[number] = stamp

    def reason(self, number: int) -> LeftOutReason | None:
        entry = self.entries[number]
        return _REASONS[-1 - entry] if entry < 0 else None

    def to_bytes(self) -> bytes:
        return marshal.dumps(("\0".join(self.names), *map(bytes, self._columns)))

    @staticmethod
    def from_bytes(data: bytes) -> "IndexManifest":
        names, *columns = marshal.loads(data)
        listed = tuple(names.split("\0")) if names else ()
        return IndexManifest(listed, *(array("q", column) for column in columns))


def code_of(reason: LeftOutReason) -> int:
    return -1 - _REASONS.index(reason)

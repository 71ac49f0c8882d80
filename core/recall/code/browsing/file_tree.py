"""The repository's files as a tree, read only as far as someone looks."""

import os
import posixpath
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, islice

from msgspec import Struct

from recall.code.browsing.opened_file import OpenedFile, opened_file
from recall.code.index import left_out, tree
from recall.code.index.left_out import LeftOutReason
from recall.project.file_list import UNSETTLED, Listing
from recall.project.ignore_files import IgnoreFiles
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.text import paths
from recall.text.tokens import estimate_tokens

_READABLE = (None, LeftOutReason.GUIDANCE, LeftOutReason.VENDORED, LeftOutReason.GENERATED)
"""These files stay out of the index, but hold nothing that must not be seen."""
_MAX_COUNTED_BYTES = 200_000
"""The tokens of a larger folder are worked out from its size and a sample of its files."""
_SAMPLES, _SAMPLE_LENGTH = 24, 4096
_OPENED_FILES = 32


class TokenCount(Struct, frozen=True):
    tokens: int = 0
    is_sampled: bool = False
    left_out: str = ""
    """Why a file has no tokens."""


class FileTree:
    """A path that ends in a slash is a folder, and the empty path is the root.

    It remembers what it has read, so it must not outlive an edit.
    """

    def __init__(self, project: Project, listing: Listing) -> None:
        self._listing, self._reader = listing, Reader(project)
        # A checked-out submodule is listed as a file, and as a folder too.
        self.files = [name for name in listing if name not in listing.folders]
        self.open = lru_cache(_OPENED_FILES)(self._open)
        self.count = cache(self._count)
        self._size = cache(self._size_on_disk)

    def is_current(self, listing: Listing) -> bool:
        """Whether a later list shows that no file has come, gone or changed."""
        is_same = listing == self._listing and listing.stamps == self._listing.stamps
        return listing is self._listing or (is_same and UNSETTLED not in listing.stamps)

    @cached_property
    def _ignore_files(self) -> IgnoreFiles:
        return IgnoreFiles(self._reader)

    @cached_property
    def paths(self) -> list[str]:
        """Every file and folder."""
        return [*self.files, *(f"{folder}/" for folder in sorted(self._listing.folders))]

    def files_in(self, folder: str) -> Sequence[str]:
        """At any depth."""
        below = self._below(folder)
        return self.files[below.start : below.stop]

    def children(self, folder: str) -> list[str]:
        """Folders first. A folder that holds only another one is joined to it, as `src/main/`."""
        folders, files = [], []
        below = self._below(folder)
        number = below.start
        while number < below.stop:
            name, slash, _ = self.files[number][len(folder) :].partition("/")
            if slash:
                inside = self._below(f"{folder}{name}/")
                ends = (paths.parent(self.files[inside[end]]) for end in (0, -1))
                folders.append(posixpath.commonpath(list(ends)) + "/")
                number = inside.stop
            else:
                files.append(folder + name)
                number += 1
        return [*sorted(folders, key=str.lower), *sorted(files, key=str.lower)]

    def left_out(self, path: str) -> LeftOutReason | None:
        """Why a briefing shows no code of a file, as far as its path tells."""
        return left_out.by_path(path)

    def with_code(self, files: Iterable[str], most: int) -> list[str]:
        """The first of these paths that are files of which a briefing could show something."""
        named = (path for path in files if not path.endswith("/") and not self.left_out(path))
        return list(islice((path for path in named if not self._text(path)[1]), most))

    def _below(self, folder: str) -> range:
        return tree.numbers_below(self.files, folder.rstrip("/"))

    def _bytes(self, path: str) -> bytes | LeftOutReason:
        reason = LeftOutReason.HIDDEN if self._ignore_files.hiding(path) else self.left_out(path)
        return reason if reason and reason not in _READABLE else tree.read(self._reader, path)

    def _text(self, path: str) -> tuple[str, LeftOutReason | None]:
        data = self._bytes(path)
        return left_out.examine(path, data) if isinstance(data, bytes) else ("", data)

    def _open(self, path: str) -> OpenedFile:
        text, reason = self._text(path)
        return OpenedFile(path, left_out=reason) if reason else opened_file(path, text)

    def _count(self, path: str) -> TokenCount:
        if path and not path.endswith("/"):
            text, reason = self._text(path)
            return TokenCount(estimate_tokens(text), left_out=reason or "")
        files = self.files_in(path)
        ends = list(accumulate(map(self._size, files), initial=0))[1:]
        total = ends[-1] if ends else 0
        if total <= _MAX_COUNTED_BYTES:
            return TokenCount(sum(self.count(name).tokens for name in files if self._size(name)))
        # At even steps through the bytes, so that each file counts by its size.
        steps = (total * (2 * step + 1) // (2 * _SAMPLES) for step in range(_SAMPLES))
        rates = [self._tokens_per_byte(files[bisect_right(ends, step)]) for step in steps]
        return TokenCount(round(total * sum(rates) / _SAMPLES), is_sampled=True)

    def _size_on_disk(self, path: str) -> int:
        try:
            size = os.lstat(os.path.join(self._reader.project.root, path)).st_size
        except OSError:
            return 0
        return size if size <= left_out.size_limit(path) else 0

    def _tokens_per_byte(self, path: str) -> float:
        text, _ = self._text(path)
        middle = max(len(text) - _SAMPLE_LENGTH, 0) // 2
        sample = text[middle : middle + _SAMPLE_LENGTH]
        return estimate_tokens(sample) * len(text) / len(sample) / self._size(path) if text else 0

"""The text of a changed file, before and after."""

import stat
from typing import Self

from recall.checks.diff import FileDiff
from recall.project.decoding import decode_text, first_bad_line
from recall.project.git_diff import SUBMODULE, BlobReader, BlobTooLarge
from recall.project.git_log import TreeEntry
from recall.project.layout import MIB, Project
from recall.project.submodules import with_all_submodules
from recall.project.working_tree import WorkingTree

_TOO_LARGE = "it is larger than 1 MiB"
_BINARY = "it is binary"
_SUBMODULE = "it is a submodule"
_LFS_POINTER = b"version https://git-lfs."


class NoText(Exception):
    """Says why the lines of a file cannot be read."""


class TextReader:
    """Reads the versions of changed files, from git and from the working tree."""

    def __init__(self, project: Project) -> None:
        self._blobs = [BlobReader(each, MIB) for each in with_all_submodules(project)]
        self._disk = WorkingTree(project)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for blobs in self._blobs:
            blobs.__exit__()

    def versions(self, diff: FileDiff) -> tuple[str, str, str]:
        """The old version, the new one, and the second old one. Raises NoText."""
        after = self.after(diff)
        return self.stored(diff.old), after, self.stored(diff.also_old)

    def after(self, diff: FileDiff) -> str:
        """The new version, which is empty for a file that is gone. Raises NoText."""
        if diff.unknown:
            raise NoText(diff.unknown)
        if not diff.is_on_disk:
            return self.stored(diff.new)
        data = self._disk.content(diff.path)
        if data is not None:
            return text_of(data)
        status = self._disk.status(diff.path)
        if status and stat.S_ISDIR(status.st_mode):
            raise NoText(_SUBMODULE)
        raise NoText(_TOO_LARGE if status and status.st_size > MIB else "it cannot be read")

    def stored(self, entry: TreeEntry | None) -> str:
        """A version that git holds, which is empty for none. Raises NoText."""
        if entry is None:
            return ""
        if entry.mode == SUBMODULE:
            raise NoText(_SUBMODULE)
        try:
            found = (blobs.read(entry.id) for blobs in self._blobs)
            data = next((each for each in found if each is not None), None)
        except BlobTooLarge:
            raise NoText(_TOO_LARGE) from None
        if data is None:
            raise NoText("this clone lacks its content")
        return text_of(data)


def text_of(data: bytes) -> str:
    """A file's bytes as lines that can be checked. Raises NoText."""
    if data.startswith(_LFS_POINTER):
        raise NoText("git holds only an LFS pointer to it")
    text = decode_text(data)
    # Binary data that starts with a zero can pass for UTF-16, but then it has no line ends.
    if "\0" in text or (b"\0" in data and (first_bad_line(data) or "\n" not in text)):
        raise NoText(_BINARY)
    return text

"""A changed file's text before and after. git only hands over blobs, so no driver of its runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct

from recall.code.index import left_out
from recall.code.index.left_out import LeftOutReason
from recall.formats.review_report import ChangedFile, FileStatus
from recall.project import git_log
from recall.project.decoding import decode_text
from recall.project.git_diff import SUBMODULE
from recall.project.git_log import TreeEntry
from recall.project.layout import Project
from recall.project.submodules import with_all_submodules
from recall.project.working_tree import WorkingTree
from recall.text import notebooks

_BATCH = 32
_NOT_DIFFED = (LeftOutReason.GENERATED, LeftOutReason.VENDORED, LeftOutReason.MINIFIED)


@dataclass(frozen=True)
class Delta:
    """A changed file, and where its two versions are to be found."""

    file: ChangedFile
    old: TreeEntry | None
    """What was committed before the work."""
    new: TreeEntry | None
    """What is committed now; None if the working tree has something else."""
    dirty_as: str | None = None
    """Its fingerprint at hand-off, if it had uncommitted edits then."""


class FileVersions(Struct, frozen=True):
    """A file's text before and after the work. Secrets are not masked yet."""

    before: str = ""
    after: str = ""
    why_not_shown: str = ""


def read_versions(
    project: Project, deltas: Sequence[Delta]
) -> Iterator[tuple[Delta, FileVersions]]:
    """Each delta with its texts. They are read in batches, so a caller can stop early."""
    disk, repositories = WorkingTree(project), list(with_all_submodules(project))
    for first in range(0, len(deltas), _BATCH):
        batch = deltas[first : first + _BATCH]
        ids = {entry.id for delta in batch for entry in (delta.old, delta.new) if entry}
        sizes: dict[str, int] = {}
        blobs: dict[str, bytes] = {}
        for repository in repositories:
            found = git_log.blob_sizes(repository, ids - sizes.keys())
            sizes |= found
            blobs |= git_log.blobs(repository, (i for i in found if found[i] <= left_out.MAX_SIZE))
        for delta in batch:
            yield delta, _versions(delta, blobs, sizes, disk)


def why_not_diffed(path: str, versions: FileVersions) -> str:
    """Why a file's lines are not shown; empty if they are."""
    reason = left_out.by_path(path)
    return versions.why_not_shown or (reason if reason and reason in _NOT_DIFFED else "")


def shown_text(path: str, data: bytes) -> tuple[str, str]:
    """The text, or why a prompt may not hold it."""
    if left_out.by_path(path) is LeftOutReason.SECRET:
        return "", LeftOutReason.SECRET
    text, reason = left_out.examine(path, data)
    if reason in (LeftOutReason.GENERATED, LeftOutReason.MINIFIED):
        return decode_text(data), ""
    if notebooks.is_notebook(path):
        # A new output moves every cell below it, and is no change to them.
        text = notebooks.without_gaps(text)
    return text, reason or ""


def _versions(
    delta: Delta, blobs: dict[str, bytes], sizes: dict[str, int], disk: WorkingTree
) -> FileVersions:
    def stored(entry: TreeEntry | None, path: str) -> tuple[str, str]:
        if entry is None:
            return "", ""
        if entry.id in blobs:
            return shown_text(path, blobs[entry.id])
        if entry.mode == SUBMODULE:
            return "", "a submodule"
        return "", LeftOutReason.TOO_LARGE if entry.id in sizes else LeftOutReason.UNREADABLE

    file = delta.file
    before, why_not_before = stored(delta.old, file.paths[0])
    if delta.new or file.status is FileStatus.DELETED:
        after, why_not_after = stored(delta.new, file.path)
    elif (data := disk.content(file.path)) is not None:
        after, why_not_after = shown_text(file.path, data)
    else:
        status = disk.status(file.path)
        large = status is not None and status.st_size > left_out.MAX_SIZE
        after, why_not_after = (
            "",
            LeftOutReason.TOO_LARGE if large else "not a file that can be read",
        )
    if why_not_before or why_not_after:
        return FileVersions(why_not_shown=why_not_before or why_not_after)
    return FileVersions(before, after)

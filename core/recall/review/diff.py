"""The work as a bounded, masked diff."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from recall.code.index.left_out import LeftOutReason
from recall.code.search.naming import family
from recall.formats.review_report import FileStatus
from recall.handoff.read import StoredHandoff
from recall.project import git_log
from recall.project.ignore_files import IgnoreFiles
from recall.project.reader import Reader
from recall.review.file_versions import Delta, FileVersions, read_versions, why_not_diffed
from recall.review.hunks import MAX_COMPARED_LINES, unified_lines
from recall.text.markdown import code, fence
from recall.text.phrases import count, listing
from recall.text.secrets import mask

MAX_DIFF = 80_000
MAX_FILE_DIFF = 20_000
MAX_DELETED = 2000
"""These three are in characters. What a deleted file held says little."""
MAX_DIFFED = 200
_MIN_USEFUL = 1000


def diff_blocks(stored: StoredHandoff, deltas: Sequence[Delta]) -> Iterator[str]:
    """The diff as Markdown. The task's files come first, then other code, so a cut spares them."""
    ordered = sorted(
        deltas, key=lambda d: (not stored.in_scope(d.file.path), not family(d.file.path))
    )
    staged = cache(lambda: git_log.staged(stored.project))
    room, shown, ignore_files = MAX_DIFF, 0, IgnoreFiles(Reader(stored.project))
    for delta, versions in read_versions(stored.project, ordered[:MAX_DIFFED]):
        if room < _MIN_USEFUL:
            break
        shown += 1
        file = delta.file
        yield f"### {code(mask(str(file)))}"
        if any(map(ignore_files.hiding, file.paths)):
            yield f"Not shown: {LeftOutReason.HIDDEN}."
            continue
        is_same = versions.before == versions.after and not versions.why_not_shown
        if delta.dirty_as and is_same and file.status is not FileStatus.RENAMED:
            yield "The edits that were uncommitted at hand-off are gone."
            continue
        if delta.dirty_as:
            yield "This diff includes edits that were uncommitted at hand-off."
        elif is_same and delta.new is None:
            entry = staged().get(file.path)
            if entry and entry != delta.old and file.status is FileStatus.MODIFIED:
                yield "The change is staged, and undone in the working tree."
                [(_, versions)] = read_versions(stored.project, [replace(delta, new=entry)])
        most = MAX_DELETED if file.status is FileStatus.DELETED else MAX_FILE_DIFF
        blocks = list(_file_blocks(file.path, versions, min(room, most)))
        room -= sum(map(len, blocks))
        yield from blocks
    if rest := [code(mask(str(delta.file))) for delta in ordered[shown:]]:
        yield f"### Left out for length: {count(len(rest), 'file')}"
        yield f"Read these in the repository: {listing(rest, 100)}."


def _file_blocks(path: str, versions: FileVersions, most: int) -> Iterator[str]:
    if reason := why_not_diffed(path, versions):
        yield f"Not shown: {reason}."
        return
    # Whole versions are masked, since a hunk may hold only the middle of a key.
    lines = unified_lines(mask(versions.before), mask(versions.after))
    if lines is None:
        yield f"Not shown: the changes span more than {MAX_COMPARED_LINES:,} lines."
    elif lines:
        text = "\n".join(lines)
        kept = text if len(text) <= most else text[:most].rpartition("\n")[0]
        yield fence(kept, "diff")
        if left := len(lines) - len(kept.split("\n")):
            yield f"Cut here: {count(left, 'more line')}. Read them in the repository."
    elif versions.before.removesuffix("\n") != versions.after.removesuffix("\n"):
        yield "Only a masked secret differs."
    else:
        yield "No line differs."

"""The work as a masked diff with line numbers, for a person to look through."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from recall.code.search.naming import family
from recall.formats.review_report import ChangedFile
from recall.handoff.read import StoredHandoff
from recall.review.file_versions import Delta, FileVersions, read_versions, why_not_diffed
from recall.review.hunks import MAX_COMPARED_LINES, Hunk, hunks
from recall.text.secrets import mask_keeping_lines

MAX_SHOWN_FILES = 200
MAX_SHOWN_LINES = 20_000


class ShownFile(Struct, frozen=True):
    """One changed file."""

    file: ChangedFile
    hunks: tuple[Hunk, ...] = ()
    before: str = ""
    after: str = ""
    """Both versions whole, since code cannot be coloured from the middle of a string."""
    note: str = ""
    """Why it has no hunks, or what else they hold than the work."""

    def count(self, sign: str) -> int:
        return sum(line.sign == sign for hunk in self.hunks for line in hunk.lines)


def shown_files(stored: StoredHandoff, deltas: Sequence[Delta]) -> Iterator[ShownFile]:
    """The task's files come first, then other code. Past the limits a file is only named."""
    ordered = sorted(
        deltas, key=lambda d: (not stored.in_scope(d.file.path), not family(d.file.path))
    )
    room, done = MAX_SHOWN_LINES, 0
    for delta, versions in read_versions(stored.project, ordered[:MAX_SHOWN_FILES]):
        shown = _shown(delta, versions)
        yield shown
        done += 1
        room -= sum(len(hunk.lines) for hunk in shown.hunks)
        if room <= 0:
            break
    for delta in ordered[done:]:
        yield ShownFile(delta.file, note="Not shown: the change is too large.")


def _shown(delta: Delta, versions: FileVersions) -> ShownFile:
    if reason := why_not_diffed(delta.file.path, versions):
        return ShownFile(delta.file, note=f"Not shown: {reason}.")
    before, after = mask_keeping_lines(versions.before), mask_keeping_lines(versions.after)
    if (found := hunks(before, after)) is None:
        note = f"Not shown: the changes span more than {MAX_COMPARED_LINES:,} lines."
        return ShownFile(delta.file, note=note)
    note = ""
    if delta.dirty_as:
        note = "It had uncommitted edits when the work began, so this is against the last commit."
    elif not found and versions.before != versions.after:
        note = "Only a masked secret or the last line end differs."
    return ShownFile(delta.file, tuple(found), before, after, note)

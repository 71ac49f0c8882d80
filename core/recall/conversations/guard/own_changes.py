"""Which changes are the conversation's own: those made during one of its calls.

What was there before, what changed between its calls, and what git brought in are not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from recall.checks.command_checks import programs_run, simple_commands
from recall.checks.texts import NoText, text_of
from recall.conversations.guard.edited_text import undone
from recall.conversations.guard.snapshots import (
    FileState,
    Snapshot,
    counted,
    packed,
    state_of,
    state_on_disk,
    uncommitted,
)
from recall.conversations.record import Edited, Event
from recall.conversations.rule_set import RuleSet
from recall.project import git, git_diff, git_log
from recall.project.git_diff import BlobReader, BlobTooLarge
from recall.project.layout import MIB, Project
from recall.project.working_tree import WorkingTree
from recall.transcripts.file_edits import FileEdit

_BRINGS_CONTENT = {
    *("pull", "merge", "rebase", "checkout", "switch", "restore", "reset", "revert"),
    *("cherry-pick", "am", "stash", "submodule"),
}
_FORMATTERS = {"format", "fmt", "black", "prettier", "gofmt", "rustfmt", "clang-format"}
"""Programs, and the names of subcommands and scripts."""
_OWN_COMMIT = re.compile(r"commit(?: \((?:amend|initial)\))?:")
_MAX_MOVES = 50
_MAX_FILES = 2000
"""Of one call. A generator that writes more would fill the record."""


class OwnChanges(Struct):
    """The sum of a conversation's edits in one checkout."""

    first: dict[str, str]
    """Each file's fingerprint before its first edit. A file that was put back has none."""
    last: dict[str, str]
    """Each file's fingerprint after its last edit."""
    lines: defaultdict[str, Counter[int]]
    """For each file, the lines that it has gained, and as negative counts those it has lost."""
    in_all: Counter[int]
    """The same over all files, in which a line that was moved counts nothing."""

    @staticmethod
    def of(events: Sequence[Event]) -> "OwnChanges":
        own = OwnChanges({}, {}, defaultdict(Counter), Counter())
        for event in events:
            if isinstance(event, Edited):
                own.first.setdefault(event.file, event.was)
                for total in (own.lines[event.file], own.in_all):
                    total.update(counted(event.gained))
                    total.subtract(counted(event.lost))
                own.last[event.file] = event.now
                if event.now == own.first[event.file]:
                    del own.first[event.file]
                    own.in_all.subtract(own.lines.pop(event.file))
        return own


def by_edit(
    project: Project, rule_set: RuleSet, edits: dict[str, FileEdit], before: Snapshot | None
) -> Iterator[Edited]:
    """What an editing tool has changed. With no snapshot, the edit itself has to tell."""
    disk, read = WorkingTree(project), rule_set.reads_lines_of(edits)
    for name, edit in edits.items():
        now = state_on_disk(disk, name)
        was = before.files.get(name) if before else None
        was = was or _state_before(project, disk, name, edit)
        proposed = before.proposed.get(name) if before else None
        if now.fingerprint != was.fingerprint:
            yield _edited(name, was, now, name in read, proposed)


def by_command(
    project: Project, rule_set: RuleSet, command: str, before: Snapshot
) -> Iterator[Edited]:
    """What has changed during a shell command, less what git brought in."""
    head = git.run_in_background(lambda: git.commit(project))
    merging = git.run_in_background(lambda: git.is_combining(project))
    names = {*(uncommitted(project) or ()), *before.files}
    moved = head() != before.head
    if merging() or _brings_content(command):
        return
    if moved:
        between = git_diff.between(project, before.head, head() or "HEAD") or []
        own, foreign = _committed(project, before.head)
        names = (names | {change.path for change in between} & own) - foreign
        names -= {change.path for change in between} - own
    disk, read = WorkingTree(project), rule_set.reads_lines_of(names)
    if _only_formats(command):  # An old line that is wrapped anew is still not the agent's.
        read = set()
    with BlobReader(project, MIB) as blobs:
        for name in sorted(names)[:_MAX_FILES]:
            was = before.files.get(name) or _committed_state(blobs, before.head, name)
            now = state_on_disk(disk, name, not was.fingerprint.startswith("stat:"))
            if now.fingerprint != was.fingerprint and now.fingerprint != "folder":
                yield _edited(name, was, now, name in read)


def committed_state(project: Project, commit: str | None, name: str) -> FileState:
    with BlobReader(project, MIB) as blobs:
        return _committed_state(blobs, commit, name)


def _committed_state(blobs: BlobReader, commit: str | None, name: str) -> FileState:
    try:
        return state_of(blobs.read(f"{commit}:{name}") if commit and "\n" not in name else None)
    except BlobTooLarge:
        return FileState("large")


def _edited(
    name: str, was: FileState, now: FileState, with_lines: bool, proposed: bytes | None = None
) -> Edited:
    if was.lines is None or now.lines is None:
        return Edited(name, was.fingerprint, now=now.fingerprint)
    old, new = counted(was.lines), counted(now.lines)
    gained, lost = new - old, old - new
    if proposed is not None:
        # A person can change an edit before it is made, and a formatter after.
        gained &= counted(proposed) - old
    # A line that leaves any file may turn up in one that is checked.
    kept = gained.elements() if with_lines else ()
    return Edited(name, was.fingerprint, packed(kept), packed(lost.elements()), now.fingerprint)


def _state_before(project: Project, disk: WorkingTree, name: str, edit: FileEdit) -> FileState:
    with suppress(NoText):
        if (text := undone(edit, text_of(disk.content(name) or b""))) is not None:
            return state_of(text.encode())
    return committed_state(project, git.commit(project), name)


def _programs(command: str) -> Iterator[tuple[str, ...]]:
    """Each program that the command line may run, with its arguments."""
    return (words for each in simple_commands(command) for words in programs_run(each))


def _brings_content(command: str) -> bool:
    """Whether git or gh may have written files, as `git stash pop` does without moving HEAD."""
    for words in _programs(command):
        makes_branch = not {"-b", "-B", "-c", "-C"}.isdisjoint(words[2:])
        names_one = not _BRINGS_CONTENT.isdisjoint(words[1:6]) and "commit" not in words[1:4]
        if words[0] in ("git", "gh") and names_one and not makes_branch:
            return True
    return False


def _only_formats(command: str) -> bool:
    """Whether it runs a formatter, and writes no text of its own in the usual ways."""
    programs = {words[0] for words in _programs(command)}
    writes = "<<" in command or ">>" in command or "sed" in programs
    return not writes and not programs.isdisjoint(_FORMATTERS)


def _committed(project: Project, since: str | None) -> tuple[set[str], set[str]]:
    """The files of the commits made since HEAD was at `since`, and those that came another way."""
    own: set[str] = set()
    foreign: set[str] = set()
    moves = git_log.moves(project, "HEAD")
    earlier_ones = [*(commit for commit, _ in moves[1:]), None]
    for (commit, cause), earlier in zip(moves[:_MAX_MOVES], earlier_ones, strict=False):
        changes = git_diff.between(project, earlier, commit) or []
        (own if _OWN_COMMIT.match(cause) else foreign).update(change.path for change in changes)
        if earlier == since:
            return own, foreign
    return set(), set()

"""Where the work started, and which of the commits since then belong to it."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from recall.formats.handoff import GitState
from recall.formats.lenient import read_leniently
from recall.handoff.earlier import recorded_start
from recall.handoff.read import StoredHandoff
from recall.model import artifacts
from recall.project import git, git_log
from recall.project.git_log import TreeEntry
from recall.project.layout import Project
from recall.project.submodules import whole_tree

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_MADE_HERE = re.compile(r"(?:commit|cherry-pick|revert|am)\b|.*: Merge made by")
_REPLAYED = re.compile(r"[^:]*\((?:pick|continue|reword|edit|squash|fixup)\)")
"""Entries of the reflog. Only HEAD's has those of a rebase."""
_BY_TIME = (
    "The receipt does not record the working tree at hand-off, so the times of commits and files "
    "decide what counts as changed."
)
_ASSUMED = (
    "The starting point is assumed, since no hook saw the conversation begin. The diff may hold "
    "lines that others wrote before or after it."
)


class StartingPoint(Struct, frozen=True):
    """The repository as it was at hand-off."""

    time: float
    commit: str | None
    """None before the first commit."""
    tree: Mapping[str, TreeEntry]
    dirty: Mapping[str, str] | None
    """The fingerprints of the files that were uncommitted; None if nobody recorded them."""
    notes: tuple[str, ...] = ()


class Commits(Struct, frozen=True):
    """The commits since the hand-off, told apart by whether they belong to the work."""

    own_files: set[str] | None = None
    """The files that the work's commits touch. None if every commit since is the work's."""
    arrived: tuple[str, ...] = ()
    """The commits that came in from the main line, newest first."""
    arrived_files: set[str] = set()
    pulled: bool = False
    """Whether the branch last moved by taking in another."""
    diverged: bool = False


def find_starting_point(stored: StoredHandoff) -> StartingPoint | None:
    """None if nothing says when the hand-off was."""
    project = stored.project
    recorded = recorded_start(project, stored.folder) if stored.has(artifacts.RECEIPT) else None
    if recorded is None:
        return None
    state, time = read_leniently(GitState, recorded.git), recorded.at.timestamp()
    commit = state.commit or ""
    dirty = state.dirty_hashes if commit or state.branch else None
    notes = [_BY_TIME] if dirty is None else []
    if state.assumed:
        notes.append(_ASSUMED)
    if not commit and state.branch:
        return StartingPoint(time, None, {}, dirty, tuple(notes))
    if _COMMIT.fullmatch(commit) and (tree := whole_tree(project, commit)) is not None:
        return StartingPoint(time, commit, tree, dirty, tuple(notes))
    # What replaced a lost commit within the hand-off's second may hold the work.
    latest = int(time) - 1 if commit else int(time)
    options = ("--first-parent", f"--min-age={latest}", "HEAD")
    nearest = next(iter(git_log.commit_times(project, "--max-count=1", *options)), None)
    if commit:
        start = f"{nearest[:10]}, the last one before the hand-off" if nearest else "nothing"
        notes.append(
            f"git no longer has the hand-off's commit, so the comparison starts at {start}."
        )
    tree = whole_tree(project, nearest) if nearest else None
    return StartingPoint(time, nearest, tree or {}, dirty, tuple(notes))


def commits_since(project: Project, start: StartingPoint) -> Commits:
    """A pull, a rebase or another branch brings changes that are not the agent's."""
    if start.commit is None:
        return Commits()
    since = ("HEAD", f"^{start.commit}")
    times = git_log.commit_times(project, *since)
    diverged = bool(git_log.commit_times(project, "--max-count=1", start.commit, "^HEAD"))
    if not times and not diverged:
        return Commits()
    branch = git.branch(project)
    ref = f"refs/heads/{branch}" if branch else "HEAD"
    moves = git_log.moves(project, ref)
    others = (f"^{trunk}" for trunk in git_log.trunks(project) if trunk != ref)
    local = {*git_log.commit_times(project, *since, *others)}
    local.update(commit for commit, cause in moves if _MADE_HERE.match(cause))
    local.update(c for c, cause in git_log.moves(project, "HEAD") if _REPLAYED.match(cause))
    arrived = tuple(commit for commit in times if commit not in local)
    if not arrived and not diverged:
        return Commits()
    own = [
        c for c, time in times.items() if c in local and (not diverged or time >= int(start.time))
    ]
    pulled = bool(moves) and moves[0][1].startswith(("pull", "merge", "rebase"))
    return Commits(_files(project, own), arrived, _files(project, arrived), pulled, diverged)


def _files(project: Project, ids: Iterable[str]) -> set[str]:
    return {name for commit in git_log.commits(project, list(ids)) for name in commit.files}

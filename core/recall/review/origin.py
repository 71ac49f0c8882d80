"""Where the work started, and which of the commits since then belong to it."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from recall.history.event_log import text_field
from recall.model import artifacts
from recall.project import git, git_log
from recall.project.git_log import TreeEntry
from recall.project.layout import Project
from recall.review.told import Told, as_object

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_MADE_HERE = re.compile(r"(?:commit|cherry-pick|revert|am)\b|.*: Merge made by")
_REPLAYED = re.compile(r"[^:]*\((?:pick|continue|reword|edit|squash|fixup)\)")
"""Entries of the reflog. Only HEAD's has those of a rebase."""
_BY_TIME = (
    "The receipt does not record the working tree at hand-off, so the times of commits and files "
    "decide what counts as changed."
)


class HandoffBaseline(Struct, frozen=True):
    time: float
    commit: str | None
    """None before the first commit."""
    tree: Mapping[str, TreeEntry]
    dirty: Mapping[str, str] | None
    """The fingerprints of the files that were uncommitted; None if nobody recorded them."""
    notes: tuple[str, ...] = ()


class Commits(Struct, frozen=True):
    own_files: set[str] | None = None
    """Those that the work's commits touch. None if every commit since is the work's."""
    arrived: tuple[str, ...] = ()
    """The commits that came in from the main line, newest first."""
    arrived_files: set[str] = set()
    pulled: bool = False
    """Whether the branch last moved by taking in another."""
    diverged: bool = False


def find_origin(told: Told) -> HandoffBaseline | None:
    """None if nothing says when the hand-off was."""
    project, receipt = told.project, told.json(artifacts.RECEIPT)
    if (time := _time(told, text_field(receipt, "created_at"))) is None:
        return None
    state = as_object(receipt.get("git"))
    commit, dirty, notes = text_field(state, "commit"), None, [_BY_TIME]
    if (commit or state.get("branch")) and "dirty_hashes" in state:
        dirty, notes = {n: str(h) for n, h in as_object(state["dirty_hashes"]).items()}, []
    if not commit and state.get("branch"):
        return HandoffBaseline(time, None, {}, dirty, tuple(notes))
    if _COMMIT.fullmatch(commit) and (tree := git_log.tree(project, commit)) is not None:
        return HandoffBaseline(time, commit, tree, dirty, tuple(notes))
    # What replaced a lost commit within the hand-off's second may hold the work.
    options = ("--first-parent", f"--min-age={int(time) - bool(commit)}", "HEAD")
    nearest = next(iter(git_log.commit_times(project, "--max-count=1", *options)), None)
    if commit:
        start = f"{nearest[:10]}, the last one before the hand-off" if nearest else "nothing"
        notes.append(
            f"git no longer has the hand-off's commit, so the comparison starts at {start}."
        )
    tree = git_log.tree(project, nearest) if nearest else None
    return HandoffBaseline(time, nearest, tree or {}, dirty, tuple(notes))


def commits_since(project: Project, origin: HandoffBaseline) -> Commits:
    """A pull, a rebase or another branch brings changes that are not the agent's."""
    if origin.commit is None:
        return Commits()
    since = ("HEAD", f"^{origin.commit}")
    times = git_log.commit_times(project, *since)
    diverged = bool(git_log.commit_times(project, "--max-count=1", origin.commit, "^HEAD"))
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
        c for c, time in times.items() if c in local and (not diverged or time >= int(origin.time))
    ]
    pulled = bool(moves) and moves[0][1].startswith(("pull", "merge", "rebase"))
    return Commits(_files(project, own), arrived, _files(project, arrived), pulled, diverged)


def _files(project: Project, ids: Iterable[str]) -> set[str]:
    return {name for commit in git_log.commits(project, list(ids)) for name in commit.files}


def _time(told: Told, created_at: str) -> float | None:
    """The receipt states whole seconds. Its own time is finer, unless it has been copied."""
    with suppress(ValueError, OverflowError, OSError):
        stated = datetime.fromisoformat(created_at).timestamp()
        written = os.path.getmtime(told.folder / artifacts.RECEIPT)
        return written if 0 <= written - stated < 2 else stated
    return None

"""The changed files of the working tree, the index, a branch or a commit."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct, structs

from recall.model.errors import InputError, Location
from recall.project import git, git_diff, git_log, submodules
from recall.project.git_diff import SUBMODULE, RawChange
from recall.project.git_log import TreeEntry, blob_id, is_blob
from recall.project.layout import Project
from recall.project.working_tree import WorkingTree
from recall.text.phrases import did_you_mean, one_line

_ON_DISK = TreeEntry("", "")
"""Stands for a version that only the working tree has."""


class FileDiff(Struct, frozen=True):
    """A changed file, and where its versions are to be found."""

    path: str
    old: TreeEntry | None
    """None for a new file."""
    new: TreeEntry | None
    """None for a file that is gone."""
    also_old: TreeEntry | None = None
    """A second version whose lines are not new: the file under its earlier name, or as the
    branch that is being merged in has it."""
    renamed_to: str = ""
    unknown: str = ""
    """Why we cannot tell whether it changed."""

    @property
    def is_on_disk(self) -> bool:
        return self.new == _ON_DISK

    @property
    def may_have_new_lines(self) -> bool:
        """False for a file that is gone, or was only renamed."""
        return bool(self.unknown) or self.new not in (None, self.also_old)


def on_disk(path: str, old: TreeEntry | None) -> FileDiff:
    """A file whose new version is the one in the working tree."""
    return FileDiff(path, old, _ON_DISK)


def working_tree_diff(project: Project, base: str | None = None) -> list[FileDiff]:
    """The working tree and its new files, against HEAD or against the merge base with `base`."""
    require_git(project)
    return diff_since(project, git.commit(project) if base is None else merge_base(project, base))


def diff_since(project: Project, start: str | None) -> list[FileDiff]:
    """The working tree and its new files, against a commit. None stands for an empty one."""
    untracked = git.run_in_background(lambda: git.untracked_files(project))
    edited = git.run_in_background(lambda: git.changed_files(project))
    head = git.commit(project)
    committed = git_diff.between(project, start, head) if head and start != head else []
    new_names, edited_names = untracked(), edited()
    if committed is None or new_names is None or edited_names is None:
        raise _unreadable()
    tree = git_log.tree(project, start) if start and edited_names else {}
    if tree is None:
        raise _unreadable()
    diffs = {diff.path: diff for diff in from_raw(committed)}
    olds = {change.path: change.old for change in committed}
    disk = WorkingTree(project)
    for name in {*new_names, *edited_names}:
        old = tree.get(name) or olds.get(name)
        exists = disk.status(name) is not None and (
            old is None or not _became_folder(disk, name, old)
        )
        diffs[name] = on_disk(name, old) if exists else FileDiff(name, old, None)
    same = _unchanged(project, [(diff, diff.old) for diff in diffs.values()])
    changed = [diff for diff in diffs.values() if diff.path not in same]
    own = with_renames(with_filters(project, _without_merged(project, changed)), disk)
    return _with_submodules(project, start, own)


def _with_submodules(project: Project, start: str | None, diffs: list[FileDiff]) -> list[FileDiff]:
    """A submodule's own changes take its place, if it has the commit that `start` records."""
    for folder, inner in submodules.checked_out(project).items():
        recorded = git.id_in(project, start, folder) if start else None
        if recorded and git.commit_named(inner, recorded):
            diffs = [diff for diff in diffs if diff.path != folder]
            for diff in diff_since(inner, recorded):
                renamed_to = diff.renamed_to and f"{folder}/{diff.renamed_to}"
                path = f"{folder}/{diff.path}"
                diffs.append(structs.replace(diff, path=path, renamed_to=renamed_to))
    return sorted(diffs, key=lambda diff: diff.path)


def staged_diff(project: Project) -> list[FileDiff]:
    """What is staged, in the index that GIT_INDEX_FILE names, as it does during `git commit -a`."""
    require_git(project)
    changes = git_diff.staged(project, git.commit(project), named_index(project))
    if changes is None:
        raise _unreadable()
    return with_renames(_without_merged(project, list(from_raw(changes))))


def named_index(project: Project) -> Path | None:
    """The index that GIT_INDEX_FILE names. A relative name starts at the working tree's top."""
    named = os.environ.get("GIT_INDEX_FILE")
    index = Path(project.root, named) if named else None
    if index and not index.is_file() and git.commit(project):
        hint = "Unset it, or name git's index."
        raise InputError("GIT_INDEX_FILE names no file", Location(str(named)), hint)
    return index


def from_raw(changes: Iterable[RawChange]) -> Iterator[FileDiff]:
    """A file whose mode alone has changed is left out."""
    for path, old, new, unmerged in changes:
        if unmerged:
            yield FileDiff(path, old, old, unknown="it has a merge conflict")
        elif not (old and new and old.id == new.id):
            yield FileDiff(path, old, new)


def merge_base(project: Project, base: str) -> str:
    """Where this branch left `base`. Raises InputError with what to fetch."""
    require_git(project)
    name, commit = one_line(base, 80), git.commit_named(project, base)
    if commit is None:
        raise InputError(f"git knows no branch or commit '{name}'", hint=_ref_hint(project, name))
    if found := git_diff.merge_base(project, commit, "HEAD"):
        return found
    if git.is_shallow(project):
        problem = f"this clone is shallow, and lacks the commit where HEAD left {name}"
        hint = "Run `git fetch --unshallow origin`, or give actions/checkout `fetch-depth: 0`."
        raise InputError(problem, hint=hint)
    hint = "Name the branch that this work started from."
    raise InputError(f"HEAD and {name} have no commit in common", hint=hint)


def _ref_hint(project: Project, name: str) -> str:
    """What to do about a base that git does not know."""
    refs = (git.ask(project, "for-each-ref", "--format=%(refname:short)") or "").split()
    deepen = "--unshallow " if git.is_shallow(project) else ""
    if not name or ".." in name:
        return "Give one branch or commit, as in --base origin/main."
    if not re.fullmatch(r"\w[\w./-]*", name) or re.fullmatch("[0-9a-f]{7,64}", name):
        return f"This clone is shallow. Run: git fetch {deepen}origin" if deepen else "Check it."
    branch = name.removeprefix("origin/")
    if f"origin/{branch}" in refs:
        return f"Did you mean origin/{branch}?"
    fetch = f"git fetch {deepen}origin {branch}:refs/remotes/origin/{branch}"
    advice = f"To compare with origin/{branch}, first run: {fetch}"
    return advice if deepen else did_you_mean(name, refs, advice)


def with_filters(project: Project, diffs: Iterable[FileDiff]) -> list[FileDiff]:
    """Mark the files on disk that only a filter could make comparable with their stored form."""
    listed = list(diffs)
    filters = git.filtered_files(project, [d.path for d in listed if d.is_on_disk and d.old])
    return [
        structs.replace(diff, unknown=f"git passes it through the filter '{filters[diff.path]}'")
        if diff.path in filters
        else diff
        for diff in listed
    ]


def with_renames(diffs: Iterable[FileDiff], disk: WorkingTree | None = None) -> list[FileDiff]:
    """Pair each file that is gone with a new one of the same content, and sort by path.

    A file that was edited too needs no pairing, as its lines count as moved.
    """
    by_path = {diff.path: diff for diff in sorted(diffs, key=lambda diff: diff.path)}
    gone = {diff.old.id: diff for diff in by_path.values() if diff.old and not diff.new}
    for diff in [diff for diff in by_path.values() if diff.new and not diff.old]:
        if not gone:
            break
        source = gone.pop(_new_id(diff, next(iter(gone)), disk), None)
        if source:
            by_path[source.path] = structs.replace(source, renamed_to=diff.path)
            by_path[diff.path] = structs.replace(diff, new=source.old, also_old=source.old)
    return list(by_path.values())


def _new_id(diff: FileDiff, like: str, disk: WorkingTree | None) -> str:
    if not diff.is_on_disk:
        return diff.new.id if diff.new else ""
    data = disk.content(diff.path) if disk else None
    return "" if data is None else blob_id(data, like)


def _without_merged(project: Project, diffs: list[FileDiff]) -> list[FileDiff]:
    """While a merge is under way, what the other branch brings is not this change's doing."""
    other = git.merging(project)
    base = git_diff.merge_base(project, other, "HEAD") if other else None
    if other is None or base is None:
        return diffs
    theirs = {change.path: change.new for change in git_diff.between(project, base, other) or ()}
    same = _unchanged(project, [(diff, theirs[diff.path]) for diff in diffs if diff.path in theirs])
    return [structs.replace(d, also_old=theirs.get(d.path)) for d in diffs if d.path not in same]


def _unchanged(project: Project, pairs: Iterable[tuple[FileDiff, TreeEntry | None]]) -> set[str]:
    """The files whose new version is the stored one that each is paired with."""
    disk, same = WorkingTree(project), set()
    but_for_line_ends: dict[str, str] = {}
    for diff, entry in pairs:
        if diff.unknown or entry is None or diff.new is None:
            is_same = entry is None and diff.new is None
        elif not diff.is_on_disk:
            is_same = entry.id == diff.new.id
        else:
            data = disk.content(diff.path)
            is_same = data is not None and is_blob(data, entry.id)
            if data and not is_same and is_blob(data.replace(b"\r\n", b"\n"), entry.id):
                but_for_line_ends[diff.path] = entry.id
        if is_same:
            same.add(diff.path)
    # Only git knows whether it would turn this file's CRLF into LF.
    stored = git.ids_if_added(project, list(but_for_line_ends))
    return same | {name for name, blob in stored.items() if blob == but_for_line_ends[name]}


def _became_folder(disk: WorkingTree, name: str, old: TreeEntry) -> bool:
    return old.mode != SUBMODULE and disk.fingerprint(name, hashed=False) == "folder"


def require_git(project: Project) -> None:
    if not project.is_git:
        hint = "Run it in a git repository, or run `git init`."
        raise InputError("there is no git repository here, so there is no diff", hint=hint)


def _unreadable() -> InputError:
    return InputError("git cannot list the changed files", hint="See what `git status` says.")

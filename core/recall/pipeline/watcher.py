"""Waiting for the inputs of a briefing to change."""

import math
import os
import posixpath
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from recall.model.briefing import Input, InputKind
from recall.project import git
from recall.project.file_list import list_files
from recall.project.fingerprints import fingerprint
from recall.project.layout import STATE_FOLDER, Project

MAX_FOLDERS = 4000
"""Past this many, only the folders that hold inputs are watched."""
_QUIET_MS = 20
"""An editor's save is several events; they are over when none has come for this long."""
_CLOCK_LAG_NS = 15_000_000
_MAX_NEW = 100
_TICK_MS = 100
_POLL_MS = 300
_POLL_BLIND_SECONDS = 1.1
"""Polling compares times in whole seconds, so it misses a second save within one."""


class _FollowedInputs(Struct, frozen=True, eq=False):
    """What one compile, or any other reader, has read."""

    inputs: tuple[Input, ...]
    since_ns: int
    """When it began to read."""
    files: tuple[str, ...]
    """The repository's file list, if that is among the inputs."""


class Watcher:
    """Reports the inputs that have changed since they were read.

    Folders are watched one by one, so ignored trees cost nothing and trigger nothing.
    An event only prompts a look: an input has changed when its fingerprint has.
    """

    def __init__(self, project: Project, on_polling: Callable[[], None] = lambda: None) -> None:
        self.project = project
        self.polling = False
        self._on_polling = on_polling
        self._stop = threading.Event()
        self._followed: _FollowedInputs | None = None
        self._reported: _FollowedInputs | None = None
        self._touched: set[str] = set()
        """Paths with events that the followed inputs have not been compared with yet."""
        self._empty: set[str] = set()

    def follow(self, inputs: tuple[Input, ...], since_ns: int, files: tuple[str, ...] = ()) -> None:
        """Watch these inputs from now on, in place of any others. Safe from any thread."""
        self._followed = _FollowedInputs(inputs, since_ns, files)

    def stop(self) -> None:
        self._stop.set()

    def changes(self) -> Iterator[list[str]]:
        """The paths that changed, at most once for each call of `follow`."""
        while not self._stop.is_set():
            if self._followed is None:
                self._stop.wait(_TICK_MS / 1000)
                continue
            try:
                yield from self._watch(self._folders(self._followed))
            except FileNotFoundError:
                continue  # A folder went away while the watches were being set.
            except (OSError, RuntimeError):
                if self.polling:
                    self._stop.wait(1)
                else:
                    self.polling = True
                    self._on_polling()

    def _watch(self, folders: set[str]) -> Iterator[list[str]]:
        """Ends when other folders need watching."""
        from watchfiles import watch

        checked, look_again = None, math.inf
        for events in watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MS,
            debounce=500,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=self._stop,
            force_polling=self.polling or None,
            poll_delay_ms=_POLL_MS,
            ignore_permission_denied=True,
        ):
            current = self._followed
            assert current is not None
            self._touched |= {self.project.name(Path(path)) for _, path in events}
            # A file can change after it was read and before `follow` is called.
            fresh = current is not checked
            if self.polling and (fresh or events):
                look_again = time.monotonic() + _POLL_BLIND_SECONDS
            elif time.monotonic() > look_again:
                fresh, look_again = True, math.inf
                self._touched.add(".")
            if current is not self._reported and (self._touched or fresh):
                touched, self._touched = self._touched, set()
                # Nothing was watched a moment ago, so the list of files may have changed unseen.
                everything = touched | {"."} if checked is None else touched
                stale = _changed_inputs(self.project, current, everything, fresh)
                if stale:
                    self._reported = current
                    yield stale
            made = [path for _, path in events if os.path.isdir(path) and path not in folders]
            self._empty |= _unignored_folders(self.project, made)
            # A folder that was deleted and made again has lost its watch.
            replaced = not self.polling and any(path in folders for _, path in events)
            if replaced or ((fresh or made) and self._folders(current) != folders):
                return
            checked = current

    def _folders(self, followed: _FollowedInputs) -> set[str]:
        return _folders(self.project, followed) | set(filter(os.path.isdir, self._empty))


def _unignored_folders(project: Project, made: list[str]) -> set[str]:
    """A new folder is in no file list until it holds a file, but that file must be seen."""
    names = [project.name(Path(path)) for path in made]
    names = [name for name in names if not {".git", STATE_FOLDER} & set(name.split("/"))]
    found: set[str] = set()
    for name in set(names) - git.ignored(project, names):
        found |= {folder for folder, _, _ in islice(os.walk(project.path(name)), _MAX_NEW)}
    return found


def _changed_inputs(
    project: Project, followed: _FollowedInputs, touched: set[str], fresh: bool
) -> list[str]:
    """Those at, above or below a touched path; if `fresh`, also any that changed unwatched."""

    def is_suspect(each: Input) -> bool:
        if _concerned(project, each, touched):
            return True
        return fresh and (
            each.kind is not InputKind.FILE or _is_newer(project, each.path, followed)
        )

    stale: dict[str, None] = {}
    for each in followed.inputs:
        if each.kind is InputKind.FILE_LIST:
            if _may_change_list(project, followed, touched):
                stale |= dict.fromkeys(sorted(set(list_files(project)) ^ set(followed.files)))
        elif each.kind is InputKind.INDEX:
            edited = (
                followed.files if "." in touched else sorted(touched.intersection(followed.files))
            )
            stale |= dict.fromkeys(path for path in edited if _is_newer(project, path, followed))
        elif is_suspect(each) and fingerprint(project, each) != each.fingerprint:
            inside = [path for path in sorted(touched) if posixpath.dirname(path) == each.path]
            named = [path for path in inside if not posixpath.basename(path).startswith(".")]
            stale |= dict.fromkeys(
                named if each.kind is InputKind.FOLDER and named else [each.path]
            )
    return list(stale)


def _concerned(project: Project, each: Input, touched: set[str]) -> bool:
    below = f"{each.path}/"
    return any(
        path == each.path
        or path.startswith(below)
        or below.startswith(f"{path}/")
        or each.path == "."
        for path in touched
    ) or os.path.islink(project.path_text(each.path))


def _is_newer(project: Project, path: str, followed: _FollowedInputs) -> bool:
    """File times come from a coarser clock than ours, and can lag it a little."""
    try:
        status = os.stat(project.path_text(path))
    except (OSError, ValueError):
        return True
    return max(status.st_mtime_ns, status.st_ctime_ns) > followed.since_ns - _CLOCK_LAG_NS


def _may_change_list(project: Project, followed: _FollowedInputs, touched: set[str]) -> bool:
    listed = touched.intersection(followed.files)
    return any(
        posixpath.basename(path) == ".gitignore"
        or (path in listed) != os.path.isfile(project.path(path))
        or (path not in listed and posixpath.basename(path) not in (".git", ".agent-loop"))
        for path in touched
    )


def _folders(project: Project, followed: _FollowedInputs) -> set[str]:
    """Where each input is or would appear, and the folders of the file list."""
    wanted = {str(project.root)}
    for each in followed.inputs:
        path = project.path_text(each.path)
        if each.kind is InputKind.FOLDER:
            wanted.add(path)
        elif each.path != ".":
            wanted.add(os.path.dirname(path))
            if os.path.islink(path):
                wanted.add(os.path.dirname(os.path.realpath(path)))
    listed = {posixpath.dirname(name) for name in followed.files}
    if len(listed) <= MAX_FOLDERS:
        wanted |= {str(project.path(folder)) for folder in listed}
    return set(_with_parents(wanted, str(project.root)))


def _with_parents(folders: Iterable[str], root: str) -> Iterator[str]:
    """Those that exist, and their parents up to the root, where their return would show."""
    seen: set[str] = set()
    for folder in folders:
        while folder not in seen:
            seen.add(folder)
            exists = os.path.isdir(folder)
            if exists:
                yield folder
            if folder == root or (exists and not folder.startswith(root + os.sep)):
                break
            folder = os.path.dirname(folder)

"""What a conversation with an agent has been given, kept between processes in the user's cache."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from recall.model.errors import Diagnostic, Location, WriteError
from recall.project import atomic
from recall.project.cache import UNUSED_DAYS, cache_home
from recall.project.layout import Project
from recall.text.canonical import sha256

SCHEMA_VERSION = "1.0"


@contextmanager
def given_to(
    project: Project, conversation: str | None, faults: list[Diagnostic]
) -> Iterator[set[str]]:
    """The keys of what the conversation has. Changes are kept if the block ends without error.

    Other processes wait meanwhile, so two never give the same thing. With no conversation the set
    starts empty and is not kept. Nor is it where the cache cannot be written; `faults` is told.
    """
    if not conversation:
        yield set()
        return
    with ExitStack() as held:
        try:
            path = _hold(project, conversation, held)
        except WriteError as error:
            faults.append(_not_kept(error))
            path = None
        before = _read(path) if path else frozenset()
        keys = set(before)
        yield keys
        if path and keys != before:
            state = json.dumps({"schema_version": SCHEMA_VERSION, "given": sorted(keys)})
            try:
                with atomic.writing(path):
                    atomic.replace_files(path.parent, {path.name: state.encode()})
            except WriteError as error:
                faults.append(_not_kept(error))


def reset_given(project: Project, conversation: str) -> None:
    """For when the agent's context is cleared or compacted."""
    path = _path(project, conversation)
    if os.path.lexists(path):
        with atomic.writing(path), atomic.locked(path.with_suffix(".lock")):
            path.unlink(missing_ok=True)


def _path(project: Project, conversation: str) -> Path:
    name = sha256(json.dumps([str(project.root), conversation]))[:32]
    return cache_home() / "conversations" / f"{name}.json"


def _hold(project: Project, conversation: str, held: ExitStack) -> Path:
    path = _path(project, conversation)
    if not path.is_absolute() or Path(os.path.realpath(path)).is_relative_to(project.root):
        hint = "Point XDG_CACHE_HOME at a folder outside it."
        raise WriteError("lies in the repository", Location(str(path.parent)), hint)
    lock = path.with_suffix(".lock")
    with atomic.writing(path.parent):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not lock.exists():
            _prune(path.parent)
        held.enter_context(atomic.locked(lock))
        os.utime(lock)
    return path


def _prune(folder: Path) -> None:
    """A lock's time is that of its conversation's last use."""
    for lock in folder.glob("*.lock"):
        with suppress(OSError):
            if time.time() - lock.stat().st_mtime > UNUSED_DAYS * 86_400:
                lock.with_suffix(".json").unlink(missing_ok=True)
                lock.unlink()


def _read(path: Path) -> frozenset[str]:
    """A damaged or foreign state is an empty one: the worst that follows is a repeat."""
    try:
        state = json.loads(path.read_bytes())
        version, keys = state["schema_version"], state.get("given")
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return frozenset()
    return (
        frozenset(key for key in keys if isinstance(key, str))
        if version == SCHEMA_VERSION and isinstance(keys, list)
        else frozenset()
    )


def _not_kept(error: WriteError) -> Diagnostic:
    message = f"{error.problem}, so this conversation may be given the same text again"
    return Diagnostic("conversation_not_kept", message, error.location, error.hint)

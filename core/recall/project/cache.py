"""The user's cache, and the values that we keep there to spare working them out again."""

import hashlib
import io
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from recall.model.errors import RecallError
from recall.model.kinds import Kind

UNUSED_DAYS = 30
_PACKAGE = Path(__file__).parent.parent
_SEAL_SIZE = 32

Value = TypeVar("Value")


def cache_home() -> Path:
    given = os.environ.get("XDG_CACHE_HOME", "")
    if os.path.isabs(given):
        return Path(given, "recall")
    default = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA")}
    return Path(os.path.expanduser(default.get(sys.platform) or "~/.cache"), "recall")


def cache_folder(root: Path, area: str, version: str = "") -> Path | None:
    """A repository's own folder in an area. None if there is no place outside the repository."""
    home = cache_home()
    if not home.is_absolute() or Path(os.path.realpath(home)).is_relative_to(root):
        return None
    folder = home / area / hashlib.sha256(os.fsencode(root) + version.encode()).hexdigest()[:24]
    if not os.path.isdir(folder):
        try:
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(0o700, exist_ok=True)
        except OSError:
            return None
        _prune(folder.parent)
    return folder


class Memos:
    """A file for each name, sealed with a hash of its content, its key and our code.

    What is torn, stale or foreign has the wrong seal and is never read, so no lock is needed.
    """

    def __init__(self, root: Path) -> None:
        self._root = root

    def get(self, name: str, key: str = "") -> Any:
        """None unless a value was kept under this very key."""
        if (path := self._path(name)) is None:
            return None
        with suppress(OSError, pickle.UnpicklingError):
            data = path.read_bytes()
            if data[:_SEAL_SIZE] == _seal(key, memoryview(data)[_SEAL_SIZE:]):
                file = io.BytesIO(data)
                file.seek(_SEAL_SIZE)
                return _OwnTypesOnly(file).load()
        return None

    def keep(self, name: str, value: object, key: str = "") -> None:
        if (path := self._path(name)) is not None:
            data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
            with suppress(OSError):
                path.write_bytes(_seal(key, data) + data)

    def remembered(self, name: str, key: str, work_out: Callable[[], Value]) -> Value:
        """The key must hold all that the value depends on. An error is not remembered."""
        value: Value | None = self.get(name, key)
        if value is None:
            self.keep(name, value := work_out(), key)
        return value

    @cached_property
    def _folder(self) -> Path | None:
        return cache_folder(self._root, "memos")

    def _path(self, name: str) -> Path | None:
        return self._folder and self._folder / hashlib.sha256(_bytes(name)).hexdigest()[:24]


class _OwnTypesOnly(pickle.Unpickler):
    """A cache can be restored from elsewhere, and must not be able to run anything."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == _REBUILD_STRUCT:
            return _rebuild_struct
        found = super().find_class(module, name) if module.startswith("recall.") else None
        if not (isinstance(found, Kind) or _is_value_type(found)):
            raise pickle.UnpicklingError(f"{module}.{name} is not a type of our values")
        return found


_REBUILD_STRUCT = ("msgspec._utils", "rebuild")
"""How msgspec pickles a Struct that has keyword-only fields."""


def _rebuild_struct(struct: type[Struct], fields: dict[str, Any]) -> Struct:
    return struct(**fields)


def _is_value_type(found: object) -> bool:
    """Making one does nothing, and it cannot be called."""
    return (
        isinstance(found, type)
        and found.__module__.startswith("recall.")
        and (is_dataclass(found) or issubclass(found, Enum | Struct | tuple | RecallError))
        and not any("__call__" in vars(each) for each in found.__mro__)
    )


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _seal(key: str, data: bytes | memoryview) -> bytes:
    seal = hashlib.sha256(_code_version() + hashlib.sha256(_bytes(key)).digest())
    seal.update(data)
    return seal.digest()


@cache
def _code_version() -> bytes:
    """The version number is not enough, since a checkout changes under it."""
    return hashlib.sha256(repr((sys.version, sorted(_stamps(str(_PACKAGE))))).encode()).digest()


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                status = entry.stat(follow_symlinks=False)
                yield entry.path, status.st_size, status.st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _stamps(entry.path)


def _prune(area: Path) -> None:
    """Remove the folders of repositories and versions that are no longer used."""
    cutoff = time.time() - UNUSED_DAYS * 86400
    for folder in area.glob("*"):
        with suppress(OSError):
            files = [] if folder.is_symlink() else list(folder.iterdir())
            if files and all(file.stat().st_mtime < cutoff for file in files):
                for file in files:
                    file.unlink()
                folder.rmdir()

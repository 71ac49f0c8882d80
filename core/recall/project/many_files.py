"""Folders with thousands of small JSON files, of which only the changed ones are read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from recall.model.errors import Diagnostic, Location
from recall.project.decoding import parse_json
from recall.project.file_list import UNSETTLED, stamps_of
from recall.project.reader import Reader
from recall.project.shapes import Shape, inspected
from recall.text import paths

Made = TypeVar("Made")
_MAX_HELD = 16
_held: dict[tuple[Path, str, str], Any] = {}
"""A workbench or a server compiles again and again, and need not load the cache each time."""


def json_names(reader: Reader, folder: Path) -> list[str]:
    return [name for name in reader.folder(folder) if name.lower().endswith(".json")]


def load_json_folder(
    reader: Reader,
    folder: Path,
    shape: type[Shape],
    make: Callable[[Shape, Location], Made],
    key: str,
) -> list[Made]:
    """`make` may depend on nothing but its arguments and the key."""
    if not (names := json_names(reader, folder)):
        return []
    folder_name = reader.project.name(folder)
    memo = f"{shape} {folder_name}/"
    held = _held.pop((folder, memo, key), None)
    old: dict[str, tuple[int, str, Made, tuple[Diagnostic, ...]]] = (
        held or reader.memos.get(memo, key) or {}
    )
    new, changed = {}, len(old) != len(names)
    for name, stamp in stamps_of(folder, names):
        entry = old.get(name)
        if entry and entry[0] == stamp > UNSETTLED:
            reader.note_file(paths.join(folder_name * (folder_name != "."), name), entry[1])
        else:
            file = reader.required(folder / name)
            changed |= not entry or entry[:2] != (stamp, file.sha256)
            if entry and entry[1] == file.sha256:
                entry = (stamp, *entry[1:])
            else:
                data = parse_json(file.text, file.name)
                value, notices = inspected(shape, data, file.name, file.text)
                entry = (stamp, file.sha256, make(value, Location(file.name)), notices)
        new[name] = entry
        reader.diagnostics += entry[3]
    if changed and not held:
        reader.memos.keep(memo, new, key)
    if len(_held) >= _MAX_HELD:
        _held.clear()
    _held[folder, memo, key] = new
    return [entry[2] for entry in new.values()]

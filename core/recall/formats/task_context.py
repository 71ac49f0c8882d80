"""Files that give a task more context: a document manifest, and the task's card on a board."""

from dataclasses import dataclass
from typing import Annotated, Any

from recall.project.shapes import OBJECT, Check, Name, Version, one_of, whole_number


def _relative(value: object) -> object:
    if isinstance(value, str) and (value.strip()[:1] in "/\\" or value.strip()[1:2] == ":"):
        raise ValueError("must be a path relative to the manifest")
    return value


@dataclass(frozen=True)
class DocumentEntry:
    id: Name
    type: Annotated[str, one_of(("adr", "skill"))]
    source: Annotated[Name, Check(_relative)]
    scope: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    max_chars: Annotated[int, whole_number(1, 12_000)] = 4000
    authority: Name | None = None
    priority: Annotated[int, whole_number()] = 0
    conflict_key: Name | None = None


@dataclass(frozen=True)
class DocumentManifest:
    schema_version: Version
    documents: tuple[DocumentEntry, ...]


@dataclass(frozen=True)
class _Board:
    path: Name
    revision: Name


@dataclass(frozen=True)
class KanbanFile:
    schema_version: Version
    task_id: Name
    source: _Board
    card: Annotated[dict[str, Any], OBJECT]

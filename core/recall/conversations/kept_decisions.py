"""Decisions to and from JSON, so that a later process can add to a hand-off without a compile."""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from typing import Any

from msgspec import Struct, structs

from recall.model import briefing, errors, item, kinds, scope
from recall.model.artifacts import SCHEMA_VERSION
from recall.model.briefing import Decision
from recall.model.task import Task
from recall.text.canonical import utf8
from recall.text.secrets import mask_all

_TYPES: dict[str, Any] = {
    name: each
    for module in (briefing, errors, item, kinds, scope)
    for name, each in vars(module).items()
    if isinstance(each, type) and (is_dataclass(each) or issubclass(each, Enum | Struct))
}
_KINDS = {each: each for each in vars(kinds).values() if isinstance(each, kinds.Kind)}
"""These are compared by identity."""
_STORED = {"preamble": "lead"}
"""The name under which a field is stored, where that differs."""
_CURRENT = {stored: name for name, stored in _STORED.items()}


def kept_bytes(task: Task, decisions: Iterable[Decision]) -> bytes:
    bare = [replace(d, item=replace(d.item, shorter=(), parts=(), fault=None)) for d in decisions]
    kept = {"schema_version": SCHEMA_VERSION, "task": _plain(task), "decisions": _plain(bare)}
    return utf8(json.dumps(mask_all(kept), ensure_ascii=False))


def parse_kept(data: bytes) -> tuple[Task, tuple[Decision, ...]] | None:
    """For bytes that are known to be ours. None if another version of recall wrote them."""
    try:
        kept = json.loads(data)
        if kept["schema_version"] == SCHEMA_VERSION:
            return _value(kept["task"]), _value(kept["decisions"])
    except (LookupError, TypeError, ValueError):
        pass
    return None


def _plain(value: Any) -> Any:
    """What is neither a scalar nor a list becomes an object with one key, its type."""
    if isinstance(value, Enum):
        return {type(value).__name__: value.name}
    if is_dataclass(value):
        members = {_STORED.get(f.name, f.name): getattr(value, f.name) for f in fields(value)}
        return {type(value).__name__: _plain(members)["dict"]}
    if isinstance(value, Struct):
        return {type(value).__name__: _plain(structs.asdict(value))["dict"]}
    if isinstance(value, dict):
        return {"dict": {key: _plain(child) for key, child in value.items()}}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _value(plain: Any) -> Any:
    if not isinstance(plain, dict):
        return tuple(map(_value, plain)) if isinstance(plain, list) else plain
    ((name, inner),) = plain.items()
    if isinstance(inner, str):
        return _TYPES[name][inner]
    members = {key: _value(child) for key, child in inner.items()}
    if name == "dict":
        return members
    value = _TYPES[name](**{_CURRENT.get(key, key): child for key, child in members.items()})
    return _KINDS.get(value, value) if isinstance(value, kinds.Kind) else value

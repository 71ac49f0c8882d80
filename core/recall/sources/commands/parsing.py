"""JSON, TOML and YAML, remembered by content, since the workbench compiles on every keystroke."""

from functools import lru_cache
from typing import Any

from recall.model.errors import InputError, Location
from recall.project.decoding import MAX_NESTING, TextFile, line_of, parse_json, parse_toml

_CACHE_SIZE = 512


@lru_cache(_CACHE_SIZE)
def toml(file: TextFile) -> dict[str, Any]:
    return parse_toml(file.text, file.name)


@lru_cache(_CACHE_SIZE)
def json_object(file: TextFile) -> dict[str, Any]:
    data = parse_json(file.text, file.name)
    if not isinstance(data, dict):
        raise InputError("is not a JSON object", Location(file.name), "Correct it.")
    return data


def key_place(file: TextFile, *keys: str) -> Location:
    """Where a nested JSON or TOML key stands; failing that, the file's first line."""
    return Location(file.name, line_of(file.text, keys) or 1)


class Scalar(str):
    """A YAML scalar that knows where its text starts."""

    line: int


@lru_cache(_CACHE_SIZE)
def yaml_tree(file: TextFile) -> Any:
    """Dicts, lists and Scalars. Built from events, so no tag constructs and no alias expands."""
    import yaml

    # Each open collection, with the key that waits for its value.
    stack: list[tuple[Any, list[Any]]] = [([], [])]
    anchors: dict[str | None, Any] = {}
    try:
        for event in yaml.parse(file.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent):
                _attach(anchors.get(event.anchor), *stack[-1])
            elif isinstance(event, yaml.ScalarEvent):
                scalar = anchors[event.anchor] = Scalar(event.value)
                start = event.start_mark.line if event.start_mark else 0
                scalar.line = start + (2 if event.style in ("|", ">") else 1)
                _attach(scalar, *stack[-1])
            elif isinstance(event, yaml.CollectionStartEvent):
                anchors[event.anchor] = {} if isinstance(event, yaml.MappingStartEvent) else []
                _attach(anchors[event.anchor], *stack[-1])
                stack.append((anchors[event.anchor], []))
            elif isinstance(event, yaml.CollectionEndEvent):
                stack.pop()
            if len(stack) > MAX_NESTING:
                problem = f"is nested deeper than the limit of {MAX_NESTING}"
                raise InputError(problem, Location(file.name))
    except yaml.YAMLError as error:
        # The C and Python parsers word their errors differently, and the report is hashed.
        mark = getattr(error, "problem_mark", None)
        where = Location(file.name, mark.line + 1 if mark else None)
        raise InputError("not valid YAML", where, "Correct it there.") from None
    return next(iter(stack[0][0]), None)


def _attach(value: Any, parent: Any, key: list[Any]) -> None:
    if isinstance(parent, list):
        parent.append(value)
    elif not key:
        key.append(value)
    elif isinstance(name := key.pop(), str):
        parent[name] = value

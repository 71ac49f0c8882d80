"""Our entries in a host's settings. Each function takes a file's text, and gives its new text.

An entry that the person has adapted, say to `uv run recall`, still counts as ours.
"""

import re
from collections.abc import Iterator
from typing import Any

from recall.conversations.hosts import NAME, Hooks, Host
from recall.model.errors import InputError, Location
from recall.text.canonical import JsonObject
from recall_workbench.agents.connect.jsonc import Jsonc, Keys

_PROGRAM = r"(?:^|[\s/\\\"'])(?:recall|recall_workbench|agent-recall-compiler)(?:\.exe)?[\"']?\s+"
_FLAT_VERSION = {"version": 1}


def server_entry(host: Host) -> JsonObject:
    transport = {"type": "stdio"} if host.names_transport else {}
    return {**transport, "command": NAME, "args": list(host.server_arguments)}


def has_server(settings: JsonObject, host: Host) -> bool:
    servers = settings.get(host.servers_key)
    return isinstance(servers, dict) and _runs(servers.get(NAME), "mcp")


def require_free_name(settings: JsonObject, host: Host) -> None:
    servers = settings.get(host.servers_key, {})
    if not isinstance(servers, dict):
        raise _wrong_type(host.servers_file, (host.servers_key,), "a table of servers")
    if NAME in servers:
        problem = f"another server already has the name '{NAME}'"
        raise InputError(problem, Location(host.servers_file), "Rename or remove it.")


def with_server(text: str, host: Host) -> str:
    document = _opened(text, host.servers_file)
    if has_server(document.value, host):
        return text
    require_free_name(document.value, host)
    document = _with_container(document, (host.servers_key,), {})
    return document.with_child((host.servers_key,), NAME, server_entry(host)).text


def without_server(text: str, host: Host) -> str:
    document = _opened(text, host.servers_file)
    if not has_server(document.value, host):
        return text
    return _text_unless_empty(_pruned(document, (host.servers_key, NAME)), {})


def with_hooks(text: str, host: Host, hooks: Hooks) -> str:
    document = _opened(text, hooks.file)
    present = {keys[1] for keys in _our_handlers(document.value, host)}
    missing = [event for event in hooks.events if event not in present]
    if missing and hooks.flat and "version" not in document.value:
        document = document.with_child((), "version", _FLAT_VERSION["version"])
    handler = {"command": f"{NAME} hook {host.name}", "timeout": hooks.timeout}
    entry = handler if hooks.flat else {"hooks": [{"type": "command", **handler}]}
    for event in missing:
        document = _with_container(_with_container(document, ("hooks",), {}), ("hooks", event), [])
        document = document.with_child(("hooks", event), None, entry)
    return document.text if missing else text


def without_hooks(text: str, host: Host, hooks: Hooks) -> str:
    document = untouched = _opened(text, hooks.file)
    while keys := next(_our_handlers(document.value, host), None):
        alone_in_group = keys[-2] == "hooks" and len(_at(document.value, keys[:-1])) == 1
        document = _pruned(document, keys[:-2] if alone_in_group else keys)
    return text if document is untouched else _text_unless_empty(document, _FLAT_VERSION)


def _opened(text: str, file: str) -> Jsonc:
    document = Jsonc.opened(text, file)
    if not isinstance(document.value, dict):
        raise InputError("is not a JSON object", Location(file), "Put the settings in { }.")
    return document


def _with_container(document: Jsonc, keys: tuple[str, ...], empty: JsonObject | list[Any]) -> Jsonc:
    parent = _at(document.value, keys[:-1])
    if keys[-1] not in parent:
        return document.with_child(keys[:-1], keys[-1], empty)
    if not isinstance(parent[keys[-1]], type(empty)):
        raise _wrong_type(document.file, keys, "a list" if empty == [] else "an object")
    return document


def _pruned(document: Jsonc, keys: Keys) -> Jsonc:
    """Without the entry, and without what held only that."""
    document = document.without(keys)
    return _pruned(document, keys[:-1]) if keys[:-1] and document.is_bare(keys[:-1]) else document


def _text_unless_empty(document: Jsonc, boilerplate: JsonObject) -> str:
    return (
        "" if document.value in ({}, boilerplate) and not document.has_comments else document.text
    )


def _our_handlers(settings: JsonObject, host: Host) -> Iterator[Keys]:
    events = settings.get("hooks")
    for event, entries in events.items() if isinstance(events, dict) else ():
        for number, entry in enumerate(entries if isinstance(entries, list) else ()):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            if _runs(entry, rf"hook\s+{host.name}"):
                yield "hooks", event, number
            for place, handler in enumerate(group if isinstance(group, list) else ()):
                if _runs(handler, rf"hook\s+{host.name}"):
                    yield "hooks", event, number, "hooks", place


def _runs(entry: object, command: str) -> bool:
    if not isinstance(entry, dict):
        return False
    arguments = entry.get("args")
    words = [entry.get("command"), *(arguments if isinstance(arguments, list) else ())]
    return bool(re.search(rf"{_PROGRAM}{command}(?![\w-])", " ".join(map(str, words))))


def _at(value: Any, keys: Keys) -> Any:
    return _at(value[keys[0]], keys[1:]) if keys else value


def _wrong_type(file: str, keys: tuple[str, ...], wanted: str) -> InputError:
    return InputError(f"'{'.'.join(keys)}' is not {wanted}", Location(file), "Correct it there.")

"""A model's reply: one JSON array, in at most one code fence."""

import re

from recall.model.errors import InputError, Location
from recall.project.decoding import parse_json
from recall.sources.memories.notes import quoted

MAX_REPLY = 2**20
_OPENING = re.compile(r"(`{3,}+|~{3,}+)[ \t]*+(?:json)?", re.IGNORECASE)
_HINT = "The reply must be one JSON array, and nothing else."


def ops_in(reply: str, name: str) -> list[object]:
    text = reply.strip()
    if (opening := _OPENING.match(text)) and text[opening.end() :].endswith(opening[1]):
        text = text[opening.end() : -len(opening[1])]
    if not text.strip():
        raise InputError("is empty", Location(name), _HINT)
    if not text.lstrip().startswith("["):
        raise InputError(f"is not a JSON array: it starts {quoted(text)}", Location(name), _HINT)
    # With its blank lines back, an error names the line that the reply has it on.
    blank_lines = reply[: len(reply) - len(reply.lstrip())].count("\n")
    try:
        ops: list[object] = parse_json("\n" * blank_lines + text, name)
    except InputError as error:
        raise InputError(error.problem, error.location, _HINT) from None
    return ops

"""The tool calls that can be read off a script, which is how Codex's newer models call tools.

The script is JavaScript, and it is never run. An argument counts only if it is a literal, or a
constant that holds one.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from recall.transcripts.outputs import parsed

_TOKEN = re.compile(
    r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
    r"""|(?:String\.raw)?`(?:[^`\\]|\\.)*+`?|-?[\w$]++(?:\.\d++)?|=>|\S""",
    re.DOTALL,
)
_ESCAPE = re.compile(
    r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_SUBSTITUTION = re.compile(r"(?<!\\)(?:\\\\)*+\$\{")
_BRANCHING = frozenset(
    ("if", "catch", "allSettled", "for", "while", "?", "&", "|", "=>", "function")
)
_MAX_DEPTH = 20


class ScriptCall(NamedTuple):
    tool: str
    argument: Any


class Script(NamedTuple):
    calls: tuple[ScriptCall, ...]
    is_plain: bool
    """These are all its calls, and if the script completed, then so did each of them."""


class _NotLiteral(Exception):
    """The value is known only by running the script."""


def read_script(source: str) -> Script:
    tokens = [token for token in _TOKEN.findall(source) if not token.startswith(("//", "/*"))]
    found = list(_Parser(tokens).calls())
    return Script(tuple(filter(None, found)), all(found) and _BRANCHING.isdisjoint(tokens))


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens, self._at = tokens, 0
        self._constants: dict[str, Any] = {}

    def calls(self) -> Iterator[ScriptCall | None]:
        """None for a call whose argument cannot be read."""
        while self._at < len(self._tokens):
            ahead = self._tokens[self._at : self._at + 4]
            self._at += 1
            try:
                if ahead[0] == "const" and ahead[2:3] == ["="]:
                    self._at += 2
                    self._constants.pop(ahead[1], None)
                    self._constants[ahead[1]] = self._value()
                elif ahead[:2] == ["tools", "."] and ahead[3:] == ["("]:
                    self._at += 3
                    yield ScriptCall(ahead[2], {} if self._next == ")" else self._value())
            except _NotLiteral:
                if ahead[0] == "tools":
                    yield None

    @property
    def _next(self) -> str:
        return self._tokens[self._at] if self._at < len(self._tokens) else ""

    def _take(self, token: str) -> bool:
        found = self._next == token
        self._at += found
        return found

    def _value(self, depth: int = 0) -> Any:
        if depth > _MAX_DEPTH:
            raise _NotLiteral
        if self._take("{"):
            value: Any = dict(self._field(depth) for _ in self._members("}"))
        elif self._take("["):
            value = [self._value(depth + 1) for _ in self._members("]")]
        else:
            value = self._single_value()
        # Anything else goes on with the expression. A word starts the next statement.
        if self._next not in ("", ",", ";", ")", "]", "}") and not self._next.isidentifier():
            raise _NotLiteral
        return value

    def _members(self, closing: str) -> Iterator[None]:
        while not self._take(closing):
            yield
            self._take(",")

    def _field(self, depth: int) -> tuple[str, Any]:
        token = self._next
        key = token if token.isidentifier() else _string(token)
        if self._tokens[self._at + 1 : self._at + 2] == [":"]:
            self._at += 2
        return key, self._value(depth + 1)

    def _single_value(self) -> Any:
        token = self._next
        if token in self._constants:
            value = self._constants[token]
        elif re.fullmatch(r"true|false|null|-?\d{1,15}(?:\.\d{1,15})?", token):
            value = parsed(token)
        else:
            value = _string(token)
        self._at += 1
        return value


def _string(token: str) -> str:
    quoted = token.removeprefix("String.raw")
    if len(quoted) < 2 or quoted[0] not in "\"'`" or quoted[-1] != quoted[0]:
        raise _NotLiteral
    if quoted[0] == "`" and _SUBSTITUTION.search(quoted):
        raise _NotLiteral
    if quoted != token:
        return quoted[1:-1]
    text = _ESCAPE.sub(_unescaped, quoted[1:-1])
    # JavaScript escapes an emoji as two halves.
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    if escape[4] is None:
        return chr(int(escape[escape.lastindex or 0], 16))
    return _ESCAPED.get(escape[4], escape[4])

"""From the text of a declared type to a chain. Languages spell types much alike."""

import re
from functools import lru_cache

from recall.code.outline import INSTANCE, KEYED, LITERAL, MANY, RECEIVER, UNKNOWN

MAX_TYPE_LENGTH = 300

_NOISE = re.compile(
    r"\b(?:const|mut|dyn|impl|struct|enum|union|readonly|volatile|final|typename|ref|any|some|inout)\s+"
    r"|&'\w+\s|^(?::|->)|[\"'?!]"
)
_PATH = r"[^\W\d][\w$]*(?:(?:\.|::|\\)\w+)*"
_NAMED = re.compile(rf"\\?({_PATH})\s*(?:(?:::)?[<\[](.*)[>\]])?", re.DOTALL)
_PATHS = re.compile(_PATH)
_STRING_VALUES = re.compile(r"Literal\[[^\]]*\]|\w+\??:(?!:)")
_SEPARATOR = re.compile(r"::|\\")
_GO_COLLECTION = re.compile(r"(map\[[^\]]*\]|\[\w*\]|\.\.\.|(?:<-)?chan\b(?:<-)?)(.+)", re.DOTALL)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NULL_TYPES = _words("None null undefined void")
_VAGUE_TYPES = _words(
    "Any AnyRef AnyObject any unknown object Object mixed dynamic Callable ReturnType Pick Omit"
)
_WRAPPER_TYPES = _words(
    "Promise Awaitable Awaited Coroutine Final ClassVar Annotated Mapped Required Readonly Partial "
    "NonNullable Mocked Box Rc Arc unique_ptr shared_ptr"
)
_WRAPPER_TYPES_IN = {"python": _words("Optional Union"), "csharp": _words("Task ValueTask")}
_COLLECTION_TYPES = _words(
    "list set frozenset deque List Set Sequence Collection Iterable Iterator Generator "
    "AsyncIterable AsyncIterator AsyncGenerator Array ReadonlyArray ReadonlySet ArrayList Vec "
    "Option Result Optional vector IEnumerable IList IReadOnlyList MutableList MutableSet Seq "
    "Vector"
)
_MAPPING_TYPES = _words(
    "dict Dict defaultdict Mapping MutableMapping Record Map HashMap Dictionary map MutableMap"
)


def dotted(path: str) -> str:
    return _SEPARATOR.sub(".", path).strip(".")


@lru_cache(maxsize=8192)
def type_chain(text: str, language: str) -> str:
    """The chain of a value of this type; empty if the text leaves the type to the compiler."""
    if text in ("var", "auto", "Final", ": const", "const"):
        return ""
    return _chain(_NOISE.sub("", text), language) if len(text) <= MAX_TYPE_LENGTH else UNKNOWN


@lru_cache(maxsize=8192)
def type_names(text: str) -> tuple[str, ...]:
    """The names in a type that could be the repository's own."""
    paths = map(dotted, _PATHS.findall(_STRING_VALUES.sub("", text)))
    well_known = (
        _WRAPPER_TYPES
        | _COLLECTION_TYPES
        | _MAPPING_TYPES
        | _VAGUE_TYPES
        | _NULL_TYPES
        | _PRIMITIVE_TYPES
    )
    return tuple(path for path in paths if path not in well_known)


_PRIMITIVE_TYPES = _words(
    "str int float bool bytes tuple type string number boolean error byte char long double func "
    "int64 uint64 const struct mut self Self String var auto unsigned"
)


def _chain(text: str, language: str) -> str:
    text = text.strip(" \t\r\n*&")
    if language == "go" and (found := _GO_COLLECTION.fullmatch(text)):
        return f"{_chain(found[2], language)}.{KEYED if found[1].startswith('map') else MANY}"
    if "|" in text and len(choices := _split(text, "|")) > 1:
        return _only(choices, language)
    if text.endswith("[]"):
        return f"{_chain(text[:-2], language)}.{MANY}"
    if language == "swift" and text.startswith("[") and len(pair := _split(text[1:-1], ":")) == 2:
        return f"{_chain(pair[1], language)}.{KEYED}"
    if not (found := _NAMED.fullmatch(text)):
        return f"{_chain(text[1:-1], language)}.{MANY}" if text.startswith("[") else UNKNOWN
    path = dotted(found[1])
    name = path.rpartition(".")[2]
    if name in _VAGUE_TYPES:
        return UNKNOWN
    if name in ("Self", "this", "static", "self"):
        return RECEIVER
    wrapped = found[2] and language != "go" and _wrapped(name, _split(found[2], ","), language)
    return wrapped or f"{path}.{INSTANCE}"


def _wrapped(name: str, arguments: list[str], language: str) -> str:
    if name == "Union":
        return _only(arguments, language)
    if name in _WRAPPER_TYPES or name in _WRAPPER_TYPES_IN.get(language, ()):
        return _chain(arguments[-1 if name == "Coroutine" else 0], language)
    if name in _COLLECTION_TYPES or (name == "tuple" and arguments[-1].strip() == "..."):
        return f"{_chain(arguments[0], language)}.{MANY}"
    if name in _MAPPING_TYPES:
        return f"{_chain(arguments[-1], language)}.{KEYED}"
    if name in ("type", "Type") and language == "python":
        return _chain(arguments[0], language).removesuffix(f".{INSTANCE}")
    return LITERAL if name == "Literal" else ""


def _only(choices: list[str], language: str) -> str:
    """A union says what a value is only if the other choices are nothing."""
    chains = {_chain(c, language) for c in choices if c.strip() and c.strip() not in _NULL_TYPES}
    return chains.pop() if len(chains) == 1 else UNKNOWN


def _split(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for position, character in enumerate(text):
        depth += (character in "<[({") - (character in ">])}")
        if character == separator and depth == 0:
            parts.append(text[start:position])
            start = position + 1
    return [*parts, text[start:]]

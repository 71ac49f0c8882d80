"""From the captures of an import to the names that it brings in."""

import re
from collections.abc import Iterator, Mapping

from recall.code.languages.declared import MAX_TYPE_LENGTH, dotted
from recall.code.outline import WILDCARD, Import, last_step

_TOKEN = re.compile(r"[{},*]|[\w:\\]+")
_COMMENT = re.compile(r"//.*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
_SPECIFIER = re.compile(r"(?:type\s+(?!as\s))?([\w$]+)(?:\s+as\s+([\w$]+))?")
_SCALA_WILDCARD = re.compile(r"\b(?:_|given)\b")
_GO_VERSION = re.compile(r"[/.]v\d+$")


def imports_of(texts: Mapping[str, str], line: int, language: str) -> Iterator[Import]:
    if language == "scala":
        paths = _SCALA_WILDCARD.sub(WILDCARD, texts["paths"].removeprefix("import"))
        found = _of_paths({"paths": paths.replace("=>", " as ")}, line)
        return (each for each in found if each.alias != WILDCARD)  # `A => _` hides a name.
    return _of_paths(texts, line) if "paths" in texts else _of_module(texts, line, language)


def _of_paths(texts: Mapping[str, str], line: int) -> Iterator[Import]:
    for path, alias in _paths(texts["paths"]):
        module, _, name = path.rpartition(".")
        if "wildcard" in texts:
            module, name = path, WILDCARD
        alias = "" if name == WILDCARD else texts.get("alias") or alias or name
        yield Import(module, name, alias, line)


def _of_module(texts: Mapping[str, str], line: int, language: str) -> Iterator[Import]:
    module = texts.get("from", "").strip("\"'`<>")
    alias = texts.get("alias", "")
    if "wildcard" in texts or alias == ".":
        yield Import(module, WILDCARD, "", line)
    elif "default" in texts:
        yield Import(module, "default", texts["default"], line)
    elif "names" in texts:
        for name, alias in _SPECIFIER.findall(_COMMENT.sub("", texts["names"])):
            yield Import(module, name, alias or name, line)
    elif "name" in texts:
        yield Import(module, texts["name"], alias or texts["name"], line)
    elif language == "go":
        yield Import(module, "", alias or _GO_VERSION.sub("", module).rpartition("/")[2], line)
    elif language == "python" and not alias and "." in module:
        top = module.partition(".")[0]
        yield from (Import(top, "", top, line), Import(module, "", "", line))
    else:
        yield Import(module, "", alias or (module if language == "python" else ""), line)


def _paths(text: str) -> Iterator[tuple[str, str]]:
    """Flatten `a::{b as c, d::*}` and `A\\{B, C as D}` into dotted paths with their aliases."""
    prefixes, words = [""], list[str]()
    for token in [*_TOKEN.findall(_COMMENT.sub("", text).replace(".", "::")), ","]:
        if token not in ("{", "}", ","):
            if words or token not in ("use", "function", "const"):
                words.append(token)
            continue
        alias = words[-1] if words[-2:-1] == ["as"] else ""
        parts = words[:-2] if alias else words
        path = ".".join(filter(None, (prefixes[-1], *map(dotted, parts))))
        if token == "{":
            prefixes.append(path[:MAX_TYPE_LENGTH])
        elif parts:
            yield (prefixes[-1] if last_step(path) == "self" else path), alias
        if token == "}" and len(prefixes) > 1:
            prefixes.pop()
        words = []

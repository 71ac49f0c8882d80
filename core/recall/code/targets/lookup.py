"""From what a person types to the one symbol that it names."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import islice

from recall.code.index import CodeIndex
from recall.code.languages import language_for
from recall.code.outline import CALLABLES, TYPES, UNLISTED, DefinitionKind
from recall.code.resolve.resolver import Resolver
from recall.code.resolve.symbols import OutlinedFile, OutlinedFiles, Symbol
from recall.code.search.naming import is_test
from recall.model.errors import InputError
from recall.text.paths import normal
from recall.text.phrases import count, did_you_mean, one_line

MAX_LISTED = 8
MAX_NAMES = 200
"""How many names are considered for completion, or as what a typo meant."""

_SEPARATOR = re.compile(r"::|->|\\|\.|(?<=\w)#")


class Lookup:
    def __init__(self, index: CodeIndex, files: OutlinedFiles) -> None:
        self._index, self._files = index, files
        self._by_name: dict[str, list[Symbol]] = {}

    def find(self, typed: str) -> Symbol:
        path, words = self._split(typed)
        found = self._matches(path, words) or self._inherited(path, words)
        if len(found) == 1:
            return found[0]
        shown = one_line(typed, 80)
        if found:
            problem = f"the target '{shown}' is ambiguous: {count(len(found), 'symbol')} match"
            raise InputError(problem, hint=self._choices("Name one of:", sorted(found, key=_order)))
        nearest = self._choices("The nearest are:", self._nearest(path, words)[:MAX_LISTED])
        advice = "Write Class.method, function or path::name; `recall map PATH` lists a file's."
        raise InputError(f"the target '{shown}' is not defined here", hint=nearest or advice)

    def spelling(self, symbol: Symbol) -> str:
        """The shortest way to name it that is not ambiguous."""
        is_enough = self._matches(None, symbol.qualified.split(".")) == [symbol]
        return symbol.qualified if is_enough else f"{symbol.path}::{symbol.qualified}"

    def completions(self, typed: str) -> Iterator[str]:
        try:
            path, words = self._split(typed)
        except InputError:
            return
        file = self._files.get(path) if path else None
        if file:
            wanted = ".".join(words).lower()
            symbols = (s for s in _targets(file) if wanted in s.qualified.lower())
            yield from (f"{path}::{s.qualified}" for s in symbols if self._is_nameable(s))
        elif "/" in typed or typed.strip() in self._index:
            start = normal(typed.rstrip(":"))
            for other in self._index.paths():
                if other.startswith(start) and self._files.get(other):
                    yield from self.completions(f"{other}::")
        else:
            yield from map(self.spelling, filter(self._is_nameable, self._fitting(words)))

    def file_named(self, typed: str) -> str:
        """The indexed path that is, or ends with, what was typed."""
        path = normal(typed)
        if path in self._index:
            return path
        if reason := self._index.left_out(path):
            raise InputError(f"{path} is not in the index: {reason}")
        ending = [other for other in self._index.paths() if other.endswith(f"/{path}")]
        if len(ending) == 1:
            return ending[0]
        if ending:
            listed = "".join(f"\n  {other}" for other in ending[:MAX_LISTED])
            raise InputError(f"{len(ending)} files end with {path}", hint=f"Name one:{listed}")
        folder, _, base = path.rpartition("/")
        near = (p for p in self._index.paths() if p.startswith(folder) or p.endswith(base))
        hint = did_you_mean(path[:200], islice(near, 2000), "Check the path.")
        raise InputError(f"the repository has no file {one_line(path, 200)}", hint=hint)

    def _split(self, typed: str) -> tuple[str | None, list[str]]:
        typed = typed.strip().removesuffix("()")
        left, colons, right = typed.partition("::")
        if colons and ("/" in left or language_for(left) or left in self._index):
            return self.file_named(left), _SEPARATOR.split(right)
        return None, _SEPARATOR.split(typed.lstrip("\\"))

    def _matches(self, path: str | None, words: list[str]) -> list[Symbol]:
        """Of those whose full names end with the words, the ones that fit best."""
        if path is None:
            named = self._named(words[-1])
        else:
            named = [s for s in _targets(self._files.get(path)) if s.name == words[-1]]
        found = [s for s in named if any(full[-len(words) :] == words for full in _full_names(s))]

        def distance(symbol: Symbol) -> tuple[bool, ...]:
            is_exact = symbol.qualified.count(".") < len(words)
            return not is_exact, symbol.definition.local, symbol.is_prototype

        least = min(map(distance, found), default=())
        closest: dict[tuple[str, str], Symbol] = {}
        # Where a file has a type and a value of one name, no spelling could tell them apart.
        for symbol in sorted(found, key=lambda s: s.kind not in (*CALLABLES, DefinitionKind.CLASS)):
            if distance(symbol) == least:
                closest.setdefault((symbol.path, symbol.qualified), symbol)
        return sorted(closest.values())

    def _inherited(self, path: str | None, words: list[str]) -> list[Symbol]:
        """People know a method by the class that they call it on."""
        holders = self._matches(path, words[:-1]) if len(words) > 1 else []
        resolver = Resolver(self._index)
        found: list[Symbol] = []
        for holder in (symbol for symbol in holders if symbol.kind in TYPES):
            members = (resolver.own_member(base, words[-1]) for base in resolver.lineage(holder))
            found += islice(filter(None, members), 1)
        return sorted(set(found))

    def _is_nameable(self, symbol: Symbol) -> bool:
        return not symbol.definition.local and self._matches(
            symbol.path, _SEPARATOR.split(symbol.qualified)
        ) == [symbol]

    def _named(self, name: str) -> list[Symbol]:
        if name not in self._by_name:
            files = map(self._files.get, self._index.defining(name) if name else ())
            self._by_name[name] = [s for file in files for s in _targets(file, name)]
        return self._by_name[name]

    def _fitting(self, words: list[str]) -> Iterator[Symbol]:
        """`Ref` offers `Refunds` and its methods; `Refunds.is` offers `Refunds.issue`."""
        *holders, fragment = words
        if holders:
            yield from self._members(holders[-1], fragment)
        for name in self._index.names(fragment, MAX_NAMES) if fragment else ():
            for symbol in sorted(self._named(name), key=_order):
                if any(full[-len(words) : -1] == holders for full in _full_names(symbol)):
                    yield symbol
                    if name.lower() == fragment.lower() and symbol.kind in TYPES:
                        yield from self._members(name, "")

    def _members(self, holder: str, fragment: str) -> list[Symbol]:
        names = [name for name in self._index.names(holder, 5) if name.lower() == holder.lower()]
        paths = {symbol.path for name in names for symbol in self._named(name)}
        # Go's methods may be in any file of the package, and C++'s beside the header.
        spread = {p.rpartition("/")[0] for p in paths if p.endswith((".go", ".h", ".hpp", ".rs"))}
        paths.update(path for folder in spread for path in self._files.inside(folder))
        found = [
            symbol
            for file in map(self._files.get, sorted(paths))
            for symbol in _targets(file)
            if symbol.qualified.split(".")[-2:-1] in ([name] for name in names)
            if fragment.lower() in symbol.name.lower()
        ]
        return sorted(
            found, key=lambda s: (not s.name.lower().startswith(fragment.lower()), _order(s))
        )

    def _nearest(self, path: str | None, words: list[str]) -> list[Symbol]:
        words = [word[:80] for word in words[-2:]]
        pool = set(_targets(self._files.get(path)) if path else ())
        if len(words) > 1 and words[0]:
            pool.update(self._members(words[0], ""))
        name = words[-1].lower()
        # A typo spoils one end of a name, seldom both.
        fragments = {name, name[:3], name[-3:], name[: len(name) // 2], name[len(name) // 2 :]}
        names = {n for f in fragments if len(f) > 1 for n in self._index.names(f, MAX_NAMES)}
        for near in sorted(names, key=lambda other: (-_likeness(name, other), other))[:MAX_LISTED]:
            pool.update(self._named(near))

        def likeness(symbol: Symbol) -> float:
            theirs = symbol.qualified.split(".")[-len(words) :]
            return _likeness(".".join(words), ".".join(theirs)) + _likeness(name, symbol.name)

        close = (symbol for symbol in pool if likeness(symbol) >= 1)
        return sorted(close, key=lambda symbol: (-likeness(symbol), _order(symbol)))

    def _choices(self, title: str, symbols: list[Symbol]) -> str:
        lines = list(dict.fromkeys(map(self.spelling, symbols[:MAX_LISTED])))
        if len(symbols) > MAX_LISTED:
            lines.append(f"and {len(symbols) - MAX_LISTED} more")
        return "\n  ".join([title, *lines]) if lines else ""


def complete_target(index: CodeIndex, typed: str, limit: int = 10) -> list[str]:
    """Targets that go with what has been typed, the likeliest first. None is ambiguous."""
    found: dict[str, None] = {}
    for spelling in Lookup(index, OutlinedFiles(index)).completions(typed) if limit > 0 else ():
        found[spelling] = None
        if len(found) == limit:
            break
    return list(found)


def _targets(file: OutlinedFile | None, name: str | None = None) -> Iterable[Symbol]:
    if file is None:
        return ()
    return dict.fromkeys(
        file.symbol(number)
        for number, found in enumerate(file.outline.definitions)
        if name in (None, found.name) and found.kind not in UNLISTED
        if not (found.local and any(s.kind is DefinitionKind.TEST for s in file.around(number)))
    )


def _full_names(symbol: Symbol) -> Iterator[list[str]]:
    """Under its namespace, and under its path read as a module."""
    stem = symbol.path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
    for prefix in (symbol.file.outline.namespace, stem):
        yield f"{prefix}.{symbol.qualified}".split(".")


def _order(symbol: Symbol) -> tuple[bool, Symbol]:
    return is_test(symbol.path), symbol


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()

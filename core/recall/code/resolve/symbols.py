"""The definitions of a repository, read from the index one file at a time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Protocol

from recall.code.languages import LANGUAGES, has_no_suffix, language_for
from recall.code.outline import (
    CALLABLES,
    TOP,
    TYPES,
    UNKNOWN,
    WILDCARD,
    Definition,
    DefinitionKind,
    Outline,
    OutlineCall,
    is_name,
    last_step,
)


class Index(Protocol):
    """What the map needs of the code index."""

    def __contains__(self, path: str) -> bool: ...
    def paths(self) -> Sequence[str]: ...
    def outline(self, path: str) -> Outline | None: ...
    def text(self, path: str) -> str | None: ...
    def defining(self, name: str) -> Sequence[str]: ...
    def using(self, name: str) -> Sequence[str]: ...


class OutlinedFile:
    """A file's outline, arranged for look-up."""

    def __init__(self, path: str, outline: Outline) -> None:
        self.path, self.outline = path, outline
        self.folder = path.rpartition("/")[0]
        self.language = LANGUAGES[outline.language]

    def symbol(self, number: int) -> "Symbol":
        """Overloads are one symbol, which the first of them stands for."""
        definition = self.outline.definitions[number]
        if definition.kind in CALLABLES and not definition.local:
            number = next(n for n in self._numbers[definition.qualified] if self._is_callable(n))
        return Symbol(self.path, number, self)

    def named(self, qualified: str) -> list["Symbol"]:
        """The definitions that other code can reach by this name."""
        return list(dict.fromkeys(map(self.symbol, self._numbers.get(qualified, ()))))

    def symbols(self) -> Iterator["Symbol"]:
        return iter(dict.fromkeys(map(self.symbol, range(len(self.outline.definitions)))))

    def around(self, number: int) -> Iterator["Symbol"]:
        """A definition and those that hold it, innermost first."""
        while number != TOP:
            yield Symbol(self.path, number, self)
            number = self.outline.definitions[number].parent

    def overloads(self, number: int) -> list[int]:
        definition = self.outline.definitions[number]
        if definition.kind not in CALLABLES or definition.local:
            return [number]
        return list(filter(self._is_callable, self._numbers[definition.qualified]))

    @cached_property
    def subtypes(self) -> list["Symbol"]:
        """The definitions that have bases."""
        return [self.symbol(n) for n, found in enumerate(self.outline.definitions) if found.bases]

    @cached_property
    def indirect_calls(self) -> frozenset[OutlineCall]:
        """Those whose name need not be that of what they reach, such as `cls()`."""
        calls = (call for call in self.outline.calls if not call.chain.startswith(UNKNOWN))
        return frozenset(call for call in calls if not is_name(last_step(call.chain)))

    def calls_of(self, names: set[str]) -> list[OutlineCall]:
        """The calls that could reach something with one of the names."""
        named = [call for call in self.outline.calls if call.name in names]
        return sorted(self.indirect_calls.union(named), key=lambda call: (call.line, call))

    @cached_property
    def aliases(self) -> dict[str, list[int]]:
        """The numbers of the imports that bind each name; those of wildcards are under `*`."""
        numbers: dict[str, list[int]] = {}
        for number, imported in enumerate(self.outline.imports):
            key = WILDCARD if imported.name == WILDCARD else imported.alias
            numbers.setdefault(key, []).append(number)
        return numbers

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, definition in enumerate(self.outline.definitions):
            if not definition.local and definition.kind not in (
                DefinitionKind.IMPL,
                DefinitionKind.TEST,
            ):
                numbers.setdefault(definition.qualified, []).append(number)
        return numbers

    def _is_callable(self, number: int) -> bool:
        return self.outline.definitions[number].kind in CALLABLES


@dataclass(frozen=True, order=True)
class Symbol:
    """One definition of the repository, by its file and its number in the outline."""

    path: str
    number: int
    file: OutlinedFile = field(compare=False, repr=False)

    @property
    def definition(self) -> Definition:
        return self.file.outline.definitions[self.number]

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def qualified(self) -> str:
        return self.definition.qualified

    @property
    def kind(self) -> DefinitionKind:
        return self.definition.kind

    @property
    def parent(self) -> "Symbol | None":
        number = self.definition.parent
        return None if number == TOP else Symbol(self.path, number, self.file)

    @property
    def overloads(self) -> list[Definition]:
        return [self.file.outline.definitions[n] for n in self.file.overloads(self.number)]

    @property
    def is_prototype(self) -> bool:
        return all(definition.kind is DefinitionKind.PROTOTYPE for definition in self.overloads)

    @property
    def is_constructor(self) -> bool:
        holder = self.qualified.split(".")[-2:-1]
        wanted = [self.file.language.constructor] if self.file.language.constructor else holder
        return self.kind not in TYPES and bool(holder) and [self.name] == wanted


class OutlinedFiles:
    """The files of the index, each loaded when it is first needed."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._files: dict[str, OutlinedFile | None] = {}
        self._defining: dict[tuple[str, str], list[str]] = {}

    def get(self, path: str) -> OutlinedFile | None:
        if path not in self._files:
            outline = self.index.outline(path)
            self._files[path] = OutlinedFile(path, outline) if outline else None
        return self._files[path]

    def defining(
        self, name: str, like: OutlinedFile, folder: str | None = None
    ) -> Iterator[OutlinedFile]:
        """The files that define a name, in a language that this file can call."""
        key = name, like.language.family
        if key not in self._defining:
            self._defining[key] = in_family_of(self.index.defining(name), like)
        paths = self._defining[key]
        if folder is not None:
            paths = [path for path in paths if path.rpartition("/")[0] == folder]
        return filter(None, map(self.get, paths))

    def inside(self, folder: str) -> Iterator[str]:
        """The paths that are directly in a folder."""
        paths, start = self.index.paths(), f"{folder}/".lstrip("/")
        below = (paths[n] for n in range(bisect_left(paths, start), len(paths)))
        below_folder = takewhile(lambda path: path.startswith(start), below)
        return (path for path in below_folder if "/" not in path[len(start) :])

    def using(self, name: str, like: OutlinedFile) -> list[str]:
        return in_family_of(self.index.using(name), like)


def in_family_of(paths: Sequence[str], like: OutlinedFile) -> list[str]:
    family = like.language.family
    return [path for path in paths if _family_of(path) == family]


def _family_of(path: str) -> str | None:
    """Of a file that has an outline. Only a shell script can have one without a suffix."""
    language = LANGUAGES["shell"] if has_no_suffix(path) else language_for(path)
    return language.family if language else None

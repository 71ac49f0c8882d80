"""What a name means in a file, a module or a namespace."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from recall.code.outline import (
    CALLABLES,
    EXPORTED,
    TOP,
    TYPES,
    WILDCARD,
    DefinitionKind,
    Import,
    last_step,
)
from recall.code.resolve.modules import Modules
from recall.code.resolve.script_modules import upwards
from recall.code.resolve.symbols import OutlinedFile, OutlinedFiles, Symbol
from recall.code.resolve.values import OUTSIDE, Shape, Value, definition, module, namespace
from recall.text.paths import join

_TYPE_PARAMETER = re.compile(r"[A-Z]\d?|T[A-Z]\w*")
_GLOBAL_USINGS = ("GlobalUsings.cs", "Usings.cs", "Properties/GlobalUsings.cs")
_NAMESPACED = frozenset({"java", "csharp", "php", "c", "swift", "elixir"})


class Evaluator(Protocol):
    def member(self, value: Value, name: str, file: OutlinedFile, calls: bool) -> Value | None: ...
    def enter(self, key: object) -> bool: ...
    def leave(self, key: object) -> None: ...


class Names:
    def __init__(self, files: OutlinedFiles, evaluator: Evaluator) -> None:
        self._files, self._evaluator = files, evaluator
        self._modules = Modules(files.index)
        self._searched: set[tuple[str, str]] = set()
        self._packages: dict[str, str] = {}

    def in_file(self, file: OutlinedFile, name: str, calls: bool) -> Value | None:
        """A name that no function or class around its use has claimed."""
        found = self._own(file, name, calls) or self._shared(file, name, calls)
        if found or name in file.aliases:
            return found
        return self._from_wildcards(file, name, calls) or self._unbound(file, name)

    def in_module(self, place: str, name: str, asker: OutlinedFile, calls: bool) -> Value | None:
        family = asker.language.family
        if family == "go":
            files = self._files.defining(name, asker, place)
            return _single((f for f in files if not f.outline.namespace.endswith("_test")), name)
        file, key = self._files.get(place), (place, name)
        found = None
        if file and self._evaluator.enter(key):
            found = self._own(file, f"{EXPORTED}.{name}", calls) or self._own(file, name, calls)
            if family == "rust" and name == "super":
                found = self._modules.rust_root(name, file)
            if family == "lua":
                found = self._in_returned_table(file, name, calls) or found
            found = found or self._from_wildcards(file, name, calls)
            self._evaluator.leave(key)
        if not found and file and family == "script" and name == "default":
            return module(place)  # What CommonJS exports is the default.
        return found or self._modules.child(place, name, family)

    def _in_returned_table(self, file: OutlinedFile, name: str, calls: bool) -> Value | None:
        """A Lua module is the table that its file returns."""
        table = self._own(file, f"{EXPORTED}.default", False)
        return table and self._evaluator.member(table, name, file, calls)

    def in_namespace(self, space: str, name: str, asker: OutlinedFile) -> Value | None:
        if asker.language.family == "elixir":
            return self.constant(f"{space}.{name}".lstrip("."), asker)
        files = [f for f in self._files.defining(name, asker) if f.outline.namespace == space]
        if asker.language.family == "c":
            return None if not space else self._with_body(_single(_bodies(files, name), name))
        return _single(files, name)

    def below(self, space: str, name: str, asker: OutlinedFile) -> Value | None:
        """A name after a prefix, which may start from the namespace that the file is in."""
        family, own = asker.language.family, asker.outline.namespace
        outers = () if family == "java" or not space else _visible(own, family, calls=False)
        spaces = (space, *(f"{outer}.{space}" for outer in outers if outer))
        return next(filter(None, (self.in_namespace(s, name, asker) for s in spaces)), None)

    def imported(self, file: OutlinedFile, imported: Import, calls: bool = False) -> Value | None:
        key = file.path, imported
        if not self._evaluator.enter(key):
            return None
        family = file.language.family
        path = [] if imported.name in ("", WILDCARD) else [imported.name]
        if family == "rust" or (family in _NAMESPACED and not _is_include(file, imported)):
            path = [*filter(None, imported.module.split(".")), *path]
            found = (
                self._rust_start(file, path.pop(0)) if family == "rust" and path else namespace("")
            )
        else:
            found = self._modules.find(imported.module, file)
        for name in path:
            found = found and self._evaluator.member(found, name, file, calls)
        self._evaluator.leave(key)
        source = imported.module.replace(".", "::") if family == "rust" else imported.module
        return found and found.through(f"the import of {source or imported.name}")

    def _own(self, file: OutlinedFile, name: str, calls: bool) -> Value | None:
        if symbol := best(file.named(name), calls):
            return self._with_body(definition(symbol, "its definition in the same file"))
        imports = (file.outline.imports[number] for number in file.aliases.get(name, ()))
        # Of several imports of one name, as in `try` and `except`, only ours matter.
        values = list(dict.fromkeys(self.imported(file, found, calls) for found in imports))
        ours = [value for value in values if value != OUTSIDE] or values
        return ours[0] if len(ours) == 1 else None

    def _from_wildcards(self, file: OutlinedFile, name: str, calls: bool) -> Value | None:
        if name == "default" or (file.language.family == "python" and name.startswith("_")):
            return None
        # Headers include each other along very many paths; one search tries each file once.
        is_first, key = not self._searched, (file.path, name)
        if key in self._searched:
            return None
        self._searched.add(key)
        found = next(self._wildcard_matches(file, name, calls), None)
        if is_first:
            self._searched.clear()
        elif found:
            self._searched.discard(key)
        return found

    def _wildcard_matches(self, file: OutlinedFile, name: str, calls: bool) -> Iterator[Value]:
        for home in (file, *self._global_usings(file)):
            for number in home.aliases.get(WILDCARD, ()):
                source = self.imported(home, home.outline.imports[number])
                found = source and self._evaluator.member(source, name, file, calls)
                if source and found and found.shape not in (Shape.OUTSIDE, Shape.NAMESPACE):
                    yield found.through(source.via)

    def _global_usings(self, file: OutlinedFile) -> Iterator[OutlinedFile]:
        """C# keeps the imports of a whole project in a file with a customary name."""
        folders = upwards(file.folder) if file.language.family == "csharp" else ()
        paths = (join(folder, name) for folder in folders for name in _GLOBAL_USINGS)
        return filter(None, map(self._files.get, paths))

    def _shared(self, file: OutlinedFile, name: str, calls: bool) -> Value | None:
        """What a file sees without importing it."""
        family, space = file.language.family, file.outline.namespace
        if name in file.aliases:
            return None
        if family == "go":
            files = self._files.defining(name, file, file.folder)
            found = _single((f for f in files if f.outline.namespace == space), name)
            return found.through(f"the package {space}") if found else self._go_package(file, name)
        if family == "rust":
            return self._modules.child(file.path, name, family) or self._modules.rust_root(
                name, file
            )
        if family == "ruby":
            found = self.constant(name, file) if name[:1].isupper() else None
            return found and found.through(f"the constant {name}")
        for outer in _visible(space, family, calls) if family in _NAMESPACED else ():
            if found := self.in_namespace(outer, name, file):
                return found.through(f"the namespace {outer}" if outer else "the global namespace")
        return None

    def constant(self, qualified: str, asker: OutlinedFile) -> Value | None:
        """Ruby's constants and Elixir's modules are global. A reopened class is one class."""
        for file in self._files.defining(qualified.rpartition(".")[2], asker):
            if symbol := best(file.named(qualified), False):
                return definition(symbol)
        return None

    def _go_package(self, file: OutlinedFile, name: str) -> Value | None:
        """A package need not have the name of its folder."""
        for imported in file.outline.imports:
            found = self._modules.find(imported.module, file)
            if found and found.shape is Shape.MODULE and self._package_name(found.place) == name:
                return self.imported(file, imported)
        return None

    def _package_name(self, folder: str) -> str:
        if folder not in self._packages:
            paths = (p for p in self._files.inside(folder) if not p.endswith("_test.go"))
            files = filter(None, (self._files.get(p) for p in paths if p.endswith(".go")))
            self._packages[folder] = next((file.outline.namespace for file in files), "")
        return self._packages[folder]

    def _rust_start(self, file: OutlinedFile, name: str) -> Value | None:
        found = self._own(file, name, False) or self._shared(file, name, False)
        return found or OUTSIDE

    def _unbound(self, file: OutlinedFile, name: str) -> Value | None:
        family = file.language.family
        if _TYPE_PARAMETER.fullmatch(name):
            return None
        if family in _NAMESPACED:
            return namespace(name)
        # Where files share names only by importing them, this one is built in.
        is_closed = family in ("python", "script") and bool(file.outline.imports)
        # Nuxt imports names into a component unasked.
        if is_closed and WILDCARD not in file.aliases and file.language.name != "vue":
            return OUTSIDE
        return None if any(self._files.defining(last_step(name), file)) else OUTSIDE

    def _with_body(self, value: Value | None) -> Value | None:
        if value and value.symbol:
            return definition(self.body_of(value.symbol), value.via)
        return value

    def body_of(self, symbol: Symbol) -> Symbol:
        """The function that a prototype declares, if there is just one."""
        if symbol.kind is not DefinitionKind.PROTOTYPE or not symbol.is_prototype:
            return symbol
        space = symbol.file.outline.namespace
        bodies = [
            found
            for file in self._files.defining(symbol.name, symbol.file)
            for found in file.named(symbol.qualified)
            if found.kind in CALLABLES and not found.is_prototype and not _is_static(found)
            if file.outline.namespace in (space, "")
        ]
        return bodies[0] if len(bodies) == 1 else symbol


def best(symbols: list[Symbol], calls: bool) -> Symbol | None:
    """A method and a field may share a name, and so may a class and its constructor."""

    def rank(symbol: Symbol) -> tuple[bool, bool]:
        is_data = symbol.kind in (
            DefinitionKind.FIELD,
            DefinitionKind.VARIABLE,
            DefinitionKind.ALIAS,
        )
        is_shape = symbol.kind in (DefinitionKind.INTERFACE, DefinitionKind.TYPE)
        return is_data is calls and symbol.kind not in TYPES, is_shape and calls

    return min(symbols, key=rank, default=None)


def _single(files: Iterable[OutlinedFile], name: str) -> Value | None:
    symbols = [symbol for file in files if (symbol := best(file.named(name), True))]
    # The parts of a partial class are one class.
    is_partial = all("partial " in symbol.definition.signature for symbol in symbols)
    return definition(symbols[0]) if len(symbols) == 1 or (symbols and is_partial) else None


def _bodies(files: list[OutlinedFile], name: str) -> list[OutlinedFile]:
    files = [file for file in files if not any(map(_is_static, file.named(name)))]
    return [f for f in files if not all(s.is_prototype for s in f.named(name))] or files


def _visible(space: str, family: str, calls: bool) -> Iterator[str]:
    """The namespaces whose names need no prefix, nearest first."""
    yield space
    if family == "php" and calls and space:
        yield ""
    while space and family in ("csharp", "c"):
        yield (space := space.rpartition(".")[0])


def _is_include(file: OutlinedFile, imported: Import) -> bool:
    return file.language.family == "c" and bool(
        re.search(r"/|\.(?:h\w*|c\w?\w?|inc)$", imported.module)
    )


def _is_static(symbol: Symbol) -> bool:
    return symbol.definition.parent == TOP and symbol.definition.signature.startswith("static ")

"""Who calls, overrides and names whom. Each edge says how it was found."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import Struct

from recall.code.outline import (
    CALLABLES,
    DEFINITION,
    TOP,
    TYPES,
    UNKNOWN,
    UNLISTED,
    DefinitionKind,
    OutlineCall,
    is_name,
    last_step,
    module_word,
)
from recall.code.resolve.modules import shared_depth
from recall.code.resolve.resolver import Resolver
from recall.code.resolve.symbols import Index, OutlinedFile, Symbol
from recall.code.resolve.values import Shape, definition

MAX_SEARCHED_FILES = 1000
"""How many files are searched for the callers of one symbol, nearest first."""


class Edge(Struct, frozen=True):
    """One call, and what it reaches."""

    file: OutlinedFile
    call: OutlineCall
    callees: tuple[Symbol, ...]
    """With no `via`, all that have its name."""
    via: str = ""
    """How the callee was resolved. Empty if only its name matches."""

    @property
    def caller(self) -> Symbol | None:
        """The definition that makes the call. A local function counts as the one around it."""
        around = list(self.file.around(self.call.owner))
        whole = (s for s in around if s.kind is DefinitionKind.TEST or not s.definition.local)
        return next(whole, around[-1] if around else None)


@dataclass(slots=True)
class Callers:
    edges: list[Edge] = field(default_factory=list)
    unsearched: int = 0
    """Files beyond the limit."""


class Contract(Struct, frozen=True):
    """A definition that a symbol must agree with: a base, an override or a prototype."""

    symbol: Symbol
    relation: str
    """What it does to the subject, such as "overrides"."""
    is_declared: bool = True


class Graph:
    def __init__(self, index: Index) -> None:
        self.resolver = Resolver(index)
        self.files = self.resolver.files
        self._named: dict[tuple[str, str, bool], tuple[Symbol, ...]] = {}
        self._edges: dict[tuple[str, OutlineCall], Edge | None] = {}
        self._callers: dict[Symbol, Callers] = {}

    def edge(self, file: OutlinedFile, call: OutlineCall) -> Edge | None:
        """What a call reaches; None if it leaves the repository."""
        key = file.path, call
        if key not in self._edges:
            self._edges[key] = self._edge(file, call)
        return self._edges[key]

    def _edge(self, file: OutlinedFile, call: OutlineCall) -> Edge | None:
        value = self.resolver.callee(file, call)
        if value and value.symbol:
            return Edge(file, call, (value.symbol,), value.via or "its scope")
        if value:
            extensions = self._extensions(file, call) if file.language.extensions else ()
            return Edge(file, call, extensions) if extensions else None
        if not is_name(last_step(call.chain)):
            return Edge(file, call, ())
        candidates = self._candidates(file, call)
        return Edge(file, call, candidates) if candidates else None

    def callees(self, symbol: Symbol) -> Iterator[Edge]:
        file, own = symbol.file, symbol.file.overloads(symbol.number)
        for call in file.outline.calls:
            is_inside = any(around.number in own for around in file.around(call.owner))
            if is_inside and (edge := self.edge(file, call)):
                yield edge

    def callers(self, symbol: Symbol) -> Callers:
        """Calls that reach it, and calls that are not resolved but have its name."""
        if symbol not in self._callers:
            self._callers[symbol] = self._search(symbol)
        return self._callers[symbol]

    def types(self, symbol: Symbol) -> Iterator[Symbol]:
        chains = (chain for found in symbol.overloads for chain in found.types.split())
        named = (self.resolver.type_named(symbol.file, symbol.number, chain) for chain in chains)
        return iter(dict.fromkeys(filter(None, named)))

    def contracts(self, symbol: Symbol) -> Iterator[Contract]:
        resolver = self.resolver
        if symbol.kind in TYPES:
            above = dict.fromkeys([*resolver.bases(symbol), *resolver.declared_interfaces(symbol)])
            yield from (Contract(base, "is a base of") for base in above)
            yield from (Contract(subtype, "inherits from") for subtype in self._subtypes(symbol))
            return
        holder = None if symbol.is_constructor else resolver.holder(symbol)
        for other in self._with_name(symbol.name, symbol.file):
            if other == symbol or other.kind not in CALLABLES:
                continue
            if other.is_prototype and resolver.names.body_of(other) == symbol:
                yield Contract(other, "declares")
            elif holder and (theirs := resolver.holder(other)) and theirs != holder:
                found = self._overriding(resolver.names.body_of(other), theirs, holder)
                if found:
                    yield found

    def _overriding(self, other: Symbol, theirs: Symbol, ours: Symbol) -> Contract | None:
        if theirs in self._ancestors(ours):
            verb = "implemented" if theirs.kind is DefinitionKind.INTERFACE else "overridden"
            return Contract(other, f"is {verb} by")
        if ours in self._ancestors(theirs):
            return Contract(
                other, "implements" if ours.kind is DefinitionKind.INTERFACE else "overrides"
            )
        if self._has_methods_of(ours, theirs):
            return Contract(other, "seems to be implemented by", is_declared=False)
        if self._has_methods_of(theirs, ours):
            return Contract(other, "seems to implement", is_declared=False)
        return None

    def _ancestors(self, symbol: Symbol) -> set[Symbol]:
        lineage = self.resolver.lineage
        declared_interfaces = (
            above for base in self.resolver.declared_interfaces(symbol) for above in lineage(base)
        )
        return {*lineage(symbol), *declared_interfaces}

    def _has_methods_of(self, symbol: Symbol, interface: Symbol) -> bool:
        """Go's interfaces and Python's protocols are met by having their methods."""
        is_go = (
            interface.file.language.family == "go" and interface.kind is DefinitionKind.INTERFACE
        )
        is_protocol = "Protocol" in map(last_step, interface.definition.bases.split())
        if not (is_go or is_protocol) or symbol.kind is DefinitionKind.INTERFACE:
            return False
        lineage = self.resolver.lineage
        return all(
            any(self.resolver.own_member(owner, method.name) for owner in lineage(symbol))
            for part in lineage(interface)
            for method in part.file.outline.definitions
            if method.parent == part.number and method.kind is DefinitionKind.METHOD
        )

    def _subtypes(self, symbol: Symbol) -> Iterator[Symbol]:
        paths = {symbol.path, *self.files.using(symbol.name, symbol.file)}
        for file in filter(None, map(self.files.get, sorted(paths)[:MAX_SEARCHED_FILES])):
            yield from (other for other in file.subtypes if symbol in self.resolver.bases(other))

    def _search(self, symbol: Symbol) -> Callers:
        wanted = self._called_as(symbol)
        names = {found.name for found in wanted}
        words, paths = set[str](), {found.path for found in wanted}
        searched: dict[str, OutlinedFile | None] = {}
        # A file that renames the symbol brings in the files that use the new name.
        while (names - words or paths - searched.keys()) and len(searched) < MAX_SEARCHED_FILES:
            for word in sorted(names - words):
                paths.update(self.files.using(word, symbol.file))
            words |= names
            fresh = sorted(
                paths - searched.keys(), key=lambda p: (-shared_depth(p, symbol.path), p)
            )
            for path in fresh[: MAX_SEARCHED_FILES - len(searched)]:
                file = searched[path] = self.files.get(path)
                renamed = set(self._renamings(file, names, wanted)) if file else set()
                names |= renamed - {"default"}
                if "default" in renamed:
                    paths.update(self._importers(path, symbol.file))
        edges = [
            edge
            for path in sorted(searched)
            if (file := searched[path])
            for call in file.calls_of(names)
            if (edge := self.edge(file, call)) and not wanted.isdisjoint(edge.callees)
        ]
        return Callers(edges, len(paths) - len(searched))

    def _called_as(self, symbol: Symbol) -> set[Symbol]:
        """A constructor is called through its class, and through the subtypes that have none."""
        same = self.resolver.followed(definition(symbol))
        wanted = {symbol, self.resolver.names.body_of(symbol)}
        if same and same.shape is Shape.SYMBOL and same.symbol:
            wanted.add(same.symbol)
        holder = self.resolver.holder(symbol) if symbol.is_constructor else None
        pending = [holder] if holder else []
        while pending:
            found = pending.pop()
            if found not in wanted and self.resolver.constructor(found) == symbol:
                wanted.add(found)
                pending += self._subtypes(found)
        return wanted

    def _renamings(self, file: OutlinedFile, names: set[str], wanted: set[Symbol]) -> Iterator[str]:
        aliases = [
            found.alias
            for found in file.outline.imports
            if found.alias not in names and (found.name in names or found.name == "default")
        ]
        for found in file.outline.definitions:
            is_alias = found.kind is DefinitionKind.ALIAS or found.name == "default"
            if is_alias or (
                found.kind is DefinitionKind.VARIABLE and last_step(found.value) in names
            ):
                aliases.append(found.name)
        for alias in filter(None, aliases):
            inside = self.resolver.callee(file, OutlineCall(alias, alias, 0, TOP))
            outside = self.resolver.followed(
                self.resolver.names.in_module(file.path, alias, file, True)
            )
            if any(value and value.symbol in wanted for value in (inside, outside)):
                yield alias

    def _importers(self, path: str, like: OutlinedFile) -> list[str]:
        word = module_word(f"./{path}")
        folder = module_word(f"./{path.rpartition('/')[0]}") if word == "index" else word
        return self.files.using(word, like) + self.files.using(folder, like)

    def _candidates(self, file: OutlinedFile, call: OutlineCall) -> tuple[Symbol, ...]:
        is_bare = "." not in call.chain and not file.language.implicit_self
        key = call.name, file.language.family, is_bare
        if key not in self._named:
            found = {
                self.resolver.names.body_of(symbol)
                for symbol in self._with_name(call.name, file)
                if symbol.kind not in UNLISTED and not symbol.definition.local
                if not symbol.is_constructor or symbol.file.language.constructor
                if not (is_bare and symbol.kind in (DefinitionKind.METHOD, DefinitionKind.PROPERTY))
            }
            self._named[key] = tuple(sorted(found))
        return tuple(found for found in self._named[key] if _is_in_reach(found, file, call))

    def _extensions(self, file: OutlinedFile, call: OutlineCall) -> tuple[Symbol, ...]:
        """The methods of the call's name that the repository adds to types from outside it."""
        return tuple(
            found
            for found in self._candidates(file, call)
            if found.kind is DefinitionKind.METHOD and self.resolver.holder(found) is None
        )

    def _with_name(self, name: str, like: OutlinedFile) -> Iterator[Symbol]:
        for _, file in zip(
            range(MAX_SEARCHED_FILES), self.files.defining(name, like), strict=False
        ):
            numbers = (n for n, d in enumerate(file.outline.definitions) if d.name == name)
            yield from dict.fromkeys(map(file.symbol, numbers))


def _is_in_reach(symbol: Symbol, file: OutlinedFile, call: OutlineCall) -> bool:
    if file.language.family == "shell":
        return symbol.qualified == call.chain
    if file.language.family == "elixir" and call.chain[:1].isupper():
        # A module's name is whole, so this one is another module or from outside.
        return f".{symbol.qualified}".endswith(f".{call.chain}")
    if file.language.family != "go":
        # Only JavaScript commonly keeps plain functions in objects.
        on_object = "." in call.chain and not all(map(is_name, call.chain.split(".")[1:-1]))
        on_object = on_object or call.chain.startswith((f"{UNKNOWN}.", DEFINITION))
        return not on_object or "." in symbol.qualified or file.language.family == "script"
    # Only a package has functions as members, and it keeps lower-case names to itself.
    if "." not in call.chain or not symbol.name[:1].isupper():
        return symbol.file.folder == file.folder and ("." in call.chain) == (
            "." in symbol.qualified
        )
    return symbol.kind is DefinitionKind.METHOD or call.chain.partition(".")[0] in file.aliases

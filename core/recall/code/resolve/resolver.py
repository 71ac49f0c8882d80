"""Follows a chain, a step at a time, to the definition that it means."""

from collections.abc import Iterator
from dataclasses import replace

from recall.code import outline
from recall.code.outline import CALLABLES, TYPES, DefinitionKind, OutlineCall, is_name, last_step
from recall.code.resolve.names import Names, best
from recall.code.resolve.symbols import Index, OutlinedFile, OutlinedFiles, Symbol
from recall.code.resolve.values import OUTSIDE, Shape, Value, definition, namespace

MAX_DEPTH = 60
"""How many look-ups may wait on each other; well within Python's recursion limit."""

_DATA = (DefinitionKind.VARIABLE, DefinitionKind.FIELD, DefinitionKind.ALIAS)
_CONFORMS_APART = ("rust", "go", "swift")
_TAKE_ONE = frozenset({"get", "pop", "find", "at", "shift", "unwrap", "expect", "orElseThrow"})
_KEEP_ALL = frozenset({"values", "iter", "iter_mut", "as_ref", "filter", "slice", "copy"})


class Resolver:
    def __init__(self, index: Index) -> None:
        self.files = OutlinedFiles(index)
        self.names = Names(self.files, self)
        self._open: set[object] = set()
        self._heads: dict[tuple[str, int, str, bool], Value | None] = {}
        self._lineages: dict[Symbol, list[Symbol]] = {}

    def enter(self, key: object) -> bool:
        """Begin a look-up. False if it is already under way, as with circular imports."""
        if key in self._open or len(self._open) >= MAX_DEPTH:
            return False
        self._open.add(key)
        return True

    def leave(self, key: object) -> None:
        self._open.discard(key)

    def callee(self, file: OutlinedFile, call: OutlineCall) -> Value | None:
        """What a call reaches: a definition, OUTSIDE, or None if that is unknown."""
        if file.language.family == "shell" and is_name(call.chain):
            # `log::info` is one name, and no member of `log`.
            return self.names.in_file(file, call.chain, True)
        value = self._callable(self.evaluate(file, call.owner, call.chain, True), file)
        if value and value.shape is Shape.SUPER and value.symbol:
            bases = self.bases(value.symbol)
            return definition(bases[0], "its base class") if bases else OUTSIDE
        if value and value.shape is Shape.INSTANCE and value.symbol:
            return self.member(value, "__call__", file, True)
        if value and value.shape is Shape.NAMESPACE:
            return OUTSIDE if value.via else None
        return value if value and value.shape in (Shape.SYMBOL, Shape.OUTSIDE) else None

    def evaluate(
        self,
        file: OutlinedFile,
        owner: int,
        chain: str,
        calls: bool = False,
        receiver: Value | None = None,
    ) -> Value | None:
        """What a chain stands for inside the definition `owner`. `calls`: it is being called."""
        key = file.path, owner, chain
        if not chain or not self.enter(key):
            return None
        head, *steps = chain.split(".")
        called = [step.startswith("(") for step in steps] + [calls]
        if head == outline.RECEIVER:
            value = self._instance(receiver or self._class_around(file, owner))
        else:
            value = self._head(file, owner, head, called[0])
        for step, is_called in zip(steps, called[1:], strict=True):
            value = value and self._step(value, step, file, is_called)
        self.leave(key)
        return value

    def member(self, value: Value, name: str, file: OutlinedFile, calls: bool) -> Value | None:
        if value.shape is Shape.MODULE:
            found = self.names.in_module(value.place, name, file, calls)
            return found and found.through(value.via)
        if value.shape is Shape.NAMESPACE:
            found = self.names.below(value.place, name, file)
            found = found or namespace(f"{value.place}.{name}".lstrip("."))
            if found.symbol and not value.via:
                return found.through(f"the namespace {value.place}")
            return found.through(value.via)
        if value.symbol is None:
            return Value(Shape.OUTSIDE, place=name, inner=value)
        holder = value.symbol
        if file.language.family == "elixir" and name[:1].isupper():
            # `Shop.Cart` is a module of its own, whether or not there is a module `Shop`.
            return self.member(namespace(holder.qualified).through(value.via), name, file, calls)
        if holder.kind in _DATA or holder.kind is DefinitionKind.PROPERTY:
            if own := best(holder.file.named(f"{holder.qualified}.{name}"), calls):
                return definition(own, value.via)
            held = self._held(value)
            return held and self.member(held, name, file, calls)
        return self._inherited(value, holder, name, calls)

    def own_member(self, holder: Symbol, name: str, calls: bool = True) -> Symbol | None:
        """A member that the type defines itself, rather than inherits."""
        qualified = f"{holder.qualified}.{name}"
        if found := best(holder.file.named(qualified), calls):
            return self.names.body_of(found)
        family = holder.file.language.family
        if family not in ("go", "rust", "ruby", "csharp", "swift", "java"):
            return None
        # In these languages a type's methods may be spread over files.
        files = self.files.defining(
            name, holder.file, holder.file.folder if family == "go" else None
        )
        spread = [
            symbol
            for file in files
            if (symbol := best(file.named(qualified), calls))
            if self._is_part(symbol, holder)
        ]
        return (
            spread[0]
            if len(spread) == 1 or (spread and spread[0].kind is DefinitionKind.MODULE)
            else None
        )

    def holder(self, symbol: Symbol) -> Symbol | None:
        """The type that a method belongs to."""
        parent = symbol.parent
        if (
            parent
            and parent.kind in TYPES | {DefinitionKind.MODULE}
            and symbol.kind is not DefinitionKind.IMPL
        ):
            return parent
        if symbol.kind is DefinitionKind.IMPL:
            return self.type_named(symbol.file, symbol.definition.parent, symbol.name)
        if parent and parent.kind is DefinitionKind.IMPL:
            return self.holder(parent)
        name = symbol.qualified.rpartition(".")[0]
        is_apart = name and not parent
        return self.type_named(symbol.file, outline.TOP, name) if is_apart else None

    def type_named(self, file: OutlinedFile, owner: int, chain: str) -> Symbol | None:
        value = self._callable(self.evaluate(file, owner, chain), file)
        symbol = value.symbol if value and value.shape is Shape.SYMBOL else None
        return (
            symbol
            if symbol and (symbol.kind in TYPES or symbol.kind is DefinitionKind.MODULE)
            else None
        )

    def bases(self, symbol: Symbol) -> list[Symbol]:
        file, found = symbol.file, symbol.definition
        named = (self.type_named(file, found.parent, chain) for chain in found.bases.split())
        return [base for base in named if base and base != symbol]

    def declared_interfaces(self, symbol: Symbol) -> Iterator[Symbol]:
        """The traits or interfaces that a separate declaration gives a type."""
        family = symbol.file.language.family
        paths = self.files.using(symbol.name, symbol.file) if family in _CONFORMS_APART else []
        for file in filter(None, map(self.files.get, paths)):
            for other in file.subtypes:
                is_ours = other.kind is DefinitionKind.IMPL and other.name == symbol.name
                if is_ours and self.holder(other) == symbol:
                    yield from self.bases(other)

    def lineage(self, symbol: Symbol) -> list[Symbol]:
        """A type and its ancestors, in the order in which they are searched for a member."""
        if symbol in self._lineages:
            return self._lineages[symbol]
        if not self.enter(symbol):
            return [symbol]
        bases, family = self.bases(symbol), symbol.file.language.family
        if family in ("rust", "swift"):
            bases += self.declared_interfaces(symbol)
        if family in ("ruby", "php"):  # Mixins and traits come before the superclass.
            bases.reverse()
        above = [ancestor for base in bases for ancestor in self.lineage(base)]
        # An ancestor that two bases share comes after both; in Go the shallowest wins.
        above = bases + above if family == "go" else list(dict.fromkeys(reversed(above)))[::-1]
        above.sort(
            key=lambda ancestor: family != "go" and ancestor.kind is DefinitionKind.INTERFACE
        )
        self.leave(symbol)
        return self._lineages.setdefault(symbol, list(dict.fromkeys([symbol, *above])))

    def constructor(self, symbol: Symbol) -> Symbol | None:
        name = symbol.file.language.constructor
        owners = self.lineage(symbol) if name else [symbol]
        found = (self.own_member(owner, name or owner.name) for owner in owners if name != "-")
        return next(filter(None, found), None)

    def followed(self, value: Value | None) -> Value | None:
        """The value, followed past variables that only rename a definition or a module."""
        symbol = value.symbol if value and value.shape is Shape.SYMBOL else None
        if not (
            value and symbol and symbol.kind in (DefinitionKind.VARIABLE, DefinitionKind.ALIAS)
        ):
            return value
        held = self._held(value)
        is_same = held and (
            symbol.kind is DefinitionKind.ALIAS or held.shape in (Shape.SYMBOL, Shape.MODULE)
        )
        return held if is_same else value

    def _callable(self, value: Value | None, file: OutlinedFile) -> Value | None:
        value = self.followed(value)
        if value and value.shape is Shape.MODULE:
            return self.followed(self.member(value, "default", file, True))
        return value

    def _head(self, file: OutlinedFile, owner: int, head: str, calls: bool) -> Value | None:
        if not is_name(head):
            return self._mark(file, head, calls)
        key = file.path, owner, head, calls
        if key not in self._heads:
            value = self._lexical(file, owner, head, calls) or self.names.in_file(file, head, calls)
            # An answer that was cut short by a circle may be better when asked afresh.
            if len(self._open) > 1 and (value is None or value.symbol is None):
                return value
            self._heads[key] = value
        return self._heads[key]

    def _mark(self, file: OutlinedFile, head: str, calls: bool) -> Value | None:
        mark, number = head[:1], int(head[1:]) if head[1:].isdecimal() else -1
        if mark == outline.DEFINITION and 0 <= number < len(file.outline.definitions):
            return definition(file.symbol(number), "its definition in the same file")
        if mark == outline.IMPORT and 0 <= number < len(file.outline.imports):
            return self.names.imported(file, file.outline.imports[number], calls)
        return OUTSIDE if head == outline.LITERAL else None

    def _lexical(self, file: OutlinedFile, owner: int, name: str, calls: bool) -> Value | None:
        """A member of a class or module around the use."""
        implicit = file.language.implicit_self
        for around in file.around(owner):
            holder: Symbol | None = around
            is_apart = around.kind in CALLABLES and not around.parent
            if implicit and (is_apart or around.kind is DefinitionKind.IMPL):
                holder = self.holder(around)
            if holder and (
                holder.kind is DefinitionKind.MODULE or (implicit and holder.kind in TYPES)
            ):
                found = self._inherited(Value(Shape.INSTANCE, holder), holder, name, calls)
                if found and found.symbol and not found.symbol.is_constructor:
                    return found
        return None

    def _step(self, value: Value, step: str, file: OutlinedFile, calls: bool) -> Value | None:
        if is_name(step):
            return self.member(value, step, file, calls)
        if step.startswith("("):
            return self._result(value, int(step[1:-1] or 0), file)
        if step == outline.INSTANCE:
            return self._instance(self._callable(value, file))
        if step == outline.SUPER:
            return replace(value, shape=Shape.SUPER)
        if step in (outline.MANY, outline.KEYED):
            return Value(Shape.MANY if step == outline.MANY else Shape.KEYED, inner=value)
        return self._content(value, step, file)

    def _content(self, value: Value | None, step: str, file: OutlinedFile) -> Value | None:
        """What indexing, a loop or `with` takes out of a value."""
        if value and value.symbol and value.symbol.kind in (*_DATA, DefinitionKind.PROPERTY):
            value = self._held(value)
        if value and value.symbol and value.symbol.kind is DefinitionKind.TYPE:
            value = self._held(value)
        if value is None or value.shape is Shape.OUTSIDE:
            return OUTSIDE if value and step == outline.ENTERED else None
        if value.shape is Shape.MANY or (value.shape is Shape.KEYED and step == outline.ELEMENT):
            return value.inner
        if step == outline.ELEMENT and value.shape is Shape.SYMBOL:
            return value  # Type arguments, as in `Box[int]()`.
        if step == outline.ENTERED and value.shape is Shape.INSTANCE:
            methods = (self.member(value, n, file, True) for n in ("__enter__", "__aenter__"))
            return next((self._result(method, 0, file) for method in methods if method), None)
        return None

    def _result(self, called: Value, nth: int, file: OutlinedFile) -> Value | None:
        value = self._callable(called, file)
        if value is None or value.shape is Shape.SUPER:
            return value
        if value.shape is Shape.OUTSIDE:
            return _outside_result(value)
        symbol = value.symbol if value.shape is Shape.SYMBOL else None
        if symbol is None or symbol.kind in TYPES:
            return self._instance(value) if symbol else None
        results = {found.value for found in symbol.overloads} if symbol.kind in CALLABLES else set()
        chains = results.pop().split(",") if len(results) == 1 else []
        if nth >= len(chains):
            return None
        return self.evaluate(symbol.file, symbol.number, chains[nth], receiver=value.inner)

    def _instance(self, value: Value | None) -> Value | None:
        if value is None:
            return None
        if (symbol := value.symbol) is None:
            is_ours = value.shape is not Shape.OUTSIDE and not value.via
            return (
                None if is_ours and self.files.index.defining(last_step(value.place)) else OUTSIDE
            )
        is_alias = symbol.kind is DefinitionKind.TYPE and symbol.file.language.family != "go"
        if is_alias and symbol.definition.value:
            return self._held(value)
        return Value(Shape.INSTANCE, symbol) if symbol.kind not in _DATA else None

    def _held(self, value: Value) -> Value | None:
        """What a variable, field or alias holds."""
        symbol = value.symbol
        if symbol is None or not self.enter(key := ("held", symbol)):
            return None
        file, found = symbol.file, symbol.definition
        held = self.evaluate(file, found.parent, found.value, receiver=value.inner)
        if held and held.shape is Shape.SYMBOL and held.symbol and held.symbol.kind in _DATA:
            held = self._held(held) or held
        self.leave(key)
        if held and held.symbol == symbol:
            return None
        return held and held.through(value.via)

    def _inherited(self, value: Value, holder: Symbol, name: str, calls: bool) -> Value | None:
        is_super = value.shape is Shape.SUPER
        via = (
            "a declared type"
            if holder.kind is DefinitionKind.SHAPE
            else f"the type {holder.qualified}"
        )
        if is_super or holder.kind is DefinitionKind.MODULE:
            via = f"the bases of {holder.qualified}" if is_super else f"the module {holder.name}"
        elif value.via.startswith("the import"):
            via = value.via
        if not is_super and (found := self.own_member(holder, name, calls)):
            return Value(Shape.SYMBOL, found, inner=value, via=via)
        for ancestor in self.lineage(holder)[1:]:
            if holder.file.language.family == "go" and ancestor.name == name and not calls:
                return Value(Shape.INSTANCE, ancestor)
            if found := self.own_member(ancestor, name, calls):
                if not is_super:
                    via += f", which inherits it from {ancestor.qualified}"
                return Value(Shape.SYMBOL, found, inner=value, via=via)
        embedded = map(last_step, holder.definition.bases.split())
        return OUTSIDE if is_super or (not calls and name in embedded) else None

    def _class_around(self, file: OutlinedFile, owner: int) -> Value | None:
        around = (s if s.kind in TYPES else self.holder(s) for s in file.around(owner))
        return next((definition(symbol) for symbol in around if symbol), None)

    def _is_part(self, symbol: Symbol, holder: Symbol) -> bool:
        if holder.file.language.family in ("rust", "java"):
            return self.holder(symbol) == holder
        return symbol.file.outline.namespace == holder.file.outline.namespace


def _outside_result(called: Value) -> Value | None:
    """Most foreign functions could return anything, one of our objects too."""
    collection = called.inner
    if collection and collection.shape in (Shape.MANY, Shape.KEYED):
        if called.place in _TAKE_ONE:
            return collection.inner
        if called.place in _KEEP_ALL:
            return replace(collection, shape=Shape.MANY) if called.place == "values" else collection
    return OUTSIDE if called.place[:1].isupper() else None

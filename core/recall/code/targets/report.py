"""All that the map knows of one symbol, with no limit on its length."""

from dataclasses import dataclass

from recall.code.index import CodeIndex
from recall.code.resolve.graph import Edge
from recall.code.targets.context import Link, ResolvedTarget
from recall.code.targets.index_relations import IndexRelations
from recall.model.kinds import State
from recall.text.secrets import mask


@dataclass(frozen=True)
class CallSite:
    path: str
    line: int
    caller: str
    """Empty outside any definition."""
    state: State
    """UNKNOWN if the name could mean other symbols too."""
    reason: str


@dataclass(frozen=True)
class SymbolReport:
    target: ResolvedTarget
    kind: str
    signature: str
    contracts: tuple[Link, ...]
    callers: tuple[CallSite, ...]
    """The verified first, then by path and line."""
    unsearched_files: int


def symbol_report(index: CodeIndex, requested: str) -> SymbolReport:
    relations = IndexRelations(index)
    target = relations.target(requested)
    symbol = relations.symbol(target.region)
    callers = relations.graph.callers(symbol)
    sites = set(map(_site, callers.edges))
    states = list(State)
    return SymbolReport(
        target,
        symbol.kind,
        mask(symbol.definition.signature),
        tuple(relations.contracts(target.region)),
        tuple(
            sorted(sites, key=lambda s: (states.index(s.state), s.path, s.line, s.caller, s.reason))
        ),
        callers.unsearched,
    )


def _site(edge: Edge) -> CallSite:
    if edge.via:
        state, reason = State.VERIFIED, f"through {edge.via}"
    elif len(edge.callees) == 1:
        state, reason = State.INFERRED, "by name alone"
    else:
        state, reason = State.UNKNOWN, f"{len(edge.callees)} symbols have the name"
    caller = mask(edge.caller.qualified) if edge.caller else ""
    return CallSite(edge.file.path, edge.call.line, caller, state, mask(reason))

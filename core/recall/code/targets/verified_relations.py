"""What our own map is sure of about a target, so that a probe has one right answer."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from recall.code.outline import DefinitionKind
from recall.code.resolve.graph import Graph
from recall.code.resolve.symbols import Symbol
from recall.code.search.naming import is_test
from recall.code.targets.context import Certainty, Region
from recall.model.verification import ProbeKind
from recall.text.canonical import sha256

MAX_PER_KIND = 2
"""So that the probes of a much-used function are not all about its callers."""
_STATES = ("confirmed",)

_Relation = tuple[ProbeKind, bool, str, int, Symbol]
"""The kind, whether it points at the target, its path and line, and its other end."""


def certainties(
    graph: Graph,
    target: Symbol,
    region_of: Callable[[Symbol], Region],
    hash_of: Callable[[str], str],
) -> Iterator[Certainty]:
    own = region_of(target)
    hashes = (hash_of(own.path),)
    yield Certainty(ProbeKind.SOURCE_LOCATION, own.ref, own.ref, own.symbol_id, _STATES, hashes)
    relations = sorted(
        set(_relations(graph, target)), key=lambda relation: (not is_test(relation[2]), relation)
    )
    # Two on one line would be one question with two answers.
    on_line = Counter(relation[:4] for relation in relations)
    first_of_each: dict[tuple[ProbeKind, Symbol], _Relation] = {}
    for relation in relations:
        if on_line[relation[:4]] == 1 and relation[4] != target:
            first_of_each.setdefault((relation[0], relation[4]), relation)
    for wanted in ProbeKind:
        of_kind = (relation for relation in first_of_each.values() if relation[0] is wanted)
        for kind, is_incoming, path, line, other in islice(of_kind, MAX_PER_KIND):
            ref, answer = f"{path}:{line}-{line}", region_of(other).symbol_id
            yield Certainty(
                kind,
                ref,
                answer,
                # Not of the answer, which a reader of the plan could then try out against it.
                f"relation:{sha256(f'{kind} {own.symbol_id} {ref}')}",
                _STATES,
                tuple(sorted({*hashes, hash_of(other.path)})),
                is_incoming,
                kind is ProbeKind.INCOMING_CALL and is_test(path),
            )


def _relations(graph: Graph, target: Symbol) -> Iterator[_Relation]:
    here = target.path, target.definition.line
    for contract in graph.contracts(target):
        other = contract.symbol
        if contract.relation == "is implemented by":
            yield ProbeKind.IMPLEMENTED_CONTRACT, False, *here, other
        elif contract.relation == "is overridden by":
            yield ProbeKind.OVERRIDE, False, *here, other
        elif contract.relation in ("implements", "overrides"):
            yield ProbeKind.OVERRIDE, True, other.path, other.definition.line, other
    for edge in graph.callers(target).edges:
        if edge.via and (caller := edge.caller) and _is_named(caller):
            yield ProbeKind.INCOMING_CALL, True, edge.file.path, edge.call.line, caller
    calls = list(graph.callees(target))
    doubtful = {edge.call.line for edge in calls if not (edge.via and _is_named(edge.callees[0]))}
    for edge in calls:
        if edge.call.line not in doubtful:
            yield ProbeKind.OUTGOING_CALL, False, edge.file.path, edge.call.line, edge.callees[0]


def _is_named(symbol: Symbol) -> bool:
    """Whether a reader of the code could write its id."""
    return (
        symbol.kind in (DefinitionKind.FUNCTION, DefinitionKind.METHOD)
        and not symbol.definition.local
    )

"""Where to start in an unknown code base: its entry points and hubs, by counting relations."""

from collections.abc import Iterable

from msgspec import Struct

from recall.code.agent_map.index import TYPE_KINDS, AgentMapIndex, MapNode
from recall.formats.agent_map import MapRelation

TOP = 10
_DEPENDENCIES = (
    "calls",
    "extends",
    "implements",
    "instantiates",
    "overrides",
    "references_type",
    "uses_trait",
)


class Hub(Struct, frozen=True):
    node: MapNode
    score: int
    """How many others it is linked to."""
    uncertain_relations: int


def discover(agent_map: AgentMapIndex) -> dict[str, list[Hub]]:
    nodes = {node.id: node for node in agent_map.nodes}.values()
    callables = [node for node in nodes if node.kind in ("method", "function")]
    calling = [_outwards(node, agent_map.outgoing(node.id, "calls")) for node in callables]
    return {
        "entrypoint_candidates": _top(
            hub
            for hub in calling
            if not (hub.node.method and hub.node.method.abstract)
            if not agent_map.incoming(hub.node.id, "calls")
        ),
        "call_hubs": _top(
            _inwards(node, agent_map.incoming(node.id, "calls")) for node in callables
        ),
        "orchestrators": _top(calling),
        "type_hubs": _top(
            _inwards(node, agent_map.incoming(node.id, *_DEPENDENCIES))
            for node in nodes
            if node.kind in TYPE_KINDS
        ),
    }


def _inwards(node: MapNode, relations: list[MapRelation]) -> Hub:
    return _hub(node, relations, {relation.source_id for relation in relations})


def _outwards(node: MapNode, relations: list[MapRelation]) -> Hub:
    return _hub(node, relations, {other for each in relations for other in each.target_ids})


def _hub(node: MapNode, relations: list[MapRelation], others: set[str]) -> Hub:
    known = sum(not other.startswith("unresolved:") for other in others)
    return Hub(node, known, len({each.id for each in relations if each.is_uncertain}))


def _top(hubs: Iterable[Hub]) -> list[Hub]:
    linked = (hub for hub in hubs if hub.score)
    return sorted(linked, key=lambda hub: (-hub.score, hub.uncertain_relations, hub.node.id))[:TOP]

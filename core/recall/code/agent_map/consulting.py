"""All that a briefing takes from an agent-map index."""

from dataclasses import asdict

from msgspec import Struct

from recall.code.agent_map import facts
from recall.code.agent_map.index import AgentMapIndex
from recall.code.agent_map.reading import open_map
from recall.code.agent_map.relations import AtlasRelations
from recall.code.targets.context import EditContext
from recall.code.targets.planning import plan
from recall.model.errors import Diagnostic, Location
from recall.model.item import Fact
from recall.model.task import Request, Task
from recall.project.reader import Reader
from recall.text.canonical import JsonObject
from recall.text.phrases import count, listing, one_line


class AgentMapResult(Struct, frozen=True):
    name: str
    """Of the index's file."""
    folder: str
    """What its paths start from, if not the top of the repository."""
    fingerprint: JsonObject | None
    contexts: tuple[EditContext, ...]
    snapshot: Fact
    files: tuple[Fact, ...]
    discovery: Fact | None
    search: Fact | None


def consult(
    reader: Reader, name: str, request: Request, task: Task, project_folder: str
) -> AgentMapResult:
    atlas = open_map(reader, name, request.map_root, project_folder)
    contexts = tuple(
        plan(AtlasRelations(atlas), target, task.edit_focus, atlas.digest, most_followed=None)
        for target in task.targets
    )
    files = tuple(facts.file_fact(atlas, path) for path in task.files)
    discovery = None if task.files or task.targets else facts.discovery_fact(atlas)
    if contexts or discovery:
        _warn_of(list(atlas.stale), atlas, reader)
    else:
        stale = [fact.scope[0] for fact in files if fact.payload.get("status") == "stale"]
        _warn_of(stale, atlas, reader)
    search = None
    if database := request.map_search_index:
        search = facts.search_fact(
            atlas, reader, database, task.description, request.map_search_limit
        )
        if search.payload["status"] not in ("ranked", "skipped"):
            notice = Diagnostic("map_search", search.payload["reason"], Location(search.source_ref))
            reader.diagnostics.append(notice)
    fingerprint = atlas.index.fingerprint
    return AgentMapResult(
        atlas.name,
        atlas.tree.folder,
        asdict(fingerprint) if fingerprint else None,
        contexts,
        facts.snapshot_fact(atlas),
        files,
        discovery,
        search,
    )


def _warn_of(stale: list[str], atlas: AgentMapIndex, reader: Reader) -> None:
    if stale:
        names = one_line(listing(stale), 600)
        message = f"the map is stale for {count(len(stale), 'file')}: {names}"
        notice = Diagnostic("stale_map", message, Location(atlas.name), atlas.tree.remedy)
        reader.diagnostics.append(notice)

"""The code: the slices of targets, the task's files and their tests, and leads from search.

Each part is imported when it is needed, so that a compile without code does not pay for an index.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from recall.model.errors import Diagnostic
from recall.model.item import Fact, Item, SourceResult
from recall.model.kinds import Claim, Section
from recall.sources.workspace import Workspace
from recall.text.markdown import code

if TYPE_CHECKING:
    from recall.code.agent_map.consulting import AgentMapResult
    from recall.code.gathering import Gathered


def read(workspace: Workspace) -> Iterator[SourceResult]:
    workspace.reader.diagnostics += _idle_flags(workspace)
    if workspace.code.from_agent_map:
        yield _from_agent_map(workspace, workspace.code.from_agent_map)
    elif workspace.code.from_index:
        yield _from_our_index(workspace, workspace.code.from_index)


def facts(workspace: Workspace) -> Iterator[Fact]:
    """Those that hold whether or not an item of theirs is in the briefing."""
    if found := workspace.code.from_agent_map:
        yield from filter(None, (found.snapshot, *found.files, found.discovery, found.search))
    for context in workspace.code.contexts:
        from recall.sources.code.slices import context_fact

        yield context_fact(context, found.name if found else None)


def _idle_flags(workspace: Workspace) -> Iterator[Diagnostic]:
    request = workspace.request
    if workspace.task.edit_focus and not workspace.task.targets:
        yield Diagnostic("focus_without_target", "--edit-focus has no effect without a target")
    if request.map_root is not None and request.map_index is None:
        yield Diagnostic("idle_flag", "--map-root has no effect without --map-index")
    if request.map_search_limit is not None and request.map_search_index is None:
        yield Diagnostic("idle_flag", "--map-search-limit has no effect without --map-search-index")


def _from_our_index(workspace: Workspace, found: "Gathered") -> SourceResult:
    from recall.sources.code.files import file_items, lead_item, test_item

    items = _target_items(workspace, None)
    items += (item for view in found.files for item in file_items(view, workspace.task))
    items += (test_item(view, tested) for view, tested in found.tests)
    items += (lead_item(lead, rank) for rank, lead in enumerate(found.leads))
    return SourceResult("code", tuple(items))


def _from_agent_map(workspace: Workspace, found: "AgentMapResult") -> SourceResult:
    from recall.sources.code.navigation import navigation_items

    def adopted(item: Item) -> Item:
        # The PHP tool has no budget, and who comes from it must lose nothing to our default.
        item = replace(item, kind=replace(item.kind, claim=Claim.UNLESS_CAPPED))
        if item.inactive:
            item = replace(item, inactive=replace(item.inactive, remedy="Make it a target."))
        if found.folder and item.section is Section.CODE and item.ref:
            item = replace(
                item, preamble=f"{item.preamble} Its path starts at {code(found.folder)}."
            )
        return item

    items = map(adopted, [*_target_items(workspace, found.name), *navigation_items(found)])
    root = workspace.request.map_root
    given = (
        found.name,
        root and workspace.project.name(workspace.project.path(root)),
        found.search.source_ref if found.search else None,
    )
    return SourceResult("agent-map", tuple(items), tuple(filter(None, given)), listed=True)


def _target_items(workspace: Workspace, index: str | None) -> list[Item]:
    if not workspace.code.contexts:
        return []
    from recall.sources.code.slices import probes_item, target_items

    items = target_items(workspace.code.contexts, index)
    if workspace.code.verification:
        items.append(probes_item(workspace.code.verification, workspace.code.contexts[0], index))
    return items

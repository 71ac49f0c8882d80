"""The rules that the changed files bring in, and that the agent never got."""

from collections.abc import Iterator, Sequence

from recall.handoff.read import StoredHandoff
from recall.model.briefing import Decision, Reason
from recall.model.item import Item
from recall.model.kinds import GUIDANCE_PREFIX, Section
from recall.model.task import Request, Task
from recall.pipeline.selection.prepared_task import PreparedTask
from recall.pipeline.selection.scope import match
from recall.project.reader import Reader
from recall.sources import documents
from recall.sources.decisions import source as decisions
from recall.sources.instructions import source as instructions
from recall.sources.learning import source as learning
from recall.sources.workspace import Workspace

_RULE_SOURCES = (learning.read, instructions.read, decisions.read, documents.read)
_NOT_LACKING = (
    Reason.LOADED_BY_AGENT,
    Reason.CANONICAL_HOME_LOADED,
    Reason.SUPERSEDED,
    Reason.DROPPED,
    Reason.OVER_BUDGET,
)
"""The agent had the text another way or was sent to its file, or a person ruled it out."""


def missing_rules(stored: StoredHandoff, changed: Sequence[str]) -> Iterator[Decision]:
    """The rules that cover a changed file and were not given, constraints first.

    Raises InputError if the rules cannot be read.
    """
    task = Task("review", files=tuple(changed))
    root, manifests = stored.rule_sources.learning_root, stored.rule_sources.document_manifests
    request = Request(task, learning_root=root, document_manifests=manifests, no_code=True)
    workspace = Workspace.open(Reader(stored.project), request)
    items = [item for read in _RULE_SOURCES for each in read(workspace) for item in each.items]
    names = _given_ids(stored)
    given = {item.id: item for item in items if not names.isdisjoint(_ids_of(item))}
    texts = {item.duplicate_key for item in given.values()} - {""}
    homes = {item.text_of for item in given.values() if item.text_of}
    subject, rewritten = PreparedTask(task), set(changed)
    for item in sorted(filter(_is_rule, items), key=lambda item: item.enforcement is None):
        in_a_given_file = item.written_into in homes
        if (
            item.id in given
            or item.duplicate_key in texts
            or in_a_given_file
            or item.source.file in rewritten
        ):
            continue
        if (decision := match(item, subject)).reason is Reason.SCOPE_OVERLAP:
            texts |= {item.duplicate_key} - {""}
            yield decision


def _is_rule(item: Item) -> bool:
    return item.kind.is_rule and item.section is not Section.SKILLS and item.inactive is None


def _ids_of(item: Item) -> list[str]:
    return [item.id, *(part.id for part in item.parts)]


def _given_ids(stored: StoredHandoff) -> set[str]:
    names = {GUIDANCE_PREFIX + name for name in stored.meta.selected_guidance}
    for entry in stored.report.context_explain:
        if entry.selected or entry.why_not in _NOT_LACKING:
            # A section may have been renamed since, so its file counts too.
            names |= {entry.id, entry.id.rpartition("#")[0]}
    return names

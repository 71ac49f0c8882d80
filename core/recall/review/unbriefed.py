"""The rules that the changed files bring in, and that the agent never got."""

from collections.abc import Iterator, Sequence

from recall.history.event_log import list_field, text_field
from recall.model.briefing import Decision, Reason
from recall.model.item import Item
from recall.model.kinds import CONSTRAINT, GUIDANCE, GUIDANCE_PREFIX, Section
from recall.model.task import Request, Task
from recall.pipeline.selection.scope import match
from recall.pipeline.selection.subject import Subject
from recall.project.reader import Reader
from recall.review.told import Told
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


def unbriefed_rules(told: Told, changed: Sequence[str]) -> Iterator[Decision]:
    """Constraints first. Raises InputError if the rules cannot be read."""
    task = Task("review", files=tuple(changed))
    root, manifests = told.request.learning_root, told.request.document_manifests
    request = Request(task, learning_root=root, document_manifests=manifests, no_code=True)
    workspace = Workspace.open(Reader(told.project), request)
    items = [item for read in _RULE_SOURCES for each in read(workspace) for item in each.items]
    names = _given(told)
    given = {item.id: item for item in items if not names.isdisjoint(_names(item))}
    texts = {item.twin_key for item in given.values()} - {""}
    homes = {item.home for item in given.values() if item.home}
    subject, rewritten = Subject(task), set(changed)
    for item in sorted(filter(_is_rule, items), key=lambda item: item.kind is not CONSTRAINT):
        at_home = item.learning and item.learning.applied_to in homes
        if item.id in given or item.twin_key in texts or at_home or item.source.file in rewritten:
            continue
        if (decision := match(item, subject)).reason is Reason.SCOPE_OVERLAP:
            texts |= {item.twin_key} - {""}
            yield decision


def _is_rule(item: Item) -> bool:
    binds = item.kind in (GUIDANCE, CONSTRAINT) or item.kind.judged
    return binds and item.section is not Section.SKILLS and item.inactive is None


def _names(item: Item) -> list[str]:
    return [item.id, *(part.id for part in item.parts)]


def _given(told: Told) -> set[str]:
    names = {GUIDANCE_PREFIX + name for name in list_field(told.meta, "selected_guidance")}
    for entry in told.explained:
        if entry.get("selected") or entry.get("why_not") in _NOT_LACKING:
            # A section may have been renamed since, so its file counts too.
            names |= {(name := text_field(entry, "id")), name.rpartition("#")[0]}
    return names

"""Harmful outcomes, which come back as a warning whenever their item does."""

from collections.abc import Iterator

from recall.history.tallies import history_file
from recall.model.errors import Location
from recall.model.evidence import Harm
from recall.model.item import Item, SourceResult
from recall.model.kinds import GUIDANCE_PREFIX, WARNING, Authority, IntendedUse, Section
from recall.model.scope import Follows
from recall.sources.workspace import Workspace
from recall.text.markdown import code
from recall.text.phrases import count, one_line

NEWEST = 3
_AUTHORITY = Authority("outcome_history", 0, "the outcome history")
_USE = IntendedUse(
    "warning_not_instruction", "heed", "Take care with that item; this does not cancel it"
)


def read(workspace: Workspace) -> Iterator[SourceResult]:
    items = tuple(
        _item(workspace, item_id, tally.harms)
        for item_id, tally in sorted(workspace.tallies.items())
        if tally.harms
    )
    yield SourceResult("agent-learning", items)


def _item(workspace: Workspace, item_id: str, harms: list[Harm]) -> Item:
    name, newest = item_id.removeprefix(GUIDANCE_PREFIX), harms[::-1][:NEWEST]
    log = workspace.learning_root.history / history_file(item_id)
    lines = [f"{code(name)} did harm in {count(len(harms), 'earlier task')}:"]
    lines += (
        f"- {code(harm.task_id or 'unnamed task')}: {one_line(harm.comment) or 'no comment'}"
        for harm in newest
    )
    return Item(
        id=f"warning:{name}",
        kind=WARNING,
        title=f"{item_id.partition(':')[2]} did harm",
        source=Location(workspace.project.name(log)),
        scope=(Follows(item_id),),
        authority=_AUTHORITY,
        use=_USE,
        provenance=f"last recorded in {newest[0].task_id or 'an unnamed task'}",
        section=Section.WARNINGS,
        preamble="\n".join(lines),
        undroppable=f"it goes wherever {name} goes; drop that instead",
    )

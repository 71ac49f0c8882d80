"""The task's card on a board, as the board's own tool projects it."""

from collections.abc import Iterator

from recall.model.errors import InputError, Location
from recall.model.facts import RANKS, Fact
from recall.model.item import Item, SourceResult
from recall.model.kinds import Authority, BudgetRule, IntendedUse, Kind, Section
from recall.model.scope import Chosen
from recall.sources.workspace import Workspace
from recall.text.markdown import code
from recall.text.phrases import one_line
from recall.text.secrets import mask

CARD = Kind("card", "kanban", BudgetRule.UNLESS_CAPPED)
_AUTHORITY = Authority("kanban_board", RANKS["kanban_board"], "the task's board")
_USE = IntendedUse(
    "coordination_context", "context only", "It says where the work stands, not what to do"
)
_SHOWN = ("title", "lane", "status", "priority", "next_action")


def read(workspace: Workspace) -> Iterator[SourceResult]:
    if (name := workspace.request.kanban_context) is None:
        return
    from recall.formats.task_context import KanbanFile

    reader, task = workspace.reader, workspace.task
    data, file = reader.json(reader.allow(workspace.project.path(name)))
    context = reader.checked(KanbanFile, data, file)
    if context.task_id != task.id:
        problem = f"'task_id' is {context.task_id}, but the task is {task.id}"
        raise InputError(problem, Location(file.name), "Give this task's card.")
    card = data["card"] or {}  # As written, nulls included.
    lines = (
        f"- {key.replace('_', ' ').capitalize()}: {one_line(mask(str(card[key])), 2000)}"
        for key in _SHOWN
        if type(card.get(key)) in (str, int) and str(card[key]).strip()
    )
    board, payload = context.source, {"source_revision": context.source.revision, "card": card}
    fact_id, key = f"kanban.{task.id}", f"kanban:{task.id}"
    fact = Fact(fact_id, "kanban", _AUTHORITY.name, board.path, task.files, payload, key)
    item = Item(
        id=key,
        kind=CARD,
        title=f"card {task.id}",
        source=Location(file.name),
        scope=(Chosen(f"its card in {board.path}"),),
        authority=_AUTHORITY,
        use=_USE,
        provenance=f"{board.path} at {board.revision}",
        section=Section.COORDINATION,
        preamble=f"From {code(board.path)}, revision {code(board.revision)}:",
        content="\n".join(lines),
        contender=fact.contender,
    )
    yield SourceResult(
        "kanban-context", (item,), (file.name,), listed=True, item_facts={item.id: fact}
    )

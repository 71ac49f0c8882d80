"""Reopening an earlier task."""

import asyncio
from collections.abc import Sequence

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Input

from recall.api.handoffs import Stage, StoredTask, stored_tasks
from recall.model.errors import RecallError
from recall.text.phrases import one_line
from recall_workbench.tui.dialogs.dialog import Dialog
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.filter import with_words
from recall_workbench.tui.widgets.rows import Column, RowList
from recall_workbench.tui.widgets.tones import Tone, styled

_STAGES = {
    Stage.DRAFTED: ("○", Tone.MUTED),
    Stage.HANDED_OFF: ("●", Tone.WARN),
    Stage.LOGGED: ("✓", Tone.GOOD),
}
_NONE_YET = "No task has been drafted or handed off here yet."


def _searchable(stored: StoredTask) -> str:
    return f"{stored.stage} {stored.folder.name} {stored.request.task.description}"


class TaskList(RowList[StoredTask], can_focus=False):
    COLUMNS = (Column(12), Column(share=1), Column(share=2))
    FOLLOWS_A_FIELD = True

    def cells(self, value: StoredTask) -> Sequence[Text]:
        mark, tone = _STAGES[value.stage]
        task = value.request.task
        about = one_line(task.description, 200) or ", ".join(task.files)
        return (
            styled((f"{mark} {value.stage}", tone)),
            styled((task.id, Tone.STRONG)),
            styled(about),
        )

    def key(self, value: StoredTask) -> object:
        return value.folder

    def clicked(self, column: int, on_title: bool) -> bool:
        self.action_choose()
        return True


class TaskPicker(Dialog[None]):
    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("up", "move(-1)", "Up"), Binding("down", "move(1)", "Down")]

    def __init__(self, session: Session) -> None:
        super().__init__("Tasks", "enter open · esc cancel")
        self._session = session
        self._tasks: list[StoredTask] = []
        self._list = TaskList()

    def body(self) -> ComposeResult:
        yield Input(placeholder="Type to filter", compact=True)
        yield self._list
        cancel = Button("Cancel", id="cancel", compact=True)
        yield Horizontal(cancel, Button("New task", id="new", compact=True), id="buttons")

    @work
    async def on_mount(self) -> None:
        session = self._session
        session.save()
        self._list.show((), "Looking …")
        try:
            root = session.request.learning_root
            self._tasks = await asyncio.to_thread(stored_tasks, session.project, root)
        except RecallError as error:
            self._list.show((), str(error))
            return
        self._filter()

    @on(Input.Changed)
    def _filter(self) -> None:
        shown = with_words(self.query_one(Input).value, self._tasks, _searchable)
        self._list.show(shown, "No task matches." if self._tasks else _NONE_YET)

    def action_move(self, step: int) -> None:
        self._list.action_move(step)

    @on(Input.Submitted)
    @on(RowList.Chosen)
    def _open(self) -> None:
        if stored := self._list.current:
            self._session.reopen(stored.request)
            self.answer(None)

    @on(Button.Pressed, "#new")
    def _new(self) -> None:
        self.answer(None)
        self.app.call_later(self.app.run_action, "new_task")

"""Choosing why the rest of the rows stay unjudged."""

from collections.abc import Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Button, Input

from recall.api.judging import USUAL_REASONS
from recall.model.task import distinct
from recall.text.phrases import count
from recall_workbench.tui.dialogs.confirm import buttons
from recall_workbench.tui.dialogs.dialog import Dialog
from recall_workbench.tui.widgets.rows import RowList
from recall_workbench.tui.widgets.text_view import TextView, say
from recall_workbench.tui.widgets.tones import Tone, styled

_MEANING = "They are logged as not judged: neither for nor against them."


class _Reasons(RowList[str], can_focus=False):
    FOLLOWS_A_FIELD = True

    def cells(self, value: str) -> Sequence[Text]:
        return (styled(value),)

    def clicked(self, column: int, on_title: bool) -> bool:
        self.action_choose()
        return True


class Withhold(Dialog[str]):
    """Answers with one of the usual reasons, or with what the person types."""

    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("up", "move(-1)", "Up"), Binding("down", "move(1)", "Down")]

    def __init__(self, rows: int, earlier_reason: str) -> None:
        title = f"Withhold {count(rows, 'untouched row')}"
        super().__init__(title, "↑↓ reason · enter withhold · esc cancel")
        self._reasons = _Reasons()
        self._reasons.show(distinct([earlier_reason, *USUAL_REASONS]))
        self._own = Input(placeholder="Or type your own reason", compact=True)

    def body(self) -> ComposeResult:
        yield from (TextView(say(_MEANING, Tone.MUTED)), self._reasons, self._own)
        yield buttons("Withhold")

    def action_move(self, step: int) -> None:
        self._own.value = ""
        self._reasons.action_move(step)

    def on_input_changed(self) -> None:
        self._reasons.marks_cursor = not self._own.value.strip()
        self._reasons.refresh()

    @on(Input.Submitted)
    @on(Button.Pressed, "#accept")
    def _accept(self) -> None:
        self.answer(self._own.value.strip() or self._reasons.current)

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        self.answer(self._reasons.current)

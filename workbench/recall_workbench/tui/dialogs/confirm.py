"""A question with two answers, and one that takes a line of text."""

from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Input

from recall_workbench.tui.dialogs.dialog import Dialog
from recall_workbench.tui.widgets.text_view import TextView, ViewLine


def buttons(verb: str) -> Horizontal:
    cancel = Button("Cancel", id="cancel", compact=True)
    return Horizontal(cancel, Button(verb, "primary", id="accept", compact=True), id="buttons")


class Confirm(Dialog[bool]):
    """Asks whether to go on."""

    AUTO_FOCUS = "TextView"
    BINDINGS = [Binding("enter", "accept", "Accept")]

    def __init__(self, title: str, lines: Sequence[ViewLine], verb: str) -> None:
        super().__init__(title, f"enter {verb.lower()} · esc cancel")
        self._lines, self._verb = lines, verb

    def body(self) -> ComposeResult:
        yield TextView(self._lines)
        yield buttons(self._verb)

    @on(Button.Pressed, "#accept")
    def action_accept(self) -> None:
        self.answer(True)


class Ask(Dialog[str]):
    """Asks for one line of text. A line that was there already may be cleared."""

    AUTO_FOCUS = "Input"

    def __init__(
        self, title: str, lines: Sequence[ViewLine], verb: str, value: str, hint: str
    ) -> None:
        super().__init__(title, f"enter {verb.lower()} · esc cancel")
        self._lines, self._verb = lines, verb
        self._may_be_empty = bool(value)
        self._input = Input(value, placeholder=hint, compact=True)

    def body(self) -> ComposeResult:
        yield TextView(self._lines)
        yield self._input
        yield buttons(self._verb)

    @on(Input.Submitted)
    @on(Button.Pressed, "#accept")
    def _accept(self) -> None:
        if self._input.value.strip() or self._may_be_empty:
            self.answer(self._input.value.strip())
        else:
            self._input.focus()
            self.notify("Type a few words first.", severity="warning")

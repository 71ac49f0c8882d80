"""The question before a hand-off replaces one that is not logged yet."""

from collections.abc import Sequence
from enum import StrEnum

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button

from recall_workbench.tui.dialogs.dialog import Dialog
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, styled


class Start(StrEnum):
    """What becomes of the review's starting point."""

    KEEP = "keep the start"
    AFRESH = "start afresh"


_MEANINGS = {
    Start.KEEP: "that work still counts in the review",
    Start.AFRESH: "only what changes from now on is reviewed",
}


class ReplaceHandoff(Dialog[Start]):
    """Asks whether to replace the hand-off and, if work has been done since, whether it counts."""

    AUTO_FOCUS = "TextView"
    BINDINGS = [
        Binding("enter", "choose(False)", "Replace"),
        Binding("s", "choose(True)", "Replace, with the other start"),
    ]

    def __init__(self, lines: Sequence[ViewLine], usual: Start, start_in_words: str) -> None:
        """`start_in_words` is empty if no work has been done, which leaves nothing to choose."""
        self._usual, self._other = usual, Start.AFRESH if usual is Start.KEEP else Start.KEEP
        other_key = f"s {self._other} · " if start_in_words else ""
        super().__init__("Replace the hand-off?", f"enter replace · {other_key}esc cancel")
        self._lines, self._start_in_words = lines, start_in_words

    def body(self) -> ComposeResult:
        yield TextView([*self._lines, *self._choice_lines()])
        with Horizontal(id="buttons"):
            yield Button("Cancel", id="cancel", compact=True)
            if self._start_in_words:
                yield Button(f"Replace and {self._other}", id="other", compact=True)
            yield Button("Replace", "primary", id="accept", compact=True)

    def action_choose(self, other: bool) -> None:
        if self._start_in_words or not other:
            self.answer(self._other if other else self._usual)

    @on(Button.Pressed, "#accept, #other")
    def _pressed(self, event: Button.Pressed) -> None:
        self.action_choose(event.button.id == "other")

    def _choice_lines(self) -> list[ViewLine]:
        if not self._start_in_words:
            return []
        lines = say(f"\nWork has been done since {self._start_in_words}.")
        for key, start in (("enter", self._usual), ("s", self._other)):
            body = styled((start.capitalize(), Tone.STRONG), f": {_MEANINGS[start]}.")
            lines.append(ViewLine(body, styled((f"{key:>7}  ", Tone.HEADING))))
        return lines

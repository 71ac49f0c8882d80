"""The fields of a rule's form: a line of text with suggestions, and a choice of one."""

from collections.abc import Mapping, Sequence

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widgets import Input

from recall.text.phrases import printable
from recall_workbench.tui.widgets.choices import SELECTED_STYLE, ChoiceBar, choice, chosen
from recall_workbench.tui.widgets.tones import Tone, content


class TextField(Input):
    """A line of text, which ctrl+n fills with each of its suggestions in turn."""

    BINDINGS = [Binding("ctrl+n", "suggest", "Next suggestion")]

    def __init__(
        self, caption: str, about: str, value: str = "", suggestions: Sequence[str] = ()
    ) -> None:
        super().__init__(printable(value), about, compact=True, select_on_focus=False)
        self.caption, self.suggestions = caption, list(map(printable, suggestions))

    def fill(self, value: str) -> None:
        self.value = value
        self.action_end()

    def action_suggest(self) -> None:
        if known := self.suggestions:
            at = known.index(self.value) if self.value in known else -1
            self.fill(known[(at + 1) % len(known)])


class ChoiceField(ChoiceBar, can_focus=True):
    """One of a few options, all in view."""

    BINDINGS = [
        Binding("left", "step(-1)", "Previous"),
        Binding("right,space", "step(1)", "Next"),
    ]

    class Changed(Message):
        """Another option was chosen."""

    def __init__(self, caption: str, meanings: Mapping[str, str], value: str) -> None:
        super().__init__()
        self.caption, self.meanings, self.value = caption, meanings, value

    def on_mount(self) -> None:
        self.show([choice(self._label(option), option) for option in self.meanings])

    def action_step(self, step: int) -> None:
        options = list(self.meanings)
        self._choose(options[(options.index(self.value) + step) % len(options)])

    def on_click(self, event: events.Click) -> None:
        if option := chosen(event):
            self._choose(option)

    def _choose(self, option: str) -> None:
        self.value = option
        self.on_mount()
        self.post_message(self.Changed())

    def _label(self, option: str) -> Content:
        if option == self.value:
            return Content.styled(f" ✓ {option} ", SELECTED_STYLE)
        return content((f" {option} ", Tone.MUTED))

"""Wrapped, read-only text."""

from collections.abc import Sequence

from msgspec import Struct, field
from rich.text import Text
from textual.binding import Binding
from textual.geometry import Size
from textual.strip import Strip

from recall_workbench.tui.widgets.tones import Tone, TonedView, styled


class ViewLine(Struct, frozen=True):
    body: Text = field(default_factory=Text)
    label: Text = field(default_factory=Text)
    """Stands before the body, which wraps beside it."""


def say(text: str, tone: Tone = Tone.PLAIN) -> list[ViewLine]:
    """The lines of a text, all in one tone."""
    return [ViewLine(styled((line, tone))) for line in text.split("\n")]


def labelled(label: str, text: str, tone: Tone = Tone.PLAIN) -> ViewLine:
    """One line with a label in the margin."""
    return ViewLine(styled((text, tone)), styled((f"{label:<10}", Tone.MUTED)))


class TextView(TonedView, can_focus=True):
    DEFAULT_CSS = "TextView { padding-left: 1; scrollbar-gutter: stable; }"
    BINDINGS = [
        Binding("k", "scroll_up", "Up", show=False),
        Binding("j", "scroll_down", "Down", show=False),
        Binding("g", "scroll_home", "Top", show=False),
        Binding("G", "scroll_end", "Bottom", show=False),
    ]

    def __init__(
        self, lines: Sequence[ViewLine] = (), id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._lines = lines
        self._rows: list[Text] = []
        self._width = 0

    @property
    def text(self) -> str:
        return "\n".join(line.label.plain + line.body.plain for line in self._lines)

    def show(self, lines: Sequence[ViewLine], scroll_y: float | None = 0) -> None:
        """A `scroll_y` of None keeps the place."""
        self._lines = lines
        self._wrap()
        if scroll_y is not None:
            self.scroll_to(y=scroll_y, animate=False)

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._width:
            self._wrap()

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        return self.strip(self._rows[index] if index < len(self._rows) else Text(), self.base_style)

    def _wrap(self) -> None:
        self._width = width = self.scrollable_content_region.width
        self._rows = []
        for line in self._lines if width > 0 else ():
            hang = line.label.cell_len
            if hang > width // 2:
                self._rows += self.wrapped(line.label + line.body, width)
                continue
            first, *rest = self.wrapped(line.body, width - hang)
            self._rows.append(line.label + first if hang else first)
            self._rows += (Text(" " * hang) + row for row in rest)
        self.virtual_size = Size(0, len(self._rows))
        self.refresh()

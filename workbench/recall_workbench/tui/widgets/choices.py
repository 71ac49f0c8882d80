"""Words that can be clicked, for tabs and bars that must fit on one line."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.style import Style
from textual.widget import Widget

SELECTED_STYLE = "bold $background on $primary"


def choice(text: Content, value: str) -> Content:
    """The text made clickable. `chosen` gives its value back."""
    return text.stylize(Style.from_meta({"choice": value}))


def chosen(event: events.Click) -> str | None:
    """The value of the choice that was clicked, if one was."""
    value = event.style.meta.get("choice")
    return value if isinstance(value, str) else None


class ChoiceBar(Widget):
    """Choices side by side. A line breaks between two, never inside one."""

    DEFAULT_CSS = "ChoiceBar { height: auto; }"
    ALLOW_SELECT = False

    _choices: Sequence[Content] = ()

    def show(self, choices: Sequence[Content]) -> None:
        if list(choices) != list(self._choices):
            self._choices = choices
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        lines: list[Content] = []
        for each in self._choices:
            if lines and lines[-1].cell_length + each.cell_length <= width:
                lines[-1] += each
            else:
                lines.append(each)
        return lines

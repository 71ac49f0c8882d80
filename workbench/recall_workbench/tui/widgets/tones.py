"""Text styled by meaning. A tone becomes a colour only when it is drawn, so themes apply live."""

from enum import StrEnum
from functools import lru_cache

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme
from textual.color import Color
from textual.content import Content
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Static

from recall.text.phrases import printable


class Tone(StrEnum):
    """What a piece of text means, from which the theme gives its colour."""

    PLAIN = "plain"
    STRONG = "strong"
    MUTED = "muted"
    HEADING = "heading"
    CODE = "code"
    LINK = "link"
    ACCENT = "accent"
    GOOD = "good"
    WARN = "warn"
    BAD = "bad"


STYLES = {
    Tone.PLAIN: "$foreground",
    Tone.STRONG: "bold $foreground",
    Tone.MUTED: "$foreground-muted",
    Tone.HEADING: "bold $primary",
    Tone.CODE: "$secondary",
    Tone.LINK: "$primary",
    Tone.ACCENT: "$accent",
    Tone.GOOD: "$success",
    Tone.WARN: "$warning",
    Tone.BAD: "$error",
}


def clean(text: str) -> str:
    """One line that cannot steer the terminal."""
    return printable(text).replace("\n", " ").expandtabs(4)


def short_number(number: int) -> str:
    """`950`, `1.2k`, `120k` or `1.2M`."""
    if number >= 999_500:
        return short_number(max(number // 1000, 1000)).replace("k", "M")
    if number < 1000:
        return str(number)
    decimals = 1 if number < 100_000 else 0
    return f"{number / 1000:.{decimals}f}".removesuffix(".0") + "k"


def styled(*pieces: str | tuple[str, Tone]) -> Text:
    """Rich text for our own line-drawn widgets. It is never read as markup."""
    text = Text()
    for piece in pieces:
        words, tone = (piece, Tone.PLAIN) if isinstance(piece, str) else piece
        text.append(clean(words), tone.value)
    return text


def content(*pieces: str | tuple[str, Tone]) -> Content:
    """As `styled`, but for Textual's widgets, and with line breaks kept."""
    return Content.assemble(
        *(
            printable(piece) if isinstance(piece, str) else (printable(piece[0]), STYLES[piece[1]])
            for piece in pieces
        )
    )


def rewrite(label: Static, text: Content) -> None:
    """Update a label only if its text differs: an update lays the whole screen out again."""
    if not (isinstance(label.content, Content) and label.content.is_same(text)):
        label.update(text)


def retitle(pane: Widget, title: Content) -> None:
    """Set a pane's title, unless it has that one already."""
    if pane.border_title != title.markup:
        pane.border_title = title


@lru_cache(maxsize=1)
def _tone_console(variables: tuple[str, ...], background: str) -> Console:
    """A console that knows each tone by name."""
    styles = {
        tone.value: Style(color=_colour(value, background).rich_color, bold="bold" in STYLES[tone])
        for tone, value in zip(Tone, variables, strict=True)
    }
    return Console(theme=Theme(styles))


def _colour(value: str, background: str, opacity: float = 1) -> Color:
    """A theme's variable, which may be written `#7aa7f7 35%`, as it looks on the background."""
    name, _, percent = value.rpartition(" ") if value.endswith("%") else (value, "", "100%")
    colour = Color.parse(name)
    if colour.ansi is not None:
        return colour
    return Color.parse(background) + colour.multiply_alpha(opacity * float(percent[:-1]) / 100)


class TonedView(ScrollView):
    """Draws only the lines on screen, so its length costs nothing.

    Its colours come straight from the theme: as component classes, they made start-up and each
    change of focus several times slower.
    """

    DEFAULT_CSS = "TonedView { overflow-x: hidden; }"
    ALLOW_SELECT = False

    base_style = Style()

    @property
    def _palette(self) -> Console:
        variables = self.app.theme_variables
        values = (variables[STYLES[tone].partition("$")[2]] for tone in Tone)
        return _tone_console(tuple(values), variables["background"])

    def shade(self, variable: str, opacity: float = 1) -> Style:
        variables = self.app.theme_variables
        colour = _colour(variables[variable], variables["background"], opacity)
        return Style(bgcolor=colour.rich_color)

    def render_lines(self, crop: Region) -> list[Strip]:
        # Working the style out walks the whole tree, which is too much for each line.
        self.base_style = self.rich_style
        return super().render_lines(crop)

    def wrapped(self, text: Text, width: int) -> list[Text]:
        return [text] if text.cell_len <= width else list(text.wrap(self._palette, max(width, 1)))

    def strip(self, text: Text, base: Style) -> Strip:
        segments = Segment.apply_style(text.render(self._palette), base)
        return Strip(segments).adjust_cell_length(self.size.width, base)

"""What the main screens have in common."""

from typing import ClassVar, cast

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, Input, TextArea

from recall_workbench.tui.base_app import PAGES, BaseApp
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.top_bar import TopBar


def _size_class(breakpoints: list[tuple[int, str]] | None, size: int) -> str:
    """The CSS class of the largest breakpoint that the size reaches."""
    return [name for least, name in breakpoints or () if size >= least][-1]


class PageScreen(Screen[None]):
    """A main screen. Its bindings have ids, by which help, the palette and the config know them."""

    NAME: ClassVar[str]
    ALLOW_IN_MAXIMIZED_VIEW = "Footer, TopBar"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-medium"), (170, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]

    def __init__(self, classes: str = "") -> None:
        # A class that is added after mounting restyles every widget.
        width, height = self.app.size
        width_class = _size_class(self.HORIZONTAL_BREAKPOINTS, width)
        height_class = _size_class(self.VERTICAL_BREAKPOINTS, height)
        super().__init__(classes=f"{width_class} {height_class} {classes}")

    @property
    def workbench(self) -> BaseApp:
        return cast(BaseApp, self.app)

    @property
    def session(self) -> Session:
        return self.workbench.session

    def panes(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        keys = {page: self.workbench.key_for(f"app.{page}") for page in PAGES}
        yield TopBar(self.session, self.NAME, keys)
        yield from self.panes()
        yield Footer(compact=self.app.size.width < 120, show_command_palette=False)

    @property
    def is_typing(self) -> bool:
        return isinstance(self.focused, Input | TextArea)

    def action_hand_off(self) -> None:
        self.workbench.hand_off()

    def action_leave(self) -> None:
        """Move the focus to where single keys act."""
        self.set_focus(self.query(".pane").first())

    @property
    def focused_pane(self) -> Widget | None:
        chain = self.focused.ancestors_with_self if self.focused else []
        return next((w for w in chain if isinstance(w, Widget) and w.has_class("pane")), None)

"""Where you are, where you can go, and whether the briefing is current."""

from collections.abc import Mapping

from textual import events
from textual.content import Content
from textual.widget import Widget

from recall.text.phrases import one_line
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.choices import SELECTED_STYLE, choice, chosen
from recall_workbench.tui.widgets.tones import Tone, content

_ID_WIDTH = 28
_ROOM_FOR_NAME = 17
_ROOMY, _WIDE = 110, 140
"""The widths from which the tabs are padded, and from which the status is spelt out."""


class TopBar(Widget):
    DEFAULT_CSS = "TopBar { dock: top; height: 1; }"
    ALLOW_SELECT = False

    def __init__(self, session: Session, page: str, keys: Mapping[str, str]) -> None:
        """`keys` has the key of each page, in the order of the tabs."""
        super().__init__()
        self._session, self._page, self._keys = session, page, keys

    def on_mount(self) -> None:
        session = self._session
        for signal in (session.task_changed, session.compiled, session.busy_changed):
            signal.subscribe(self, self._redraw)
        session.handoff.changed.subscribe(self, self._redraw)

    def _redraw(self, _: object) -> None:
        self.refresh()

    async def on_click(self, event: events.Click) -> None:
        if action := chosen(event):
            await self.app.run_action(action)

    def render(self) -> Content:
        session, width = self._session, self.size.width
        tabs = Content("").join(map(self._tab, self._keys))
        status = self._status()
        room = width - tabs.cell_length - status.cell_length - 2
        place = content((one_line(session.task.id, _ID_WIDTH), Tone.STRONG))
        # The room is what the longest status leaves, so that the tabs stay under the mouse.
        steady_room = width - tabs.cell_length - _reserved_width(width) - 2
        name = ""
        if steady_room >= _ROOM_FOR_NAME:  # Which task this is matters more than which program.
            name = "recall "
            folder = content((one_line(session.project.root.name, 24) + " / ", Tone.MUTED))
            steady_room = min(steady_room - len(name), folder.cell_length + _ID_WIDTH)
            if folder.cell_length + place.cell_length <= steady_room:
                place = folder + place
        place_width = max(min(steady_room, room - len(name)), 1)
        place = choice(place.truncate(place_width, ellipsis=True, pad=True), "pick_task")
        left = Content.assemble(content((f" {name}", Tone.HEADING)), place, tabs)
        return left + " " * max(width - left.cell_length - status.cell_length, 1) + status

    def _tab(self, page: str) -> Content:
        key, name = self._keys[page], page.capitalize()
        is_roomy = self.size.width >= _ROOMY
        if page != self._page:
            tab = content((f" {key} ", Tone.MUTED), f"{name} " if is_roomy else name)
            return choice(tab, f"open('{page}')")
        if is_roomy:
            return Content.styled(f" {key} {name} ", SELECTED_STYLE)
        return Content(" ") + Content.styled(f"{key} {name}", SELECTED_STYLE)

    def _status(self) -> Content:
        """A narrow bar has room for one of the two: the stage, unless the preview has news."""
        stage, live = self._stage(), self._liveness()
        if self.size.width >= _ROOMY:
            return content(stage, "  " if stage[0] else "", live, " ")
        is_quiet = live[1] is Tone.GOOD and not self._session.polling
        return content(stage if stage[0] and is_quiet else live)

    def _stage(self) -> tuple[str, Tone]:
        stored = self._session.handoff.stored
        if stored and stored.logged:
            return "✓ logged", Tone.GOOD
        if stored and self._session.differs:
            is_wide = self.size.width >= _WIDE
            return "≠ differs from the hand-off" if is_wide else "≠ differs", Tone.WARN
        return "✓ handed off" if stored else "", Tone.GOOD

    def _liveness(self) -> tuple[str, Tone]:
        session, is_wide = self._session, self.size.width >= _WIDE
        if progress := session.indexer.progress:
            done, total = progress
            filled = 10 * done // max(total, 1)
            bar = f"{'■' * filled}{'·' * (10 - filled)} {done:,} of {total:,}"
            percent = f"{100 * done // max(total, 1)}%"
            return f"◌ indexing {bar if is_wide else percent}", Tone.WARN
        if session.busy or session.preview is None:
            return f"◌ {session.busy or 'compiling'}", Tone.WARN
        if session.preview.error:
            return "✕ blocked", Tone.BAD
        took = f" {session.preview.seconds * 1000:.0f} ms" if self.size.width >= _ROOMY else ""
        return f"● {'polling' if session.polling else 'live'}{took}", Tone.GOOD


def _reserved_width(width: int) -> int:
    """The cells of the longest usual status in a bar of this width."""
    if width >= _WIDE:
        return len("≠ differs from the hand-off  ● live 100 ms ")
    return len("✓ handed off  ● live 100 ms " if width >= _ROOMY else "✓ handed off")

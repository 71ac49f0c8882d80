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
_RESERVED_WIDTH = 54
"""Cells for the name of the program and for the status."""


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
        session, roomy = self._session, self.size.width >= 110
        tabs = Content("").join(map(self._tab, self._keys))
        status = self._status(roomy)
        room = self.size.width - tabs.cell_length - status.cell_length - 11
        place = content((one_line(session.task.id, _ID_WIDTH), Tone.STRONG))
        # Which task this is matters more than which program.
        name = " recall " if room >= min(place.cell_length, 10) else " "
        room += len(" recall ") - len(name)
        if roomy:
            # Padded, so that the tabs stay under the mouse when the task is renamed.
            folder = content((one_line(session.project.root.name, 24) + " / ", Tone.MUTED))
            place = folder + place
            width = min(
                folder.cell_length + _ID_WIDTH, self.size.width - tabs.cell_length - _RESERVED_WIDTH
            )
            place += " " * (width - place.cell_length)
        place = choice(place.truncate(max(room, 1), ellipsis=True), "pick_task")
        left = Content.assemble(content((name, Tone.HEADING)), place, "  ", tabs)
        return left + " " * max(self.size.width - left.cell_length - status.cell_length, 1) + status

    def _tab(self, page: str) -> Content:
        key, name = self._keys[page], page.capitalize()
        if page == self._page:
            return Content.styled(f" {key} {name} ", SELECTED_STYLE)
        return choice(content((f" {key} ", Tone.MUTED), f"{name} "), f"open('{page}')")

    def _status(self, roomy: bool) -> Content:
        session, stored = self._session, self._session.handoff.stored
        stage: tuple[str, Tone] = ("", Tone.MUTED)
        if stored and stored.logged:
            stage = ("✓ logged  ", Tone.GOOD)
        elif stored and session.differs:
            stage = ("≠ differs from the hand-off  " if roomy else "≠ differs  ", Tone.WARN)
        elif stored:
            stage = ("✓ handed off  ", Tone.GOOD)
        if progress := session.indexer.progress:
            done, total = progress
            filled = 10 * done // max(total, 1)
            bar = f"{'■' * filled}{'·' * (10 - filled)} {done:,} of {total:,} "
            percent = f"{100 * done // max(total, 1)}% "
            live = (f"◌ indexing {bar if roomy else percent}", Tone.WARN)
        elif session.busy or session.preview is None:
            live = (f"◌ {session.busy or 'compiling'} ", Tone.WARN)
        elif session.preview.error:
            live = ("✕ blocked ", Tone.BAD)
        else:
            took = f"{session.preview.seconds * 1000:.0f} ms " if roomy else ""
            if session.polling:
                word = "polling "
            elif roomy or not stored:
                word = "live "
            else:
                word = ""
            live = (f"● {word}{took}", Tone.GOOD)
        return content(stage, live)

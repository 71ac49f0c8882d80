"""One pane that shows one of several lists, with their names in its border."""

from collections.abc import Mapping
from typing import Any

from textual import events
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content

from recall_workbench.tui.health.base_list import HealthList
from recall_workbench.tui.widgets.choices import choice, chosen
from recall_workbench.tui.widgets.tones import STYLES, Tone, content


class ListTabs(Vertical):
    ALLOW_MAXIMIZE = True
    BINDINGS = [
        Binding("left", "turn(-1)", "Previous list", show=False),
        Binding("right", "turn(1)", "Next list", show=False),
    ]

    def __init__(self, **lists: HealthList[Any]) -> None:
        super().__init__(*lists.values(), classes="pane")
        self.lists: Mapping[str, HealthList[Any]] = lists
        self.shown = next(iter(lists.values()))
        for rows in lists.values():
            rows.display = rows is self.shown

    def select(self, rows: HealthList[Any]) -> None:
        self.shown = rows
        rows.display = True
        self.screen.set_focus(rows)
        for each in self.lists.values():
            each.display = each is rows
        self.redraw()

    def action_turn(self, step: int) -> None:
        tabs = [rows for rows in self.lists.values() if rows.figure]
        self.select(tabs[(tabs.index(self.shown) + step) % len(tabs)])

    def on_click(self, event: events.Click) -> None:
        if name := chosen(event):
            self.select(self.lists[name])

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def redraw(self) -> None:
        if self.shown.figure is None:
            self.select(next(iter(self.lists.values())))
        labels = []
        for name, rows in self.lists.items():
            if figure := rows.figure:
                muted = f"not bold {STYLES[Tone.MUTED]}"
                label = Content.styled(name, "bold underline $primary" if rows.display else muted)
                labels.append(choice(label + " " + content(figure), name))
        self.border_title = Content.styled(" ─ ", "not bold $border-blurred").join(labels)
        self.border_subtitle = content(self.shown.caption)

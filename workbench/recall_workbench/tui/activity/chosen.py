"""The lists of the chosen conversation: side by side where there is room, and else as tabs."""

from typing import Any

from textual import events
from textual.containers import Container
from textual.content import Content

from recall.api.activity import Timeline, folded_rules
from recall_workbench.tui.activity.lists import (
    FileList,
    RuleList,
    SearchableList,
    StepList,
    StepRow,
    file_rows,
)
from recall_workbench.tui.widgets.choices import choice, chosen
from recall_workbench.tui.widgets.text_view import TextView
from recall_workbench.tui.widgets.tones import STYLES, Tone

_NO_STEPS = "Nothing has happened yet."
_NO_RULES = "No rule covers a file that the agent edited."
_NO_EDITS = "The agent edited no file, so no rule applied."
_NO_FILES = "The agent opened no file, and recall named none."


class ChosenPanes(Container):
    """The timeline, the rules and the files, with the pane that describes a row."""

    def __init__(self) -> None:
        self.steps = StepList(classes="pane")
        self.rules = RuleList(classes="pane -other-tab")
        self.files = FileList(classes="pane -other-tab")
        self.about = TextView(id="about", classes="pane")
        super().__init__(self.steps, self.about, self.rules, self.files, id="chosen")
        self.lists: dict[str, SearchableList[Any]] = {
            "Timeline": self.steps,
            "Rules": self.rules,
            "Files": self.files,
        }
        self.tab: SearchableList[Any] = self.steps
        """The list that was last used, and the only one that a small screen shows."""

    def show(self, timeline: Timeline) -> None:
        """Keep each cursor on its row. One on the last step moves on to the new last step."""
        steps, conversation = self.steps, timeline.conversation
        follows = bool(steps.values) and steps.cursor == len(steps.values) - 1
        before = len(steps.every)
        steps.present([StepRow(n, step) for n, step in enumerate(timeline.steps)], _NO_STEPS)
        if follows and len(steps.every) > before:
            self.follow()
        no_rules = _NO_RULES if conversation.edited else _NO_EDITS
        self.rules.present(folded_rules(conversation.rules), no_rules)
        self.files.present(file_rows(timeline), _NO_FILES)
        self._draw_titles()

    def follow(self) -> None:
        """Go to the last step."""
        self.steps.action_jump(-1)
        # The list learns its new height only when it is next laid out.
        self.steps.call_after_refresh(self.steps.action_move, 0)

    def clear(self, why: str) -> None:
        for rows in self.lists.values():
            rows.present((), why)
            rows.scroll_to(y=0, animate=False, immediate=True)
        self._draw_titles()

    def select(self, tab: SearchableList[Any]) -> None:
        if tab is not self.tab:
            self.tab = tab
            for rows in self.lists.values():
                rows.set_class(rows is not tab, "-other-tab")
            self._draw_titles()

    def turn(self, step: int) -> None:
        """Move the focus to the next list, or to the one before."""
        order = list(self.lists.values())
        self._focus(order[(order.index(self.tab) + step) % len(order)])

    def on_click(self, event: events.Click) -> None:
        if name := chosen(event):
            self._focus(self.lists[name])

    def on_resize(self) -> None:
        self._draw_titles()

    def _focus(self, rows: SearchableList[Any]) -> None:
        self.screen.minimize()
        self.select(rows)
        self.screen.set_focus(rows)

    def _draw_titles(self) -> None:
        has_tabs = self.screen.has_class("-narrow") or self.screen.has_class("-short")
        for name, rows in self.lists.items():
            if has_tabs:
                gap = Content.styled(" ─ ", "not bold $border-blurred")
                rows.border_title = gap.join(self._tab_label(each) for each in self.lists)
            else:
                rows.border_title = f"{name} {len(rows.every):,}" if rows.every else name

    def _tab_label(self, name: str) -> Content:
        is_current = self.lists[name] is self.tab
        look = "bold underline $primary" if is_current else f"not bold {STYLES[Tone.MUTED]}"
        return choice(Content.styled(name, look), name)

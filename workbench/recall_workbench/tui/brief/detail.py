"""The pane that explains the highlighted row, and shows the briefing itself."""

from collections.abc import Iterator
from enum import StrEnum

from textual import events
from textual.binding import Binding
from textual.content import Content

from recall.api.explaining import explain_decision
from recall.api.watching import Movement
from recall.model.briefing import Decision
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.choices import choice, chosen
from recall_workbench.tui.widgets.highlight import MAX_CHARACTERS, code_lines, markdown_lines
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, labelled, say
from recall_workbench.tui.widgets.tones import STYLES, Tone, content, styled

_MOVEMENTS = {Movement.CAME: Tone.GOOD, Movement.WENT: Tone.BAD, Movement.CHANGED: Tone.WARN}
_FIELDS = {"WHAT": Tone.STRONG, "TO GET IT": Tone.ACCENT}
_MAX_CHANGES = 40
_ROOM_FOR_BOTH = 20
"""With this many rows, Explain also shows the first characters of the content."""
_GLIMPSE = 6000


class Tab(StrEnum):
    EXPLAIN = "Explain"
    CONTENT = "Content"
    BRIEFING = "Briefing"
    VALIDATION = "Validation"
    CHANGES = "Changes"


class Detail(TextView):
    HELP = (
        "Explain and Content are about the highlighted row. Briefing and Validation are the exact "
        "system.md and validation-plan.md. Changes lists what came, went or changed, and why."
    )
    BINDINGS = [
        Binding("left", "screen.turn(-1)", "Previous tab", show=False),
        Binding("right", "screen.turn(1)", "Next tab", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(id="detail", classes="pane")
        self.tab = Tab.EXPLAIN
        self._session = session
        self._decision: Decision | None = None
        self._places: dict[Tab, float] = {}
        self._seen: object = None

    def describe(self, decision: Decision | None) -> None:
        """Also called after each compile, when the place is kept."""
        ids = [each.item.id if each else None for each in (self._decision, decision)]
        self._decision = decision
        about_row = self.tab in (Tab.EXPLAIN, Tab.CONTENT)
        self._draw(0 if about_row and ids[0] != ids[1] else None)

    def select(self, tab: Tab) -> None:
        if self.tab in (Tab.BRIEFING, Tab.VALIDATION):
            self._places[self.tab] = self.scroll_y
        self.tab = tab
        self._draw(self._places.get(tab, 0))

    def turn(self, step: int) -> None:
        tabs = list(Tab)
        self.select(tabs[(tabs.index(self.tab) + step) % len(tabs)])

    def on_click(self, event: events.Click) -> None:
        if name := chosen(event):
            self.select(Tab(name))

    def on_resize(self) -> None:
        self._draw(None)

    def _draw(self, scroll_y: float | None) -> None:
        if self.tab is Tab.CHANGES and self._session.recompiles:
            self._seen = self._session.recompiles[0]
        self.show(self._tab_lines(), scroll_y)
        self._draw_tabs()

    def _draw_tabs(self) -> None:
        recompiles = self._session.recompiles
        labels = []
        for tab in Tab:
            unseen = tab is Tab.CHANGES and bool(recompiles) and recompiles[0] is not self._seen
            look = (
                "bold underline $primary" if tab is self.tab else f"not bold {STYLES[Tone.MUTED]}"
            )
            label = Content.styled(tab.value, look) + content(("•" if unseen else "", Tone.ACCENT))
            labels.append(choice(label, tab.value))
        gap = Content.styled(" ─ " if self.size.width >= 60 else " ", "not bold $border-blurred")
        self.border_title = gap.join(labels)

    def _tab_lines(self) -> list[ViewLine]:
        rendering, decision = self._session.rendering, self._decision
        if rendering is None:
            return []
        if self.tab is Tab.BRIEFING:
            return markdown_lines(rendering.system_md)
        if self.tab is Tab.VALIDATION:
            return markdown_lines(rendering.validation_plan)
        if self.tab is Tab.CHANGES:
            return list(self._changes())
        if decision is None:
            return say(
                "Each item is explained here. Briefing shows what the agent gets.", Tone.MUTED
            )
        if self.tab is Tab.CONTENT:
            return [
                *say(f"{decision.item.source}\n", Tone.MUTED),
                *_content(decision, MAX_CHARACTERS),
            ]
        explanation = explain_decision(decision, rendering.briefing.tally(decision.item.id))
        lines = [
            labelled(name, words, _FIELDS.get(name, Tone.PLAIN))
            for name, words in explanation.fields(decision.selected)
        ]
        if self.size.height >= _ROOM_FOR_BOTH:
            lines += [ViewLine(), *_content(decision, _GLIMPSE)]
        return lines

    def _changes(self) -> Iterator[ViewLine]:
        if not self._session.recompiles:
            yield from say(
                "Nothing yet. Edit the task or save a rule, and what that does is listed here.",
                Tone.MUTED,
            )
        for recompile in self._session.recompiles:
            yield ViewLine(styled(("After ", Tone.MUTED), (recompile.cause, Tone.CODE)))
            for change in recompile.changes[:_MAX_CHANGES]:
                item = change.decision.item
                body = styled(
                    (f"{item.kind.label} ", Tone.MUTED),
                    item.title,
                    (f": {change.note}", Tone.MUTED),
                )
                yield ViewLine(body, styled((f" {change.movement} ", _MOVEMENTS[change.movement])))
            if (more := len(recompile.changes) - _MAX_CHANGES) > 0:
                yield from say(f"   and {more:,} more", Tone.MUTED)
            yield ViewLine()


def _content(decision: Decision, most: int) -> list[ViewLine]:
    item, text = decision.item, decision.content
    if item.language in ("", "text"):
        return markdown_lines("\n\n".join(filter(None, (item.preamble, text))), most)
    preamble = [*markdown_lines(item.preamble), ViewLine()] if item.preamble else []
    return [*preamble, *code_lines(text[:most], item.language, item.source.line or 1)]

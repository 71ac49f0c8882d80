"""The pane that explains the highlighted row, and shows the briefing itself."""

import asyncio
from collections.abc import Callable, Iterator
from enum import StrEnum

from textual import events, work
from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from recall.api.explaining import explain_decision
from recall.api.handoffs import Comparison, compare_with_handoff
from recall.model.briefing import Briefing, Decision
from recall.model.errors import RecallError
from recall_workbench.tui.brief.handed_off import (
    MAX_CHANGES,
    change_line,
    difference_lines,
    handed_off_lines,
)
from recall_workbench.tui.brief.track_record import is_muted, record_lines
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.choices import choice, chosen
from recall_workbench.tui.widgets.highlight import (
    MAX_CHARACTERS,
    code_lines,
    excerpt_lines,
    markdown_lines,
)
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, labelled, say
from recall_workbench.tui.widgets.tones import STYLES, Tone, content, styled

_FIELDS = {"WHAT": Tone.STRONG, "TO GET IT": Tone.ACCENT}
_ROOM_FOR_BOTH = 20
"""With this many rows, Explain also shows the first characters of the content."""
_GLIMPSE = 6000


class Tab(StrEnum):
    EXPLAIN = "Explain"
    CONTENT = "Content"
    BRIEFING = "Briefing"
    VALIDATION = "Validation"
    CHANGES = "Changes"
    HAND_OFF = "Hand-off"
    """Only while the task has one."""


class Detail(TextView):
    HELP = (
        "Explain and Content are about the highlighted row. Briefing and Validation are the exact "
        "system.md and validation-plan.md. Changes lists what came, went or changed, and why. "
        "Hand-off shows what the agent got, and how the preview differs from it."
    )
    BINDINGS = [
        Binding("left", "screen.turn(-1)", "Previous tab", show=False),
        Binding("right", "screen.turn(1)", "Next tab", show=False),
    ]

    class Turned(Message):
        """Another tab is shown."""

    def __init__(self, session: Session, key_for: Callable[[str], str]) -> None:
        super().__init__(id="detail", classes="pane")
        self.tab = Tab.EXPLAIN
        self._session, self._key_for = session, key_for
        self._decision: Decision | None = None
        self._places: dict[Tab, float] = {}
        self._seen: object = None
        self._comparison: Comparison | None = None
        self._why_no_comparison = "Reading the hand-off …"
        self._shows_difference = True

    def on_mount(self) -> None:
        self._session.compiled.subscribe(self, self._follow_handoff)
        self._session.handoff.changed.subscribe(self, self._follow_handoff)

    @property
    def tabs(self) -> list[Tab]:
        return [tab for tab in Tab if tab is not Tab.HAND_OFF or self._session.handoff.stored]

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
        self.post_message(self.Turned())
        if tab is Tab.HAND_OFF:
            self._comparison, self._why_no_comparison = None, "Reading the hand-off …"
            self._shows_difference = True
            self._compare()
        self._draw(self._places.get(tab, 0))

    def show_handoff(self) -> None:
        """First how the preview differs from the hand-off; then, in turn, the hand-off itself."""
        if self.tab is Tab.HAND_OFF:
            self._shows_difference = not self._shows_difference
            self._draw(0)
        else:
            self.select(Tab.HAND_OFF)

    def turn(self, step: int) -> None:
        tabs = self.tabs if self.tab in self.tabs else list(Tab)
        self.select(tabs[(tabs.index(self.tab) + step) % len(tabs)])

    def on_click(self, event: events.Click) -> None:
        if name := chosen(event):
            self.select(Tab(name))

    def on_resize(self) -> None:
        self._draw(None)

    def _follow_handoff(self, _: object) -> None:
        if self.tab not in self.tabs:
            self.select(Tab.EXPLAIN)
        elif self.tab is Tab.HAND_OFF:
            self._compare()
        self._draw_tabs()

    @work(exclusive=True)
    async def _compare(self) -> None:
        session = self._session
        if not (session.handoff.stored and session.rendering):
            return
        try:
            self._comparison = await asyncio.to_thread(
                compare_with_handoff,
                session.project,
                session.handoff.stored.folder,
                session.rendering,
            )
            self._why_no_comparison = "A blocked compile has removed the briefing of the hand-off."
        except RecallError as error:
            self._comparison, self._why_no_comparison = None, str(error)
        self._draw(None)

    def _draw(self, scroll_y: float | None) -> None:
        if self.tab is Tab.CHANGES and self._session.recompiles:
            self._seen = self._session.recompiles[0]
        self.show(self._tab_lines(), scroll_y)
        self._draw_tabs()

    def _draw_tabs(self) -> None:
        recompiles = self._session.recompiles
        labels = []
        signs = {
            Tab.CHANGES: "•" if recompiles and recompiles[0] is not self._seen else "",
            Tab.HAND_OFF: "≠" if self._session.differs else "",
        }
        for tab in self.tabs:
            look = (
                "bold underline $primary" if tab is self.tab else f"not bold {STYLES[Tone.MUTED]}"
            )
            label = Content.styled(tab.value, look) + content((signs.get(tab, ""), Tone.ACCENT))
            labels.append(choice(label, tab.value))
        is_roomy = self.size.width >= sum(label.cell_length + len(" ─ ") for label in labels)
        gap = Content.styled(" ─ " if is_roomy else " ", "not bold $border-blurred")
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
        if self.tab is Tab.HAND_OFF:
            return self._handoff_lines()
        if decision is None:
            return say(
                "Each item is explained here. Briefing shows what the agent gets.", Tone.MUTED
            )
        if self.tab is Tab.CONTENT:
            return [
                *say(f"{decision.item.source}\n", Tone.MUTED),
                *_content(decision, MAX_CHARACTERS),
            ]
        lines = self._explanation(decision, rendering.briefing)
        if self.size.height >= _ROOM_FOR_BOTH:
            lines += [ViewLine(), *_content(decision, _GLIMPSE)]
        return lines

    def _explanation(self, decision: Decision, briefing: Briefing) -> list[ViewLine]:
        explanation = explain_decision(decision, briefing.tally(decision.item.id))
        fields = dict(explanation.fields(decision.selected))
        if is_muted(decision):
            unmute, pin = self._key_for("rule.mute"), self._key_for("brief.pin")
            fields["TO GET IT"] = f"{unmute} takes the mute back, and {pin} pins it for this task."
        lines = [
            labelled(name, text, _FIELDS.get(name, Tone.PLAIN)) for name, text in fields.items()
        ]
        # A small pane has room for few lines, so what can be acted on comes before the details.
        details = list(fields).index("HOW")
        record = self._session.history.records.of(decision.item)
        earlier = record_lines(decision, record, briefing, self._key_for)
        return [*lines[:details], *earlier, *lines[details:]]

    def _handoff_lines(self) -> list[ViewLine]:
        comparison, key = self._comparison, self._key_for("brief.handed_off")
        if comparison is None:
            return say(self._why_no_comparison, Tone.MUTED)
        if comparison.diff and self._shows_difference:
            return list(difference_lines(comparison, key))
        return list(handed_off_lines(comparison, key))

    def _changes(self) -> Iterator[ViewLine]:
        if not self._session.recompiles:
            yield from say(
                "Nothing yet. Edit the task or save a rule, and what that does is listed here.",
                Tone.MUTED,
            )
        for recompile in self._session.recompiles:
            yield ViewLine(styled(("After ", Tone.MUTED), (recompile.cause, Tone.CODE)))
            for change in recompile.changes[:MAX_CHANGES]:
                item = change.decision.item
                yield change_line(change.movement, item.title, change.note, item.kind.label)
            if (more := len(recompile.changes) - MAX_CHANGES) > 0:
                yield from say(f"   and {more:,} more", Tone.MUTED)
            yield ViewLine()


def _content(decision: Decision, most: int) -> list[ViewLine]:
    item, text = decision.item, decision.content
    if item.language in ("", "text"):
        return markdown_lines("\n\n".join(filter(None, (item.preamble, text))), most)
    preamble = [*markdown_lines(item.preamble), ViewLine()] if item.preamble else []
    if item.spans:
        return [*preamble, *excerpt_lines(text[:most], item.language)]
    return [*preamble, *code_lines(text[:most], item.language, item.source.line or 1)]

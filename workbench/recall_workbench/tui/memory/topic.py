"""Looking decisions up by topic and mode, as the person types."""

import asyncio

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Label

from recall.api.decisions import (
    INDEX,
    DecisionCatalogue,
    DecisionMode,
    RecalledDecisions,
    search_catalogue,
)
from recall.api.explaining import estimate_tokens
from recall.text.phrases import count, one_line, printable
from recall.text.secrets import mask
from recall_workbench.tui.memory.lists import DecisionRecordList
from recall_workbench.tui.widgets.choices import SELECTED_STYLE, ChoiceBar, choice, chosen
from recall_workbench.tui.widgets.tones import Tone, content, short_number

_PAUSE = 0.05
"""A search cannot be stopped once it runs, so a burst of keys starts only one."""
_NO_DECISIONS = (
    "There are no decisions here yet. Write decision records in docs/adr/, or index sections of "
    f"Markdown files in {INDEX}."
)


class TopicPane(Vertical):
    BORDER_TITLE = "Decisions"
    HELP = (
        "What `recall decisions` gives for a topic, or else for the task. default loads sections, "
        "deep also loosely related ones, broad and all their whole files, and everything every "
        "file. ↳2 was found in the second pass."
    )
    BINDINGS = [Binding("down", "to_results", "Results", show=False)]

    class Found(Message):
        pass

    def __init__(self) -> None:
        super().__init__(id="topic", classes="pane")
        self.field = Input(compact=True)
        self.results = DecisionRecordList()
        self.mode = DecisionMode.DEFAULT
        self.recalled = RecalledDecisions()
        self._modes = ChoiceBar()
        self._catalogue: DecisionCatalogue | None = None
        self._description = ""
        self._shown_topic = ""

    def compose(self) -> ComposeResult:
        yield Horizontal(Label("Topic", classes="caption"), self.field)
        yield from (self._modes, self.results)

    def on_mount(self) -> None:
        self.choose(self.mode)

    def follow(self, catalogue: DecisionCatalogue, description: str) -> None:
        self._catalogue, self._description = catalogue, description
        self.field.placeholder = printable(one_line(mask(description), 200)) or "A few words"
        self._search()

    def choose(self, mode: DecisionMode) -> None:
        self.mode = mode
        self._modes.show([_mode_choice(each, each is mode) for each in DecisionMode])
        self._search()

    def step_mode(self, step: int) -> None:
        modes = list(DecisionMode)
        self.choose(modes[(modes.index(self.mode) + step) % len(modes)])

    def on_click(self, event: events.Click) -> None:
        if name := chosen(event):
            self.choose(DecisionMode(name))
            self.action_to_results()

    @on(Input.Submitted)
    def action_to_results(self) -> None:
        self.screen.set_focus(self.results)

    @on(Input.Changed)
    def _typed(self, event: Input.Changed) -> None:
        event.stop()
        self._search(typed=True)

    @work(exclusive=True)
    async def _search(self, typed: bool = False) -> None:
        if typed:
            await asyncio.sleep(_PAUSE)
        catalogue, mode = self._catalogue, self.mode
        if catalogue is None:
            return
        topic = self.field.value.strip() or self._description.strip()

        def search() -> tuple[RecalledDecisions, int]:
            recalled = search_catalogue(catalogue, topic, mode)
            return recalled, sum(estimate_tokens(each.text) for each in recalled.loaded)

        self.recalled, tokens = await asyncio.to_thread(search)
        if topic != self._shown_topic:
            # A new topic starts at its best result; another mode keeps the cursor where it is.
            self._shown_topic = topic
            self.results.show(())
        self.results.show(self.recalled.loaded, _why_empty(catalogue, topic, mode))
        self.border_title = f"Decisions {self.recalled.entry_count:,} of {len(catalogue.entries):,}"
        files = count(self.recalled.file_count, "file")
        self.border_subtitle = f"{files}, {short_number(tokens)} tokens" if tokens else ""
        self.post_message(self.Found())


def _mode_choice(mode: DecisionMode, on: bool) -> Content:
    # The brackets show it where there is no colour.
    word = Content.styled(f"[{mode}]", SELECTED_STYLE) if on else content((f" {mode} ", Tone.MUTED))
    return choice(word, mode)


def _why_empty(catalogue: DecisionCatalogue, topic: str, mode: DecisionMode) -> str:
    if not catalogue.entries:
        return _NO_DECISIONS
    if not topic:
        return "Type a few words above, or choose everything."
    return (
        f"No decision is about that. Try other words, or {'everything' if mode.loose else 'deep'}."
    )

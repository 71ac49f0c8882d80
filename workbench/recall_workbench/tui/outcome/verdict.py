"""The controls for one row's judgement."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, Static

from recall.api.judging import MEANINGS
from recall.model.evidence import Outcome
from recall.outcomes.draft import Row
from recall.text.phrases import one_line, printable
from recall_workbench.tui.outcome.rows import spoken
from recall_workbench.tui.widgets.choices import SELECTED_STYLE, ChoiceBar, choice, chosen
from recall_workbench.tui.widgets.tones import Tone, content, rewrite

_QUESTION = "What did you see?"
_QUESTIONS = {
    Outcome.HELPFUL: "How did it help?",
    Outcome.IRRELEVANT: "Why had it no bearing?",
    Outcome.HARMFUL: "What went wrong? Later agents will read this.",
    Outcome.UNKNOWN: "Why can you not tell? Without a comment it stays unjudged.",
}
_UNJUDGED = "Being selected proves nothing. What did it do for this task?"


class VerdictPane(Vertical):
    BORDER_TITLE = "Verdict"
    HELP = "What you saw is the evidence. A harmful verdict's comment is shown to later agents."

    def __init__(self, key_for: Callable[[str], str]) -> None:
        super().__init__(id="verdict", classes="pane")
        self.comment = Input(placeholder=_QUESTION, compact=True, select_on_focus=False)
        self._choices, self._meaning = ChoiceBar(), Static(id="meaning")
        self._key_for = key_for
        self._item_id: str | None = None

    def compose(self) -> ComposeResult:
        yield from (self._choices, self._meaning, self.comment)

    def present(self, row: Row, withheld_reason: str, complaint: str, read_only: bool) -> None:
        judgement = row.judgement
        verdict = None if judgement.untouched else judgement.outcome
        words = [self._word(o, spoken(o), o is verdict, f"judge('{o}')") for o in Outcome]
        words.append(self._word("applied", "applied", judgement.applied, "applied"))
        self._choices.show(words)
        meaning = (MEANINGS[verdict] if verdict else _UNJUDGED, Tone.MUTED)
        if judgement.withheld and withheld_reason:
            meaning = (f"Withheld: {withheld_reason}", Tone.MUTED)
        rewrite(self._meaning, content((complaint, Tone.WARN) if complaint else meaning))
        self.comment.disabled = read_only
        # While the person types, the field is ahead of the draft.
        if row.item_id != self._item_id or not self.comment.has_focus:
            with self.prevent(Input.Changed):
                self.comment.value = printable(one_line(row.remark))
        if row.item_id != self._item_id:
            self.ask_about(verdict)
        self._item_id = row.item_id

    def ask_about(self, verdict: Outcome | None) -> None:
        self.comment.placeholder = _QUESTIONS.get(verdict, _QUESTION) if verdict else _QUESTION

    def _word(self, name: str, label: str, on: bool, action: str) -> Content:
        if on:
            return choice(Content.styled(f" ✓ {label} ", SELECTED_STYLE), action)
        key = self._key_for(f"outcome.{name}")
        return choice(content((f" {key}", Tone.HEADING), f" {label} "), action)

    async def on_click(self, event: events.Click) -> None:
        if action := chosen(event):
            await self.screen.run_action(action)

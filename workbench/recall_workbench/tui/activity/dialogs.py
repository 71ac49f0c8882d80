"""Carrying on from a conversation: its hand-off, and distilling it into proposed memories."""

import asyncio
import threading
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec import structs
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Button

from recall.api.memories import ModelCommand, WindowResult, choose_model, open_distiller
from recall.model.errors import RecallError
from recall.project.layout import Project
from recall.text.phrases import count
from recall.text.secrets import mask
from recall_workbench.tui.activity.words import progress_line
from recall_workbench.tui.dialogs.dialog import Dialog
from recall_workbench.tui.widgets.highlight import markdown_lines
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, styled
from recall_workbench.user_config import config_path, read_config

_NO_MODEL = (
    "Distilling asks a model of your choice what is worth remembering, and none is set. "
    "Put a command that reads a prompt and prints the answer into"
)


class ResumeDialog(Dialog[None]):
    """Shows the hand-off that lets another agent go on with the conversation."""

    AUTO_FOCUS = "TextView"
    BINDINGS = [Binding("enter,q", "cancel", "Close")]

    def __init__(self, markdown: str, how_copied: str) -> None:
        super().__init__("Resume", "↑ ↓ scroll · esc close")
        advice = f"{how_copied} Paste it into a new conversation with any agent.\n"
        self._lines = [*say(advice, Tone.GOOD), *markdown_lines(markdown)]

    def body(self) -> ComposeResult:
        yield TextView(self._lines)


class DistilDialog(Dialog[bool]):
    """Runs the person's model over a transcript. It answers True to go to the proposals."""

    AUTO_FOCUS = "TextView"
    BINDINGS = [Binding("enter", "review", "Review")]

    @dataclass
    class Asking(Message):
        """The model is being asked about the next part of the transcript."""

        left: int

    def __init__(self, project: Project, conversation_id: str) -> None:
        super().__init__("Distil into memories", "esc stop")
        self._project, self._conversation_id = project, conversation_id
        self._view = TextView(say("Reading the transcript …", Tone.MUTED))
        self._results: list[WindowResult] = []
        self._stop = threading.Event()
        self._can_review = False

    def body(self) -> ComposeResult:
        yield self._view
        review = Button("Review", "primary", id="accept", compact=True)
        review.display = False
        yield Horizontal(Button("Stop", id="cancel", compact=True), review, id="buttons")

    @work
    async def on_mount(self) -> None:
        try:
            model = await asyncio.to_thread(self._users_model)
            if model is None:
                self._finish(_how_to_set_a_model())
                return
            await asyncio.to_thread(self._distil, structs.replace(model, stop=self._stop))
            self._finish(say(self._summary()))
        except RecallError as error:
            self._finish(say(mask(str(error)), Tone.BAD))

    def on_unmount(self) -> None:
        self._stop.set()

    def _users_model(self) -> ModelCommand | None:
        config = read_config()
        if config.model_command is None:
            return None
        settings = (config.model_command, config.model_timeout)
        return choose_model(self._project, None, None, config_path(), lambda: settings)

    def _distil(self, model: ModelCommand) -> None:
        with open_distiller(self._project, self._conversation_id) as (distiller, _):
            self.post_message(self.Asking(distiller.left))
            for result in distiller.ask(model, lambda: datetime.now(UTC)):
                self._results.append(result)
                self.post_message(self.Asking(distiller.left))

    @on(Asking)
    def _show_progress(self, event: Asking) -> None:
        done = len(self._results)
        total = done + event.left
        if event.left and not self._stop.is_set():
            text = f"{progress_line(done, total)}  Asking your model: part {done + 1} of {total}"
            self._show(say(text, Tone.WARN))

    def _summary(self) -> str:
        if not self._results:
            return "Nothing is new since this conversation was last distilled."
        proposed = sum(len(result.proposals) for result in self._results)
        refused = sum(len(result.refused) for result in self._results)
        text = "The model found nothing to remember."
        if proposed or refused:
            text = f"{count(proposed, 'proposal')}. None is in force until you accept it."
        return f"{text} recall refused {refused:,} more." if refused else text

    def _finish(self, lines: list[ViewLine]) -> None:
        self._stop.set()
        self._show(lines)
        self._can_review = any(result.proposals for result in self._results)
        self.query_one("#cancel", Button).label = "Close"
        self.query_one("#accept").display = self._can_review
        keys = "enter review · esc close" if self._can_review else "esc close"
        self.query_one("#box").border_subtitle = keys

    def _show(self, status: list[ViewLine]) -> None:
        found = [
            ViewLine(styled(mask(proposal.note.title)), styled(("+ ", Tone.GOOD)))
            for result in self._results
            for proposal in result.proposals
        ]
        self._view.show([*status, ViewLine(), *found] if found else status)

    @on(Button.Pressed, "#accept")
    def action_review(self) -> None:
        if self._can_review:
            self.answer(True)


def _how_to_set_a_model() -> list[ViewLine]:
    return [
        *say(f"{_NO_MODEL} {config_path()}:\n"),
        *say('  model_command = "claude -p"\n', Tone.CODE),
        *say("`recall memory distill --print-prompt` needs no model.", Tone.MUTED),
    ]

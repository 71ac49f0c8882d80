"""Who judged and at which commit, and the steps of logging."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Button, Input, Label, Static

from recall.api import judging
from recall.api.judging import Problem, Signature
from recall.model.errors import Diagnostic, RecallError
from recall.outcomes.draft import Draft
from recall.text.phrases import count, printable
from recall_workbench.tui.dialogs.confirm import Confirm
from recall_workbench.tui.outcome.confirmation import event_lines
from recall_workbench.tui.session import Session


class LogBar(Horizontal):
    @dataclass
    class Refused(Message):
        problem: Problem

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._by = Input(placeholder="your name", compact=True)
        self._commit = Input(placeholder="commit", compact=True)
        self._prefilled = ("", "")

    def compose(self) -> ComposeResult:
        yield from (Label("By", classes="caption"), self._by)
        yield from (Label("at", classes="caption"), self._commit, Static(id="gap"))
        yield Button("Withhold the rest", id="withhold", compact=True)
        yield Button("Log", "primary", id="log", compact=True)

    async def prefill(self) -> None:
        """From git, in the fields that the person has not changed."""
        project = self._session.project
        by, commit = await asyncio.to_thread(
            lambda: (judging.git_user(project), judging.git_commit(project))
        )
        found = (printable(by or ""), (commit or "working-tree")[:12])
        for field, old, new in zip((self._by, self._commit), self._prefilled, found, strict=True):
            if field.value == old:
                field.value = new
        self._prefilled = found

    @on(Button.Pressed, "#log")
    def submit(self) -> None:
        if not any(worker.node is self for worker in self.workers):
            self._submit()

    @work
    async def _submit(self) -> None:
        handoff = self._session.handoff
        await handoff.saved()
        await handoff.reload()
        await self.prefill()
        if handoff.stored is None or handoff.stored.logged:
            return
        try:
            await self._log(handoff.stored.draft)
        except RecallError as error:
            self.notify(str(error), title="Not logged", severity="error", timeout=10)

    async def _log(self, draft: Draft) -> None:
        project, root = self._session.project, self._session.request.learning_root
        if found := await asyncio.to_thread(judging.check_draft, project, draft, root):
            self.post_message(self.Refused(found[0]))
            return
        if blank := next((f for f in (self._by, self._commit) if not f.value.strip()), None):
            blank.focus()
            missing = "who judged" if blank is self._by else "which commit was judged"
            self.notify(f"Say {missing}.", severity="warning")
            return
        signature = Signature(self._by.value.strip(), self._commit.value.strip(), datetime.now(UTC))
        events = judging.planned_events(draft, signature)
        history = project.shown(await asyncio.to_thread(judging.history_folder, project, root))
        if not events:
            self.notify("The draft has no rows, so there is nothing to log.")
            return
        number = count(len(events), "event")
        withheld = sum(row.judgement.withheld for row in draft.rows)
        title = f"Log {len(draft.rows) - withheld} judged"
        if withheld:
            title += f" and {withheld} withheld"
        question = Confirm(f"{title}?", list(event_lines(events, history)), "Log")
        if not await self.app.push_screen_wait(question):
            return
        diagnostics: list[Diagnostic] = []
        with self._session.working("logging"):
            await asyncio.to_thread(judging.log_draft, project, draft, signature, root, diagnostics)
        await self._session.handoff.reload()
        self.app.clear_notifications()
        report = [f"{number} in {history}/", *map(str, diagnostics)]
        self.notify("\n".join(report), title="Logged")

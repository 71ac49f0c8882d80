"""The work against its briefing, beside the rows that are judged."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from textual import work
from textual.message import Message

from recall.model.errors import RecallError
from recall.text.phrases import count
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, content, retitle, styled

if TYPE_CHECKING:
    from recall.api.reviewing import Review

_MAX_FILES = 200


class _Closed(Exception):
    """Stops a review that is still indexing when the pane closes."""


class ReviewPane(TextView):
    HELP = (
        "What changed since the hand-off, against what the agent was told. A finding is a lead, "
        "and a clean result is no approval."
    )

    @dataclass
    class Reviewed(Message):
        findings: int
        """Those about a change. That there is none, the diff says itself."""

    def __init__(self, session: Session, key: str) -> None:
        super().__init__(id="review", classes="pane")
        self._session, self._key = session, key
        self._handoff: tuple[Path, str, str] | None = None
        """The hand-off that is shown: its folder, its task's id and its compilation's."""
        self._result: Review | RecallError | None = None
        self._is_terse = self._wanted = self.is_checking = False

    def follow(self) -> None:
        """Findings about another hand-off must not stay up, even for a moment."""
        stored, handoff = self._session.handoff.stored, None
        if stored:
            handoff = (stored.folder, self._session.task.id, stored.draft.compilation_id)
        if handoff != self._handoff:
            self._handoff, self._result = handoff, None
            self._draw()
            self.check()

    def check(self) -> None:
        """One comparison at a time, so a burst of changes costs two at most."""
        self._wanted = self._handoff is not None and self.screen.is_current
        if self._wanted and not self.is_checking:
            self.is_checking = True
            self._check()

    def on_resize(self) -> None:
        is_terse = self.screen.has_class("-short") and not self.is_maximized
        if is_terse != self._is_terse:
            self._is_terse = is_terse
            self._draw()

    @work(group="review")
    async def _check(self) -> None:
        try:
            while self._wanted and (handoff := self._handoff):
                self._wanted = False
                self.border_subtitle = "checking …"
                folder, task_id, _ = handoff
                result = await asyncio.to_thread(self._review, folder, task_id)
                if handoff == self._handoff:
                    self._result = result
        finally:
            self.is_checking = False
        self._draw()

    def _review(self, folder: Path, task_id: str) -> Review | RecallError | None:
        # Imported on this thread, since the screen should not wait for it.
        from recall.api.reviewing import review_work

        def stop_if_closed(done: int, total: int) -> None:
            if not self.is_running:
                raise _Closed

        try:
            return review_work(
                self._session.project, task_id, folder, write=False, progress=stop_if_closed
            )
        except RecallError as error:
            return error
        except _Closed:
            return None

    def _draw(self) -> None:
        result, title, hidden, number = self._result, "Review", False, 0
        if result is None:
            lines = say("Comparing the work with the briefing …", Tone.MUTED)
        elif isinstance(result, RecallError):
            lines = say(str(result), Tone.BAD)
        else:
            lines = list(_lines(result, self._is_terse))
            files, findings = result.report.changed_files, result.work_findings
            hidden = self._is_terse and (bool(files) or (files is None and bool(findings)))
            number = 0 if files == () else len(findings)
            if files:
                title += f" of {count(len(files), 'changed file')}"
            if findings:
                title += f": {count(len(findings), 'finding')}"
        retitle(self, content(title))
        self.border_subtitle = content(f"{self._key} shows the evidence" if hidden else "")
        self.show(lines, None)
        self.post_message(self.Reviewed(number))


def _lines(review: Review, terse: bool) -> Iterator[ViewLine]:
    for each in review.work_findings:
        tone = Tone.BAD if each.severity == "FAIL" else Tone.WARN
        yield ViewLine(styled((each.message, tone)), styled(("! ", tone)))
        if not terse:
            for evidence in each.evidence:
                yield ViewLine(styled(evidence), styled(("  · ", Tone.MUTED)))
    files = review.report.changed_files
    if files and not review.work_findings:
        yield ViewLine(styled("No findings, which is no approval."), styled(("✓ ", Tone.GOOD)))
    if files is None or not terse:
        yield from (line for note in review.report.notes for line in say(note, Tone.MUTED))
    if files and not terse:
        yield from (ViewLine(), ViewLine(styled(("Changed since the hand-off", Tone.STRONG))))
        for file in files[:_MAX_FILES]:
            yield ViewLine(
                styled(" → ".join(file.paths)), styled((f"{file.status:<9}", Tone.MUTED))
            )
        if more := len(files[_MAX_FILES:]):
            yield from say(f"and {more:,} more", Tone.MUTED)

"""The work against its briefing, beside the rows that are judged."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from textual import work

from recall.model.errors import RecallError
from recall.text.phrases import count
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, content, retitle, styled

if TYPE_CHECKING:
    from recall.review.comparison import Comparison

_MAX_FILES = 200


class _Closed(Exception):
    pass


class ReviewPane(TextView):
    HELP = (
        "What changed since the hand-off, against what the agent was told. A finding is a lead, "
        "and a clean result is no approval."
    )

    def __init__(self, session: Session, key: str) -> None:
        super().__init__(id="review", classes="pane")
        self._session, self._key = session, key
        self._of: tuple[Path, str] | None = None
        """The hand-off that is shown: its folder and its compilation."""
        self._found: Comparison | RecallError | None = None
        self._is_terse = self._wanted = self.is_checking = False

    def follow(self) -> None:
        """Findings about another hand-off must not stay up, even for a moment."""
        stored = self._session.handoff.stored
        if (of := (stored.folder, stored.draft.compilation_id) if stored else None) != self._of:
            self._of, self._found = of, None
            self._draw()
            self.check()

    def check(self) -> None:
        """One comparison at a time, so a burst of changes costs two at most."""
        self._wanted = self._of is not None and self.screen.is_current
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
            while self._wanted and (of := self._of):
                self._wanted = False
                self.border_subtitle = "checking …"
                found = await asyncio.to_thread(self._compare, of[0])
                if of == self._of:
                    self._found = found
        finally:
            self.is_checking = False
        self._draw()

    def _compare(self, folder: Path) -> Comparison | RecallError | None:
        # Imported on this thread, since the screen should not wait for it.
        from recall.review.comparison import compare_folder

        def go_on(done: int, total: int) -> None:
            if not self.is_running:
                raise _Closed

        try:
            return compare_folder(self._session.project, folder, go_on)
        except RecallError as error:
            return error
        except _Closed:
            return None

    def _draw(self) -> None:
        found, title, hidden = self._found, "Review", False
        if found is None:
            lines = say("Comparing the work with the briefing …", Tone.MUTED)
        elif isinstance(found, RecallError):
            lines = say(str(found), Tone.BAD)
        else:
            lines, hidden = (
                list(_lines(found, self._is_terse)),
                self._is_terse and bool(found.files),
            )
            title += f" of {count(len(found.files), 'changed file')}" if found.files else ""
            title += f": {count(len(found.findings), 'finding')}" * bool(found.findings)
        retitle(self, content(title))
        self.border_subtitle = content(f"{self._key} shows the evidence" if hidden else "")
        self.show(lines, None)


def _lines(found: Comparison, terse: bool) -> Iterator[ViewLine]:
    for each in found.findings:
        yield ViewLine(styled((each.message, Tone.WARN)), styled(("! ", Tone.WARN)))
        for evidence in () if terse else each.evidence:
            yield ViewLine(styled(evidence), styled(("  · ", Tone.MUTED)))
    files = found.files
    if files and not found.findings:
        yield ViewLine(styled("No findings, which is no approval."), styled(("✓ ", Tone.GOOD)))
    if files is None or not terse:
        yield from (line for note in found.notes for line in say(note, Tone.MUTED))
    if files and not terse:
        yield from (ViewLine(), ViewLine(styled(("Changed since the hand-off", Tone.STRONG))))
        for file in files[:_MAX_FILES]:
            yield ViewLine(
                styled(" → ".join(file.paths)), styled((f"{file.status:<9}", Tone.MUTED))
            )
        if more := len(files[_MAX_FILES:]):
            yield from say(f"and {more:,} more", Tone.MUTED)

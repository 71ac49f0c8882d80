"""Keeps the facts of the handed-off task current, off the UI thread."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from textual.screen import Screen

from recall.api.task_facts import TaskFacts, facts_of_task
from recall.model.errors import RecallError
from recall_workbench.tui.outcome.diff_rows import ColouredFile, coloured_files
from recall_workbench.tui.session import Session


class FactsLoader:
    """One reading at a time, so a burst of changes costs two at most."""

    def __init__(self, screen: Screen[None], session: Session, changed: Callable[[], None]) -> None:
        self.facts: TaskFacts | None = None
        """None until they have been read."""
        self.files: Sequence[ColouredFile] = ()
        self.is_reading = False
        self._screen, self._session, self._changed = screen, session, changed
        self._handoff: tuple[Path, str, str] | None = None
        """Its folder, its task's id and its compilation's."""
        self._wanted = False

    def follow(self) -> bool:
        """Whether the hand-off is another one. The old one's facts are then gone at once."""
        stored, handoff = self._session.handoff.stored, None
        if stored:
            handoff = (stored.folder, stored.draft.task_id, stored.draft.compilation_id)
        if handoff == self._handoff:
            return False
        self._handoff, self.facts, self.files = handoff, None, ()
        self.reload()
        return True

    def reload(self) -> None:
        self._wanted = self._handoff is not None and self._screen.is_current
        if self._wanted and not self.is_reading:
            self.is_reading = True
            self._screen.run_worker(self._read_while_wanted(), group="facts")

    async def _read_while_wanted(self) -> None:
        try:
            while self._wanted and (handoff := self._handoff):
                self._wanted = False
                facts, files = await asyncio.to_thread(self._read, *handoff[:2])
                if handoff == self._handoff and facts != self.facts and self._screen.app.is_running:
                    self.facts, self.files = facts, files
                    self._changed()
        finally:
            self.is_reading = False

    def _read(self, folder: Path, task_id: str) -> tuple[TaskFacts, list[ColouredFile]]:
        try:
            facts = facts_of_task(self._session.project, task_id, folder)
        except RecallError as error:
            facts = TaskFacts(notes=(str(error),))
        return facts, coloured_files(facts)

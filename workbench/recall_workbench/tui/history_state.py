"""What earlier tasks recorded about the items, kept current beside the preview."""

import asyncio
from collections.abc import Collection
from typing import Any

from textual.app import App

from recall.api.watching import TrackRecords, track_records
from recall.project.layout import Project
from recall_workbench.tui.signals import LiveSignal


class HistoryState:
    """The track records. They are read apart from the compile, which has no use for them."""

    def __init__(self, app: App[Any], project: Project) -> None:
        self.records = TrackRecords()
        self.changed: LiveSignal[None] = LiveSignal(app, "history_changed")
        self._project = project
        self._learning_root: str | None = None

    async def follow(self, learning_root: str | None, changed_paths: Collection[str]) -> bool:
        """Read them if they may be out of date, and say whether that was so."""
        read = {each.path for each in self.records.inputs}
        if read and read.isdisjoint(changed_paths) and learning_root == self._learning_root:
            return False
        before = self.records.by_id
        self.records = await asyncio.to_thread(track_records, self._project, learning_root)
        self._learning_root = learning_root
        if self.records.by_id != before:
            self.changed.publish(None)
        return True

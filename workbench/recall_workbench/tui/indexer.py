"""Building the code index beside the previews, which go without code until it is ready."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from textual.app import App

from recall.project.layout import Project

WAIT_SECONDS = 1.0
"""Seconds that a preview spends on updating the index before it leaves that to the indexer."""
_REDRAW = 0.2


class _Stopped(Exception):
    pass


class Indexer:
    def __init__(
        self,
        app: App[Any],
        project: Project,
        on_progress: Callable[[], None],
        on_done: Callable[[], None],
    ) -> None:
        self.running = False
        self.progress: tuple[int, int] | None = None
        """Files done and to do, once the work has proved slow."""
        self._app, self._project = app, project
        self._on_progress, self._on_done = on_progress, on_done
        self._latest: tuple[int, int] | None = None
        self._built = self._just_built = self._stopped = False

    def next_wait(self) -> float:
        """How long the next preview may wait for the index.

        The first after a build waits it out, or the two could take turns for ever.
        """
        if self.running or not self._built:
            return 0
        just_built, self._just_built = self._just_built, False
        return math.inf if just_built else WAIT_SECONDS

    def start(self, learning_root: str | None) -> None:
        if not self.running:
            self.running, self._latest = True, None
            self._app.run_worker(self._build(learning_root), group="index")

    def stop(self) -> None:
        """What is indexed so far is kept."""
        self._stopped = True

    async def _build(self, learning_root: str | None) -> None:
        timer = self._app.set_interval(_REDRAW, self._show)
        await asyncio.to_thread(self._work, learning_root)
        timer.stop()
        self.running, self.progress = False, None
        self._built = self._just_built = True
        self._on_done()

    def _show(self) -> None:
        self.progress = self._latest
        self._on_progress()

    def _work(self, learning_root: str | None) -> None:
        # Imported on this thread, since the first paint should not wait for it.
        from recall.api.code import build_index

        # An error comes back in the next preview, which reports it.
        with suppress(Exception):
            build_index(self._project, learning_root, self._note)

    def _note(self, done: int, total: int) -> None:
        if self._stopped:
            raise _Stopped
        self._latest = (done, total)

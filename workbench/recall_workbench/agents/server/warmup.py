"""Building the index when the server starts, so that the first call need not."""

import threading
from contextlib import suppress

from recall.code.index import open_index
from recall.code.search import search
from recall.model.errors import RecallError
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.project.settings import read_settings

PATIENCE_SECONDS = 25
"""Well within the minute after which Codex gives a call up."""


class IndexWarmup:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._thread = threading.Thread(target=self._build, daemon=True)
        self._thread.start()

    def is_ready(self) -> bool:
        """Waits a while for it."""
        self._thread.join(PATIENCE_SECONDS)
        return not self._thread.is_alive()

    def _build(self) -> None:
        # A host may start us in the home folder. What fails here fails again in a call, visibly.
        project, reader = self._project, Reader(self._project)
        with suppress(RecallError):
            if project.is_git and read_settings(reader).code:
                learning_root = project.name(project.learning_root(None))
                with open_index(reader, without=[learning_root]) as index:
                    search(index, "index")  # The first search reads the history.

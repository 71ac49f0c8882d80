"""The task being worked on, and the loop that keeps its preview current."""

from __future__ import annotations

import asyncio
import contextvars
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from textual.app import App
from textual.timer import Timer

from recall.api.handoffs import Autosave, task_to_resume
from recall.api.tasks import new_task_id, overridden, typed_request, with_fields, with_named_files
from recall.api.watching import Preview, SelectionChange, Watcher, changes, preview
from recall.model.briefing import Briefing
from recall.model.errors import RecallError
from recall.model.task import Request, Task, distinct
from recall.project.layout import Project
from recall.text.phrases import listing
from recall_workbench.tui.handoff_state import HandoffState
from recall_workbench.tui.history_state import HistoryState
from recall_workbench.tui.indexer import Indexer
from recall_workbench.tui.signals import LiveSignal

if TYPE_CHECKING:
    from recall.api.compiling import Rendering, WrittenHandoff

TYPING_PAUSE = 0.08
SLOW = 0.4
"""Work that takes longer than this many seconds says so."""
_SAVE_PAUSE = 0.4


class Recompile(Struct, frozen=True):
    cause: str
    changes: list[SelectionChange]


class Session:
    """Screens read this state, change it through its methods, and follow its signals."""

    def __init__(self, app: App[Any], project: Project, request: Request) -> None:
        self.project = project
        self.task = request.task
        """As the person typed it, or as its brief gives it."""
        self.preview: Preview | None = None
        self.rendering: Rendering | None = None
        """Of the last preview that compiled."""
        self.recompiles: deque[Recompile] = deque(maxlen=50)
        self.incomplete_recipes: set[str] = set()
        """Asked for, but not in the task, as an argument is missing or wrong."""
        self.unsaved: list[RecallError] = []
        """Why work could not be kept, to be told once the screen is gone."""
        self.field_problem = ""
        """A field holds something that could not be put in the task."""
        self.usual_agent: str | None = None
        """The person's choice, for a new task that names none."""
        self.busy = ""
        self.polling = False
        self.handoff = HandoffState(app, project)
        self.history = HistoryState(app, project)

        self.task_changed: LiveSignal[bool] = LiveSignal(app, "task_changed")
        """True if the whole task was replaced, and the fields must follow."""
        self.task_opened: LiveSignal[None] = LiveSignal(app, "task_opened")
        """Another task has taken the place of the one before."""
        self.compiled: LiveSignal[Preview] = LiveSignal(app, "compiled")
        self.busy_changed: LiveSignal[None] = LiveSignal(app, "busy_changed")

        self._app, self._request = app, request
        self.indexer = Indexer(app, project, lambda: self.busy_changed.publish(None), self.refresh)
        self._autosave = Autosave(project, None, self._not_saved)
        self._watcher = Watcher(project, lambda: self._from_thread(self._fall_back_to_polling))
        self._wanted, self._idle = asyncio.Event(), asyncio.Event()
        self._causes: list[str] = []
        self._undo: deque[dict[str, Any]] = deque(maxlen=100)
        self._default_id: str | None = None
        self._typed = self._edited = False
        self._save_timer: Timer | None = None

    @property
    def request(self) -> Request:
        """What the command line would be given."""
        if self._request.task_brief is not None:
            return self._request
        return typed_request(self.project, replace(self._request, task=self.task), self._listed)

    @property
    def named_files(self) -> tuple[str, ...]:
        """The files that the description mentions and that are not task files already."""
        return with_named_files(self.project, self.task, self._listed).files[len(self.task.files) :]

    @property
    def mentioned_files(self) -> tuple[str, ...]:
        """The files that the description mentions, whether or not they are task files too."""
        return with_named_files(self.project, replace(self.task, files=()), self._listed).files

    @property
    def _listed(self) -> tuple[str, ...] | None:
        """The repository's files as of the last compile. Listing them at each key would be slow."""
        return self.preview.files if self.preview else None

    @property
    def id_is_taken(self) -> bool:
        return self._request.output_dir is None and self._autosave.is_taken(Request(self.task))

    @property
    def note_on_id(self) -> str:
        return "" if self._request.output_dir else self._autosave.note_on_id(Request(self.task))

    @property
    def briefing(self) -> Briefing | None:
        return self.rendering.briefing if self.rendering else None

    @property
    def error(self) -> RecallError | None:
        return self.preview.error if self.preview else None

    @property
    def differs(self) -> bool:
        stored = self.handoff.stored
        if self.preview is None or self.preview.lacks_code:
            return False
        return bool(stored and self.rendering and stored.differs_from(self.rendering.page))

    def start(self) -> None:
        self._loop, self._context = asyncio.get_running_loop(), contextvars.copy_context()
        self._open_first(self._request)
        # The first compile loads much, and would hold up the first paint.
        self._app.call_after_refresh(self._app.run_worker, self._compile_forever, group="session")
        self.handoff.start()
        threading.Thread(target=self._watch, name="watcher", daemon=True).start()

    def stop(self) -> None:
        self._watcher.stop()
        self.indexer.stop()
        self.save()
        self.unsaved += self.handoff.flush()

    def save(self) -> None:
        """Keep the task as it stands, without waiting for a pause in the typing."""
        if self._edited:
            self._edited = False
            self._autosave.write(replace(self._request, task=self.task))
            self.task_changed.publish(False)

    def new_task(self) -> None:
        self.save()
        self._open(replace(self._request, task=Task(), task_brief=None, output_dir=None))

    def reopen(self, request: Request) -> None:
        """A stored task. A learning root that the person named on starting still holds."""
        root = request.learning_root or self._request.learning_root
        self._open(replace(request, learning_root=root), self.project.outputs / request.task.id)

    def refuses_edits(self) -> bool:
        """A governed task is its Contract. Says so, if that stops the person."""
        if self.task.governed_run:
            self._app.clear_notifications()
            advice = f"Have a new revision of {self.task.source_path} approved."
            self._app.notify(advice, title="A governed task is read-only", severity="warning")
        return self.task.governed_run is not None

    def edit(self, typed: bool = False, **fields: Any) -> None:
        if replace(self.task, **fields) != self.task and self.refuses_edits():
            self.task_changed.publish(True)
            return
        if not typed:
            self._undo.append({name: getattr(self.task, name) for name in fields})
        self._change(with_fields(self.task, **fields), typed)

    def take_files_of(self, task: Task) -> None:
        self.edit(files=task.files, lines=task.lines, not_files=task.not_files, pins=task.pins)

    def override(self, item_id: str, include: bool | None) -> None:
        task = overridden(self.task, item_id, include)
        self.edit(pins=task.pins, drops=task.drops)

    def undo(self) -> bool:
        """Take back the last change that was not typed. Text fields have their own undo."""
        if not self._undo:
            return False
        self._change(with_fields(self.task, **self._undo.pop()), typed=False)
        return True

    def name_after_sentence(self) -> None:
        """On a trunk, the branch's name would tell no task from another in the history."""
        if self.task.id == self._default_id and self.handoff.stored is None:
            self.task = replace(
                self.task, id=new_task_id(self.project, self.task.description, self.task.id)
            )
            self._default_id = None
            self._announce(replaced=False)

    def _open_first(self, request: Request) -> None:
        if stored := task_to_resume(self.project, request):
            self.reopen(stored)
            self._default_id = None if request.task.id else stored.task.id
        else:
            self._open(request)

    def _open(self, request: Request, folder: Path | None = None) -> None:
        self.save()
        made_up = not request.task.id and request.task_brief is None
        if made_up:
            request = replace(request, task=replace(request.task, id=new_task_id(self.project)))
        if folder is None and request.task_brief is None and request.task.agent is None:
            request = replace(request, task=replace(request.task, agent=self.usual_agent))
        self._request, self.task, self.rendering = request, request.task, None
        self._default_id = request.task.id if made_up else None
        self.field_problem = ""
        self._undo.clear()
        self.recompiles.clear()
        self.incomplete_recipes.clear()
        self._autosave = Autosave(self.project, folder, self._not_saved)
        self.task_opened.publish(None)
        self._announce(replaced=True)

    def _change(self, task: Task, typed: bool) -> None:
        if task == self.task:
            return
        self.task, self._request = task, replace(self._request, task_brief=None)
        self._typed, self._edited = typed, True
        if self._save_timer:
            self._save_timer.stop()
        self._save_timer = self._app.set_timer(_SAVE_PAUSE, self.save)
        self._announce(replaced=False)

    def _not_saved(self, error: RecallError) -> None:
        self.unsaved.append(error)
        self._app.notify(str(error), title="The task is not saved", severity="warning")

    def refresh(self) -> None:
        self._idle.clear()
        self._wanted.set()

    async def settled(self) -> None:
        """Wait until the preview is that of the task as it now stands, code and all."""
        await self._idle.wait()

    async def hand_off(self, keep_start: bool | None) -> WrittenHandoff:
        from recall.api.compiling import hand_off

        await self.handoff.saved()
        request, autosave = self.request, self._autosave
        with self.working("handing off"):
            written = await asyncio.to_thread(
                hand_off, self.project, request, record_block=False, keep_start=keep_start
            )
        current = autosave is self._autosave
        if current and request == self.request:
            self._edited = False
        autosave.handed_off(written.folder, edited_since=current and request != self.request)
        self.task_changed.publish(False)
        await self.handoff.reload()
        return written

    @contextmanager
    def working(self, what: str) -> Iterator[None]:
        timer = self._loop.call_later(SLOW, self._set_busy, what)
        try:
            yield
        finally:
            timer.cancel()
            self._set_busy("")

    def _set_busy(self, what: str) -> None:
        if what != self.busy:
            self.busy = what
            self.busy_changed.publish(None)

    def _announce(self, replaced: bool) -> None:
        self.task_changed.publish(replaced)
        self.refresh()

    async def _compile_forever(self) -> None:
        """One compile at a time, so a burst of changes costs two at most."""
        while True:
            await self._wanted.wait()
            while self._typed:
                self._typed = False
                await asyncio.sleep(TYPING_PAUSE)
            self._wanted.clear()
            request = self.request
            with self.working("compiling"):
                result = await asyncio.to_thread(
                    preview, self.project, request, self.indexer.next_wait()
                )
            if request == self.request:
                causes = self._causes
                self._accept(result)
                if await self.history.follow(request.learning_root, causes):
                    self._watch_inputs(result)
            # A new list of files can also change what the description mentions.
            if request != self.request:
                self._wanted.set()
            if result.lacks_code and not self._wanted.is_set():
                self.indexer.start(request.learning_root)
            elif not self._wanted.is_set():
                self._idle.set()

    def _accept(self, result: Preview) -> None:
        if result.request.task_brief is not None and result.task and result.task != self.task:
            self.task = result.task
            self.task_changed.publish(True)
        if result.rendering:
            comparable = self.preview and self.preview.lacks_code == result.lacks_code
            if (
                comparable
                and self.briefing
                and (moved := changes(self.briefing, result.rendering.briefing))
            ):
                cause = listing(distinct(self._causes)) or "your edit to the task"
                self.recompiles.appendleft(Recompile(cause, moved))
            self.rendering = result.rendering
        self.handoff.follow(result.request, self.task.id, files_changed=bool(self._causes))
        self.preview, self._causes = result, []
        self._watch_inputs(result)
        self.compiled.publish(result)

    def _watch_inputs(self, result: Preview) -> None:
        inputs = (*result.inputs, *self.history.records.inputs)
        self._watcher.follow(inputs, since_ns=result.began_ns, files=result.files)

    def _watch(self) -> None:
        for paths in self._watcher.changes():
            self._from_thread(self._files_changed, paths)

    def _from_thread(self, function: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # The app has closed.
            self._loop.call_soon_threadsafe(function, *arguments, context=self._context)

    def _files_changed(self, paths: list[str]) -> None:
        self._causes += paths
        self.refresh()

    def _fall_back_to_polling(self) -> None:
        self.polling = True
        self.busy_changed.publish(None)
        self._app.notify("The system's limit on file watches is reached, so recall polls instead.")

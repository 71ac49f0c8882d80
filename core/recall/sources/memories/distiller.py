"""From a transcript to proposals, a window at a time."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from recall.model.errors import InputError, Location
from recall.project import atomic
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.project.shapes import Version
from recall.sources.memories import store
from recall.sources.memories.command import ModelError
from recall.sources.memories.model import MemoryProposal
from recall.sources.memories.ops import PromptContents, ops_in
from recall.sources.memories.prompt import VERSION, build_prompt, repair_prompt
from recall.sources.memories.snapshot import LOCAL, memory_folder, read_snapshot
from recall.sources.memories.windows import Window, Windows, window_messages
from recall.transcripts.reading import Transcript

PROGRESS = "progress.json"
_MAX_PRINTED_MARKS = 16


@dataclass(frozen=True)
class _ProgressFile:
    """How far transcripts are distilled. Each list holds the marks at which windows ended."""

    schema_version: Version
    done: tuple[str, ...] = ()
    printed: tuple[str, ...] = ()
    """Printed prompts. Their replies may come after the conversation has gone on."""


@dataclass(frozen=True)
class WindowResult:
    """What one window gave."""

    span: tuple[int, int]
    proposals: list[MemoryProposal]
    refused: list[store.RefusedOp]
    repaired: bool = False


class Distiller:
    """Turns the windows of one transcript into proposals, and records how far it has got."""

    prompt_version = VERSION

    def __init__(self, project: Project, name: str, windows: Windows) -> None:
        self._project, self._name, self._windows = project, name, windows
        self._undone = windows.undone
        self.left = len(windows)
        """How many windows are still to do."""

    def ask(
        self, model: Callable[[str], str], clock: Callable[[], datetime]
    ) -> Iterator[WindowResult]:
        """Send each window to the model, and store it before the next. A failure stores nothing."""
        stored = "Nothing was stored."
        for window in self._windows:
            prompt, shown = self._prompt(window)
            try:
                ops, repaired = _answer(model, prompt)
            except ModelError as error:
                raise ModelError(error.problem, hint=f"{error.hint} {stored}") from None
            stored = "Earlier windows are kept, and a rerun goes on from this one."
            yield replace(self._store(window, ops, shown, clock()), repaired=repaired)

    def next_prompt(self) -> tuple[str, tuple[int, int]]:
        """The next prompt, for a model that the user asks by hand, and the messages it covers."""
        window = next(iter(self._windows), None)
        if window is None:
            hint = "--again starts from its first message."
            raise InputError("has nothing new to distil", Location(self._name), hint)
        self._record(printed=window.messages[-1].mark)
        return self._prompt(window)[0], window.span

    def take_reply(self, reply: str, name: str, now: datetime) -> WindowResult:
        """Store a saved reply. Reading one twice never skips a window that no model has seen."""
        ops = ops_in(reply, name)
        window, previous = next(iter(self._windows), None), self._windows.previous
        printed = _read_progress(self._project).printed
        ends = [
            n
            for n, message in enumerate(window.messages if window else (), 1)
            if message.mark in printed
        ]
        if window and ends:
            # The conversation has gone on since the prompt was printed.
            if ends[-1] < len(window.messages):
                self.left += 1
            window = replace(window, messages=window.messages[: ends[-1]])
        elif previous and not (window and _last_cited(ops) > previous.span[1]):
            # The reply is for a window that is already done.
            self.left += 1
            window = previous
        assert window  # A transcript with no message is refused when it is opened.
        return self._store(window, ops, self._prompt(window)[1], now)

    def _prompt(self, window: Window) -> tuple[str, PromptContents]:
        return build_prompt(read_snapshot(Reader(self._project)), window)

    def _store(
        self, window: Window, ops: list[object], shown: PromptContents, now: datetime
    ) -> WindowResult:
        proposals, refused = store.propose_all(
            self._project, ops, now, Path(self._name).name, shown
        )
        self._record(done=window)
        self.left -= 1
        return WindowResult(window.span, proposals, refused)

    def _record(self, done: Window | None = None, printed: str = "") -> None:
        with store.locked_store(self._project):
            old = _read_progress(self._project)
            marks = [message.mark for message in done.messages] if done else []
            finished = [mark for mark in old.done if mark not in self._undone] + marks[-1:]
            awaited = [m for m in (*old.printed, printed) if m and m not in marks][
                -_MAX_PRINTED_MARKS:
            ]
            new = _ProgressFile("1.0", tuple(dict.fromkeys(finished)), tuple(awaited))
            store.write_files(self._project, LOCAL, {PROGRESS: json.dumps(asdict(new), indent=2)})
        self._undone = []


@contextmanager
def open_distiller(
    project: Project, transcript: Transcript, again: bool = False
) -> Iterator[Distiller]:
    """A distiller that goes on after the last window that is done, or with `again` starts over."""
    done = set(_read_progress(project).done)
    with tempfile.TemporaryFile() as spool:
        with atomic.writing(Path(tempfile.gettempdir())):
            windows = Windows(window_messages(transcript.entries()), done, again, spool)
        if not (windows or windows.previous):
            raise InputError("holds no messages", Location(transcript.name), "Check the path.")
        yield Distiller(project, transcript.name, windows)


def _answer(model: Callable[[str], str], prompt: str) -> tuple[list[object], bool]:
    """The model's ops, and whether it had to be asked twice."""
    reply = model(prompt)
    try:
        return ops_in(reply, "the reply"), False
    except InputError as error:
        reply = model(repair_prompt(prompt, reply, str(error)))
    try:
        return ops_in(reply, "the reply"), True
    except InputError as error:
        problem = (
            f"the model was asked twice for a JSON array, and its reply {_what_was_wrong(error)}"
        )
        hint = "Use a command that prints the model's answer alone, or a stronger model."
        raise ModelError(problem, hint=hint) from None


def _what_was_wrong(error: InputError) -> str:
    return error.problem if error.problem.startswith("is ") else f"was no use ({error.problem})"


def _last_cited(ops: list[object]) -> int:
    spans = (op.get("evidence_range") for op in ops if isinstance(op, dict))
    ends = (end for span in spans if isinstance(span, list) for end in span)
    return max((end for end in ends if isinstance(end, int)), default=0)


def _read_progress(project: Project) -> _ProgressFile:
    reader, path = Reader(project), memory_folder(project) / LOCAL / PROGRESS
    try:
        return reader.shaped(path, _ProgressFile) if reader.exists(path) else _ProgressFile("1.0")
    except InputError as error:
        hint = "Delete it; every transcript is then read from its start."
        raise InputError(error.problem, error.location, hint) from None

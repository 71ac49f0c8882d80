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
from recall.sources.memories.ops import Shown
from recall.sources.memories.prompt import build_prompt, repair_prompt
from recall.sources.memories.reply import ops_in
from recall.sources.memories.snapshot import LOCAL, memory_folder, read_shelf
from recall.sources.memories.windows import Window, Windows, turns_of
from recall.transcripts.reading import Transcript

PROGRESS = "progress.json"
_PRINTED_KEPT = 16


@dataclass(frozen=True)
class _ProgressFile:
    """Each list holds the marks at which windows ended."""

    schema_version: Version
    done: tuple[str, ...] = ()
    printed: tuple[str, ...] = ()
    """Their replies may still come, and by then the conversation may have gone on."""


@dataclass(frozen=True)
class Harvest:
    """What one window gave."""

    span: tuple[int, int]
    proposals: list[MemoryProposal]
    bad_ops: list[store.BadOp]
    repaired: bool = False


class Distiller:
    def __init__(self, project: Project, name: str, windows: Windows) -> None:
        self._project, self._name, self._windows = project, name, windows
        self._void = windows.undone
        self.left = len(windows)
        """How many windows are still to do."""

    def ask(self, model: Callable[[str], str], clock: Callable[[], datetime]) -> Iterator[Harvest]:
        """Each window is stored before the next is sent; one that fails stores nothing."""
        for window in self._windows:
            prompt, shown = self._prompt(window)
            ops, repaired = _answer(model, prompt)
            yield replace(self._store(window, ops, shown, clock()), repaired=repaired)

    def next_prompt(self) -> tuple[str, tuple[int, int]]:
        """For a model that the user asks by hand, with the messages that it covers."""
        window = next(iter(self._windows), None)
        if window is None:
            hint = "--again starts from its first message."
            raise InputError("has nothing new to distil", Location(self._name), hint)
        self._record(printed=window.turns[-1].mark)
        return self._prompt(window)[0], window.span

    def take_reply(self, reply: str, name: str, now: datetime) -> Harvest:
        """A saved reply. Reading one twice never passes over a window that no model has seen."""
        ops = ops_in(reply, name)
        window, previous = next(iter(self._windows), None), self._windows.previous
        printed = _read_progress(self._project).printed
        ends = [
            n for n, turn in enumerate(window.turns if window else (), 1) if turn.mark in printed
        ]
        if window and ends:
            self.left += ends[-1] < len(window.turns)
            window = replace(window, turns=window.turns[: ends[-1]])
        elif previous and not (window and _last_cited(ops) > previous.span[1]):
            self.left += 1
            window = previous
        assert window  # A transcript with no message is refused when it is opened.
        return self._store(window, ops, self._prompt(window)[1], now)

    def _prompt(self, window: Window) -> tuple[str, Shown]:
        return build_prompt(read_shelf(Reader(self._project)), window)

    def _store(self, window: Window, ops: list[object], shown: Shown, now: datetime) -> Harvest:
        proposals, bad = store.propose_all(self._project, ops, now, Path(self._name).name, shown)
        self._record(done=window)
        self.left -= 1
        return Harvest(window.span, proposals, bad)

    def _record(self, done: Window | None = None, printed: str = "") -> None:
        with store.locked_store(self._project):
            old = _read_progress(self._project)
            marks = [turn.mark for turn in done.turns] if done else []
            finished = [mark for mark in old.done if mark not in self._void] + marks[-1:]
            awaited = [m for m in (*old.printed, printed) if m and m not in marks][-_PRINTED_KEPT:]
            new = _ProgressFile("1.0", tuple(dict.fromkeys(finished)), tuple(awaited))
            store.write_files(self._project, LOCAL, {PROGRESS: json.dumps(asdict(new), indent=2)})
        self._void = []


@contextmanager
def open_distiller(
    project: Project, transcript: Transcript, again: bool = False
) -> Iterator[Distiller]:
    """It goes on after the last window that is done, unless `again`."""
    done = set(_read_progress(project).done)
    with tempfile.TemporaryFile() as spool:
        with atomic.writing(Path(tempfile.gettempdir())):
            windows = Windows(turns_of(transcript.entries()), done, again, spool)
        if not (windows or windows.previous):
            raise InputError("holds no messages", Location(transcript.name), "Check the path.")
        yield Distiller(project, transcript.name, windows)


def _answer(model: Callable[[str], str], prompt: str) -> tuple[list[object], bool]:
    reply = model(prompt)
    try:
        return ops_in(reply, "the reply"), False
    except InputError as error:
        reply = model(repair_prompt(prompt, reply, str(error)))
    try:
        return ops_in(reply, "the reply"), True
    except InputError as error:
        problem = f"the model was asked twice for a JSON array, and its reply {_fault(error)}"
        hint = "Use a command that prints the model's answer alone, or a stronger model."
        raise ModelError(problem, hint=hint) from None


def _fault(error: InputError) -> str:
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

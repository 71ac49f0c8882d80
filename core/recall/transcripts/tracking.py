"""Following tool calls to their ends, in bounded memory."""

import re
from collections import Counter, OrderedDict, deque
from collections.abc import Hashable
from typing import NamedTuple, TypeVar

from recall.text.sanitise import without_middle
from recall.transcripts.actions import READ, Action, action_of, job_ended, job_started
from recall.transcripts.model import ResultStatus, Thread, ToolCall, ToolResult
from recall.transcripts.recap import CallNote, CallOutcome, FileNote, Quotation

MAX_CALLS = 60
"""Of each outcome."""
MAX_FILES = 300
MAX_TEXT_LENGTH = 6000
_MAX_OPEN = 500
_JOB_NOTICE = re.compile(r"\s*<task-notification>\s*<task-id>([\w-]+)<")
_OUTCOMES = {
    ResultStatus.SUCCEEDED: CallOutcome.SUCCEEDED,
    ResultStatus.FAILED: CallOutcome.FAILED,
    ResultStatus.DECLINED: CallOutcome.DECLINED,
    ResultStatus.INTERRUPTED: CallOutcome.UNKNOWN,
}
_Value = TypeVar("_Value")


def held(text: str) -> str:
    """Masking is slow and most texts are never shown, so it waits until the end."""
    return without_middle(text, MAX_TEXT_LENGTH)


class Begun(NamedTuple):
    line: int
    tool: str
    thread: Thread
    action: Action


class Tracker:
    """Its notes are not masked yet."""

    def __init__(self) -> None:
        self.counts = Counter(dict.fromkeys(CallOutcome, 0))
        self.stray: deque[Quotation] = deque(maxlen=10)
        self.stray_count = 0
        self.directory = ""
        self.changed: OrderedDict[Hashable, FileNote] = OrderedDict()
        self.read: OrderedDict[Hashable, FileNote] = OrderedDict()
        self.changed_paths: set[int] = set()
        self.read_paths: set[int] = set()
        """Hashes, as only their number matters."""
        self.waiting: OrderedDict[str, Begun] = OrderedDict()
        self._jobs: OrderedDict[str, Begun] = OrderedDict()
        self._notes: dict[tuple[CallOutcome, bool], OrderedDict[Hashable, CallNote]] = {
            (outcome, is_command): OrderedDict()
            for outcome in CallOutcome
            for is_command in (False, True)
        }

    def call(self, call: ToolCall) -> None:
        action = action_of(call)
        subject = self._relative(action.subject) if action.files else action.subject
        action = Action(held(subject), action.files, action.is_command, action.job)
        begun = Begun(call.line, held(call.name), call.thread, action)
        self._open(self.waiting, call.id, begun, "no result was recorded")

    def result(self, result: ToolResult) -> Begun | None:
        if result.name is None:
            self.stray.append(Quotation(result.line, held(result.text)))
            self.stray_count += 1
        begun = self.waiting.pop(result.call_id, None)
        if not begun:
            return None
        if begun.action.job:
            self._end_job(begun.action.job, result.text)
        elif result.status is ResultStatus.SUCCEEDED and (job := job_started(result.text)):
            self._open(self._jobs, job, begun, "left running in the background")
            return begun
        self._end(begun, result.status, result.text)
        return begun

    def notice(self, text: str) -> None:
        if about := _JOB_NOTICE.match(text):
            self._end_job(about[1], text)

    def finish(self) -> list[CallNote]:
        for begun in self._jobs.values():
            self._note(begun, CallOutcome.UNKNOWN, "left running in the background")
        for begun in self.waiting.values():
            self._note(begun, CallOutcome.UNKNOWN, "no result was recorded")
        notes = (note for notes in self._notes.values() for note in notes.values())
        return sorted(notes, key=lambda note: note.line)

    def _open(self, among: OrderedDict[str, Begun], key: str, begun: Begun, why: str) -> None:
        if key in among:
            self._note(among.pop(key), CallOutcome.UNKNOWN, why)
        elif len(among) >= _MAX_OPEN:
            self._note(among.popitem(last=False)[1], CallOutcome.UNKNOWN, why)
        among[key] = begun

    def _end_job(self, job: str, report: str) -> None:
        if job in self._jobs and (status := job_ended(report)):
            self._end(self._jobs.pop(job), status, report)

    def _end(self, begun: Begun, status: ResultStatus, output: str) -> None:
        if status is ResultStatus.INTERRUPTED:
            output = "stopped before it ended"
        worth_keeping = status is not ResultStatus.SUCCEEDED or begun.action.is_command
        self._note(begun, _OUTCOMES[status], held(output) if worth_keeping else "")

    def _note(self, begun: Begun, outcome: CallOutcome, detail: str) -> None:
        line, tool, thread, (subject, files, is_command, job) = begun
        self.counts[outcome] += 1
        key: Hashable = self.counts[outcome]
        failures = 0
        if outcome is not CallOutcome.UNKNOWN:
            # A file that was written after a failed edit needs no warning either.
            key = (files[0][1] == READ if files else tool, subject)
            for ended in (CallOutcome.SUCCEEDED, CallOutcome.FAILED, CallOutcome.DECLINED):
                if earlier := self._notes[ended, is_command].pop(key, None):
                    failures = earlier.earlier_failures + (ended is CallOutcome.FAILED)
        # The list of files tells of the one, and the job's own call of the other.
        if outcome is not CallOutcome.SUCCEEDED or not (files or job):
            note = CallNote(line, tool, subject, outcome, detail, thread, is_command, failures)
            _keep(self._notes[outcome, is_command], key, note, MAX_CALLS)
        if outcome in (CallOutcome.SUCCEEDED, CallOutcome.UNKNOWN):
            for path, verb in files:
                certain = outcome is CallOutcome.SUCCEEDED
                self._touch(FileNote(line, self._relative(path), verb, certain, thread))

    def _touch(self, note: FileNote) -> None:
        if note.verb != READ:
            self.changed_paths.add(hash(note.path))
            self.read_paths.discard(hash(note.path))
            self.read.pop(note.path, None)
            if note.path not in self.changed or self.changed[note.path].line <= note.line:
                _keep(self.changed, note.path, note, MAX_FILES)
        elif note.certain and hash(note.path) not in self.changed_paths:
            self.read_paths.add(hash(note.path))
            _keep(self.read, note.path, note, MAX_FILES)

    def _relative(self, paths: str) -> str:
        folder = self.directory.rstrip("/\\")
        for start in (f"{folder}/", f"{folder}\\") if folder else ():
            paths = paths.removeprefix(start).replace(f", {start}", ", ")
        return paths


def _keep(newest: OrderedDict[Hashable, _Value], key: Hashable, value: _Value, most: int) -> None:
    newest[key] = value
    newest.move_to_end(key)
    if len(newest) > most:
        newest.popitem(last=False)

"""Following tool calls to their ends, in bounded memory."""

from collections import Counter, OrderedDict, deque
from collections.abc import Hashable
from typing import NamedTuple, TypeVar

from recall.text.sanitise import without_middle
from recall.transcripts.actions import READ, Action, action_of
from recall.transcripts.jobs import job_ended, job_reported, job_started
from recall.transcripts.model import ResultStatus, Thread, ToolCall, ToolResult
from recall.transcripts.resume.state import CallNote, CallOutcome, FileNote, Quotation

MAX_CALLS = 60
"""How many calls are kept of each outcome."""
MAX_FILES = 300
MAX_TEXT_LENGTH = 6000
_MAX_OPEN_CALLS = 500
_OUTCOMES = {
    ResultStatus.SUCCEEDED: CallOutcome.SUCCEEDED,
    ResultStatus.FAILED: CallOutcome.FAILED,
    ResultStatus.DECLINED: CallOutcome.DECLINED,
    ResultStatus.INTERRUPTED: CallOutcome.UNKNOWN,
}
_Value = TypeVar("_Value")


def clipped(text: str) -> str:
    """The text cut to a bounded length, and not masked: masking is slow, and most are not shown."""
    return without_middle(text, MAX_TEXT_LENGTH)


class StartedCall(NamedTuple):
    """A call whose end has not been seen yet."""

    line: int
    tool: str
    thread: Thread
    action: Action


class CallTracker:
    """Pairs calls with their results, and notes the files touched. Nothing is masked yet."""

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
        self.waiting: OrderedDict[str, StartedCall] = OrderedDict()
        self._jobs: OrderedDict[str, StartedCall] = OrderedDict()
        self._notes: dict[tuple[CallOutcome, bool], OrderedDict[Hashable, CallNote]] = {
            (outcome, is_command): OrderedDict()
            for outcome in CallOutcome
            for is_command in (False, True)
        }

    def call(self, call: ToolCall) -> None:
        action = action_of(call)
        subject = self._relative(action.subject) if action.files else action.subject
        action = Action(clipped(subject), action.files, action.is_command, action.job)
        started = StartedCall(call.line, clipped(call.name), call.thread, action)
        self._open(self.waiting, f"{call.subagent} {call.id}", started, "no result was recorded")

    def result(self, result: ToolResult) -> StartedCall | None:
        if result.name is None:
            self.stray.append(Quotation(result.line, clipped(result.text)))
            self.stray_count += 1
        started = self.waiting.pop(f"{result.subagent} {result.call_id}", None)
        if not started:
            return None
        if started.action.job:
            self._end_job(started.action.job, result.text)
        elif result.status is ResultStatus.SUCCEEDED and (job := job_started(result.text)):
            self._open(self._jobs, job, started, "left running in the background")
            return started
        self._end(started, result.status, result.text)
        return started

    def notice(self, text: str) -> None:
        """End the background job that an injected message reports on, if it does."""
        self._end_job(job_reported(text), text)

    def finish(self) -> list[CallNote]:
        """The notes on all calls, by line. A call that is still open has an unknown outcome."""
        for started in self._jobs.values():
            self._note(started, CallOutcome.UNKNOWN, "left running in the background")
        for started in self.waiting.values():
            self._note(started, CallOutcome.UNKNOWN, "no result was recorded")
        notes = (note for notes in self._notes.values() for note in notes.values())
        return sorted(notes, key=lambda note: note.line)

    def _open(
        self, open_calls: OrderedDict[str, StartedCall], key: str, started: StartedCall, why: str
    ) -> None:
        if key in open_calls:
            self._note(open_calls.pop(key), CallOutcome.UNKNOWN, why)
        elif len(open_calls) >= _MAX_OPEN_CALLS:
            self._note(open_calls.popitem(last=False)[1], CallOutcome.UNKNOWN, why)
        open_calls[key] = started

    def _end_job(self, job: str, report: str) -> None:
        if job in self._jobs and (status := job_ended(report)):
            self._end(self._jobs.pop(job), status, report)

    def _end(self, started: StartedCall, status: ResultStatus, output: str) -> None:
        if status is ResultStatus.INTERRUPTED:
            output = "stopped before it ended"
        worth_keeping = status is not ResultStatus.SUCCEEDED or started.action.is_command
        self._note(started, _OUTCOMES[status], clipped(output) if worth_keeping else "")

    def _note(self, started: StartedCall, outcome: CallOutcome, detail: str) -> None:
        line, tool, thread, action = started
        subject, files, is_command, job = (
            action.subject,
            action.files,
            action.is_command,
            action.job,
        )
        self.counts[outcome] += 1
        key: Hashable = self.counts[outcome]
        failures = 0
        if outcome is not CallOutcome.UNKNOWN:
            # A file that was written after a failed edit needs no warning either.
            key = (files[0][1] == READ if files else tool, subject)
            for ended in (CallOutcome.SUCCEEDED, CallOutcome.FAILED, CallOutcome.DECLINED):
                if earlier := self._notes[ended, is_command].pop(key, None):
                    failures = earlier.earlier_failures + (ended is CallOutcome.FAILED)
        # A successful edit or read shows in the list of files, and a poll in its job's own call.
        if outcome is not CallOutcome.SUCCEEDED or not (files or job):
            note = CallNote(line, tool, subject, outcome, detail, thread, is_command, failures)
            _keep_newest(self._notes[outcome, is_command], key, note, MAX_CALLS)
        if outcome in (CallOutcome.SUCCEEDED, CallOutcome.UNKNOWN):
            for path, verb in files:
                certain = outcome is CallOutcome.SUCCEEDED
                self._note_file(FileNote(line, self._relative(path), verb, certain, thread))

    def _note_file(self, note: FileNote) -> None:
        if note.verb != READ:
            self.changed_paths.add(hash(note.path))
            self.read_paths.discard(hash(note.path))
            self.read.pop(note.path, None)
            if note.path not in self.changed or self.changed[note.path].line <= note.line:
                _keep_newest(self.changed, note.path, note, MAX_FILES)
        elif note.certain and hash(note.path) not in self.changed_paths:
            self.read_paths.add(hash(note.path))
            _keep_newest(self.read, note.path, note, MAX_FILES)

    def _relative(self, paths: str) -> str:
        folder = self.directory.rstrip("/\\")
        for start in (f"{folder}/", f"{folder}\\") if folder else ():
            paths = paths.removeprefix(start).replace(f", {start}", ", ")
        return paths


def _keep_newest(
    newest: OrderedDict[Hashable, _Value], key: Hashable, value: _Value, limit: int
) -> None:
    newest[key] = value
    newest.move_to_end(key)
    if len(newest) > limit:
        newest.popitem(last=False)

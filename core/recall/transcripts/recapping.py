"""One pass over a transcript, which keeps what a hand-off may show."""

import re
from collections import deque
from dataclasses import replace

from recall.text.phrases import one_line, printable
from recall.text.sanitise import excerpt
from recall.transcripts.actions import steps_of
from recall.transcripts.entries import fields, string
from recall.transcripts.model import (
    Message,
    Notice,
    ReportedUsage,
    ResultStatus,
    Speaker,
    Thread,
    ToolCall,
    ToolResult,
)
from recall.transcripts.reading import Transcript
from recall.transcripts.recap import (
    CallNote,
    CallOutcome,
    Ending,
    FileNote,
    MessageCause,
    PlanStep,
    Quotation,
    Recap,
)
from recall.transcripts.tracking import MAX_TEXT_LENGTH, Begun, Tracker, held

_FIRST_REQUESTS, _LAST_REQUESTS, _MAX_CORRECTIONS = 10, 150, 40
_MAX_STEPS = 50
_SHORT_ANSWER = 160
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_WRAPPING = re.compile(
    r"</?tool_use_error>|^(?:Exit code:?|Process exited with code) 0\n"
    r"|(?m:^(?:Chunk ID|Wall time|Original token count|Total output lines): .*\n|^Output:\n)"
)
_ANSWERS = re.compile(r"(?s)User has answered your questions?: (.*?)(?:\. You can now continue|$)")
_TASK_CREATED = re.compile(r"Task #(\w+) created successfully: (.*)")
_LISTING = ("TodoWrite", "update_plan", "TaskCreate", "TaskUpdate")
_PLANNING = (*_LISTING, "ExitPlanMode")


def recap_of(transcript: Transcript) -> Recap:
    talk, tracker = _Talk(), Tracker()
    started = ended = None
    for entry in transcript.entries(all_threads=True):
        if isinstance(entry, ReportedUsage):
            continue
        started, ended = started or entry.time, entry.time or ended
        if isinstance(entry, Message):
            talk.message(entry)
            if entry.speaker is Speaker.INJECTED:
                tracker.notice(entry.text)
        elif isinstance(entry, ToolCall):
            tracker.directory = transcript.directory
            tracker.call(replace(entry, arguments=None) if entry.name in _PLANNING else entry)
            talk.call(entry)
        else:
            talk.result(entry, tracker.result(entry))
    cut_short = any(begun.line >= talk.reply_line for begun in tracker.waiting.values())
    calls = tracker.finish()
    return Recap(
        format=transcript.format,
        directory=_line(transcript.directory),
        started=started and _line(started, 40),
        ended=ended and _line(ended, 40),
        ending=Ending.IN_CALL if cut_short and talk.ending is Ending.AFTER_CALL else talk.ending,
        error=_line(talk.error) if talk.ending is Ending.ERROR else "",
        requests=tuple(map(_quoted, talk.requests())),
        request_count=talk.request_count,
        abandoned_requests=talk.abandoned,
        replies=tuple(map(_quoted, talk.replies)),
        summary=talk.summary and _quoted(talk.summary),
        approved_plan=talk.approved_plan and _quoted(talk.approved_plan),
        steps=tuple(PlanStep(_line(s.status, 20), _line(s.text)) for s in talk.steps.values()),
        steps_line=talk.steps_line,
        calls=tuple(
            _call(c)
            for c in calls
            if c.outcome is not CallOutcome.SUCCEEDED or c.tool not in _PLANNING
        ),
        call_counts=dict(tracker.counts),
        stray_results=tuple(replace(q, text=_output(q.text)) for q in tracker.stray),
        stray_count=tracker.stray_count,
        changed=tuple(map(_file, sorted(tracker.changed.values(), key=lambda note: note.line))),
        changed_count=len(tracker.changed_paths),
        read=tuple(map(_file, tracker.read.values())),
        read_count=len(tracker.read_paths),
        skipped=transcript.skipped,
    )


class _Talk:
    """What was said and planned on the main thread."""

    def __init__(self) -> None:
        self.ending, self.error = Ending.EMPTY, ""
        self.request_count = self.abandoned = self.reply_line = self.steps_line = 0
        self.replies: deque[Quotation] = deque(maxlen=4)
        self.summary: Quotation | None = None
        self.approved_plan: Quotation | None = None
        self.steps: dict[str, PlanStep] = {}
        self._first: list[Quotation] = []
        self._last: deque[Quotation] = deque()
        self._corrections: deque[Quotation] = deque(maxlen=_MAX_CORRECTIONS)
        self._stopped: tuple[MessageCause, str] | None = None
        self._plan = ""
        self._reply = 0

    def requests(self) -> list[Quotation]:
        return [*self._first, *self._corrections, *self._last]

    def message(self, message: Message) -> None:
        if message.thread is not Thread.MAIN:
            self.abandoned += message.thread is Thread.ABANDONED and (
                message.speaker is Speaker.PERSON
            )
        elif message.speaker is Speaker.PERSON:
            occasion = self._stopped or self._question(message.text)
            self._ask(Quotation(message.line, held(message.text), *occasion))
            self.ending, self._stopped = Ending.UNANSWERED, None
        elif message.speaker is Speaker.ASSISTANT:
            self.replies.append(Quotation(message.line, held(message.text)))
            self.ending, self._stopped = Ending.REPLIED, None
        elif message.notice is Notice.SUMMARY:
            self.summary = Quotation(message.line, held(message.text))
        elif message.notice is Notice.INTERRUPTION:
            self.ending = Ending.INTERRUPTED
            self._stopped = self._stopped or (MessageCause.STOP, "")
        elif message.notice is Notice.ERROR:
            self.ending, self.error = Ending.ERROR, held(message.text)

    def call(self, call: ToolCall) -> None:
        if call.thread is not Thread.MAIN:
            return
        if call.reply != self._reply:
            self._reply, self.reply_line, self._stopped = call.reply, call.line, None
        self.ending, given = Ending.IN_CALL, fields(call.arguments)
        if call.name in _LISTING:
            self.steps_line = call.line
        if (steps := steps_of(call)) is not None:
            self.steps = {
                f"#{index}": PlanStep(held(status), held(text))
                for index, (status, text) in enumerate(steps[:_MAX_STEPS])
            }
        elif call.name == "TaskUpdate" and (key := string(given.get("taskId"))) in self.steps:
            status = held(string(given.get("status"))) or self.steps[key].status
            self.steps[key] = replace(self.steps[key], status=status)
        elif call.name == "ExitPlanMode":
            self._plan = held(string(given.get("plan")))

    def result(self, result: ToolResult, begun: Begun | None) -> None:
        if result.thread is not Thread.MAIN or not begun:
            return
        self.ending = Ending.AFTER_CALL
        if result.status is ResultStatus.DECLINED:
            self.ending = Ending.INTERRUPTED
            self._stopped = MessageCause.REFUSAL, f"{begun.tool} {begun.action.subject}"
        elif result.status is not ResultStatus.SUCCEEDED:
            return
        elif result.name == "ExitPlanMode" and self._plan:
            self.approved_plan = Quotation(begun.line, self._plan)
        elif result.name == "AskUserQuestion" and (answers := _ANSWERS.match(held(result.text))):
            self._ask(Quotation(result.line, answers[1], MessageCause.CHOICE))
        elif result.name == "TaskCreate" and (task := _TASK_CREATED.match(result.text)):
            self.steps[task[1]] = PlanStep("pending", held(task[2]))
            if len(self.steps) > _MAX_STEPS:
                del self.steps[next(iter(self.steps))]

    def _ask(self, request: Quotation) -> None:
        self.request_count += 1
        (self._first if len(self._first) < _FIRST_REQUESTS else self._last).append(request)
        if len(self._last) > _LAST_REQUESTS and (oldest := self._last.popleft()).corrects:
            self._corrections.append(oldest)

    def _question(self, answer: str) -> tuple[MessageCause | None, str]:
        """A "yes, do that" means nothing by itself."""
        if self.ending is not Ending.REPLIED or len(answer) > _SHORT_ANSWER:
            return None, ""
        last_line = self.replies[-1].text.rstrip().rpartition("\n")[2]
        return (MessageCause.ANSWER, last_line) if "?" in last_line else (None, "")


def _clean(text: str, limit: int) -> str:
    text = _COLOUR.sub("", text).replace("\r\n", "\n").strip()
    return printable(excerpt(text, limit).replace("\r", "\n"))


def _line(text: str, limit: int = 400) -> str:
    return one_line(_clean(text, limit))


def _subject(text: str) -> str:
    """Joined by a space, two commands would read as one."""
    return one_line(" ⏎ ".join(filter(str.strip, _clean(text, 400).split("\n"))))


def _output(text: str) -> str:
    return _clean(_WRAPPING.sub("", text), 1200)


def _quoted(quotation: Quotation) -> Quotation:
    return replace(
        quotation, text=_clean(quotation.text, MAX_TEXT_LENGTH), about=_line(quotation.about, 200)
    )


def _call(note: CallNote) -> CallNote:
    tool, subject, detail = _line(note.tool, 80), _subject(note.subject), _output(note.detail)
    return replace(note, tool=tool, subject=subject, detail=detail)


def _file(note: FileNote) -> FileNote:
    return replace(note, path=_line(note.path))

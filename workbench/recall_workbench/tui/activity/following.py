"""Reading the conversations again and again, off the UI thread, while the screen is shown."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from textual.message import Message

from recall.api.activity import (
    ActivityReport,
    Timeline,
    conversation_timeline,
    list_conversations,
    transcript_folders,
)
from recall.api.rules import RuleText, rule_texts
from recall.model.errors import RecallError
from recall_workbench.tui.session import Session

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.5, 10.0
_PAUSE_PER_SECOND_READ = 4
"""So that following takes at most a fifth of a core, however much there is to read."""
_PROGRESS_EVERY = 0.1


@dataclass
class Progressed(Message):
    """Conversations that were not read before are being read."""

    done: int
    total: int


@dataclass
class Listed(Message):
    result: ActivityReport | RecallError
    searched: dict[str, Path] = field(default_factory=dict)
    """If no conversation was found, the folder in which each host's were looked for."""


@dataclass
class TimelineRead(Message):
    conversation_id: str
    result: Timeline | RecallError
    rules: dict[str, RuleText]
    """Today's rules, by id."""


class Follower:
    """Posts what it reads. The list and the timeline have a loop each, so neither waits.

    It polls, because the hosts' folders may not exist yet and hold every repository's files.
    """

    def __init__(self, session: Session, post: Callable[[Message], object]) -> None:
        self._session, self._post = session, post
        self._is_shown = self._is_stopped = False
        self._list_wanted, self._timeline_wanted = asyncio.Event(), asyncio.Event()
        self._chosen: str | None = None
        self._rules: dict[str, RuleText] | None = None
        self._progress_due = 0.0

    def resume(self) -> None:
        """Read everything now, the rules too, and then keep following."""
        self._is_shown, self._rules = True, None
        self._list_wanted.set()
        self._timeline_wanted.set()

    def pause(self) -> None:
        self._is_shown = False

    def stop(self) -> None:
        """End a long first reading too, which would hold up the program's exit."""
        self._is_stopped = True

    def choose(self, conversation_id: str | None) -> None:
        """Read this conversation's timeline now, and from now on."""
        self._chosen = conversation_id
        self._timeline_wanted.set()

    async def follow_list(self) -> None:
        while True:
            await self._list_wanted.wait()
            self._list_wanted.clear()
            began = time.monotonic()
            self._post(await asyncio.to_thread(self._read_list))
            await self._wait(self._list_wanted, time.monotonic() - began)

    async def follow_timeline(self) -> None:
        while True:
            await self._timeline_wanted.wait()
            self._timeline_wanted.clear()
            began = time.monotonic()
            if self._chosen is not None:
                self._post(await asyncio.to_thread(self._read_timeline, self._chosen))
            await self._wait(self._timeline_wanted, time.monotonic() - began)

    async def _wait(self, wanted: asyncio.Event, seconds_read: float) -> None:
        pause = min(max(_SHORTEST_PAUSE, _PAUSE_PER_SECOND_READ * seconds_read), _LONGEST_PAUSE)
        with suppress(TimeoutError):
            await asyncio.wait_for(wanted.wait(), pause)
        if self._is_shown:
            wanted.set()

    def _read_list(self) -> Listed:
        project = self._session.project
        try:
            report = list_conversations(project, progress=self._progress)
        except RecallError as error:
            return Listed(error)
        return Listed(report, {} if report.conversations else transcript_folders(project))

    def _progress(self, done: int, total: int) -> None:
        if self._is_stopped:
            raise RecallError("the workbench has closed")
        if time.monotonic() >= self._progress_due:
            self._progress_due = time.monotonic() + _PROGRESS_EVERY
            self._post(Progressed(done, total))

    def _read_timeline(self, conversation_id: str) -> TimelineRead:
        project, rules = self._session.project, self._rules
        if rules is None:
            rules = {}
            with suppress(RecallError):  # The list's diagnostics name the cause.
                rules = rule_texts(project, self._session.request)
            self._rules = rules
        try:
            timeline = conversation_timeline(project, conversation_id)
        except RecallError as error:
            return TimelineRead(conversation_id, error, rules)
        return TimelineRead(conversation_id, timeline, rules)

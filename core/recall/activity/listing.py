"""Listing conversations and laying one out. A reading is kept until its sources or a rule change.

A screen asks about once a second, so the last answers also stay in this process. The modules that
read and check are imported only when something has changed.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from msgspec import Struct

from recall.activity.finding import (
    DAY,
    DEFAULT_DAYS,
    Found,
    find_conversation,
    find_conversations,
    found_again,
    found_in_file,
)
from recall.activity.model import ActivityReport, Conversation, Timeline
from recall.conversations.rule_set_cache import current_rule_set
from recall.model.errors import Diagnostic, InputError, Location
from recall.project.cache import Memos
from recall.project.layout import MIB, Project
from recall.text.canonical import sha256

if TYPE_CHECKING:
    from recall.activity.observing import Observer

Progress = Callable[[int, int], None]
_MAX_DAYS = 36_500
LARGE_BYTES = 4 * MIB
_REST_FACTOR = 5
"""A large transcript is read again only after so many times as long as its last reading took.

A reader starts at the first line, so following one that grows would else take a whole core.
"""


class _Reading(Struct, frozen=True):
    """The facts of a conversation, and what they were worked out from."""

    stamp: str
    rules_stamp: str
    conversation: Conversation | None
    """None if nothing happened in it, or it cannot be read."""
    problem: str = ""
    """Why it cannot be read."""


class _InProcess:
    """What this process has read of one repository."""

    def __init__(self) -> None:
        self.readings: dict[str, _Reading] = {}
        self.listed: dict[str, Found] = {}
        """The conversations of the last listing."""
        self.locks: dict[str, Lock] = {}
        """For each conversation, so that the list and the timeline do not both read it."""
        self.timeline: tuple[_Reading, Timeline] | None = None
        self.resting: dict[str, tuple[float, Found]] = {}
        """For a conversation that was slow to read: until when its last reading stands."""

    def as_last_read(self, found: Found) -> Found:
        until, earlier = self.resting.get(found.id, (0, found))
        return earlier if time.monotonic() < until else found

    def is_stale(self, found: Found, rules_stamp: str) -> bool:
        reading, stamp = self.readings.get(found.id), self.as_last_read(found).stamp
        return reading is None or (reading.stamp, reading.rules_stamp) != (stamp, rules_stamp)


@lru_cache(maxsize=4)
def _in_process(project: Project) -> _InProcess:
    return _InProcess()


def list_conversations(
    project: Project,
    *,
    days: int = DEFAULT_DAYS,
    progress: Progress | None = None,
    transcript: Path | None = None,
) -> ActivityReport:
    """The conversations that were active in the last `days` days, the latest first.

    `progress(done, total)` is called for those that have to be read. With a `transcript`, the
    report has only its conversation, however old, and InputError is raised if that is unreadable.
    """
    diagnostics: list[Diagnostic] = []
    oldest = float("-inf") if transcript else time.time() - min(days, _MAX_DAYS) * DAY
    if transcript:
        found = [found_in_file(project, transcript)]
    else:
        listed = _in_process(project).listed = find_conversations(project, oldest, diagnostics)
        found = list(listed.values())
    conversations = read_conversations(project, found, oldest, diagnostics, progress)
    if transcript and (reading := _in_process(project).readings[found[0].id]).problem:
        raise _unreadable(found[0], reading)
    return ActivityReport(conversations, tuple(diagnostics))


def read_conversations(
    project: Project,
    found: Sequence[Found],
    since: float,
    diagnostics: list[Diagnostic],
    progress: Progress | None = None,
) -> tuple[Conversation, ...]:
    """Those of the found that were active since then, the latest first."""
    dated = []
    for each, reading in zip(found, _readings(project, found, diagnostics, progress), strict=True):
        if conversation := reading.conversation:
            dated.append((conversation.last_active or each.modified, each.modified, conversation))
        elif reading.problem:
            diagnostics.append(_unreadable(each, reading).diagnostic("transcript_unreadable"))
    dated.sort(key=lambda row: (-row[0], -row[1], row[2].id))
    return tuple(row[2] for row in dated if row[0] >= since)


def conversation_timeline(project: Project, typed: str, transcript: Path | None = None) -> Timeline:
    """By its id, the host's own id, or the start of either. Raises InputError."""
    kept = _in_process(project)
    listed = None if transcript else kept.listed.get(typed)
    again = found_again(project, listed) if listed else None
    found = kept.as_last_read(again or find_conversation(project, typed, transcript))
    (reading,) = _readings(project, [found], [])
    last = kept.timeline
    if last is not None and last[0] is reading:
        return last[1]
    from recall.activity.observing import Observer

    with Observer(project) as observer:
        timeline = reading.conversation and observer.timeline(found, reading.conversation)
    if not timeline:
        raise _unreadable(found, reading)
    kept.timeline = (reading, timeline)
    return timeline


def _unreadable(found: Found, reading: _Reading) -> InputError:
    if not (reading.problem and found.transcript):
        return InputError(f"nothing has happened in the conversation {found.id} yet")
    return InputError(reading.problem, Location(str(found.transcript.path)))


def _readings(
    project: Project,
    found: Sequence[Found],
    diagnostics: list[Diagnostic],
    progress: Progress | None = None,
) -> list[_Reading]:
    """A reading of each conversation: from this process, from the cache, or made now."""
    if not found:
        return []
    kept, memos = _in_process(project), Memos(project.root)
    readings = kept.readings
    for each in found:
        if each.id not in readings and (stored := memos.get(f"activity {each.id}", _Reading)):
            readings[each.id] = stored
    known = (readings[each.id].conversation for each in found if each.id in readings)
    edited = {name for conversation in known if conversation for name in conversation.edited}
    rules_stamp = _rules_stamp(project, edited, diagnostics)
    if stale := [each for each in found if kept.is_stale(each, rules_stamp)]:
        from recall.activity.observing import Observer

        with Observer(project) as observer:
            for done, each in enumerate(stale, 1):
                with kept.locks.setdefault(each.id, Lock()):
                    if kept.is_stale(each, rules_stamp):
                        _read(observer, kept.as_last_read(each), rules_stamp, kept, memos)
                if progress:
                    progress(done, len(stale))
    return [readings[each.id] for each in found]


def _read(
    observer: "Observer", found: Found, rules_stamp: str, kept: _InProcess, memos: Memos
) -> None:
    started = time.monotonic()
    try:
        reading = _Reading(found.stamp, rules_stamp, observer.observe(found, rules_stamp))
    except InputError as error:  # Not cached: a file's permissions can change and keep its stamp.
        reading = _Reading(found.stamp, rules_stamp, None, error.problem)
    else:
        memos.keep(f"activity {found.id}", reading)
    kept.readings[found.id] = reading
    if found.transcript_size > LARGE_BYTES:
        ended = time.monotonic()
        kept.resting[found.id] = (ended + _REST_FACTOR * (ended - started), found)


def _rules_stamp(project: Project, edited: Iterable[str], diagnostics: list[Diagnostic]) -> str:
    """Changes when a rule, a check or a mute does."""
    # Asked first with no files, so that the hooks' cache does not come to watch all their folders.
    current_rule_set(project)
    rule_set = current_rule_set(project, edited)
    diagnostics += (Diagnostic("rule_not_checked", problem) for problem in rule_set.problems)
    return sha256(ascii((rule_set.rules, rule_set.checked, rule_set.problems)))

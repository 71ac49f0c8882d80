"""Listing conversations and laying one out. A reading is kept until its sources or a rule change.

A screen asks about once a second, so the last answers also stay in this process. The modules that
read and check are imported only when something has changed.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from threading import Lock

import msgspec
from msgspec import Struct

from recall.activity.finding import Found, find_conversations
from recall.activity.model import ActivityReport, Conversation, Timeline
from recall.conversations.rule_set_cache import current_rule_set
from recall.model.errors import Diagnostic, InputError
from recall.project.cache import Memos
from recall.project.layout import Project
from recall.text.canonical import sha256
from recall.text.phrases import listing, one_line

DEFAULT_DAYS = 30
Progress = Callable[[int, int], None]


class _Reading(Struct, frozen=True):
    """The facts of a conversation, and what they were worked out from."""

    stamp: str
    rules_stamp: str
    conversation: Conversation | None
    """None if nothing happened in it."""


class _InProcess:
    """What this process has read of one repository."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.readings: dict[str, _Reading] = {}
        self.timeline: tuple[_Reading, Timeline] | None = None


@lru_cache(maxsize=4)
def _in_process(project: Project) -> _InProcess:
    return _InProcess()


def list_conversations(
    project: Project, *, days: int = DEFAULT_DAYS, progress: Progress | None = None
) -> ActivityReport:
    """The conversations that were active in the last `days` days, the latest first.

    `progress(done, total)` is called for those that have to be read.
    """
    oldest = time.time() - min(days, 36_500) * 86_400
    found = [each for each in find_conversations(project).values() if each.modified >= oldest]
    diagnostics: list[Diagnostic] = []
    readings = _readings(project, found, diagnostics, progress)
    dated = (
        (conversation.last_active or each.modified, conversation)
        for each, reading in zip(found, readings, strict=True)
        if (conversation := reading.conversation)
    )
    recent = sorted((e for e in dated if e[0] >= oldest), key=lambda e: (-e[0], e[1].id))
    return ActivityReport(tuple(each for _, each in recent), tuple(diagnostics))


def conversation_timeline(project: Project, typed: str) -> Timeline:
    """By its id, the host's own id, or the start of either. Raises InputError."""
    found = find_conversation(project, typed)
    (reading,) = _readings(project, [found], [])
    if reading.conversation is None:
        raise InputError(f"nothing has happened in the conversation {found.id} yet")
    kept = _in_process(project)
    last = kept.timeline
    if last is None or last[0] is not reading:
        from recall.activity.finding import read_account
        from recall.activity.observing import timeline_of

        account = read_account(project, found)
        assert account
        last = kept.timeline = (reading, timeline_of(project, reading.conversation, account))
    return last[1]


def find_conversation(project: Project, typed: str) -> Found:
    """Raises InputError unless exactly one conversation is meant."""
    known, wanted = find_conversations(project), typed.strip()
    if wanted in known:
        return known[wanted]
    matches = [each for name, each in known.items() if wanted and name.startswith(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = listing(sorted(each.id for each in matches), 4)
        raise InputError(f"'{wanted}' fits {names}", hint="Give more of the id.")
    raise InputError(
        f"no conversation has the id '{one_line(typed, 80)}'",
        hint="`recall activity` lists the conversations.",
    )


def _readings(
    project: Project,
    found: Sequence[Found],
    diagnostics: list[Diagnostic],
    progress: Progress | None = None,
) -> list[_Reading]:
    """A reading of each conversation: from this process, from the cache, or made now."""
    kept, memos = _in_process(project), Memos(project.root)
    readings = kept.readings
    for each in found:
        if each.id not in readings and (stored := memos.get(f"activity {each.id}", _Reading)):
            readings[each.id] = stored
    edited = {
        name
        for each in found
        if each.id in readings and (conversation := readings[each.id].conversation)
        for name in conversation.edited
    }
    rules_stamp = _rules_stamp(project, edited, diagnostics)
    stale = [
        each
        for each in found
        if (reading := readings.get(each.id)) is None
        or (reading.stamp, reading.rules_stamp) != (each.stamp, rules_stamp)
    ]
    if stale:
        from recall.activity.finding import read_account
        from recall.activity.observing import Observer

        with Observer(project) as observer:
            for done, each in enumerate(stale, 1):
                account = read_account(project, each)
                conversation = observer.observe(each.id, account) if account else None
                readings[each.id] = _Reading(each.stamp, rules_stamp, conversation)
                memos.keep(f"activity {each.id}", readings[each.id])
                if progress:
                    progress(done, len(stale))
    return [readings[each.id] for each in found]


def _rules_stamp(project: Project, edited: Iterable[str], diagnostics: list[Diagnostic]) -> str:
    """Changes when a rule, a check, a mute or what a host loads does."""
    # Asked first with no files, so that the hooks' cache does not come to watch all their folders.
    current_rule_set(project)
    rule_set = current_rule_set(project, edited)
    diagnostics += (Diagnostic("rule_not_checked", problem) for problem in rule_set.problems)
    return sha256(msgspec.json.encode((rule_set.rules, rule_set.checked, rule_set.problems)))

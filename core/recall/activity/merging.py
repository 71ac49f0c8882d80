"""One account from the hooks' record and the host's transcript of the same conversation.

The transcript has whole prompts, the text of edits, exit statuses and what the host loaded. The
record has the ids of what recall gave, edits by shell, and what the checks found. Either may cover
only a part of the conversation.
"""

from collections import defaultdict, deque
from collections.abc import Iterator

from msgspec import structs

from recall.activity.account import Account, Event
from recall.activity.model import StepKind

_SAME_MOMENT_SECONDS = 2
_COMPARED_LENGTH = 150


def merged(record: Account, transcript: Account) -> Account:
    """The transcript gives the order, and the record's other events go in by their neighbours."""
    pairs = dict(_pairs(record.events, transcript.events))
    # Gemini CLI's hooks are not told which subagent calls them, so the record has its own names.
    subagents = {record.events[r].subagent: transcript.events[t].subagent for r, t in pairs.items()}
    events = list(transcript.events)
    inserted: defaultdict[int, list[Event]] = defaultdict(list)
    limits = _next_paired(pairs, len(record.events), len(events))
    place = 0
    for position, event in enumerate(record.events):
        if (partner := pairs.get(position)) is not None:
            events[partner] = _best_of(event, events[partner])
            place = max(place, partner + 1)
            _mark_as_watched(events, partner)
            continue
        # A shell command's edits stand right before it.
        is_by_shell = event.kind is StepKind.EDIT
        while place < limits[position] and _is_earlier(events[place], event, is_by_shell):
            place += 1
        subagent = subagents.get(event.subagent, event.subagent) if event.subagent else ""
        inserted[place].append(structs.replace(event, subagent=subagent))
    in_order = (e for n in range(len(events) + 1) for e in (*inserted[n], *events[n : n + 1]))
    accounts = (record, transcript)
    return structs.replace(
        transcript,
        events=list(in_order),
        began=min((each.began for each in accounts if each.began), default=None),
        last_active=max((each.last_active for each in accounts if each.last_active), default=None),
        seen_by_hooks=True,
        start_commit=record.start_commit or transcript.start_commit,
        gaps=transcript.gaps,  # What the record lacks, the transcript has.
    )


def _key(event: Event) -> tuple[object, ...] | None:
    """What two events have in common if they are the same one."""
    if event.kind in (StepKind.READ, StepKind.EDIT):
        return event.kind, bool(event.subagent), event.files
    if event.kind in (StepKind.PROMPT, StepKind.COMMAND, StepKind.ADDED):
        text = event.text[: 10 * _COMPARED_LENGTH].replace("&lt;", "<").replace("&gt;", ">")
        # The record has a warning without the lines that it quotes, which follow its first.
        text = text.partition("\n")[0] if event.kind is StepKind.ADDED else text
        return event.kind, bool(event.subagent), " ".join(text.split())[:_COMPARED_LENGTH]
    return (event.kind, bool(event.subagent)) if event.kind else None


def _pairs(record: list[Event], transcript: list[Event]) -> Iterator[tuple[int, int]]:
    """The positions of the events that both have."""
    groups: defaultdict[object, tuple[deque[int], deque[int]]]
    groups = defaultdict(lambda: (deque(), deque()))
    for side, events in enumerate((record, transcript)):
        for position, event in enumerate(events):
            if key := _key(event):
                groups[key][side].append(position)
    for ours, theirs in groups.values():
        while ours and theirs:
            # The side that has more gives up its first one if its second one fits better in time.
            if len(theirs) > len(ours) and _fits_better(record[ours[0]], transcript, theirs):
                theirs.popleft()
            elif len(ours) > len(theirs) and _fits_better(transcript[theirs[0]], record, ours):
                ours.popleft()
            else:
                yield ours.popleft(), theirs.popleft()


def _fits_better(event: Event, others: list[Event], positions: deque[int]) -> bool:
    first, second = others[positions[0]].at, others[positions[1]].at
    if event.at is None or first is None or second is None:
        return False
    distance = abs(event.at - first)
    return distance > _SAME_MOMENT_SECONDS and abs(event.at - second) <= distance


def _next_paired(pairs: dict[int, int], length: int, end: int) -> list[int]:
    """For each event of the record, the place in the transcript of the next one that both have."""
    limits = []
    for position in reversed(range(length)):
        end = pairs.get(position, end)
        limits.append(end)
    return limits[::-1]


def _is_earlier(theirs: Event, ours: Event, if_same_time: bool) -> bool:
    if theirs.at is None or ours.at is None:
        return if_same_time
    return theirs.at < ours.at or (if_same_time and theirs.at == ours.at)


def _best_of(ours: Event, theirs: Event) -> Event:
    change = theirs.change
    if ours.change and change:
        change = structs.replace(
            change,
            existed=ours.change.existed,
            was=ours.change.was,
            now=ours.change.now,
            checkout=ours.change.checkout,
        )
    return structs.replace(
        theirs,
        at=theirs.at or ours.at,
        files=ours.files or theirs.files,
        rules=ours.rules,
        shortened=ours.shortened,
        exit=ours.exit if theirs.exit is None else theirs.exit,
        change=change,
        task=ours.task or theirs.task,
        by_hooks=True,
    )


def _mark_as_watched(events: list[Event], position: int) -> None:
    """The hooks have seen this command, so the end of the turn checked what it wrote."""
    if events[position].kind is StepKind.COMMAND:
        while position and (change := events[position - 1].change) and change.by_shell:
            position -= 1
            events[position] = structs.replace(events[position], by_hooks=True)

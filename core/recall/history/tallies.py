"""Counting the outcomes in the history."""

from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct

from recall.history import event_log
from recall.history.event_log import list_field, text_field
from recall.history.summaries import summarised
from recall.model.evidence import Harm, Outcome, Tally
from recall.model.kinds import GUIDANCE_PREFIX, RECIPE_PREFIX
from recall.project.reader import Reader
from recall.text.canonical import JsonObject, utf8

_ITEM_PREFIXES = {
    event_log.OUTCOMES: GUIDANCE_PREFIX,
    event_log.RECIPE_OUTCOMES: RECIPE_PREFIX,
    event_log.CONTEXT_OUTCOMES: "",
}
OUTCOME_FILES = tuple(_ITEM_PREFIXES)
_IDENTITY = ("id", "compilation_id", "recorded_at", "recorded_by", "outcome", "comment")
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}


class RecordedOutcome(Struct, frozen=True):
    """What one task recorded about one item."""

    item_id: str
    outcome: Outcome | None
    """None if the item was shown and not judged."""
    applied: bool
    event: JsonObject
    violation: bool = False
    selected: bool = True

    @property
    def recorded_at(self) -> str:
        return text_field(self.event, "recorded_at") or text_field(self.event, "created_at")


def history_file(item_id: str) -> str:
    """The file that holds an item's outcomes."""
    return next(name for name, prefix in _ITEM_PREFIXES.items() if item_id.startswith(prefix))


def judgements(reader: Reader, folder: Path) -> Iterator[RecordedOutcome]:
    for name in _ITEM_PREFIXES:
        seen: set[bytes] = set()
        for _, event in event_log.events(reader, folder / name):
            yield from outcomes_in(name, event, seen)


def read_tallies(reader: Reader, folder: Path) -> dict[str, Tally]:
    """By item id."""
    tallies: dict[str, Tally] = {}
    for name in _ITEM_PREFIXES:
        tallies = summarised(reader, folder / name, _Counts).tallies | tallies
    return tallies


@dataclass
class _Counts:
    tallies: dict[str, Tally] = field(default_factory=dict)
    seen: set[bytes] = field(default_factory=set)

    def add(self, file: str, event: JsonObject) -> None:
        for judgement in outcomes_in(file, event, self.seen):
            if (tally := self.tallies.get(judgement.item_id)) is None:
                tally = self.tallies[judgement.item_id] = Tally()
            tally.selected += judgement.selected
            tally.applied += judgement.applied
            tally.violations += judgement.violation
            if judgement.outcome:
                tally.outcomes[judgement.outcome] = tally.of(judgement.outcome) + 1
            if judgement.outcome is Outcome.HARMFUL:
                comment = text_field(event, "comment") or "; ".join(list_field(event, "evidence"))
                harm = Harm(judgement.recorded_at, text_field(event, "task_id"), comment)
                insort(tally.harms, harm)


def outcomes_in(file: str, event: JsonObject, seen: set[bytes]) -> Iterator[RecordedOutcome]:
    """What one line of a file says of each item. `seen` has the marks of the lines before."""
    subject = text_field(event, event_log.SUBJECTS[file])
    key = [subject, *[text_field(event, name) for name in _IDENTITY]]
    # A merge can bring the same line in twice.
    if all(key[:3]):
        if (mark := blake2b(utf8("\0".join(key)), digest_size=12).digest()) in seen:
            return
        seen.add(mark)
    if subject and "outcome" in event:
        judged = event.get("judged") is not False
        outcome = _OUTCOMES.get(text_field(event, "outcome").lower()) if judged else None
        item_id = _ITEM_PREFIXES[file] + subject
        yield RecordedOutcome(item_id, outcome, event.get("applied") is True, event)
    elif file == event_log.OUTCOMES:
        yield from _legacy(event)


def _legacy(event: JsonObject) -> Iterator[RecordedOutcome]:
    """A legacy line judges several ids at once, in lists."""
    used = list_field(event, "guidance_used") + list_field(event, "constraints_used")
    selected = used if event.get("selected") is None else list_field(event, "selected")
    verdicts = {
        name: outcome
        for outcome in (Outcome.HELPFUL, Outcome.IRRELEVANT, Outcome.HARMFUL)
        for name in list_field(event, outcome)
    }
    violation = event.get("result") == "violation_detected"
    applied = list_field(event, "applied")
    for name in dict.fromkeys([*selected, *verdicts]):
        verdict = verdicts.get(name)
        yield RecordedOutcome(
            GUIDANCE_PREFIX + name, verdict, name in applied, event, violation, name in selected
        )

"""What logging will append, shown before it does."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from recall.history.append import Event
from recall.history.event_log import SELECTIONS, SUBJECTS
from recall.text.canonical import JsonObject
from recall.text.phrases import count
from recall_workbench.tui.widgets.text_view import ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, styled


def event_lines(events: Sequence[Event], history: str) -> Iterator[ViewLine]:
    yield from say(f"History is immutable. These events go to {history}/\n")
    verdicts_first = sorted(events, key=lambda event: event.file == SELECTIONS)
    for file, group in groupby(verdicts_first, key=lambda event: event.file):
        lines = [event.fields for event in group]
        yield ViewLine(
            styled((file, Tone.HEADING), (f"  {count(len(lines), 'event')}", Tone.MUTED))
        )
        shown = [fields for fields in lines if fields.get("selected") is not False]
        for fields in shown:
            body = styled((fields[SUBJECTS[file]], Tone.STRONG), f" {_said(fields)}")
            yield ViewLine(body, styled(("  + ", Tone.GOOD)))
        if rest := len(lines) - len(shown):
            yield ViewLine(styled(f"{rest:,} that were not selected"), styled(("  + ", Tone.GOOD)))


def _said(fields: JsonObject) -> str:
    if reason := fields.get("outcome_withheld_reason"):
        return f"withheld: {reason}"
    if "outcome" not in fields:
        return "selected"
    remark = fields["comment"] or "; ".join(fields.get("evidence", ()))
    verdict = fields["outcome"].replace("_", " ") + ", applied" * fields["applied"]
    return f"{verdict}: {remark}" if remark else str(verdict)

"""What logging will append, shown before it does."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from recall.api.judging import PlannedEvent
from recall.text.canonical import JsonObject
from recall.text.phrases import count
from recall_workbench.tui.widgets.text_view import ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, styled


def event_lines(events: Sequence[PlannedEvent], history: str) -> Iterator[ViewLine]:
    yield from say(f"History is immutable. These events go to {history}/\n")
    for file, group in groupby(events, key=lambda event: event.file):
        lines = list(group)
        yield ViewLine(
            styled((file, Tone.HEADING), (f"  {count(len(lines), 'event')}", Tone.MUTED))
        )
        shown = [event for event in lines if event.fields.get("selected") is not False]
        for event in shown:
            body = styled((event.subject, Tone.STRONG), f" {_said(event.fields)}")
            yield ViewLine(body, styled(("  + ", Tone.GOOD)))
        if rest := len(lines) - len(shown):
            yield ViewLine(styled(f"{rest:,} that were not selected"), styled(("  + ", Tone.GOOD)))


def _said(fields: JsonObject) -> str:
    if reason := fields.get("outcome_withheld_reason"):
        return f"withheld: {reason}"
    if "outcome" not in fields:
        return "selected"
    remark = fields["comment"] or "; ".join(fields.get("evidence", ()))
    verdict = fields["outcome"].replace("_", " ")
    if fields["applied"]:
        verdict += ", applied"
    return f"{verdict}: {remark}" if remark else str(verdict)

"""The lines of the Hand-off view: what the agent got, and how the preview differs from it."""

from collections.abc import Iterator

from recall.api.handoffs import Comparison
from recall.api.watching import Movement
from recall.text.phrases import listing
from recall_workbench.tui.widgets.diff_lines import unified_diff_lines
from recall_workbench.tui.widgets.highlight import markdown_lines
from recall_workbench.tui.widgets.text_view import ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, styled

MAX_CHANGES = 40
_MOVEMENTS = {Movement.CAME: Tone.GOOD, Movement.WENT: Tone.BAD, Movement.CHANGED: Tone.WARN}


def change_line(movement: Movement, title: str, note: str, kind: str = "") -> ViewLine:
    body = styled((f"{kind} " if kind else "", Tone.MUTED), title, (f": {note}", Tone.MUTED))
    return ViewLine(body, styled((f" {movement} ", _MOVEMENTS[movement])))


def difference_lines(comparison: Comparison, key: str) -> Iterator[ViewLine]:
    hint = f" Press {key} to read the hand-off."
    yield ViewLine(styled(("≠ The preview differs.", Tone.WARN), (hint, Tone.MUTED)))
    if comparison.task_fields:
        fields = listing(comparison.task_fields, len(comparison.task_fields))
        yield change_line(Movement.CHANGED, "The task", f"its {fields}")
    for each in comparison.items[:MAX_CHANGES]:
        yield change_line(each.movement, each.title, each.note)
    if (more := len(comparison.items) - MAX_CHANGES) > 0:
        yield from say(f"   and {more:,} more", Tone.MUTED)
    yield ViewLine()
    # Markdown has a blank line around most lines, and a small pane has no room for them.
    yield from (line for line in unified_diff_lines(comparison.diff) if line.body.plain)


def handed_off_lines(comparison: Comparison, key: str) -> Iterator[ViewLine]:
    if comparison.diff:
        hint = f" Press {key} to see how the preview differs."
        yield ViewLine(styled(("As it was handed off.", Tone.STRONG), (hint, Tone.MUTED)))
    else:
        yield from say("✓ The preview is what was handed off.", Tone.GOOD)
    if comparison.start:
        yield from say(f"The review starts at {comparison.start.in_words}.", Tone.MUTED)
    yield ViewLine()
    yield from markdown_lines(comparison.text)

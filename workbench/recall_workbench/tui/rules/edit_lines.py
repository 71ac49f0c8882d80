"""A change to the rules as the person sees it before agreeing."""

from collections.abc import Iterator

from recall.api.rules import RuleEdit, history_in_words
from recall.text.phrases import count
from recall.text.secrets import mask
from recall_workbench.tui.widgets.diff_lines import unified_diff_lines
from recall_workbench.tui.widgets.text_view import ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, styled

_MAX_EXAMPLES = 3


def edit_lines(edit: RuleEdit) -> list[ViewLine]:
    """What history says of it, what the person should know, and each file's diff."""
    lines = list(_history_lines(edit))
    lines += (ViewLine(styled(mask(note)), styled(("! ", Tone.WARN))) for note in edit.notes)
    for change in edit.changes:
        lines += [ViewLine()] if lines else []
        lines += say(f"{change.action.capitalize()} {change.name}", Tone.STRONG)
        lines += unified_diff_lines(mask(change.diff)) if change.after else []
    return lines


def _history_lines(edit: RuleEdit) -> Iterator[ViewLine]:
    if edit.history is None or not edit.history.commits:
        return
    for rule in edit.history.rules:
        yield from say(history_in_words(rule, edit.history.commits), Tone.ACCENT)
        for check in rule.checks:
            examples = check.examples[:_MAX_EXAMPLES]
            for example in examples:
                found = example.violation
                body = styled((f"{found.place} ", Tone.MUTED), found.text or found.problem)
                yield ViewLine(body, styled((f"  {example.commit[:7]} ", Tone.CODE)))
            if more := check.broken - len(examples):
                yield from say(f"  and {count(more, 'more commit')}", Tone.MUTED)

"""What was observed of a rule, as a tag in its row and as sentences beside its text."""

from collections.abc import Iterator

from recall.api.activity import CheckResult, Delivered, ObservedRule
from recall.api.task_facts import RuleFacts
from recall.text.phrases import count, listing
from recall_workbench.tui.widgets.text_view import ViewLine, labelled
from recall_workbench.tui.widgets.tones import Tone

_MAX_VIOLATIONS = 3
_CHECK_TAGS = {
    CheckResult.BROKEN: ("✗ broken", Tone.BAD),
    CheckResult.STOPPED: ("■ stopped", Tone.WARN),
}
_DELIVERY_TAGS = {
    Delivered.NEVER: ("never arrived", Tone.WARN),
    Delivered.LATE: ("came late", Tone.WARN),
}
_ROUTES = {
    Delivered.HOST: "from the host",
    Delivered.RECALL: "from a hook",
    Delivered.READ: "read by the agent",
}
_NO_ROUTE = "not handed off"
_DELIVERIES = {
    Delivered.HOST: "The agent's host loaded it.",
    Delivered.RECALL: "recall gave it before the edit.",
    Delivered.READ: "The agent opened it by itself.",
    Delivered.LATE: "Only after the last edit.",
    Delivered.NEVER: "Never.",
}


def fact_tag(facts: RuleFacts | None) -> tuple[str, Tone] | None:
    """The most telling fact, in a word or two."""
    if facts is None:
        return None
    rule = facts.observed
    if tag := _CHECK_TAGS.get(rule.check) or _DELIVERY_TAGS.get(rule.delivered):
        return tag
    if rule.check is CheckResult.HELD:
        return "check held", Tone.MUTED
    return None if facts.is_everywhere else (count(len(rule.files), "file"), Tone.MUTED)


def route_of(facts: RuleFacts | None) -> str:
    """How a rule came that the hand-off lacks."""
    return _ROUTES.get(facts.observed.delivered, _NO_ROUTE) if facts else _NO_ROUTE


def fact_lines(facts: RuleFacts | None, was_seen: bool) -> Iterator[ViewLine]:
    """`was_seen` is whether a conversation of the task is known."""
    if facts is None:
        yield labelled("COVERS", "No changed file, by its paths.", Tone.MUTED)
        return
    rule = facts.observed
    if rule.delivered in _DELIVERIES:
        tone = Tone.WARN if rule.delivered in _DELIVERY_TAGS else Tone.PLAIN
        yield labelled(
            "ARRIVED", _with_note(_DELIVERIES[rule.delivered], rule.delivered_note), tone
        )
    else:
        why = rule.delivered_note or ("" if was_seen else "no conversation was seen")
        yield labelled("ARRIVED", _with_note("Unknown.", why), Tone.MUTED)
    yield from _check_lines(rule)
    if rule.files and not facts.is_everywhere:
        yield labelled("COVERS", listing(rule.files, 2))


def _check_lines(rule: ObservedRule) -> Iterator[ViewLine]:
    if rule.check is CheckResult.BROKEN:
        for number, each in enumerate(rule.violations[:_MAX_VIOLATIONS]):
            place = f"{each.file}:{each.line}" if each.line else each.file
            text = f"{place}: {each.problem}" if place else each.problem
            yield labelled("" if number else "BROKEN", text, Tone.BAD)
        if more := len(rule.violations[_MAX_VIOLATIONS:]):
            yield labelled("", f"and {more:,} more", Tone.BAD)
    elif rule.check is CheckResult.STOPPED:
        yield labelled("CHECK", "It stopped the agent, which then put it right.", Tone.WARN)
    elif rule.check is CheckResult.HELD:
        yield labelled("CHECK", "It held, which is no approval.")
    else:
        text = _with_note("Not checked.", rule.check_note) if rule.check_note else "It has none."
        yield labelled("CHECK", text, Tone.MUTED)


def _with_note(sentence: str, note: str) -> str:
    return f"{sentence[:-1]}: {note}." if note else sentence

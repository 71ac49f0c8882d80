"""How each rule fared over many conversations."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from recall.activity.model import Conversation, ObservedRule
from recall.model.observed import CheckResult, Delivered


class Concern(StrEnum):
    """What is worth a person's look, the gravest first."""

    BROKEN = "broken"
    NEVER = "never arrived"
    LATE = "arrived late"
    STOPPED = "stopped"


class RuleConcern(Struct, frozen=True):
    """The conversations in which one thing happened to one rule."""

    concern: Concern
    cases: tuple[tuple[Conversation, ObservedRule], ...]
    """In the order of the conversations. There is at least one."""
    covered: int
    """In how many conversations the rule had a part."""


def concerns_of(rule: ObservedRule) -> list[Concern]:
    """No agent could keep a rule that came later, and a muted one is held back on purpose."""
    is_expected = not rule.is_muted and bool(rule.files)
    holds = {
        Concern.BROKEN: rule.check is CheckResult.BROKEN and not rule.is_newer,
        Concern.NEVER: rule.delivered is Delivered.NEVER and is_expected,
        Concern.LATE: rule.delivered is Delivered.LATE and is_expected,
        Concern.STOPPED: rule.check is CheckResult.STOPPED,
    }
    return [concern for concern in Concern if holds[concern]]


def rule_concerns(conversations: Iterable[Conversation]) -> list[RuleConcern]:
    """By concern, and within one the most frequent first."""
    cases: dict[tuple[Concern, str], list[tuple[Conversation, ObservedRule]]] = {}
    covered: dict[str, int] = {}
    for conversation in conversations:
        for rule in conversation.rules:
            covered[rule.id] = covered.get(rule.id, 0) + (not rule.is_newer)
            for concern in concerns_of(rule):
                cases.setdefault((concern, rule.id), []).append((conversation, rule))
    order = sorted(cases, key=lambda key: (list(Concern).index(key[0]), -len(cases[key])))
    return [RuleConcern(key[0], tuple(cases[key]), covered[key[1]]) for key in order]

"""The facts that the history keeps of a task: of each conversation, and of the diff."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from recall.activity.model import Conversation, ObservedRule
from recall.activity.past import Past
from recall.activity.summary import is_evidence
from recall.activity.task_facts import book_for, rules_in_change, seen_in
from recall.handoff.earlier import recorded_start
from recall.handoff.read import StoredHandoff
from recall.model.observed import CheckResult, Observation
from recall.outcomes.draft import Draft
from recall.review.broken_rules import dirty_at_handoff
from recall.review.changes import find_changes


def observations(
    stored: StoredHandoff, draft: Draft, conversations: Sequence[Conversation]
) -> list[Observation]:
    """A line for each rule of each conversation, and one for each that only the diff tells of.

    Raises RecallError if the rules cannot be read.
    """
    seen = [(each, rule) for each in conversations for rule in each.rules if is_evidence(rule)]
    checked = {rule.id for _, rule in seen if rule.check is not CheckResult.NOT_CHECKED}
    broken = {rule.id for _, rule in seen if rule.check is CheckResult.BROKEN}
    of_diff = {
        rule.id: Observation(rule.id, None, None, rule.delivered, rule.check)
        for rule in _checked_in_diff(stored, draft, conversations)
        if rule.id not in (broken if rule.check is CheckResult.BROKEN else checked)
    }
    lines = []
    for conversation, rule in seen:
        # Without the hooks, nothing shows whether one of its commands made the diff's break.
        is_in_doubt = rule.id in of_diff and not conversation.seen_by_hooks
        check = CheckResult.NOT_CHECKED if is_in_doubt else rule.check
        lines.append(
            Observation(rule.id, conversation.id, conversation.agent, rule.delivered, check)
        )
    return [*lines, *of_diff.values()]


def _checked_in_diff(
    stored: StoredHandoff, draft: Draft, conversations: Sequence[Conversation]
) -> Iterator[ObservedRule]:
    """The rules whose checks ran, less those written since, which no agent could have kept."""
    seen, start = seen_in(stored, conversations), recorded_start(stored.project, stored.folder)
    deltas = find_changes(stored, seen.own_files).deltas
    if not deltas or start is None:
        return
    book, dirty = book_for(stored, deltas), dirty_at_handoff(deltas)
    before = int(start.at.timestamp()) - 1  # Within its second, a rule may have come after it.
    newer = {rule.id for each in conversations for rule in each.rules if rule.is_newer}
    with closing(Past(stored.project)) as past:
        for rule in rules_in_change(book, deltas, seen):
            if rule.check is CheckResult.NOT_CHECKED or rule.id in newer:
                continue
            if rule.violations and all(each.file in dirty for each in rule.violations):
                continue  # The person may have written those lines before the hand-off.
            item = book.by_id[rule.id]
            was_given = draft.content_hashes.get(item.id) == item.content_sha256
            if was_given or past.had_rule(item, before):
                yield rule

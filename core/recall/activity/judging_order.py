"""The rows of a draft in the order in which they are worth judging, each with its facts."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from msgspec import Struct

from recall.activity.task_facts import RuleFacts, TaskFacts
from recall.handoff.tasks import HandoffToJudge
from recall.model.evidence import Outcome
from recall.model.observed import CheckResult, Delivered
from recall.outcomes.draft import NEEDS_APPLIED, Judgement, Row

_NO_EVIDENCE = 5


class RowGroup(Struct, frozen=True):
    """A line of the list to judge: one rule, or the sections of one file."""

    id: str
    title: str
    rows: tuple[Row, ...]
    """Empty for a rule that the hand-off lacks and that the history has no place for."""
    facts: RuleFacts | None = None
    sections: tuple["RowGroup", ...] = ()
    """The lines that it folds."""

    @property
    def item_id(self) -> str:
        """The id of its rule, or of the file whose sections it folds."""
        return self.id.removesuffix("#")

    @property
    def judgement(self) -> Judgement | None:
        """What all its rows have. None if they differ."""
        found = {row.judgement for row in self.rows}
        return found.pop() if len(found) == 1 else None

    def takes(self, outcome: Outcome, broken: bool) -> bool:
        """Whether a verdict can be given to all its rows at once.

        That a file did not matter holds for each of its sections. What helped, harmed or was
        broken is one of them, and to count it for all would be filler.
        """
        names_one = broken or outcome in NEEDS_APPLIED
        return self.judgement is not None and not (self.sections and names_one)


def row_groups(handoff: HandoffToJudge, facts: TaskFacts) -> list[RowGroup]:
    """Rows with evidence first, and otherwise as the agent got them."""
    singles = [*_of_draft(handoff, facts), *_outside_draft(handoff, facts)]
    by_file: defaultdict[str, list[RowGroup]] = defaultdict(list)
    for each in singles:
        was_checked = each.facts and each.facts.observed.check is not CheckResult.NOT_CHECKED
        is_section = "#" in each.id and bool(each.rows) and not was_checked
        by_file[each.id.rpartition("#")[0] + "#" if is_section else each.id].append(each)
    groups = (_folded(name, each) if len(each) > 1 else each[0] for name, each in by_file.items())
    return sorted(groups, key=lambda group: _rank(group.facts))


def _of_draft(handoff: HandoffToJudge, facts: TaskFacts) -> Iterator[RowGroup]:
    for row in handoff.draft.rows:
        if row.was_handed_off:
            yield RowGroup(row.item_id, _title(row, handoff), (row,), _facts_of(row.item_id, facts))


def _outside_draft(handoff: HandoffToJudge, facts: TaskFacts) -> Iterator[RowGroup]:
    """The rules that recall did not give, where something was seen of them or said about them."""
    rows = handoff.draft.rows
    given = {f.observed.id for r in rows if r.was_handed_off and (f := facts.rules.get(r.item_id))}
    given |= {row.item_id for row in rows if row.was_handed_off}
    added = {row.item_id: row for row in rows if not row.was_handed_off}
    for name, each in facts.rules.items():
        if name == each.observed.id and _is_worth_a_row(each, given):
            row = added.pop(name, each.row)
            yield RowGroup(name, each.observed.title, (row,) if row else (), each)
    for row in added.values():
        yield RowGroup(row.item_id, _title(row, handoff), (row,), facts.rules.get(row.item_id))


def _is_worth_a_row(facts: RuleFacts, given: Container[str]) -> bool:
    rule = facts.observed
    if rule.id in given or rule.id.rpartition("#")[0] in given:
        return False
    was_seen = rule.delivered is not Delivered.UNKNOWN and not rule.is_muted
    return was_seen or rule.check in (CheckResult.BROKEN, CheckResult.STOPPED)


def _facts_of(item_id: str, facts: TaskFacts) -> RuleFacts | None:
    """A section has the facts of its file, where that is checked as a whole."""
    return facts.rules.get(item_id) or facts.rules.get(item_id.rpartition("#")[0])


def _title(row: Row, handoff: HandoffToJudge) -> str:
    return handoff.titles.get(row.item_id) or row.about.get("title") or row.name


def _folded(name: str, sections: Sequence[RowGroup]) -> RowGroup:
    rows = tuple(row for each in sections for row in each.rows)
    gravest = min((each.facts for each in sections), key=_rank)
    return RowGroup(name, name.partition(":")[2][:-1], rows, gravest, tuple(sections))


def _rank(facts: RuleFacts | None) -> int:
    if facts is None:
        return _NO_EVIDENCE
    rule = facts.observed
    signs = (
        rule.check is CheckResult.BROKEN,
        rule.check is CheckResult.STOPPED,
        rule.delivered in (Delivered.NEVER, Delivered.LATE),
        rule.check is CheckResult.HELD,
        not facts.is_everywhere,
    )
    return signs.index(True) if any(signs) else _NO_EVIDENCE

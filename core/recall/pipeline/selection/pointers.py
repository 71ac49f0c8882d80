"""A lead never widens the scope, but it names the rules that editing its file would bring in."""

from dataclasses import replace

from recall.model.briefing import Decision, Reason
from recall.model.kinds import CONSTRAINT, GUIDANCE, LEAD
from recall.model.task import Task
from recall.pipeline.selection.scope import files_matched
from recall.pipeline.selection.subject import Subject
from recall.text.markdown import code
from recall.text.phrases import listing


def with_pointers(decisions: list[Decision]) -> list[Decision]:
    leads = tuple(d.item.source.file for d in decisions if d.item.kind is LEAD and d.selected)
    if not leads:
        return decisions
    subject = Subject(Task(files=leads))
    covering: dict[str, dict[str, None]] = {}
    for item in (d.item for d in decisions if d.reason is Reason.NO_SCOPE_OVERLAP):
        is_rule = item.kind.judged or item.kind in (GUIDANCE, CONSTRAINT)
        if is_rule and item.inactive is None:
            for name in files_matched(item, subject):
                covering.setdefault(name, {})[item.source.file] = None

    def pointed(decision: Decision) -> Decision:
        item = decision.item
        rules = list(covering.get(item.source.file, ())) if item.kind is LEAD else []
        if not rules:
            return decision
        advice = f". Before you edit it, read {listing(list(map(code, rules)))}"
        why = f"{decision.why}; as a task file it would bring in {listing(rules)}"
        return replace(decision, item=replace(item, content=item.content + advice), why=why)

    return list(map(pointed, decisions))

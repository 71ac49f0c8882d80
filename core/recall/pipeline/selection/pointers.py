"""A lead never widens the scope, but it names the rules that editing its file would bring in."""

from dataclasses import replace

from recall.model.briefing import Decision, Reason
from recall.model.task import Task
from recall.pipeline.selection.prepared_task import PreparedTask
from recall.pipeline.selection.scope import files_matched
from recall.text.markdown import code
from recall.text.phrases import listing


def with_pointers(decisions: list[Decision]) -> list[Decision]:
    """Add to each lead the files of the rules that cover it and are not in the briefing."""
    leads = tuple(d.item.source.file for d in decisions if d.item.kind.suggests_file and d.selected)
    if not leads:
        return decisions
    prepared = PreparedTask(Task(files=leads))
    covering: dict[str, dict[str, None]] = {}
    for item in (d.item for d in decisions if d.reason is Reason.NO_SCOPE_OVERLAP):
        if item.kind.is_rule and item.inactive is None:
            for name in files_matched(item, prepared):
                covering.setdefault(name, {})[item.source.file] = None

    def pointed(decision: Decision) -> Decision:
        item = decision.item
        rules = list(covering.get(item.source.file, ())) if item.kind.suggests_file else []
        if not rules:
            return decision
        advice = f". Before you edit it, read {listing(list(map(code, rules)))}"
        why = f"{decision.why}; as a task file it would bring in {listing(rules)}"
        return replace(decision, item=replace(item, content=item.content + advice), why=why)

    return list(map(pointed, decisions))

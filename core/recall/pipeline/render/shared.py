"""A briefing in the shapes that recall shares with the PHP tool."""

from dataclasses import asdict

from recall.model.briefing import Briefing, Decision, Reason
from recall.model.errors import Diagnostic
from recall.model.evidence import Outcome
from recall.model.item import Fact
from recall.model.kinds import (
    CONSTRAINT,
    GUIDANCE,
    GUIDANCE_PREFIX,
    PRECEDENT,
    REJECTION,
    RETIRED,
    TASK_INPUT,
    WARNING,
)
from recall.model.precedents import covering
from recall.model.task import Task
from recall.pipeline.render.explain import explain, state_of, tokens_of
from recall.text.canonical import JsonObject

_EXCLUDED_USES = {
    GUIDANCE: "excluded_guidance_do_not_apply",
    CONSTRAINT: "excluded_guidance_do_not_apply",
    PRECEDENT: "machine_fact_only",
}


def task_json(task: Task) -> JsonObject:
    overrides = {
        "pins": task.pins,
        "drops": task.drops,
        "budget": task.budget,
        "agent": task.agent,
        "edit_focus": task.edit_focus,
    }
    return {
        "id": task.id,
        "description": task.description,
        "scopes": task.scopes,
        **_task_fields(task),
        **{name: value for name, value in overrides.items() if value},
    }


def task_fact(task: Task) -> Fact:
    payload = {
        "task_id": task.id,
        "goal": task.description,
        "scope": task.scopes,
        "acceptance_criteria": task.acceptance_criteria,
        "governed_run": task.governed_run and asdict(task.governed_run),
        **_task_fields(task),
    }
    authority = "approved_task_input" if task.approved else TASK_INPUT.name
    return Fact(
        f"task.{task.id}",
        "task_context",
        "approved_contract_bound_to_governed_run" if task.governed_run else authority,
        task.source_path,
        task.scopes or task.files,
        payload,
        f"task:{task.id}",
    )


def _task_fields(task: Task) -> JsonObject:
    recipes = {"operating_prompts": list(map(asdict, task.recipes))} if task.recipes else {}
    return {
        "files": task.files,
        "non_goals": task.non_goals,
        "validation": task.validation,
        "status": task.status,
        "revision": task.revision,
        "source_path": task.source_path,
        "tags": task.tags,
        "behavior_anchors": task.behavior_anchors,
        "targets": task.targets,
        **recipes,
    }


def all_facts(briefing: Briefing) -> list[Fact]:
    """The shared format's facts, and one for each other thing that the repository gave."""
    learned = (GUIDANCE, CONSTRAINT, REJECTION, RETIRED, WARNING)
    ours = (
        Fact(
            item.id,
            item.kind.report_name,
            item.authority.name,
            item.source.file,
            decision.files,
            {
                "title": item.title,
                "line": item.source.line,
                "content": item.content,
                "content_sha256": item.content_sha256,
            },
        )
        for decision in briefing.selected()
        if (item := decision.item).fact is None and item.kind not in learned
    )
    return sorted([*briefing.facts, *ours], key=lambda fact: fact.id)


def evaluated(briefing: Briefing) -> list[Decision]:
    """The decisions on guidance and constraints, by id."""
    decisions = (d for d in briefing.decisions if d.item.kind in (GUIDANCE, CONSTRAINT))
    return sorted(decisions, key=lambda decision: decision.item.id)


def evaluation(decision: Decision) -> JsonObject:
    item, about = decision.item, decision.item.learning
    assert about is not None
    is_constraint = item.kind is CONSTRAINT
    ruled_out = decision.reason in (Reason.NO_SCOPE_OVERLAP, Reason.INACTIVE)
    by_scope = is_constraint and decision.reason is not Reason.EXPLICIT
    reason = "constraint_scope" if by_scope and decision.selected else decision.reason.value
    return {
        "guidance_id": item.name,
        "guidance_type": about.type.value,
        "eligible": not ruled_out,
        "selected": decision.selected,
        "selection_reason": reason if decision.selected else None,
        "exclusion_reason": None if decision.selected else reason,
        "task_files": decision.files,
        **({"source_proposal": about.source_proposal} if is_constraint else {}),
    }


def selection_json(briefing: Briefing) -> JsonObject:
    """The fields that the bundle, the report and meta.json have in common."""
    return {
        "selected_guidance": [decision.item.name for decision in briefing.selected(GUIDANCE)],
        "selected_constraints": [
            {
                "id": decision.item.name,
                "engine": about.engine,
                "rule_identifier": about.rule_identifier,
                "source_proposal": about.source_proposal,
            }
            for decision in briefing.selected(CONSTRAINT)
            if (about := decision.item.learning)
        ],
        # The budget trims system.md; the list of what matched stays whole.
        "selected_rejections": [
            d.item.name
            for d in briefing.decisions
            if d.item.kind is REJECTION and (d.selected or d.reason is Reason.OVER_BUDGET)
        ],
        "evaluated_guidance": list(map(evaluation, evaluated(briefing))),
        "warnings": [
            f"{name} was harmful in task {harm.task_id or '?'}: {harm.comment or 'no comment'}"
            for name in _counted(briefing)
            for harm in briefing.tally(GUIDANCE_PREFIX + name).harms
        ],
    }


def outcome_stats(briefing: Briefing) -> JsonObject:
    stats = {}
    for name in _counted(briefing):
        tally = briefing.tally(GUIDANCE_PREFIX + name)
        stats[name] = {
            "selected_count": tally.selected,
            "helpful_count": tally.of(Outcome.HELPFUL),
            "irrelevant_count": tally.of(Outcome.IRRELEVANT),
            "harmful_count": tally.of(Outcome.HARMFUL),
            "violation_detected_count": tally.violations,
        }
    return stats


def _counted(briefing: Briefing) -> list[str]:
    items = [decision.item for decision in evaluated(briefing) if decision.selected]
    proposals = {item.learning.source_proposal for item in items if item.learning}
    return sorted({item.name for item in items} | proposals - {""})


def explain_json(briefing: Briefing, decision: Decision) -> JsonObject:
    item = decision.item
    explanation = explain(decision, briefing.tally(item.id))
    is_guidance = item.kind in (GUIDANCE, CONSTRAINT)
    return {
        "id": item.id,
        "kind": item.kind.report_name,
        "title": item.title,
        "tokens": tokens_of(decision),
        "selected": decision.selected,
        "what": item.name if is_guidance else item.ref or item.title,
        "why": explanation.why,
        "how": explanation.how,
        "authority": item.authority.name,
        "authority_detail": explanation.authority,
        "use": item.use.name
        if decision.selected
        else _EXCLUDED_USES.get(item.kind, "not_in_briefing"),
        "use_detail": explanation.use,
        "state": state_of(decision).value,
        "state_detail": explanation.state,
        "source_ref": item.fact.source_ref if item.fact else item.source.file,
        "line": item.source.line,
        "evidence_ids": [item.fact.id] if item.fact else [],
        **({} if decision.selected else {"why_not": _why_not(briefing, decision)}),
        **({"remedy": decision.remedy} if decision.remedy else {}),
    }


def _why_not(briefing: Briefing, decision: Decision) -> str:
    item = decision.item
    if decision.reason is Reason.COVERED:
        return f"{Reason.COVERED}:{covering(item, briefing.decisions)}"
    if item.kind is PRECEDENT and item.fact and decision.reason is Reason.INACTIVE:
        return str(item.fact.payload["omission_reason"])
    return decision.reason.value


def diagnostic_json(diagnostic: Diagnostic) -> JsonObject:
    place = diagnostic.location
    return {
        "code": diagnostic.code,
        "message": diagnostic.message,
        "file": place.file if place else None,
        "line": place.line if place else None,
        "hint": diagnostic.hint,
    }

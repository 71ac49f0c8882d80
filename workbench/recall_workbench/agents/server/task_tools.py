"""The tools that take a task from its briefing to its outcome. Docstrings are for the agent."""

from contextlib import suppress
from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

import recall
from recall.api.agent_tasks import (
    REVIEW_REPORT,
    AgentJudgement,
    artifact_text,
    readable,
    task_folder,
)
from recall.api.reviewing import review_work
from recall.api.tasks import with_typed_files, without_typed_files
from recall.model import artifacts
from recall.outcomes.draft import Draft, RowKind
from recall_workbench.agents.server import results
from recall_workbench.agents.server.checkouts import Checkout, Checkouts
from recall_workbench.agents.server.clients import client_agent, signature
from recall_workbench.agents.server.prompts import recipe_choices
from recall_workbench.agents.server.results import (
    MAX_LIST_BYTES,
    MAX_RESULT_BYTES,
    fitting,
    notes_on,
)

_TaskId = Annotated[str, Field(description="As brief, a hook or the person gave it")]


class TaskTools:
    def __init__(self, checkouts: Checkouts) -> None:
        self._checkouts = checkouts

    def brief(
        self,
        context: Context,
        description: Annotated[str, Field(description="The task, in a sentence or a few")],
        files: Annotated[
            tuple[str, ...],
            Field(
                description="Files that you expect to change or add, from the repository root. "
                "a.py:12-20 also shows those lines"
            ),
        ] = (),
        targets: Annotated[
            tuple[str, ...],
            Field(description="Symbols to change, as Class.method; adds their callers and tests"),
        ] = (),
        tags: Annotated[tuple[str, ...], Field(description="Tags that select guidance")] = (),
        recipes: Annotated[
            tuple[results.RecipeRequest, ...], Field(description="Ways of working to add")
        ] = (),
        task_id: Annotated[str, Field(description="By default made from the branch or text")] = "",
        budget: Annotated[int | None, Field(ge=1, description="The most tokens to give")] = None,
        not_files: Annotated[
            tuple[str, ...],
            Field(description="Files that the description mentions but the task is not about"),
        ] = (),
        carry_out: Annotated[
            bool, Field(description="Do what the recipes say, in place of writing a prompt")
        ] = False,
    ) -> results.BriefResult:
        """Get this repository's rules, decisions, commands and relevant code for a coding task.

        Call it before your first edit, unless the conversation already has a briefing from recall.
        The files decide which rules apply. It records the state of the work, for review.
        If it is BLOCKED, rules conflict: tell the person, and change no rule to get past it.
        """
        checkout = self._checkouts.of_caller(context)
        project, notes = checkout.project, []
        if not description.strip():
            raise recall.InputError(
                "the task is blank", hint="Say in a sentence what is to be done."
            )
        task = recall.Task(
            id=task_id.strip(),
            description=description,
            tags=tags,
            targets=targets,
            recipes=recipe_choices(project, recipes),
            carry_out=carry_out,
            budget=budget,
            agent=client_agent(context),
        )
        task = without_typed_files(project, with_typed_files(project, task, files), not_files)
        briefed = checkout.tasks.brief(task, checkout.warmup.is_ready())
        rendering, task_id = briefed.written.rendering, briefed.written.folder.name
        if briefed.lacks_code:
            notes.append("The code index is still being built, so this briefing has no code.")
        if briefed.replaced:
            notes.append("This replaces the task's briefing. Review still sees earlier edits.")
        part = results.part_of(rendering.system_md)
        return results.BriefResult(
            task_id=task_id,
            briefing=part.text,
            next_offset=part.next_offset,
            tokens=rendering.tokens,
            artifacts=list(readable(project, task_id)),
            to_judge=_to_judge(checkout.tasks.draft(task_id), notes),
            notes=notes + notes_on(rendering.briefing.diagnostics),
        )

    def review(self, context: Context, task_id: _TaskId) -> results.ReviewResult:
        """Compare what has changed in git since a briefing with what that briefing said.

        Call it before you say that the work is done. It finds rules that the change breaks, rules
        that the briefing lacked, changes outside the scope, and tests that did not change.
        Mend each finding, or tell the person why it stands. It runs no test and approves nothing.
        The findings on a missing outcome and session note are about the steps that follow it.
        """
        project, home = self._checkouts.of_caller(context).project, self._home(context, task_id)
        folder, has_moved = task_folder(home.project, task_id), home.project != project
        # A stored report would pass for a review of the checkout that holds it.
        report, rows = review_work(project, task_id, folder, write=not has_moved).report, []
        notes = list(report.notes)
        if has_moved:
            notes.append(
                f"The task was briefed in {home.project.root}, and is compared with the work in "
                f"{project.root}. Later changes in the first were not reviewed. A file that was "
                "uncommitted there at the briefing counts as changed if it differs here."
            )
        with suppress(recall.InputError):  # The report says so.
            rows = _to_judge(home.tasks.draft(task_id), notes)
        findings, more_findings = fitting(report.findings, MAX_RESULT_BYTES - MAX_LIST_BYTES)
        files, more_files = fitting(report.changed_files or (), MAX_LIST_BYTES)
        if more_findings or more_files:
            whole = "" if has_moved else f" The artifact {REVIEW_REPORT} has all of it."
            notes.append(f"This is cut for length.{whole}")
        return results.ReviewResult(
            status=report.status,
            findings=findings,
            changed_files=None if report.changed_files is None else files,
            to_judge=rows,
            notes=notes,
            checkout=str(project.root),
        )

    def log_outcome(
        self,
        context: Context,
        task_id: _TaskId,
        judgements: Annotated[
            tuple[results.ItemVerdict, ...], Field(description="For items of to_judge")
        ] = (),
        withheld_reason: Annotated[
            str, Field(description="Why you cannot judge the items that you leave out")
        ] = "",
        commit: Annotated[str, Field(description="The hash of the work, if committed")] = (
            "working_tree"
        ),
    ) -> results.LogResult:
        """Record which items of a briefing helped, once the work is over. A task is logged once.

        helpful: you applied it and the work is better for it. harmful: you applied it and it did
        damage. irrelevant: it had no bearing. not_used: it may have mattered, but you did not use
        it. unknown: you looked and cannot tell. Being selected or obeyed is not being helpful.
        The history is shared and permanent. A refusal names what to correct, and logs nothing.
        """
        verdicts = [AgentJudgement(v.item_id, v.outcome, v.applied, v.comment) for v in judgements]
        tasks = self._home(context, task_id).tasks
        logged = tasks.log(task_id, verdicts, withheld_reason, signature(context), commit)
        return results.LogResult(events=len(logged.event_ids), recorded_by=signature(context))

    def read_artifact(
        self,
        context: Context,
        task_id: _TaskId,
        name: Annotated[str, Field(description="Such as validation-plan.md")] = artifacts.SYSTEM,
        offset: Annotated[int, Field(ge=0, description="An earlier result's next_offset")] = 0,
    ) -> results.ArtifactPart:
        """Read a file of a task, a part at a time.

        system.md is the briefing, validation-plan.md names the commands that must pass, and
        selection-report.json says why each item is in or out.
        """
        project = self._home(context, task_id).project
        return results.part_of(artifact_text(project, task_id, name), offset)

    def _home(self, context: Context, task_id: str) -> Checkout:
        """The checkout in which the task was briefed."""
        return self._checkouts.of_task(task_id, self._checkouts.of_caller(context))


def _to_judge(draft: Draft, notes: list[str]) -> list[results.ItemToJudge]:
    rows = (
        results.ItemToJudge(item_id=row.item_id, required=row.kind is RowKind.GUIDANCE)
        for row in draft.rows
        if row.judgement == recall.Judgement()
    )
    kept, rest = fitting(rows, MAX_LIST_BYTES)
    if rest:
        notes.append(f"The artifact {artifacts.DRAFT} has {len(rest):,} more to judge.")
    return kept

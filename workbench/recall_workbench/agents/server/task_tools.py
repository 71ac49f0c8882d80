"""The tools that take a task from its briefing to its outcome. Docstrings are for the agent."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

import recall
from recall.api.arguments import checked
from recall.api.reviewing import review_work
from recall.handoff.tasks import change_draft, stored_request
from recall.handoff.write import Written, hand_off, hand_off_new
from recall.model import artifacts
from recall.outcomes.draft import Draft, RowKind
from recall.outcomes.draft_file import read_draft
from recall.pipeline.task_input import with_named_files
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.project.settings import read_settings
from recall.project.task_files import typed_file
from recall.review.report_files import REPORT_JSON
from recall.text.canonical import JsonObject
from recall_workbench.agents.server import artifacts as served
from recall_workbench.agents.server import results
from recall_workbench.agents.server.clients import client_agent, signature
from recall_workbench.agents.server.prompts import recipe_choices
from recall_workbench.agents.server.results import LIST_CAP, RESULT_CAP, fitting, notes_on
from recall_workbench.agents.server.warmup import IndexWarmup

DEFAULT_BUDGET = 6500
"""Tokens that come to less than one result."""
_TaskId = Annotated[str, Field(description="As brief, a hook or the person gave it")]


class TaskTools:
    def __init__(self, project: Project, warmth: IndexWarmup) -> None:
        self._project, self._warmth = project, warmth
        self._own: dict[str, str] = {}
        """The compilation id of each task that was briefed here."""
        self._began: dict[str, JsonObject] = {}
        """Its first git state, so that briefing again hides no edit from the review."""

    def brief(
        self,
        context: Context,
        description: Annotated[str, Field(description="The task, in a sentence or a few")],
        files: Annotated[
            tuple[str, ...],
            Field(description="Files that you expect to change or add, from the repository root"),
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
    ) -> results.BriefResult:
        """Get this repository's rules, decisions, commands and relevant code for a coding task.

        Call it before your first edit, unless the conversation already has a briefing from recall.
        The files decide which rules apply. It records the state of the work, for review.
        If it is BLOCKED, rules conflict: tell the person, and change no rule to get past it.
        """
        project, notes = self._project, []
        if not description.strip():
            raise recall.InputError(
                "the task is blank", hint="Say in a sentence what is to be done."
            )
        self._require_own(task_id := task_id.strip())
        task = recall.Task(
            id=task_id,
            description=description,
            files=tuple(typed_file(project, name) for name in files),
            tags=tags,
            targets=targets,
            recipes=recipe_choices(project, recipes),
            budget=budget,
            agent=client_agent(context),
        )
        request = checked(recall.Request(with_named_files(project, task)))
        if not self._warmth.is_ready() and not targets:
            request = replace(request, no_code=True)
            notes.append("The code index is still being built, so this briefing has no code.")
        written = self._compiled(request)
        rendering, task_id = written.rendering, written.folder.name
        if task_id in self._own:
            notes.append("This replaces the task's briefing. Review still sees earlier edits.")
        self._own[task_id], self._began[task_id] = written.compilation_id, written.git_state
        part = results.part_of(rendering.system_md)
        return results.BriefResult(
            task_id=task_id,
            briefing=part.text,
            next_offset=part.next_offset,
            tokens=rendering.tokens,
            artifacts=list(served.readable(project, task_id)),
            to_judge=_to_judge(self._draft(task_id), notes),
            notes=notes + notes_on(rendering.briefing.diagnostics),
        )

    def review(self, task_id: _TaskId) -> results.ReviewResult:
        """Compare what has changed in git since a briefing with what that briefing said.

        Call it before you say that the work is done. It finds rules that the changed files bring
        in and the briefing lacked, changes outside the scope, and tests that did not change.
        Mend each finding, or tell the person why it stands. It runs no test and approves nothing.
        The findings on a missing outcome and session note are about the steps that follow it.
        """
        project = self._project
        served.task_folder(project, task_id)
        report, rows = review_work(project, task_id).report, []
        notes = list(report.notes)
        with suppress(recall.InputError):  # The report says so.
            rows = _to_judge(self._draft(task_id), notes)
        findings, more_findings = fitting(report.findings, RESULT_CAP - LIST_CAP)
        files, more_files = fitting(report.changed_files or (), LIST_CAP)
        if more_findings or more_files:
            notes.append(f"This is cut for length. The artifact {REPORT_JSON} has all of it.")
        return results.ReviewResult(
            status=report.status,
            findings=findings,
            changed_files=None if report.changed_files is None else files,
            to_judge=rows,
            notes=notes,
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
        project, draft = self._project, self._draft(task_id)
        folder, judged = served.task_folder(project, task_id), _judgements(draft, judgements)
        is_blank = bool(draft.rows) and all(row.judgement.untouched for row in draft.rows)
        if is_blank and not judged and not withheld_reason.strip():
            hint = "A task is logged once. Give judgements, or a withheld_reason."
            raise recall.Refused("every item is an untouched placeholder", hint=hint)
        request = stored_request(project, folder)
        events = recall.log_outcome(
            self._draft_path(task_id),
            by=signature(context),
            commit=commit,
            judgements=judged,
            withheld_reason=withheld_reason,
            cwd=project.cwd,
            learning_root=request.learning_root if request else None,
        )
        self._began.pop(task_id, None)
        # The workbench shows the draft, so it should say what was logged.
        with suppress(recall.RecallError):
            change_draft(project, folder, [lambda old: _filled(old, judged, withheld_reason)])
        return results.LogResult(events=len(events), recorded_by=signature(context))

    def read_artifact(
        self,
        task_id: _TaskId,
        name: Annotated[str, Field(description="Such as validation-plan.md")] = artifacts.SYSTEM,
        offset: Annotated[int, Field(ge=0, description="An earlier result's next_offset")] = 0,
    ) -> results.ArtifactPart:
        """Read a file of a task, a part at a time.

        system.md is the briefing, validation-plan.md names the commands that must pass, and
        selection-report.json says why each item is in or out.
        """
        return results.part_of(served.artifact_text(self._project, task_id, name), offset)

    def _require_own(self, task_id: str) -> None:
        """Briefing again would replace what the person chose, and the state that review needs."""
        folder = task_id and self._project.output_dir(recall.Request(), task_id)
        taken = folder and any(
            (folder / n).exists() for n in (artifacts.DRAFT, artifacts.DRAFTED_TASK)
        )
        with suppress(recall.InputError):
            taken = taken and self._draft(task_id).compilation_id != self._own.get(task_id)
        if taken:
            hint = "Get it with read_artifact, or use another id."
            raise recall.InputError(f"the task {task_id} already has a briefing", hint=hint)

    def _compiled(self, request: recall.Request) -> Written:
        """Our own budget gives way where the mandatory items need more."""
        if not (request.task.budget or read_settings(Reader(self._project)).budget):
            with suppress(recall.Blocked):
                small = replace(request.task, budget=DEFAULT_BUDGET)
                return self._hand_off(replace(request, task=small), record_block=False)
        return self._hand_off(request, record_block=True)

    def _hand_off(self, request: recall.Request, record_block: bool) -> Written:
        project, now = self._project, datetime.now(UTC)
        if not request.task.id:
            return hand_off_new(project, request, now, record_block=record_block)
        began = self._began.get(request.task.id)
        return hand_off(project, request, now, record_block=record_block, began=began)

    def _draft_path(self, task_id: str) -> Path:
        return served.artifact_path(self._project, task_id, artifacts.DRAFT)

    def _draft(self, task_id: str) -> Draft:
        return read_draft(Reader(self._project), self._draft_path(task_id))


def _to_judge(draft: Draft, notes: list[str]) -> list[results.ItemToJudge]:
    rows = (
        results.ItemToJudge(item_id=row.item_id, required=row.kind is RowKind.GUIDANCE)
        for row in draft.rows
        if row.judgement == recall.Judgement()
    )
    kept, rest = fitting(rows, LIST_CAP)
    notes += [f"The artifact {artifacts.DRAFT} has {len(rest):,} more to judge."] * bool(rest)
    return kept


def _judgements(
    draft: Draft, verdicts: tuple[results.ItemVerdict, ...]
) -> dict[str, recall.Judgement]:
    judged: dict[str, recall.Judgement] = {}
    for verdict in verdicts:
        judgement = recall.Judgement(verdict.outcome, verdict.applied)
        name = verdict.item_id
        if row := draft.row_named(name):
            name, judgement = (
                row.item_id,
                replace(row, judgement=judgement).with_remark(verdict.comment),
            )
            if not row.judgement.untouched and row.judgement != judgement:
                raise recall.Refused(f"{name} has been judged already", hint="Leave it out.")
        if name in judged:
            raise recall.Refused(f"{name} is judged twice", hint="Keep one.")
        judged[name] = judgement
    return judged


def _filled(draft: Draft, judged: dict[str, recall.Judgement], withheld_reason: str) -> Draft:
    rows = tuple(
        replace(row, judgement=judged.get(row.item_id, row.judgement)) for row in draft.rows
    )
    draft = replace(draft, rows=rows)
    return draft.withhold_rest(withheld_reason) if withheld_reason.strip() else draft

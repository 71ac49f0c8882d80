"""The two reviews. Neither prints, runs a command or approves anything."""

import json
from dataclasses import asdict
from pathlib import Path

from msgspec import Struct

from recall.code.index import Progress
from recall.formats.review_report import ReviewFinding, ReviewReport, check_binding, status_of
from recall.project.layout import Project
from recall.review import artifact, prompts, record_checks
from recall.review.comparison import Comparison, compare
from recall.review.records import TaskRecords
from recall.review.told import Told


class CodeReview(Struct, frozen=True):
    path: Path
    """Where the prompt is, or would be written."""
    prompt: str
    findings: tuple[ReviewFinding, ...]
    comparison: Comparison


def review_blindspots(
    project: Project,
    task_id: str,
    output_dir: str | Path | None = None,
    *,
    contract_revision: int | None = None,
    implementation_snapshot: str | None = None,
    write: bool = True,
    progress: Progress | None = None,
) -> ReviewReport:
    """A missing compile is a finding. Raises InputError for a bad argument, or WriteError."""
    check_binding(contract_revision, implementation_snapshot, None)
    records, faults, comparison = _examine(project, task_id, output_dir, progress)
    findings = (*faults, *record_checks.word_findings(records), *comparison.findings)
    report = ReviewReport(
        2,
        task_id,
        status_of(findings),
        findings,
        contract_revision,
        implementation_snapshot,
        comparison.files,
        comparison.notes,
    )
    if write:
        texts = {
            artifact.REPORT_JSON: json.dumps(asdict(report), indent=4, ensure_ascii=False) + "\n",
            artifact.REPORT_MARKDOWN: prompts.report_markdown(report),
            artifact.BLINDSPOT_PROMPT: prompts.blindspot_prompt(records, report, comparison),
        }
        artifact.write_reviews(project, records.told.folder, task_id, texts)
    return report


def review_code(
    project: Project,
    task_id: str,
    output_dir: str | Path | None = None,
    *,
    write: bool = True,
    progress: Progress | None = None,
) -> CodeReview:
    records, faults, comparison = _examine(project, task_id, output_dir, progress)
    folder, prompt = records.told.folder, prompts.code_prompt(records, faults, comparison)
    if write:
        artifact.write_reviews(project, folder, task_id, {artifact.CODE_PROMPT: prompt})
    path = artifact.review_path(folder, task_id, artifact.CODE_PROMPT)
    return CodeReview(path, prompt, (*faults, *comparison.findings), comparison)


def _examine(
    project: Project, task_id: str, output_dir: str | Path | None, progress: Progress | None
) -> tuple[TaskRecords, tuple[ReviewFinding, ...], Comparison]:
    told = Told(project, artifact.task_folder(project, task_id, output_dir))
    records = TaskRecords(told, task_id)
    if faults := tuple(record_checks.faults(records)):
        note = "There is no briefing to compare the work with, so no diff was reviewed."
        return records, faults, Comparison(None, (), (note,))
    return records, (), compare(told, progress)

"""The blind-spot review of the current task, as a list."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from recall.formats.review_report import ReviewFinding, ReviewReport, ReviewSeverity
from recall.model.errors import Location
from recall.model.task import Request
from recall.project.layout import Project
from recall.review import artifact
from recall.review.reviews import review_blindspots
from recall.text.phrases import count
from recall.text.secrets import mask
from recall_workbench.tui.widgets.rows import Column, RowList
from recall_workbench.tui.widgets.text_view import ViewLine, labelled
from recall_workbench.tui.widgets.tones import Tone, content, styled

_SEVERITIES = {
    ReviewSeverity.FAIL: ("✕ fail", Tone.BAD),
    ReviewSeverity.WARN: ("▲ warning", Tone.WARN),
    ReviewSeverity.INFO: ("· note", Tone.MUTED),
}


class TaskReview:
    """The files of `recall review blindspots` for a task. Its methods raise RecallError."""

    def __init__(self, project: Project, request: Request, task_id: str) -> None:
        self._project, self._task_id = project, task_id
        self._output_dir = request.output_dir and project.path(request.output_dir)

    def stored(self) -> ReviewReport | None:
        if not os.path.lexists(self._path(artifact.REPORT_JSON)):
            return None
        return artifact.read_review(self._project, self._task_id, self._output_dir).report

    def write(self) -> None:
        review_blindspots(self._project, self._task_id, self._output_dir)

    def place(self) -> Location:
        return Location(self._project.name(self._path(artifact.REPORT_MARKDOWN)))

    def _path(self, ending: str) -> Path:
        folder = artifact.task_folder(self._project, self._task_id, self._output_dir)
        return artifact.review_path(folder, self._task_id, ending)


class ReviewList(RowList[ReviewFinding]):
    COLUMNS = (Column(9), Column(share=1))
    HELP = (
        "What `recall review blindspots` found when it last compared the work with this task's "
        "hand-off. A report approves nothing."
    )

    report: ReviewReport | None = None

    def cells(self, value: ReviewFinding) -> Sequence[Text]:
        return styled(_SEVERITIES[value.severity]), styled(mask(value.message))

    def present(self, report: ReviewReport | None, problem: str = "") -> None:
        self.report, self.display = report, bool(report or problem)
        order = list(ReviewSeverity).index
        findings = sorted(report.findings, key=lambda each: order(each.severity)) if report else []
        self.show(findings, problem or "No findings, which is no approval.")
        self.border_title = content(f"Review of {report.task_id}" if report else "Review")
        files = report.changed_files if report else None
        self.border_subtitle = "" if files is None else f"{count(len(files), 'file')} changed"

    def lines(self) -> Iterator[ViewLine]:
        if finding := self.current:
            yield labelled("WHAT", mask(f"{finding.message} [{finding.id}]"), Tone.STRONG)
            yield from _under("EVIDENCE", finding.evidence, Tone.CODE)
        yield from _under("NOTES", self.report.notes if self.report else (), Tone.MUTED)


def _under(label: str, texts: Sequence[str], tone: Tone) -> Iterator[ViewLine]:
    return (labelled("" if n else label, mask(text), tone) for n, text in enumerate(texts))

"""The blind-spot review of the current task, as a list."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from recall.api import reviewing
from recall.api.reviewing import ReviewFinding, ReviewReport, ReviewSeverity
from recall.model.errors import Location
from recall.model.task import Request
from recall.project.layout import Project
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
        self._output_dir = project.path(request.output_dir) if request.output_dir else None

    def stored(self) -> ReviewReport | None:
        stored = reviewing.stored_review(self._project, self._task_id, self._folder())
        return stored.report if stored else None

    def write(self) -> None:
        reviewing.review_work(self._project, self._task_id, self._folder())

    def place(self) -> Location:
        paths = reviewing.review_paths(self._folder(), self._task_id)
        return Location(self._project.name(paths.markdown))

    def _folder(self) -> Path:
        return reviewing.review_folder(self._project, self._task_id, self._output_dir)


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
            yield from _labelled_lines("EVIDENCE", finding.evidence, Tone.CODE)
        yield from _labelled_lines("NOTES", self.report.notes if self.report else (), Tone.MUTED)


def _labelled_lines(label: str, texts: Sequence[str], tone: Tone) -> Iterator[ViewLine]:
    return (labelled("" if n else label, mask(text), tone) for n, text in enumerate(texts))

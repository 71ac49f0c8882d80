"""The blind-spot review of the current task, as a list."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from recall.api import reviewing
from recall.api.reviewing import ReviewFinding, ReviewReport, ReviewSeverity
from recall.model.errors import Location, RecallError
from recall.model.task import Request
from recall.project.layout import Project
from recall.text.phrases import count
from recall.text.secrets import mask
from recall_workbench.tui.health.base_list import HealthList
from recall_workbench.tui.widgets.rows import Column
from recall_workbench.tui.widgets.text_view import ViewLine, labelled
from recall_workbench.tui.widgets.tones import Tone, styled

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


class ReviewList(HealthList[ReviewFinding]):
    COLUMNS = (Column(9), Column(share=1))
    HELP = (
        "What `recall review blindspots` found when it last compared the work with this task's "
        "hand-off. A report approves nothing."
    )

    review: ReviewReport | None = None
    _file: Location | None = None
    _problem = ""

    async def read(self, files: TaskReview) -> None:
        """Read the stored review, for the next `present` to show."""
        try:
            self.review, self._problem = await asyncio.to_thread(files.stored), ""
            self._file = await asyncio.to_thread(files.place) if self.review else None
        except RecallError as error:
            self.review, self._problem = None, str(error)

    def all_rows(self) -> Sequence[ReviewFinding]:
        findings = self.review.findings if self.review else ()
        return sorted(findings, key=lambda each: list(ReviewSeverity).index(each.severity))

    def why_empty(self) -> str:
        notes = map(mask, self.review.notes if self.review else ())
        return "\n".join([self._problem or "No findings, which is no approval.", *notes])

    def text_of(self, value: ReviewFinding) -> str:
        return " ".join((value.message, *value.evidence))

    def cells(self, value: ReviewFinding) -> Sequence[Text]:
        return styled(_SEVERITIES[value.severity]), styled(mask(value.message))

    def detail(self, value: ReviewFinding) -> tuple[str, Iterable[ViewLine]]:
        return value.id, (
            labelled("WHAT", mask(value.message), Tone.STRONG),
            *_labelled_lines("EVIDENCE", value.evidence, Tone.CODE),
            *_labelled_lines("NOTES", self.review.notes if self.review else (), Tone.MUTED),
        )

    def rule_of(self, value: ReviewFinding) -> str | None:
        """The rule that the finding names first, by its id or by its check's file."""
        text, rules = self.text_of(value), self.report.rules
        ids = {name: row.id for row in rules for name in (row.id, *row.checked_by) if name in text}
        # One id can be the start of another.
        return ids.get(min(ids, key=lambda name: (text.index(name), -len(name)), default=""))

    def place_of(self, value: ReviewFinding) -> Location | None:
        return self._file

    @property
    def figure(self) -> tuple[str, Tone] | None:
        if self._problem:
            return "✕", Tone.BAD
        return super().figure if self.review else None

    @property
    def caption(self) -> str:
        if self.review is None:
            return ""
        files = self.review.changed_files
        changed = "" if files is None else f", {count(len(files), 'file')} changed"
        return self.review.task_id + changed


def _labelled_lines(label: str, texts: Sequence[str], tone: Tone) -> Iterator[ViewLine]:
    return (labelled("" if n else label, mask(text), tone) for n, text in enumerate(texts))

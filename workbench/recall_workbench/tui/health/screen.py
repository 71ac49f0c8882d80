"""Composes the Health panes. It shows evidence and changes no rule."""

import asyncio
from collections.abc import Iterable
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from recall.api.health import Finding, RuleStats, Severity, rule_stats, run_doctor
from recall.model.errors import Location, RecallError
from recall.text.phrases import count
from recall_workbench.tui.health.lists import (
    FindingList,
    SortedList,
    StatsList,
    finding_lines,
    stats_lines,
)
from recall_workbench.tui.health.review import ReviewList, TaskReview
from recall_workbench.tui.page import PageScreen
from recall_workbench.tui.widgets.filter import Filter
from recall_workbench.tui.widgets.rows import RowList
from recall_workbench.tui.widgets.text_view import TextView, ViewLine

_NO_RULES = (
    "There are no rules here yet, and so no evidence. It comes from the outcomes that you log."
)
_NO_MATCH = "No row matches."


class HealthPage(PageScreen):
    NAME = "health"
    CSS_PATH = "health.tcss"
    AUTO_FOCUS = "FindingList"
    # fmt: off
    BINDINGS = [
        Binding("e", "edit", "Edit", id="health.edit",
                tooltip="Open the row's source at its line in $EDITOR."),
        Binding("s", "sort", "Sort", id="health.sort",
                tooltip="Sort by the next column; a click on a title does so too."),
        Binding("S", "reverse", "Reverse", id="health.reverse", tooltip="Turn the order round."),
        Binding("r", "check", "Check again", id="health.examine",
                tooltip="Check again, after changing a file that no briefing reads."),
        Binding("v", "review", "Review", id="health.review",
                tooltip="Compare the work with this task's hand-off, and write the report."),
        Binding("slash", "filter", "Filter", id="health.filter",
                tooltip="Show only the findings and the rules with these words."),
        Binding("escape", "leave", "Rows", id="health.back",
                tooltip="Go back to the rows, and clear the filter."),
    ]
    # fmt: on

    def __init__(self) -> None:
        super().__init__()
        self.findings = FindingList(classes="pane")
        self.stats = StatsList(classes="pane")
        self.about = TextView(id="about", classes="pane")
        self.review, self._filter = ReviewList(classes="pane"), Filter()
        self._active: RowList[Any] = self.findings
        self._findings: list[Finding] = []
        self._stats: list[RuleStats] = []
        self._no_stats = _NO_RULES

    def panes(self) -> ComposeResult:
        yield from (self._filter, self.findings, self.review, self.stats, self.about)

    def on_mount(self) -> None:
        self.findings.border_title, self.stats.border_title = "Findings", "Evidence"
        self.about.border_title, self.stats.marks_cursor = "Detail", False
        self.review.marks_cursor = False
        for rows in (self.findings, self.stats):
            rows.show((), "Checking …")
        self.session.compiled.subscribe(self, self._check_if_shown)

    def _check_if_shown(self, _: object) -> None:
        if self.is_current:
            self.action_check()

    def on_screen_resume(self) -> None:
        self.action_check()

    @work(exclusive=True)
    async def action_check(self) -> None:
        session = self.session
        project, request = session.project, session.request
        with session.working("checking"):
            await self._read_review()
            try:
                stats = await asyncio.to_thread(rule_stats, project, request)
                self._stats, self._no_stats = stats.rules, _NO_RULES
            except RecallError as error:
                self._stats, self._no_stats = [], str(error)
            self._show_stats()
            try:
                report = await asyncio.to_thread(run_doctor, project, request)
                self._findings = report.findings
            except RecallError as error:
                self._findings = [Finding(Severity.ERROR, error.diagnostic("unreadable"))]
        self._show()
        if not self._findings and self._stats and self.findings.has_focus:
            (self.review if self.review.values else self.stats).focus()

    def _show_stats(self) -> None:
        shown = self._filter.matching(self._stats, lambda s: f"{s.kind} {s.title} {s.id}")
        self.stats.show(shown, _NO_MATCH if self._stats else self._no_stats)
        self.stats.border_title = f"Evidence on {count(len(self._stats), 'rule')}"

    @on(Input.Changed)
    def _show(self) -> None:
        self._show_stats()
        every = self._findings
        shown = self._filter.matching(every, lambda f: f"{f.severity} {f.diagnostic}")
        self.findings.show(shown, _NO_MATCH if every else "✓ Nothing is wrong with the rules.")
        self.findings.border_title = f"Findings {len(every):,}"
        self._describe()

    @property
    def _task_review(self) -> TaskReview:
        return TaskReview(self.session.project, self.session.request, self.session.task.id)

    async def _read_review(self) -> None:
        try:
            self.review.present(await asyncio.to_thread(self._task_review.stored))
        except RecallError as error:
            self.review.present(None, str(error))
        if self._active is self.review and not self.review.display:
            self.set_focus(self.findings)

    @work(group="review", exclusive=True)
    async def action_review(self) -> None:
        if not self.session.handoff.stored:
            self.notify("Hand the task off first: a review compares the work with that.")
            return
        try:
            with self.session.working("reviewing"):
                await asyncio.to_thread(self._task_review.write)
        except RecallError as error:
            self.workbench.report(error, "Not reviewed")
            return
        await self._read_review()
        self.set_focus(self.review)
        self._describe()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "leave":
            return self._filter.display or not self._active.has_focus
        return action not in ("sort", "reverse") or self._active is not self.review

    def action_filter(self) -> None:
        self._filter.open()

    @on(Input.Submitted)
    def _filtered(self) -> None:
        self.set_focus(self.findings if self.findings.values else self.stats)

    def action_leave(self) -> None:
        self._filter.close()
        self.set_focus(self._active)

    @on(RowList.Highlighted)
    def _highlighted(self, event: RowList.Highlighted) -> None:
        self._active = event.rows
        for rows in (self.findings, self.review, self.stats):
            rows.marks_cursor = rows is self._active
            rows.refresh()
        self._describe()

    def _describe(self) -> None:
        row = self._active.current
        lines: Iterable[ViewLine] = self.review.lines() if self._active is self.review else ()
        if isinstance(row, Finding):
            lines = finding_lines(row)
        elif isinstance(row, RuleStats):
            lines = stats_lines(row)
        self.about.show(list(lines))
        self.refresh_bindings()

    @on(RowList.Chosen)
    def action_edit(self) -> None:
        row = self._active.current
        place: Location | None = None
        if isinstance(row, Finding):
            place = row.diagnostic.location
        elif isinstance(row, RuleStats):
            place = row.source
        elif self._active is self.review and self.review.report:
            place = self._task_review.place()
        self.workbench.edit_source(place)

    def action_sort(self) -> None:
        if isinstance(self._active, SortedList):
            self._active.sort_by_next()

    def action_reverse(self) -> None:
        if isinstance(self._active, SortedList):
            self._active.sort_by(self._active.sort_column)

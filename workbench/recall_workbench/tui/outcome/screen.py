"""Composes the Outcome panes, and turns keys into edits of the draft."""

import asyncio
from collections.abc import Callable

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Button, Input, Static

from recall.api.handoffs import HandoffToJudge
from recall.api.judging import MEANINGS, retired_guidance
from recall.model.errors import RecallError
from recall.model.evidence import Outcome
from recall.outcomes.draft import Judgement, Row
from recall.text.phrases import count, listing
from recall_workbench.tui.dialogs.confirm import Ask
from recall_workbench.tui.outcome.log_bar import LogBar
from recall_workbench.tui.outcome.review_pane import ReviewPane
from recall_workbench.tui.outcome.rows import (
    OutcomeRows,
    problem_of,
    progress_of,
    spoken,
    text_of,
    title_of,
)
from recall_workbench.tui.outcome.verdict import VerdictPane
from recall_workbench.tui.page import PageScreen
from recall_workbench.tui.rules.keys import RULE_BINDINGS
from recall_workbench.tui.widgets.banner import Banner
from recall_workbench.tui.widgets.filter import Filter
from recall_workbench.tui.widgets.rows import RowList
from recall_workbench.tui.widgets.text_view import TextView, say
from recall_workbench.tui.widgets.tones import Tone, content, retitle

_KEYS = dict(zip(Outcome, "hixnu", strict=True))
_EDITS = ("log", "judge", "applied", "comment", "withhold", "clear", "remove_retired")
_NEXT_STEPS = "Hand off with {key} under Brief, let the agent work, then say here what helped."
_WITHHOLDING = (
    "They are recorded as shown and not judged, which counts neither for nor against them."
)


class OutcomePage(PageScreen):
    NAME = "outcome"
    CSS_PATH = "outcome.tcss"
    AUTO_FOCUS = ""
    # fmt: off
    BINDINGS = [
        Binding("ctrl+s", "log", "Log", id="outcome.log",
                tooltip="Check the judgements and append them to the history."),
        *(
            Binding(key, f"judge('{outcome}')", spoken(outcome).capitalize(), show=False,
                    id=f"outcome.{outcome}",
                    tooltip=f"{spoken(outcome).capitalize()}. {MEANINGS[outcome]}")
            for outcome, key in _KEYS.items()
        ),
        Binding("a", "applied", "Applied", id="outcome.applied", show=False,
                tooltip="Say whether the agent applied it."),
        Binding("c", "comment", "Comment", id="outcome.comment",
                tooltip="Write what you saw; enter goes on to the next open row."),
        Binding("w", "withhold", "Withhold rest", id="outcome.withhold",
                tooltip="Give one reason for leaving the untouched rows unjudged."),
        Binding("delete,backspace", "clear", "Clear", id="outcome.clear", key_display="del",
                tooltip="Take the row's judgement back."),
        Binding("r", "remove_retired", "Remove retired", id="outcome.remove_retired",
                tooltip="Remove the rows of rules that were retired since the hand-off."),
        Binding("v", "review", "Review", id="outcome.review",
                tooltip="Compare the work with the briefing again, on the whole screen."),
        Binding("slash", "filter", "Filter", id="outcome.filter",
                tooltip="Show only the rows with these words."),
        Binding("escape", "leave", "Rows", id="outcome.back", tooltip="Go back to the rows."),
        *RULE_BINDINGS,
    ]
    # fmt: on

    def __init__(self) -> None:
        super().__init__()
        self.rows = OutcomeRows(classes="pane")
        self.given = TextView(id="given", classes="pane")
        self.verdict = VerdictPane(self.workbench.key_for)
        self.review = ReviewPane(self.session, self.workbench.key_for("outcome.review"))
        self.banner, self._filter = Banner(), Filter()
        self.log_bar = LogBar(self.session)
        self._actions: object = None
        self._given: object = None
        self._refused: str | None = None
        """The row at which logging was last refused."""

    def panes(self) -> ComposeResult:
        yield self.banner
        with Vertical(id="nothing"):
            yield Static(id="why-nothing")
            yield Horizontal(Button("Open an earlier task", id="pick", compact=True))
        with Vertical(id="editor"):
            yield self._filter
            with Horizontal(id="columns"):
                yield Vertical(self.rows, self.review, id="whole")
                yield Vertical(self.given, self.verdict, id="row")
            yield self.log_bar

    @property
    def stored(self) -> HandoffToJudge | None:
        return self.session.handoff.stored

    def rule_at_cursor(self) -> str | None:
        return self.rows.current.item_id if self.rows.current else None

    def on_mount(self) -> None:
        self.given.border_subtitle = "as handed off"
        self.session.handoff.changed.subscribe(self, lambda _: self._show())
        self.session.compiled.subscribe(self, lambda _: self._look_around())

    def on_screen_resume(self) -> None:
        self._show()
        self._look_around()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "leave":
            return bool(self.stored) and (self._filter.display or not self.rows.has_focus)
        if action in ("filter", "review"):
            return bool(self.stored) and not self.is_typing
        if action == "remove_retired" and not self.rows.retired:
            return False
        if action in _EDITS and self.maximized is self.review:
            return False  # The row that they would change is out of sight.
        return action not in _EDITS or (self.stored is not None and not self.stored.logged)

    @work(exclusive=True, group="look")
    async def _look_around(self) -> None:
        """Review the work, and ask git for the signature and the rules what was retired since."""
        if not self.is_current:
            return
        self.review.check()
        await self.log_bar.prefill()
        stored, session, retired = self.stored, self.session, set[str]()
        if stored and not stored.logged:
            try:
                retired = await asyncio.to_thread(
                    retired_guidance, session.project, stored.draft, session.request.learning_root
                )
            except RecallError:
                return  # The banner has it, since the compile fails too.
        if not self.app.is_running:
            return
        self.rows.retired = retired
        self._show()

    @on(Input.Changed, "Filter")
    def _show(self) -> None:
        stored, session = self.stored, self.session
        self._show_banner()
        self.query_one("#editor").display = stored is not None
        self.query_one("#nothing").display = stored is None
        self.rows.handoff = stored
        self.review.follow()
        every = stored.draft.rows if stored else ()
        shown = self._filter.matching(every, self.rows.searchable)
        self.rows.show(
            shown, "No row matches." if every else "The agent was given nothing to judge."
        )
        if stored is None:
            key = self.workbench.key_for("app.hand_off")
            headline = (f"Nothing is handed off for {session.task.id} yet.\n\n", Tone.STRONG)
            advice = (_NEXT_STEPS.format(key=key), Tone.MUTED)
            self.query_one("#why-nothing", Static).update(content(headline, advice))
        else:
            self.log_bar.display = not stored.logged
            retitle(self.rows, progress_of(stored))
            self._show_row()
        if self.focused not in self.focus_chain:
            (self.rows if stored else self.query_one("#pick")).focus()
        # The footer is slow to rebuild, and this runs for each letter of a comment.
        actions = (stored is None, stored and stored.logged, bool(self.rows.retired))
        if actions != self._actions:
            self._actions = actions
            self.refresh_bindings()

    def _show_banner(self) -> None:
        if error := self.session.handoff.error:
            self.banner.show_error(error)
        elif self.stored and (gone := sorted(self.rows.retired)):
            key = self.workbench.key_for("outcome.remove_retired")
            self.banner.show_notice(
                f"Retired since the hand-off: {listing(gone)}. Press {key} to remove its row."
            )
        else:
            self.banner.clear()

    @on(RowList.Highlighted)
    def _show_row(self) -> None:
        stored, row = self.stored, self.rows.current
        self.query_one("#row").display = row is not None
        if stored is None or row is None:
            return
        if self._given != (given := (stored.draft.compilation_id, row.item_id)):
            self._given = given
            self.given.border_title = content(title_of(row, stored))
            self.given.show(text_of(row, stored))
        problem = problem_of(row, stored.draft) if row.item_id == self._refused else None
        self.verdict.present(
            row,
            stored.draft.withheld_reason,
            f"Not logged yet. This row {problem}." if problem else "",
            stored.logged,
        )

    def _amend(self, change: Callable[[Row], Judgement]) -> None:
        if row := self.rows.current:
            self.session.handoff.edit(lambda draft: draft.amend(row.item_id, change))

    def action_judge(self, name: str) -> None:
        outcome = Outcome(name)
        self._amend(lambda row: row.with_verdict(outcome))
        if outcome is Outcome.NOT_USED:
            self._next_open_row()
        else:
            self.verdict.ask_about(outcome)
            self.action_comment()

    def action_applied(self) -> None:
        applied = bool(self.rows.current and self.rows.current.judgement.applied)
        self._amend(lambda row: row.with_applied(not applied))

    def action_clear(self) -> None:
        self._amend(lambda _: Judgement())

    @on(RowList.Chosen)
    def action_comment(self) -> None:
        if self.rows.current:
            self.set_focus(self.verdict.comment)
            self.verdict.comment.action_end()

    @on(Input.Changed, "VerdictPane Input")
    def _commented(self, event: Input.Changed) -> None:
        self._amend(lambda row: row.with_remark(event.value))

    @on(Input.Submitted, "VerdictPane Input")
    def _next_open_row(self) -> None:
        if (stored := self.stored) and self.rows.values:
            self._show()
            rows, here = self.rows.values, self.rows.cursor
            following = (rows[(here + step) % len(rows)] for step in range(len(rows)))
            row = next((row for row in following if problem_of(row, stored.draft)), None)
            if row is rows[here]:
                self._refused = row.item_id
                self._show_row()
                return
            self.set_focus(self.rows)
            if row:
                self.rows.go_to(row.item_id)

    def action_review(self) -> None:
        if self.maximized is self.review:
            self.action_leave()
        else:
            self.review.check()
            self.minimize()
            self.maximize(self.review, container=False)
            self.set_focus(self.review)

    def action_filter(self) -> None:
        self._filter.open()

    @on(Input.Submitted, "Filter")
    def _filtered(self) -> None:
        self.set_focus(self.rows)

    def action_leave(self) -> None:
        self.minimize()
        if not self.verdict.comment.has_focus:
            self._filter.close()
        super().action_leave()

    def action_remove_retired(self) -> None:
        gone, self.rows.retired = set(self.rows.retired), ()
        self.session.handoff.edit(lambda draft: draft.without(gone))

    @on(Button.Pressed, "#pick")
    def _pick(self) -> None:
        self.workbench.action_pick_task()

    def on_banner_clicked(self) -> None:
        if self.rows.retired:
            self.action_remove_retired()

    @on(Button.Pressed, "#withhold")
    def action_withhold(self) -> None:
        if (stored := self.stored) is None:
            return
        number = sum(row.judgement.untouched for row in stored.draft.rows)
        if not number:
            self.notify("Every row has a judgement already.")
            return

        def withhold(reason: str | None) -> None:
            if reason:
                self.session.handoff.edit(lambda draft: draft.withhold_rest(reason))

        title, hint = f"Withhold {count(number, 'untouched row')}", "Why can you not judge them?"
        question = Ask(title, say(_WITHHOLDING), "Withhold", stored.draft.withheld_reason, hint)
        self.app.push_screen(question, withhold)

    def action_log(self) -> None:
        self.log_bar.submit()

    @on(LogBar.Refused)
    def _go_to_problem(self, event: LogBar.Refused) -> None:
        self._refused = event.problem.item_id
        self._filter.close()
        self._show()
        self.rows.focus().go_to(self._refused)
        self.app.clear_notifications()
        row, stored = self.rows.current, self.stored
        if not (row and stored and row.item_id == self._refused and problem_of(row, stored.draft)):
            self.notify(f"{event.problem.message}.", title="Not logged", severity="warning")

"""A proposed rule on the Memory screen: its file, what history says of it, and accepting it."""

import asyncio
from collections.abc import Iterator

from textual import work

from recall.api import rules
from recall.api.rules import ProposedRule, RuleEdit
from recall.model.errors import RecallError
from recall.text.secrets import mask
from recall_workbench.tui.base_app import BaseApp
from recall_workbench.tui.dialogs.confirm import Confirm
from recall_workbench.tui.rules.edit_lines import edit_lines
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.diff_lines import unified_diff_lines
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, say
from recall_workbench.tui.widgets.tones import Tone

_REJECTION = "It is set aside, and the same text cannot be proposed again."


class _Outdated(Exception):
    """Stops a walk through history once the cursor is on another row."""


def rule_lines(rule: ProposedRule) -> Iterator[ViewLine]:
    """The file that accepting it would add."""
    yield from say(rule.listed.name, Tone.STRONG)
    added = (f"+{line}" for line in mask(rule.content).splitlines())
    yield from unified_diff_lines("\n".join(added))


class RuleHistoryPane(TextView):
    """What recent commits say of one proposed rule. It is worked out off the UI thread."""

    BORDER_TITLE = "History"

    def __init__(self, session: Session) -> None:
        super().__init__(id="history", classes="pane")
        self._session = session
        self._rule: ProposedRule | None = None
        self._tried: dict[ProposedRule, RuleEdit] = {}
        self._trying = asyncio.Lock()

    def follow(self, rule: ProposedRule | None) -> None:
        self.display = rule is not None
        if rule != self._rule:
            self._rule = rule
            if rule:
                self.show(say("Trying it on recent commits …", Tone.MUTED))
                self._show_history(rule)

    def forget(self) -> None:
        """The rules have changed, so each proposal is to be tried again."""
        self._tried.clear()
        self._rule = None

    async def acceptance(self, rule: ProposedRule, while_shown: bool = False) -> RuleEdit:
        """The edit that accepts it. Raises RecallError if it cannot be accepted as it is."""
        async with self._trying:
            if rule not in self._tried:
                self._tried[rule] = await asyncio.to_thread(self._try, rule, while_shown)
            return self._tried[rule]

    def _try(self, rule: ProposedRule, while_shown: bool) -> RuleEdit:
        def stop_if_outdated(done: int, total: int) -> None:
            if while_shown and (rule != self._rule or not self.is_attached):
                raise _Outdated

        session = self._session
        return rules.accept_rule(
            session.project, session.request, rule.listed.name, stop_if_outdated
        )

    @work(exclusive=True)
    async def _show_history(self, rule: ProposedRule) -> None:
        try:
            edit = await self.acceptance(rule, while_shown=True)
        except _Outdated:
            return
        except RecallError as error:
            self.show(say(mask(f"✕ It cannot be accepted as it is: {error}"), Tone.BAD))
            return
        has_commits = edit.history is not None and edit.history.commits > 0
        lines = [] if has_commits else say("There are no commits to try it on.", Tone.MUTED)
        self.show(lines + edit_lines(RuleEdit([], edit.done, edit.notes, edit.history)))


async def accept(app: BaseApp, history: RuleHistoryPane, rule: ProposedRule) -> RuleEdit | None:
    """Ask, with the diff that will be written, since a rule can deny an agent's calls."""
    with app.keys_held(), app.session.working("trying the rule"):
        edit = await history.acceptance(rule)
    if await app.push_screen_wait(Confirm("Accept the rule?", edit_lines(edit), "Accept")):
        await asyncio.to_thread(rules.apply_edit, app.session.project, edit)
        return edit
    return None


async def reject(app: BaseApp, rule: ProposedRule) -> RuleEdit | None:
    project, name = app.session.project, rule.listed.name
    edit = rules.reject_rule(project, name)
    text = [*say(name, Tone.STRONG), *say(f"\n{_REJECTION}")]
    if await app.push_screen_wait(Confirm("Reject the rule?", text, "Reject")):
        await asyncio.to_thread(rules.apply_edit, project, edit)
        return edit
    return None

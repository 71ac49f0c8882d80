"""What pages and dialogs can ask of the application. It imports none of the pages."""

import asyncio
import subprocess
from collections.abc import Iterator
from typing import Any

from textual import work
from textual.app import SuspendNotSupported
from textual.binding import Binding

from recall.api.handoffs import HandoffToJudge, start_before_work
from recall.model import artifacts
from recall.model.errors import InputError, Location, RecallError
from recall.model.task import Request
from recall.project.layout import Project
from recall.text.phrases import listing, one_line, printable
from recall.text.secrets import mask
from recall_workbench import user_config
from recall_workbench.clipboard import copy_to_system
from recall_workbench.tui.dialogs.replace_handoff import ReplaceHandoff, Start
from recall_workbench.tui.editor import editor_command
from recall_workbench.tui.keys import NO_KEY, KeyAction
from recall_workbench.tui.session import Session
from recall_workbench.tui.type_ahead import TypeAheadApp
from recall_workbench.tui.widgets.text_view import say

PAGES = {
    "brief": "Write the task, and review what is in and out.",
    "recipes": "Add a way of working to the briefing.",
    "outcome": "Judge what the agent was given, and log it.",
    "memory": "Review proposed memories, and look past decisions up.",
    "health": "See the faults in the rules, and which rules earn their tokens.",
    "activity": "Follow what agents were given, and what they did.",
}
"""The main screens, in the order of their keys. Page NAME is `NamePage` in NAME/screen.py."""
ALL_PAGES = (*PAGES, "files")
"""The file browser has no tab: it opens from Brief."""

_BRIEFING_CHANGED = (
    "The briefing has changed since it was handed off, and that hand-off is not logged yet.\n\n"
    "An outcome must judge what the agent really got, so replace it only if the agent gets this "
    "one too. Judgements of unchanged rows are kept."
)
_SAME_BRIEFING = "This briefing has been handed off before, and is not logged yet."
_ID_TAKEN = (
    '{id} is another task, handed off and not logged yet: "{about}"\n\n'
    "To keep it, cancel and give this task an id of its own."
)


def _why_not_ready(session: Session) -> str:
    if session.error:
        return "Mend what the banner names first."
    blank = not (session.task.description.strip() or session.task.files)
    return "Describe the task, or add a file, first." if blank else session.field_problem


class BaseApp(TypeAheadApp):
    """The session, and the services that several pages share. `Workbench` adds the pages."""

    def __init__(self, project: Project, request: Request) -> None:
        super().__init__()
        self.session = Session(self, project, request)
        self._config = user_config.UserConfig()

    @property
    def actions(self) -> Iterator[KeyAction]:
        """Every action that has a key: the global ones, then each page's."""
        raise NotImplementedError

    def key_for(self, action_id: str) -> str:
        """The key of an action as it is shown, after the user's config."""
        binding = next(action.binding for action in self.actions if action.id == action_id)
        key = self._config.keys.get(action_id, binding.key).split(",")[0].strip()
        return self.get_key_display(binding.with_key(key))

    def get_key_display(self, binding: Binding) -> str:
        """An action that has lost its key to the user's keymap is still in the palette."""
        if binding.key.startswith(NO_KEY):
            return self.key_for("app.commands")
        return super().get_key_display(binding)

    def notify(self, message: str, **options: Any) -> None:
        """Messages quote the repository, so they are never markup."""
        options["markup"] = False
        super().notify(printable(mask(message)), **options)

    def report(self, error: RecallError, title: str = "") -> None:
        """Show an error as a notification."""
        text = str(error)
        text = text if error.location else text[0].upper() + text[1:]
        self.notify(text, title=title, severity="error", timeout=10)

    async def action_open(self, page: str) -> None:
        self.clear_notifications()
        await self.switch_mode(page)

    def choose_agent(self, agent: str | None) -> None:
        """The agent that gets this task's briefing, and those of the person's next tasks."""
        session = self.session
        if agent == session.task.agent or session.refuses_edits():
            return
        session.edit(agent=agent)
        session.usual_agent = agent
        try:
            user_config.remember("agent", agent)
        except RecallError as error:
            self.report(error, "The agent is not remembered")

    def action_pick_task(self) -> None:
        from recall_workbench.tui.dialogs.picker import TaskPicker

        self.push_screen(TaskPicker(self.session))

    @work(group="hand-off")
    async def hand_off(self) -> None:
        session = self.session
        if session.indexer.progress:
            self.notify("It will be handed off when the code index is ready.", timeout=4)
        waiting = RecallError("the hand-off was still waiting for the code index")
        session.unsaved.append(waiting)
        await session.settled()
        session.unsaved.remove(waiting)
        if reason := _why_not_ready(session):
            self.notify(reason, title="Not handed off", severity="error")
            return
        await session.handoff.reload()
        session.name_after_sentence()
        await session.settled()
        stored, keep_start = session.handoff.stored, None
        try:
            if stored and not stored.logged:
                if (start := await self._ask_to_replace(stored)) is None:
                    return
                keep_start = start is Start.KEEP
            written = await session.hand_off(keep_start)
        except RecallError as error:
            self.report(error, "Not handed off")
            return
        path = session.project.shown(written.folder / artifacts.SYSTEM)
        copied = await self.copy(written.rendering.system_md)
        afterwards = f"After the work, log the outcome under {self.key_for('app.outcome')}."
        self.clear_notifications()
        self.notify(f"{path}\n{copied} {afterwards}", title="Handed off", timeout=8)
        if left_out := sorted(session.incomplete_recipes):
            message = f"{listing(left_out)} is not in it: an argument is missing or wrong."
            self.notify(message, severity="warning", timeout=8)

    async def _ask_to_replace(self, stored: HandoffToJudge) -> Start | None:
        """None if the person cancels. Nobody is asked if nothing at all would be lost."""
        session = self.session
        start = await asyncio.to_thread(start_before_work, session.project, stored.folder)
        if not (start or session.differs):
            return Start.KEEP
        text, usual = _BRIEFING_CHANGED if session.differs else _SAME_BRIEFING, Start.KEEP
        theirs = stored.page.description if stored.page else ""
        if session.id_is_taken and session.differs and theirs != mask(session.task.description):
            text = _ID_TAKEN.format(id=session.task.id, about=one_line(theirs, 200))
            usual = Start.AFRESH
        question = ReplaceHandoff(say(text), usual, start.in_words if start else "")
        return await self.push_screen_wait(question)

    async def copy(self, text: str) -> str:
        """Copy through the terminal and a system tool. Returns a sentence on how that went."""
        self.copy_to_clipboard(text)
        if await asyncio.to_thread(copy_to_system, text):
            return "It is on the clipboard."
        return "The terminal was asked to copy it."

    def edit_source(self, location: Location | None) -> None:
        """Open the file at its line in the user's editor."""
        project = self.session.project
        try:
            if location is None or not project.path(location.file).is_file():
                raise InputError("there is no file to open for this")
            command = editor_command(project.path(location.file), location.line)
            try:
                with self.suspend():
                    subprocess.run(command, check=False)
            except SuspendNotSupported:
                subprocess.run(command, check=False)
        except OSError as error:
            self.notify(f"The editor did not start: {error.strerror}.", severity="error")
        except RecallError as error:
            self.report(error)

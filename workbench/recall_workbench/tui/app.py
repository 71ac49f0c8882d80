"""The application: its pages, its global keys, and what several pages can ask for."""

import asyncio
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from textual import work
from textual.app import SuspendNotSupported, SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.theme import Theme

from recall.model import artifacts
from recall.model.errors import InputError, Location, RecallError
from recall.model.task import Request
from recall.project.layout import Project
from recall.text.phrases import did_you_mean, listing, one_line, printable
from recall.text.secrets import mask
from recall_workbench import user_config
from recall_workbench.clipboard import copy_to_system
from recall_workbench.tui import palette
from recall_workbench.tui.dialogs.confirm import Confirm
from recall_workbench.tui.editor import editor_command
from recall_workbench.tui.keys import KeyAction, actions_of, checked_keymap
from recall_workbench.tui.pages import PAGES, new_page, page_class
from recall_workbench.tui.session import Session
from recall_workbench.tui.themes import load_themes
from recall_workbench.tui.type_ahead import TypeAheadApp
from recall_workbench.tui.widgets.page import PageScreen
from recall_workbench.tui.widgets.text_view import say

_REPLACING = (
    "The briefing has changed since it was handed off, and that hand-off is not logged yet.\n\n"
    "An outcome must judge what the agent really got, so replace it only if the agent gets this "
    "one too. Judgements of unchanged rows are kept."
)
_ANOTHER = (
    '{id} is another task, handed off and not logged yet: "{about}"\n\n'
    "To keep it, cancel and give this task an id of its own."
)


def _not_ready(session: Session) -> str:
    if session.error:
        return "Mend what the banner names first."
    blank = not (session.task.description.strip() or session.task.files)
    return "Describe the task, or add a file, first." if blank else session.field_problem


class Workbench(TypeAheadApp):
    TITLE = "recall"
    CSS_PATH = "app.tcss"
    MODES = {name: partial(new_page, name) for name in PAGES}
    DEFAULT_MODE = "brief"
    # fmt: off
    BINDINGS = [
        *(
            Binding(str(number), f"open('{name}')", f"Go to {name.capitalize()}",
                    id=f"app.{name}", show=False, tooltip=about)
            for number, (name, about) in enumerate(PAGES.items(), 1)
        ),
        Binding("ctrl+o", "pick_task", "Tasks", id="app.tasks", show=False,
                tooltip="Reopen an earlier task."),
        Binding("ctrl+n", "new_task", "New task", id="app.new_task", show=False,
                tooltip="Start another task; this one is kept."),
        Binding("z", "zoom", "Zoom", id="app.zoom", show=False,
                tooltip="Give the focused pane the whole screen, or give it back."),
        Binding("ctrl+p", "command_palette", "Commands", id="app.commands", priority=True,
                tooltip="Search every action."),
        Binding("question_mark,f1", "help", "Help", id="app.help",
                tooltip="Show every key."),
        Binding("ctrl+q", "quit", "Quit", id="app.quit", show=False, priority=True,
                tooltip="Leave; the task and the judgements are saved."),
    ]
    # fmt: on

    def __init__(self, project: Project, request: Request) -> None:
        super().__init__()
        self.session = Session(self, project, request)
        self._problems: list[RecallError] = []
        self._config = self._read_config()
        self.scroll_sensitivity_y = 1.0

    @property
    def actions(self) -> Iterator[KeyAction]:
        yield from actions_of(None, self.BINDINGS)
        for name in PAGES:
            yield from actions_of(name, page_class(name).BINDINGS)

    def on_load(self) -> None:
        # From Python 3.12, Textual starts tasks eagerly. A mode's first screen is then mounted
        # before it is on the stack, which crashes an Input.
        asyncio.get_running_loop().set_task_factory(None)
        self.set_keymap(self._config.keys)

    def on_mount(self) -> None:
        self.session.start()
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        for problem in self._problems:
            self.report(problem, "Your settings")

    def on_unmount(self) -> None:
        self.session.stop()

    def notify(self, message: str, **options: Any) -> None:
        """Messages quote the repository, so they are never markup."""
        options["markup"] = False
        super().notify(printable(mask(message)), **options)

    def report(self, error: RecallError, title: str = "") -> None:
        text = str(error)
        text = text if error.location else text[0].upper() + text[1:]
        self.notify(text, title=title, severity="error", timeout=10)

    def key_for(self, action_id: str) -> str:
        binding = next(action.binding for action in self.actions if action.id == action_id)
        key = self._config.keys.get(action_id, binding.key).split(",")[0].strip()
        return self.get_key_display(binding.with_key(key))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        return palette.commands(self)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in ("command_palette", "open") or isinstance(self.screen, PageScreen)

    async def perform(self, action: KeyAction) -> None:
        if action.page:
            await self.switch_mode(action.page)
        page = self.screen
        if action.page and isinstance(page, PageScreen) and page.is_typing:
            page.action_leave()
        if not await self.run_action(action.binding.action, page if action.page else self):
            self.notify(f"{action.binding.description} has nothing to act on here.")

    async def action_open(self, page: str) -> None:
        self.clear_notifications()
        await self.switch_mode(page)

    def action_help_quit(self) -> None:
        """Textual binds ctrl+c to this. Nothing is lost by leaving, so it leaves."""
        self.exit()

    def action_help(self) -> None:
        from recall_workbench.tui.dialogs.help import Help

        self.push_screen(Help(self))

    def action_zoom(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        elif isinstance(self.screen, PageScreen) and (pane := self.screen.focused_pane):
            self.screen.maximize(pane, container=False)

    async def action_new_task(self) -> None:
        self.session.new_task()
        await self.switch_mode("brief")
        await self.run_action("write_task", self.screen)

    def action_pick_task(self) -> None:
        from recall_workbench.tui.dialogs.picker import TaskPicker

        self.push_screen(TaskPicker(self.session))

    @work(group="hand-off")
    async def hand_off(self) -> None:
        session = self.session
        if session.indexer.progress:
            self.notify("It will be handed off when the code index is ready.", timeout=4)
        session.unsaved.append(
            waiting := RecallError("the hand-off was still waiting for the code index")
        )
        await session.settled()
        session.unsaved.remove(waiting)
        if reason := _not_ready(session):
            self.notify(reason, title="Not handed off", severity="error")
            return
        await session.handoff.reload()
        session.name_after_sentence()
        await session.settled()
        stored = session.handoff.stored
        if stored and not stored.logged and session.differs:
            theirs = one_line(stored.page.description, 200) if stored.page else ""
            text = (
                _ANOTHER.format(id=session.task.id, about=theirs)
                if session.id_is_taken
                else _REPLACING
            )
            if not await self.push_screen_wait(
                Confirm("Replace the hand-off?", say(text), "Replace")
            ):
                return
        try:
            written = await session.hand_off()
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

    async def copy(self, text: str) -> str:
        """Copy in both ways, and say how sure we are."""
        self.copy_to_clipboard(text)
        if await asyncio.to_thread(copy_to_system, text):
            return "It is on the clipboard."
        return "The terminal was asked to copy it."

    def edit_source(self, location: Location | None) -> None:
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

    def _read_config(self) -> user_config.UserConfig:
        for theme in load_themes():
            if isinstance(theme, Theme):
                self.register_theme(theme)
            else:
                self._problems.append(theme)
        try:
            settings = user_config.read_config()
        except RecallError as error:
            self._problems.append(error)
            settings = user_config.UserConfig()
        keys, problems = checked_keymap(settings.keys, [*self.actions] if settings.keys else [])
        self._problems += problems
        known = settings.theme in self.available_themes
        self.theme = self._remembered_theme = settings.theme if known else user_config.DEFAULT_THEME
        if not known:
            hint = did_you_mean(settings.theme, self.available_themes)
            place = Location(str(user_config.config_path()))
            self._problems.append(InputError(f"there is no theme '{settings.theme}'", place, hint))
        return replace(settings, keys=keys)

    def _remember_theme(self, theme: Theme) -> None:
        if theme.name != self._remembered_theme:
            self._remembered_theme = theme.name
            try:
                user_config.remember_theme(theme.name)
            except RecallError as error:
                self.report(error, "The theme is not remembered")

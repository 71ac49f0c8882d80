"""Composes the file browser's panes and routes their messages."""

import asyncio
from collections.abc import Sequence

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from recall.api.browsing import FileTree, Holding, TaskContents
from recall.model.errors import Location
from recall.model.task import LineRange, Task
from recall.text.phrases import count
from recall_workbench.tui.files.held import HeldList
from recall_workbench.tui.files.preview import FilePreview
from recall_workbench.tui.files.tree import FileRows
from recall_workbench.tui.page import PageScreen
from recall_workbench.tui.widgets.banner import Banner
from recall_workbench.tui.widgets.fuzzy import best_matches
from recall_workbench.tui.widgets.rows import RowList
from recall_workbench.tui.widgets.tones import content

MAX_MATCHES = 500
MAX_ADDED_AT_ONCE = 200
_FILES_REVEALED = 12
"""On opening, the folders of this many task files are opened."""


class PathFilter(Input):
    BINDINGS = [
        Binding("down", "screen.move(1)", "Down", show=False),
        Binding("up", "screen.move(-1)", "Up", show=False),
    ]


class TreePane(Vertical):
    ALLOW_MAXIMIZE = True
    HELP = FileRows.HELP


class FilesPage(PageScreen):
    NAME = "files"
    CSS_PATH = "files.tcss"
    AUTO_FOCUS = "#tree"
    # fmt: off
    BINDINGS = [
        Binding("space", "flip", "Add/remove", id="files.toggle",
                tooltip="Add the folder, file, function or lines to the task, or take them out."),
        Binding("slash", "filter", "Filter", id="files.filter",
                tooltip="Find paths by a few of their letters."),
        Binding("v", "select", "Lines", id="files.select",
                tooltip="Start a range of lines in the preview, or give it up."),
        Binding("p", "pin", "Whole", id="files.pin",
                tooltip="Pin the file, so that the briefing has all of it; or take that back."),
        Binding("A", "add_all", "Add all", id="files.add_all", show=False,
                tooltip="Add each file of the folder, or each that matches; again, remove them."),
        Binding("u,ctrl+z", "undo", "Undo", id="files.undo", show=False,
                tooltip="Take back the last thing that was added or removed."),
        Binding("e", "edit", "Edit", id="files.edit", show=False,
                tooltip="Open the file at the cursor's line in $EDITOR."),
        Binding("escape", "back", "Back", id="files.back",
                tooltip="Leave the selection, the preview or the filter, and then the browser."),
        Binding("ctrl+t", "app.open('brief')", "Close", id="files.close", show=False,
                tooltip="Go back to Brief at once."),
        Binding("ctrl+s", "hand_off", "Hand off", id="app.hand_off", show=False,
                tooltip="Write the artifacts and copy the briefing for the agent."),
    ]
    # fmt: on

    def __init__(self) -> None:
        super().__init__()
        self._contents = self._task_contents()
        self.rows = FileRows(self._contents)
        self.preview = FilePreview(self._contents, self.workbench.key_for)
        self.held = HeldList(self._contents)
        self.banner = Banner()
        placeholder = f"{self.workbench.key_for('files.filter')} to filter"
        self.filter = PathFilter(placeholder=placeholder, compact=True)
        self._tree_pane = TreePane(self.filter, self.rows, id="tree-pane", classes="pane")
        self._revealed: set[str] = set()
        self._came_with_lines: set[str] = set()
        """The files that were added only for a range, and so leave with their last one."""

    def panes(self) -> ComposeResult:
        yield self.banner
        yield Horizontal(self._tree_pane, self.preview, id="columns")
        yield self.held

    def on_mount(self) -> None:
        for signal in (self.session.task_changed, self.session.compiled):
            signal.subscribe(self, self._follow)
        self.session.task_opened.subscribe(self, self._start_afresh)

    def on_screen_resume(self) -> None:
        self._follow()

    def _start_afresh(self, _: None) -> None:
        self.filter.value = ""
        self._revealed, self._came_with_lines = set(), set()

    def _task_contents(self) -> TaskContents:
        return TaskContents(self.session.task, self.session.mentioned_files, self.session.briefing)

    def top_bar_page(self) -> str:
        return "brief"

    def _follow(self, _: object = None) -> None:
        if self.app.current_mode != self.NAME:
            return
        session = self.session
        self.rows.contents = self._contents = self._task_contents()
        self.preview.follow(self._contents)
        self.held.follow(self._contents, session.rendering, self.workbench.key_for("files.toggle"))
        if session.error:
            self.banner.show_error(session.error, "hand-off is off")
        else:
            self.banner.clear()
        tree = self.rows.file_tree
        if session.preview and not (tree and tree.is_current(session.preview.files)):
            self.rows.show_tree(FileTree(session.project, session.preview.files))
            self._find()
        self._reveal_task_files()
        self.rows.refresh()

    def _reveal_task_files(self) -> None:
        """Show where the files lie that were added elsewhere, or before the browser opened."""
        new = [entry.path for entry in self.held.values if entry.path not in self._revealed]
        if new and self.rows.file_tree and not self.filter.value:
            self.rows.open_above(new[:_FILES_REVEALED])
            self.call_after_refresh(self.rows.reveal, new[0])
        if self.rows.file_tree:
            self._revealed.update(new)

    def on_descendant_focus(self) -> None:
        if self.focused in (self.rows, self.filter, self.preview):
            self.set_class(self.focused is self.preview, "-previewing")

    def action_leave(self) -> None:
        self.minimize()
        self.remove_class("-previewing")
        self.set_focus(self.rows)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action in ("flip", "pin", "add_all") and self.session.task.governed_run)

    def action_filter(self) -> None:
        self.action_leave()
        self.set_focus(self.filter)

    def action_move(self, step: int) -> None:
        self.rows.action_move(step)

    @on(Input.Changed)
    def _typed(self) -> None:
        self._find()

    @on(Input.Submitted)
    async def _filtered(self) -> None:
        with self.workbench.keys_held():  # The next key is meant for these matches.
            await self._show_matches()
        self.action_leave()

    @work(exclusive=True, group="filter")
    async def _find(self) -> None:
        await self._show_matches()

    async def _show_matches(self) -> None:
        tree, typed = self.rows.file_tree, self.filter.value.strip()
        if tree is None:
            return
        matches: Sequence[str] = ()
        if typed:
            matches = await asyncio.to_thread(lambda: best_matches(typed, tree.paths, MAX_MATCHES))
        if typed != self.filter.value.strip():
            return
        self.rows.show_matches(typed, matches)
        found = f"{'the best ' if len(matches) == MAX_MATCHES else ''}{len(matches):,} of "
        self._tree_pane.border_title = content(f"Files {found if typed else ''}{len(tree.files):,}")

    @on(RowList.Highlighted, "#tree")
    def _show_row(self) -> None:
        row, tree = self.rows.current, self.rows.file_tree
        if row and tree:
            self.preview.show_after_pause(tree, row.path, row.named.lines if row.named else None)
        else:
            self.preview.show_nothing()

    @on(RowList.Chosen, "#tree")
    async def _row_chosen(self) -> None:
        row = self.rows.current
        if row and row.is_folder:
            await self.rows.open_or_close()
        elif row:
            await self._enter_preview()

    async def _enter_preview(self) -> None:
        """The keys that follow are meant for this file's lines, so they wait for them."""
        row, tree = self.rows.current, self.rows.file_tree
        if row is None or tree is None:
            return
        self.workers.cancel_group(self.preview, "default")
        with self.workbench.keys_held():
            await self.preview.show_path(tree, row.path, row.named.lines if row.named else None)
        if self.preview.values:
            self.minimize()
            self.set_focus(self.preview)

    @on(FilePreview.Left)
    def _preview_left(self) -> None:
        self.action_leave()

    @on(RowList.Chosen, "#held")
    async def _go_to_entry(self) -> None:
        entry, tree = self.held.current, self.rows.file_tree
        if entry and tree:
            self.filter.value = ""
            await self._show_matches()
            self.action_leave()
            self.rows.reveal(entry.path)

    @on(RowList.Chosen, "#preview")
    @on(FileRows.Ticked)
    @on(HeldList.Removed)
    def action_flip(self) -> None:
        path, lines = self._at_cursor()
        if lines:
            if self._contents.holding(path) is Holding.NONE:
                self._came_with_lines.add(path)
            self.preview.clear_selection()
            keep_file = path not in self._came_with_lines
            self._change(self._contents.with_lines_flipped(lines, keep_file))
        elif path:
            self._came_with_lines.discard(path)
            self._change(self._contents.with_file_flipped(path))

    def _at_cursor(self) -> tuple[str, LineRange | None]:
        """The path, and perhaps the lines, that the focused pane is on."""
        if self.focused is self.held:
            entry = self.held.current
            return (entry.path, entry.lines) if entry else ("", None)
        if self.focused is self.preview and (lines := self.preview.meant):
            return lines.path, lines
        row = self.rows.current
        return (row.path, row.named.lines if row.named else None) if row else ("", None)

    def _change(self, task: Task) -> None:
        self._revealed.update(task.files)
        self.session.take_files_of(task)
        self._follow()  # The next key acts on the task as it now is.

    async def action_select(self) -> None:
        if self.focused is not self.preview:
            await self._enter_preview()
        if self.focused is self.preview:
            self.preview.start_or_end_selection()

    def action_pin(self) -> None:
        path, _ = self._at_cursor()
        tree = self.rows.file_tree
        if not (path and tree):
            return
        if path.endswith("/"):
            self.notify("A folder cannot be pinned. Pin one of its files.", severity="warning")
        elif (why := tree.open(path).left_out) and not self._contents.is_pinned(path):
            self.notify(f"{path} is never shown: {why}.", severity="warning")
        else:
            self._came_with_lines.discard(path)
            self._change(self._contents.with_pin_flipped(path))

    def action_add_all(self) -> None:
        row, tree = self.rows.current, self.rows.file_tree
        if row is None or tree is None:
            return
        if self.rows.matches and not row.is_folder:
            listed = self.rows.matches
        else:
            listed = tree.files_in(
                row.path if row.is_folder else row.path[: row.path.rfind("/") + 1]
            )
        files = tree.with_code(listed, MAX_ADDED_AT_ONCE + 1)
        self.app.clear_notifications()
        if len(files) > MAX_ADDED_AT_ONCE:
            advice = "Narrow the filter, or add the folder itself for its rules."
            self.notify(
                f"That is more than {MAX_ADDED_AT_ONCE} files. {advice}", severity="warning"
            )
        elif new := [path for path in files if self._contents.holding(path) is Holding.NONE]:
            self._change(self._contents.with_files(new))
            self.notify(f"Added {count(len(new), 'file')}.", timeout=3)
        elif files:
            self._change(self._contents.without_files(files))
            self.notify(f"Removed {count(len(files), 'file')}.", timeout=3)
        else:
            self.notify("None of these files has code to show.", timeout=3)

    def action_undo(self) -> None:
        self.app.clear_notifications()
        if not self.session.undo():
            self.notify("There is nothing to take back.", timeout=3)

    def action_edit(self) -> None:
        path, lines = self._at_cursor()
        start = lines.start if lines else None
        line = self.preview.current if self.focused is self.preview else start
        self.workbench.edit_source(Location(path, line) if path else None)

    async def action_back(self) -> None:
        if self.preview.anchor_line is not None:
            self.preview.clear_selection()
        elif self.focused in (self.preview, self.held):
            self.action_leave()
        elif self.filter.value or self.focused is self.filter:
            self.filter.value = ""
            await self._show_matches()
            self.action_leave()
        else:
            await self.workbench.action_open("brief")

"""The tree of folders, files and functions, or the paths that match a filter."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct
from rich.text import Text
from textual import events, work
from textual.binding import Binding
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from recall.api.browsing import FileTree, Holding, NamedLines, OpenedFile, TaskContents, TokenCount
from recall_workbench.tui.files.marks import MARKS, PINNED, token_figure
from recall_workbench.tui.widgets.fuzzy import matched_letters
from recall_workbench.tui.widgets.rows import Column, CutAtStart, RowList, path_cell
from recall_workbench.tui.widgets.tones import Tone, short_number, styled

_MARK_COLUMN = 0
_NAME_START = 3
"""The cells before a name: the cursor's bar, the mark and a space."""
_TYPES = ("class", "interface", "enum", "type", "module")


class Row(Struct, frozen=True):
    path: str
    parent: str = ""
    """The folder whose row it stands under."""
    depth: int = 0
    named: NamedLines | None = None
    """Set for a function, a section or a cell of the file."""

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


class FileRows(RowList[Row]):
    COLUMNS = (
        Column(1),
        Column(share=1),
        Column(8, right=True, needs=44, title="briefing"),
        Column(6, right=True, title="tokens"),
    )
    HELP = (
        "● is in the task, ◐ is partly in it, and ◆ is pinned, so that it comes whole. → opens a "
        "folder, or lists a file's functions, and ← closes it. Tokens is the size of the whole, "
        "with ~ where a large folder was sampled. Briefing is what the briefing has of it now."
    )
    BINDINGS = [
        Binding("right,l", "open", "Open", key_display="→"),
        Binding("left,h", "close", "Close", show=False),
    ]

    @dataclass
    class Ticked(Message):
        """A row's mark was clicked."""

    def __init__(self, contents: TaskContents) -> None:
        super().__init__(id="tree")
        self.contents = contents
        self.file_tree: FileTree | None = None
        self._typed = ""
        self._matches: Sequence[str] = ()
        self._open_in_tree: set[str] = set()
        self._open_in_matches: set[str] = set()
        self._opened: dict[str, OpenedFile] = {}
        """The files whose functions are listed."""
        self._counts: dict[str, TokenCount] = {}
        self._counted: set[str] = set()
        """The paths whose count is of the present tree. An older count shows until then."""
        self._is_counting = False
        self._click = (0, 1)

    @property
    def matches(self) -> Sequence[str]:
        return self._matches

    @property
    def _open(self) -> set[str]:
        return self._open_in_matches if self._typed else self._open_in_tree

    def key(self, value: Row) -> object:
        return value.path, value.named.lines if value.named else None

    def show_tree(self, file_tree: FileTree) -> None:
        self.file_tree, self._counted = file_tree, set()
        self._list_rows()
        for path in self._opened.keys() & self._open:
            self._list_functions(path)

    def show_matches(self, typed: str, matches: Sequence[str]) -> None:
        """With nothing typed, the tree is back, and opened down to the row at the cursor."""
        is_new, before = typed != self._typed, self.current
        self._typed, self._matches = typed, matches
        if is_new:
            self._open_in_matches = set()
        self._list_rows()
        if is_new and typed:
            self.action_jump(0)
        elif is_new and before:
            self.reveal(before.path)
        self.post_message(self.Highlighted(self))

    def open_above(self, paths: Sequence[str]) -> None:
        for path in paths:
            self._open_in_tree.update(path[: n + 1] for n, c in enumerate(path[:-1]) if c == "/")
        self._list_rows()

    def reveal(self, path: str) -> None:
        self.open_above([path])
        self.go_to((path, None)) or self.go_to((f"{path}/", None))

    def _list_rows(self) -> None:
        if self.file_tree is None:
            self.show((), "Listing the files …")
        elif self._typed:
            self.show([*self._rows(self._matches, "", 0)], "No path matches.")
        else:
            self.show([*self._rows(self.file_tree.children(""), "", 0)], "There are no files.")

    def _rows(self, paths: Sequence[str], parent: str, depth: int) -> Iterator[Row]:
        assert self.file_tree
        open_paths = self._open
        for path in paths:
            yield Row(path, parent, depth)
            if path not in open_paths:
                continue
            if path.endswith("/"):
                yield from self._rows(self.file_tree.children(path), path, depth + 1)
            elif opened := self._opened.get(path):
                yield from (Row(path, path, depth + 1 + n.depth, n) for n in opened.named)

    async def action_open(self) -> None:
        """On a file that has nothing more to open, it goes on to the preview."""
        row = self.current
        if row is None:
            return
        if row.named or (row.path in self._open and not row.is_folder):
            self.action_choose()
        elif row.path in self._open:
            self.action_move(1)
        else:
            self._open.add(row.path)
            if row.is_folder:
                self._list_rows()
            elif not await self._list_functions(row.path).wait():
                self._open.discard(row.path)
                self.action_choose()

    def action_close(self) -> None:
        row = self.current
        if row and row.named is None and row.path in self._open:
            self._open.discard(row.path)
            self._list_rows()
        elif row:
            self.go_to((row.parent, None))

    async def open_or_close(self) -> None:
        if self.current and self.current.path in self._open:
            self.action_close()
        else:
            await self.action_open()

    @work(group="functions")
    async def _list_functions(self, path: str) -> bool:
        """False if the file has none."""
        assert self.file_tree
        self._opened[path] = await asyncio.to_thread(self.file_tree.open, path)
        self._list_rows()
        return bool(self._opened[path].named)

    def on_click(self, event: events.Click) -> None:
        self._click = event.x - self.gutter.left, event.chain

    def clicked(self, column: int, on_title: bool) -> bool:
        row, (x, chain) = self.current, self._click
        if on_title or row is None:
            return False
        if column == _MARK_COLUMN:
            self.post_message(self.Ticked())
            return True
        is_on_arrow = row.named is None and x - _NAME_START - 2 * row.depth in (0, 1)
        if (row.is_folder or is_on_arrow) and chain == 1:
            self.call_later(self.open_or_close)
        return row.is_folder or is_on_arrow

    def cells(self, value: Row) -> Sequence[Text]:
        contents, indent = self.contents, "  " * value.depth
        if named := value.named:
            tone = Tone.CODE if named.kind in _TYPES else Tone.LINK
            return (
                styled(MARKS[contents.holding_of_lines(named.lines)]),
                styled(f"{indent}  ", (named.name, tone), (f" {named.lines.start}", Tone.MUTED)),
                Text(),
                styled((short_number(self._opened[value.path].tokens(named.lines)), Tone.MUTED)),
            )
        path, counted = value.path, self._counts.get(value.path)
        holding, shown = contents.holding(path), contents.shown_tokens(path)
        has_tokens = counted is not None and not counted.left_out
        return (
            styled(PINNED if contents.is_pinned(path) else MARKS[holding]),
            self._name_cell(value, holding),
            styled((short_number(shown) if shown else "", Tone.GOOD)),
            styled((token_figure(counted) if counted and has_tokens else "", Tone.MUTED)),
        )

    def _name_cell(self, row: Row, holding: Holding) -> Text:
        assert self.file_tree
        counted = self._counts.get(row.path)
        hidden = counted.left_out if counted else ""
        note = "" if row.is_folder else hidden or self.file_tree.left_out(row.path)
        tone = Tone.STRONG if row.is_folder else Tone.MUTED if hidden else Tone.PLAIN
        if holding is not Holding.NONE and not row.is_folder:
            tone = Tone.GOOD
        if self._typed and not row.depth:
            name = path_cell(row.path, tone)
            for place in matched_letters(self._typed, name.plain):
                name.stylize(f"{Tone.ACCENT}", place, place + 1)
                name.stylize("underline", place, place + 1)
            arrow = ""
        else:
            name = styled((row.path[len(row.parent) :], tone))
            arrow = "▾ " if row.path in self._open else "▸ " if row.is_folder else "  "
        cell = styled(("  " * row.depth + arrow, Tone.MUTED)) + name
        if isinstance(name, CutAtStart):
            return CutAtStart(cell.plain, spans=cell.spans)
        return cell + styled((f"  {note}" if note else "", Tone.WARN if hidden else Tone.MUTED))

    def render_lines(self, crop: Region) -> list[Strip]:
        if not self._is_counting and self._next_to_count() is not None:
            self._is_counting = True
            self._count_rows_on_screen()
        return super().render_lines(crop)

    def _next_to_count(self) -> str | None:
        """Files first, since a large folder takes longer."""
        rows = self.values[self.scroll_offset.y : self.scroll_offset.y + self.size.height]
        waiting = (row for row in rows if row.path not in self._counted)
        row = min(waiting, key=lambda row: row.is_folder, default=None)
        return row.path if row else None

    @work(group="counting")
    async def _count_rows_on_screen(self) -> None:
        while (path := self._next_to_count()) is not None and self.file_tree:
            self._counted.add(path)
            self._counts[path] = await asyncio.to_thread(self.file_tree.count, path)
            self.refresh()
        self._is_counting = False

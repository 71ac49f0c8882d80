"""A list in columns that stays smooth at any length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct
from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from recall_workbench.tui.widgets.tones import Tone, TonedView, styled

Value = TypeVar("Value")


class Column(Struct, frozen=True):
    width: int = 0
    share: int = 0
    """Its part of what the fixed columns leave."""
    right: bool = False
    needs: int = 0
    """The list's width below which the column is hidden."""
    title: str = ""
    group: str = ""
    """A heading over the titles, which neighbours with the same one share."""
    hidden_from: int | None = None
    """The list's width from which wider columns take its place."""

    def is_shown(self, width: int) -> bool:
        return self.needs <= width and (self.hidden_from is None or width < self.hidden_from)


class CutAtStart(Text):
    """A cell that is cut at its start."""


def path_cell(text: str, tone: Tone = Tone.PLAIN, note: str = "") -> Text:
    """Text that starts with a path. Its folders are dimmed, and the first to be cut."""
    path, space, rest = text.partition(" ")
    folder, slash, _ = path.rstrip("/").rpartition("/")
    name = path[len(folder + slash) :] + space + rest
    cell = styled(
        (folder + slash, Tone.MUTED), (name, tone), (f" {note}" if note else "", Tone.ACCENT)
    )
    return CutAtStart(cell.plain, spans=cell.spans) if slash else cell


class RowList(TonedView, Generic[Value], can_focus=True):
    """A list of values with a cursor. A subclass gives COLUMNS and `cells`."""

    COLUMNS: ClassVar[Sequence[Column]] = (Column(share=1),)
    FOLLOWS_A_FIELD: ClassVar[bool] = False
    """Its cursor is moved from a text field, and so looks focused without the focus."""
    BINDINGS = [
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home,g", "jump(0)", "First", show=False),
        Binding("end,G", "jump(-1)", "Last", show=False),
        Binding("enter", "choose", "Choose", show=False),
    ]

    @dataclass
    class _Event(Message):
        rows: "RowList[Any]"

        @property
        def control(self) -> "RowList[Any]":
            return self.rows

    class Highlighted(_Event):
        """The person moved the cursor, or came to the list."""

    class Chosen(_Event):
        """Enter, or a double click."""

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.values: Sequence[Value] = ()
        self.columns = self.COLUMNS
        """A list whose widths depend on its values replaces these."""
        self.cursor = 0
        self.marks_cursor = True
        """Whether the cursor shows while the list lacks the focus."""
        self._empty = ""
        self._hover: int | None = None
        self._pressed: tuple[int, bool] | None = None
        self.set_columns(self.COLUMNS)

    def set_columns(self, columns: Sequence[Column]) -> None:
        """Use these in place of COLUMNS, from the next `show` on."""
        self.columns = columns
        self._header = any(each.title for each in columns) + any(each.group for each in columns)

    def cells(self, value: Value) -> Sequence[Text]:
        raise NotImplementedError

    def key(self, value: Value) -> object:
        """What the cursor holds on to when the values are replaced."""
        return value

    def titles(self) -> Sequence[Text]:
        return [styled((column.title, Tone.MUTED)) for column in self.columns]

    def tint(self, value: Value) -> Style:
        """The background of a row that has neither the cursor nor the mouse."""
        return Style()

    def clicked(self, column: int, on_title: bool) -> bool:
        """A click, after the cursor has moved. True if it did something."""
        return False

    @property
    def current(self) -> Value | None:
        return self.values[self.cursor] if self.values else None

    def show(self, values: Sequence[Value], empty: str = "") -> None:
        """The cursor stays on its row, and the row stays where it is on the screen."""
        held, before = self.current, self.cursor
        self.values, self._empty = values, empty
        found = None if held is None else self._index_of(self.key(held))
        self.cursor = max(0, min(before, len(values) - 1)) if found is None else found
        self.virtual_size = Size(0, len(values) + self._header)
        if self.scroll_y and self.cursor != before:
            self.scroll_to(y=self.scroll_y + self.cursor - before, animate=False)
        self.refresh()

    def go_to(self, key: object) -> bool:
        index = self._index_of(key)
        if index is not None:
            self.action_jump(index)
        return index is not None

    def action_move(self, step: int) -> None:
        self.action_jump(max(0, min(self.cursor + step, len(self.values) - 1)))

    def action_page(self, direction: int) -> None:
        self.action_move(direction * max(self.size.height - 1, 1))

    def action_jump(self, index: int) -> None:
        if not self.values:
            return
        self.cursor = index % len(self.values)
        self._reveal()
        self.refresh()
        self.post_message(self.Highlighted(self))

    def action_choose(self) -> None:
        if self.values:
            self.post_message(self.Chosen(self))

    def on_focus(self) -> None:
        self.post_message(self.Highlighted(self))

    def on_resize(self) -> None:
        if self.has_focus:
            self._reveal()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        # Taking the focus can move the list, so the row is the one under the press.
        offset = event.get_content_offset(self)
        index = None if offset is None else self._index_at(offset.y)
        on_title = offset is not None and offset.y < self._header
        self._pressed = (
            (event.style.meta.get("column", -1), on_title)
            if on_title or index is not None
            else None
        )
        if index is not None:
            self.action_jump(index)

    def on_click(self, event: events.Click) -> None:
        if self._pressed is None:
            return
        column, on_title = self._pressed
        if not self.clicked(column, on_title) and event.chain == 2 and not on_title:
            self.action_choose()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        offset = event.get_content_offset(self)
        self._hover_on(None if offset is None else self._index_at(offset.y))

    def on_leave(self) -> None:
        self._hover_on(None)

    def render_line(self, y: int) -> Strip:
        base = self.base_style
        if not self.values:
            width = self.size.width - 2
            lines = [
                p
                for line in self._empty.split("\n")
                for p in self.wrapped(styled((line, Tone.MUTED)), width)
            ]
            return self.strip(Text(" ") + lines[y] if y < len(lines) else Text(), base)
        if y < self._header - 1:
            return self.strip(self._group_line(), base)
        if y < self._header:
            return self.strip(self._line(Text(" "), self.titles()), base)
        index = self._index_at(y)
        if index is None:
            return Strip.blank(self.size.width, base)
        at_cursor = index == self.cursor and (self.has_focus or self.marks_cursor)
        active = self.has_focus or self.FOLLOWS_A_FIELD
        if at_cursor and active:
            base += self.shade("primary", 0.3 if self.FOLLOWS_A_FIELD else 0.22)
        elif at_cursor or index == self._hover:
            base += self.shade("surface")
        else:
            base += self.tint(self.values[index])
        bar = styled(("▌" if at_cursor else " ", Tone.HEADING if active else Tone.MUTED))
        return self.strip(self._line(bar, self.cells(self.values[index])), base)

    def _line(self, bar: Text, cells: Sequence[Text]) -> Text:
        line = Text.assemble(bar)
        for number, column, width in self._shown_columns():
            cell = fitted(cells[number], width, column.right)
            cell.append(" ")
            cell.stylize(Style(meta={"column": number}))
            line.append_text(cell)
        return line

    def _group_line(self) -> Text:
        line = " "
        for group, columns in groupby(self._shown_columns(), key=lambda each: each[1].group):
            span = sum(width + 1 for _, _, width in columns) - 2
            line += " " + (f"─ {group} ".ljust(span, "─") if group else " " * span)[:span] + " "
        return styled((line, Tone.MUTED))

    def _shown_columns(self) -> Iterator[tuple[int, Column, int]]:
        """Each column that there is room for, with its number and its width."""
        total = self.scrollable_content_region.width
        shown = [(n, column) for n, column in enumerate(self.columns) if column.is_shown(total)]
        free = max(total - 1 - sum(column.width + 1 for _, column in shown), 0)
        shares = sum(column.share for _, column in shown)
        for number, column in shown:
            width = column.width
            if column.share:
                part = free * column.share // shares
                width, free, shares = width + part, free - part, shares - column.share
            yield number, column, width

    def _index_of(self, key: object) -> int | None:
        return next((n for n, value in enumerate(self.values) if self.key(value) == key), None)

    def _index_at(self, y: int) -> int | None:
        index = self.scroll_offset.y + y - self._header
        return index if y >= self._header and index < len(self.values) else None

    def _reveal(self) -> None:
        height = max(self.size.height - self._header, 1)
        top = max(min(self.scroll_offset.y, self.cursor), self.cursor - height + 1)
        self.scroll_to(y=top, animate=False, immediate=True)

    def _hover_on(self, index: int | None) -> None:
        if index != self._hover:
            self._hover = index
            self.refresh()


def fitted(text: Text, width: int, right: bool = False) -> Text:
    """The text cut or padded to a width."""
    cell, keep_end = text.copy(), isinstance(text, CutAtStart)
    if len(cell) > 2 * width:
        cell = cell[-2 * width :] if keep_end else cell[: 2 * width + 1]
    if keep_end and cell.cell_len > width:
        start = 1
        while cell_len(cell.plain[start:]) > max(width - 1, 0):
            start += 1
        cell = styled(("…", Tone.MUTED)) + cell[start:]
    if right:
        cell.pad_left(max(width - cell.cell_len, 0))
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell

"""The change since the hand-off, with a cursor, beside the rows that are judged."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text
from textual.binding import Binding

from recall.api.task_facts import RuleFacts
from recall.text.phrases import count
from recall_workbench.tui.outcome.diff_rows import (
    ColouredFile,
    DiffRow,
    body_rows,
    header_row,
    line_counts,
)
from recall_workbench.tui.widgets.rows import RowList
from recall_workbench.tui.widgets.tones import content, retitle

_TINTS = {"+": "success", "-": "error"}
_LINES_ABOVE = 3


class DiffPane(RowList[DiffRow]):
    HELP = (
        "What changed since the hand-off. The files that the chosen rule covers are open, and "
        "enter opens another. On a line that the agent added, enter starts a rule against it."
    )
    BINDINGS = [
        Binding("exclamation_mark", "screen.never_again", "Never again", id="outcome.never_again"),
        Binding("right", "next_change(1)", "Next change", show=False),
        Binding("left", "next_change(-1)", "Previous change", show=False),
    ]

    def __init__(self, hint: str) -> None:
        super().__init__(id="diff", classes="pane")
        self.marks_cursor, self._hint = False, hint
        self._files: Sequence[ColouredFile] = ()
        self._why_empty = ""
        self._rule: RuleFacts | None = None
        self._toggled: set[str] = set()
        """The files that the person has opened or closed for this rule."""
        self._bodies: dict[ColouredFile, list[DiffRow]] = {}
        self._width = 0

    def key(self, value: DiffRow) -> object:
        return value.path, value.index

    def cells(self, value: DiffRow) -> Sequence[Text]:
        return (value.text,)

    def tint(self, value: DiffRow) -> Style:
        if value.is_header:
            return self.shade("panel")
        variable = _TINTS.get(value.line.sign) if value.line else None
        return self.shade("error" if value.broken_rule else variable, 0.12) if variable else Style()

    def clicked(self, column: int, on_title: bool) -> bool:
        is_header = bool(self.current and self.current.is_header)
        if is_header:
            self.toggle_file()
        return is_header

    def show_files(self, files: Sequence[ColouredFile], why_empty: str) -> None:
        was_empty = not self._files
        self._files, self._why_empty, self._bodies = files, why_empty, {}
        title = f"Change: {count(len(files), 'file')}{line_counts(files).plain}"
        retitle(self, content(title if files else "Change"))
        self._lay_out()
        if was_empty:
            self._go_to_evidence()

    def show_rule(self, rule: RuleFacts | None) -> None:
        """Open the files that a rule covers, and close the others. With none, all are open."""
        before, self._rule = self._rule and self._rule.observed.id, rule
        is_another = before != (rule and rule.observed.id)
        if is_another:
            self._toggled = set()
        self._lay_out()
        if is_another and not self.has_focus:
            self._go_to_evidence()

    def toggle_file(self) -> None:
        if self.current:
            self._toggled ^= {self.current.path}
            self._lay_out()

    def action_next_change(self, step: int) -> None:
        """Go to the start of the next run of added lines."""
        rows = self.values
        for index in range(self.cursor + step, len(rows) if step > 0 else 0, step):
            if _is_added(rows[index]) and not _is_added(rows[index - 1]):
                self.action_jump(index)
                return

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._width:
            was_hidden, self._bodies = not self._width, {}
            self._lay_out()
            if was_hidden:
                self._go_to_evidence()

    def _lay_out(self) -> None:
        self._width = self.scrollable_content_region.width or self._width
        width, rule = self._width - 2, self._rule
        names = set(rule.observed.files if rule else ())
        covered = [file for file in self._files if file.path in names]
        others = [file for file in self._files if file.path not in names]
        rows: list[DiffRow] = []
        for file in (*covered, *others) if width > 0 else ():
            is_open = (not covered or file.path in names) != (file.path in self._toggled)
            rows.append(header_row(file, width, is_open))
            if is_open:
                if file not in self._bodies:
                    self._bodies[file] = body_rows(file, width)
                rows += self._bodies[file]
        self.show(rows, self._why_empty)
        about = (
            f"the rule covers {len(covered)} of {len(self._files)}" if covered and others else ""
        )
        subtitle = content(about or (self._hint if rows else ""))
        if self.border_subtitle != subtitle.markup:
            self.border_subtitle = subtitle

    def _go_to_evidence(self) -> None:
        """To the line that breaks the rule, or else to the first that was added."""
        rows, rule_id = self.values, self._rule.observed.id if self._rule else None
        broken = next((row for row in rows if row.broken_rule == rule_id), None)
        found = (
            index
            for index, row in enumerate(rows)
            if ((row.path, row.line) == (broken.path, broken.line) if broken else _is_added(row))
        )
        self.cursor = next(found, 0)
        fits = self.cursor + _LINES_ABOVE < self.size.height
        top = 0 if fits else self.cursor - min(_LINES_ABOVE, self.size.height // 3)
        self.scroll_to(y=top, animate=False)
        self.refresh()


def _is_added(row: DiffRow) -> bool:
    return row.line is not None and row.line.sign == "+"

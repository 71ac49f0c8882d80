"""What the lists of the Health screen have in common."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rich.text import Text

from recall.api.health import HealthReport
from recall.model.errors import Location
from recall_workbench.tui.widgets.filter import with_words
from recall_workbench.tui.widgets.rows import RowList, Value
from recall_workbench.tui.widgets.text_view import ViewLine
from recall_workbench.tui.widgets.tones import Tone, styled

SortKey = Callable[[Any], Any]


class HealthList(RowList[Value]):
    """Shows one part of a health report, and tells the screen what a row is about."""

    report = HealthReport()

    def present(self, report: HealthReport, words: str) -> None:
        """Show its rows of the report that have the filter's words."""
        self.report = report
        every = self.all_rows()
        # The order changes as the slow parts come in, and the first row is the one to look at.
        was_on_top = self.cursor == 0
        empty = "No row matches." if every else self.why_empty()
        self.show(with_words(words, every, self.text_of), empty)
        if was_on_top:
            self.cursor = 0

    def all_rows(self) -> Sequence[Value]:
        raise NotImplementedError

    def why_empty(self) -> str:
        raise NotImplementedError

    def text_of(self, value: Value) -> str:
        """What the filter searches."""
        return str(value)

    def detail(self, value: Value) -> tuple[str, Iterable[ViewLine]]:
        """The title and the lines of the detail pane."""
        raise NotImplementedError

    def rule_of(self, value: Value) -> str | None:
        """The id that the rule keys act on."""
        raise NotImplementedError

    def place_of(self, value: Value) -> Location | None:
        """What the editor opens."""
        rule = self.report.rule(self.rule_of(value))
        return rule.source if rule else None

    @property
    def figure(self) -> tuple[str, Tone] | None:
        """What stands after its name in the tabs. None hides its tab."""
        return f"{len(self.values):,}", Tone.MUTED

    @property
    def caption(self) -> str:
        """What stands in the border below it."""
        return ""


class SortedList(HealthList[Value]):
    """A click on a title sorts by that column, and a second one turns the order round."""

    sort_keys: Sequence[SortKey]
    """The sort key of each column."""
    sort_column: int | None = None
    """None for the order in which the values were given."""
    descending = False
    _given: Sequence[Value] = ()

    def show(self, values: Sequence[Value], empty: str = "") -> None:
        self._given = values
        if self.sort_column is not None:
            values = sorted(values, key=self.sort_keys[self.sort_column], reverse=self.descending)
        elif self.descending:
            values = values[::-1]
        super().show(values, empty)

    def sort_by(self, column: int | None) -> None:
        if column == self.sort_column:
            self.descending = not self.descending
        else:
            self.descending = column is not None and self.columns[column].right
        self.sort_column = column
        if self.values:
            self.show(self._given)
            self.action_jump(0)

    def sort_by_next(self) -> None:
        """After the last column comes the given order again."""
        width = self.scrollable_content_region.width
        first = 0 if self.sort_column is None else self.sort_column + 1
        later = range(first, len(self.columns))
        self.sort_by(next((n for n in later if self.columns[n].is_shown(width)), None))

    def titles(self) -> Sequence[Text]:
        arrow = "↓" if self.descending else "↑"
        return [
            styled(
                (arrow + c.title, Tone.HEADING) if n == self.sort_column else (c.title, Tone.MUTED)
            )
            for n, c in enumerate(self.columns)
        ]

    def clicked(self, column: int, on_title: bool) -> bool:
        if on_title and column >= 0:
            self.sort_by(column)
        return on_title and column >= 0

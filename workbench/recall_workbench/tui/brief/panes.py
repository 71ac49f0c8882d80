"""The two lists and the detail, which share their room by what each has to show."""

from textual.containers import Container, Vertical

from recall_workbench.tui.brief.decisions import DecisionList
from recall_workbench.tui.brief.detail import Detail

_BORDERS = 2
_ROWS_FOR_ADVICE = 7
"""An empty Selected list says what was looked for, and what to do."""


class ReviewPanes(Container):
    """The stylesheet gives each pane a share. A list that needs less leaves it to the others."""

    def __init__(self, selected: DecisionList, excluded: DecisionList, detail: Detail) -> None:
        self._lists = Vertical(selected, excluded, id="lists")
        super().__init__(self._lists, detail, id="panes")
        self._selected, self._excluded = selected, excluded
        self._heights: tuple[int, int] | None = None

    def on_mount(self) -> None:
        self.watch(self.screen, "maximized", self._share_room, init=False)

    def on_resize(self) -> None:
        self._share_room()

    def fit(self, selected_rows: int, excluded_rows: int) -> None:
        self._heights = (
            (selected_rows or _ROWS_FOR_ADVICE) + _BORDERS,
            (excluded_rows or 1) + _BORDERS,
        )
        self._share_room()

    def _share_room(self) -> None:
        limits: tuple[int | None, ...] = (None, None, None)
        if self._heights and not self.screen.maximized:
            selected, excluded = self._heights
            if not self.screen.has_class("-wide"):
                limits = (selected, excluded, selected + excluded)
            elif selected + excluded > self.size.height:
                limits = (selected, excluded, None)
            else:  # The detail stands beside the lists, so one of them has to fill the column.
                limits = (None, excluded, None)
        for pane, limit in zip((self._selected, self._excluded, self._lists), limits, strict=True):
            pane.styles.max_height = limit

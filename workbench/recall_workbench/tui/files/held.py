"""The files and lines that the task holds, under the running total."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.binding import Binding
from textual.message import Message

from recall.api.browsing import TaskContents, TaskEntry
from recall.api.compiling import Rendering
from recall.text.phrases import count
from recall_workbench.tui.brief.decisions import meter
from recall_workbench.tui.widgets.rows import Column, RowList, path_cell
from recall_workbench.tui.widgets.tones import Tone, content, short_number, styled

_REMOVE_COLUMN = 3


class HeldList(RowList[TaskEntry]):
    COLUMNS = (Column(share=3), Column(share=2), Column(5, right=True), Column(1))
    HELP = (
        "The task's files and lines, with what the briefing shows of each file and its tokens. "
        "enter goes to one in the tree."
    )
    BINDINGS = [Binding("delete,backspace", "screen.flip", "Remove", key_display="del")]

    @dataclass
    class Removed(Message):
        """A row's cross was clicked."""

    def __init__(self, contents: TaskContents) -> None:
        super().__init__(id="held", classes="pane")
        self.marks_cursor = False
        self._contents = contents
        self._rendering: Rendering | None = None

    def key(self, value: TaskEntry) -> object:
        return value.path, value.lines

    def follow(self, contents: TaskContents, rendering: Rendering | None, key: str) -> None:
        self._contents, self._rendering = contents, rendering
        self.show(contents.entries, f"No file yet. {key} adds the row at the cursor.")
        self.on_resize()

    def on_resize(self) -> None:
        title = f"In the task {sum(entry.lines is None for entry in self.values):,}"
        room = self.outer_size.width - len(f"╭─ {title} ─╮")
        rendering = self._rendering
        self.border_title = content(title) + (meter(rendering, room) if rendering else "")

    def clicked(self, column: int, on_title: bool) -> bool:
        if column == _REMOVE_COLUMN:
            self.post_message(self.Removed())
        else:
            self.action_choose()
        return True

    def cells(self, value: TaskEntry) -> Sequence[Text]:
        remove = styled(("×", Tone.MUTED))
        if lines := value.lines:
            span = str(lines).removeprefix(f"{lines.path}:")
            noun = "lines" if lines.end > lines.start else "line"
            return styled((f"  {noun} {span}", Tone.LINK)), Text(), Text(), remove
        note = "pinned" if value.is_pinned else "in text" if value.is_mentioned else ""
        tokens = self._contents.shown_tokens(value.path)
        return (
            path_cell(value.path, note=note),
            styled(self._shown_as(value.path)),
            styled((short_number(tokens) if tokens else "", Tone.GOOD)),
            remove,
        )

    def _shown_as(self, path: str) -> tuple[str, Tone]:
        shown = self._contents.shown(path)
        if not shown:
            why = self._contents.why_not_shown(path)
            return (why, Tone.WARN) if why else ("no code, only its rules", Tone.MUTED)
        if any(decision.short_form is not None for decision in shown):
            return "shortened to fit the budget", Tone.WARN
        kinds = Counter(decision.item.kind.label for decision in shown if decision.content)
        names = {"file": "the whole file", "outline": "its outline"}
        words = (names.get(kind) or count(number, kind) for kind, number in kinds.items())
        return ", ".join(words) or "no code, only its rules", Tone.MUTED

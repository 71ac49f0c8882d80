"""The next steps, each with its key. Its border says what they rest on, or what is being read."""

from collections.abc import Callable, Iterable, Sequence

from rich.text import Text

from recall.api.health import Action, HealthReport, NextStep, Part, rule_at
from recall.model.errors import Location
from recall_workbench.tui.health.base_list import HealthList
from recall_workbench.tui.health.rule_list import rule_lines
from recall_workbench.tui.widgets.rows import Column
from recall_workbench.tui.widgets.text_view import ViewLine, labelled
from recall_workbench.tui.widgets.tones import Tone, content, styled

RULE_ACTIONS = (Action.CHECK, Action.MUTE, Action.NARROW, Action.MOVE, Action.NEW)
"""Each has the name of the rule key that does it."""
_KEY_IDS = {action: f"rule.{action}" for action in RULE_ACTIONS} | {
    Action.EDIT: "health.edit",
    Action.REVIEW: "app.memory",
}
_REDRAW_SECONDS = 0.2
_BAR_WIDTH = 10


class StepList(HealthList[NextStep]):
    HELP = (
        "The few things most worth doing, as `recall stats` lists them. Enter does one, and so "
        "does the key beside it. You see each change before it is made."
    )

    def __init__(self, key_for: Callable[[str], str]) -> None:
        """`key_for` gives the key of an action's id."""
        super().__init__(classes="pane")
        self._key_for = key_for
        self._keys: dict[Action, str] = {}
        self._progress: tuple[Part, int, int] | None = None

    def on_mount(self) -> None:
        self._timer = self.set_interval(_REDRAW_SECONDS, self._draw_border, pause=True)

    def present(self, report: HealthReport, words: str) -> None:
        super().present(report, "")
        for action in {step.action for step in self.values} - self._keys.keys():
            self._keys[action] = self._key_for(_KEY_IDS[action]) if action in _KEY_IDS else "↵"
        self._progress = None
        if report.next_part:
            self._timer.resume()
        else:
            self._timer.pause()
        self._fit_columns()
        self._draw_border()

    def advance(self, part: Part, done: int, total: int) -> None:
        """Called from the thread that reads, so it only notes the numbers."""
        self._progress = (part, done, total)

    def on_resize(self) -> None:
        self._fit_columns()

    def _fit_columns(self) -> None:
        keys = max(map(len, self._keys.values()), default=1)
        titles = max((styled(step.title).cell_len for step in self.values), default=0)
        room = self.size.width * 2 // 5
        self.set_columns((Column(keys), Column(min(titles + 1, room)), Column(share=1)))

    def all_rows(self) -> Sequence[NextStep]:
        return self.report.next_steps

    def why_empty(self) -> str:
        return "Reading …" if self.report.next_part else "The evidence suggests none."

    def key(self, value: NextStep) -> object:
        return value.title, value.text

    def cells(self, value: NextStep) -> Sequence[Text]:
        key = styled((self._keys[value.action], Tone.ACCENT))
        return key, styled((value.title, Tone.STRONG)), styled((value.evidence, Tone.MUTED))

    def detail(self, value: NextStep) -> tuple[str, Iterable[ViewLine]]:
        lines = [labelled("WHY", value.evidence), labelled("COMMAND", value.command, Tone.CODE)]
        rule = self.report.rule(value.rule)
        return value.title, [*lines, *(rule_lines(rule) if rule else ())]

    def rule_of(self, value: NextStep) -> str | None:
        return value.rule or (rule_at(self.report.rules, value.place) if value.place else None)

    def place_of(self, value: NextStep) -> Location | None:
        return value.place or super().place_of(value)

    def _draw_border(self) -> None:
        report, caption = self.report, (self.report.basis, Tone.MUTED)
        if self._progress:
            part, done, total = self._progress
            bar = ("■" * (_BAR_WIDTH * done // max(total, 1))).ljust(_BAR_WIDTH, "·")
            caption = (f"◌ reading {part} {bar} {done:,} of {total:,}", Tone.WARN)
        elif report.next_part and report.slow.findings is None:
            caption = (f"◌ reading {report.next_part}", Tone.WARN)
        self.border_title = f"Next steps {len(self.values) or ''}".strip()
        self.border_subtitle = content(caption)

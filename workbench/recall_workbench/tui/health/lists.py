"""The findings and the evidence as lists."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, ClassVar

from rich.text import Text

from recall.api.health import TREND_LEGEND, TREND_MARKS, Finding, RuleStats, Severity
from recall.model.evidence import Outcome
from recall.text.phrases import count
from recall_workbench.tui.widgets.rows import Column, RowList, Value, path_cell
from recall_workbench.tui.widgets.text_view import ViewLine, labelled
from recall_workbench.tui.widgets.tones import Tone, short_number, styled

_SEVERITIES = {
    Severity.ERROR: ("✕", Tone.BAD),
    Severity.WARNING: ("▲", Tone.WARN),
    Severity.NOTE: ("·", Tone.MUTED),
}
_TREND_TONES = {Outcome.HELPFUL: Tone.GOOD, Outcome.HARMFUL: Tone.BAD}
_SortKey = Callable[[Any], str | int]


class SortedList(RowList[Value]):
    """A click on a title sorts by that column, and a second one turns the order round."""

    SORT_KEYS: ClassVar[Sequence[_SortKey]]
    """The sort key of each column."""

    sort_column = 0
    descending = False

    def show(self, values: Sequence[Value], empty: str = "") -> None:
        super().show(
            sorted(values, key=self.SORT_KEYS[self.sort_column], reverse=self.descending), empty
        )

    def sort_by(self, column: int) -> None:
        again = column == self.sort_column
        self.descending = not self.descending if again else self.COLUMNS[column].right
        self.sort_column = column
        if self.values:
            self.show(self.values)
            self.action_jump(0)

    def sort_by_next(self) -> None:
        shown = [
            n
            for n, column in enumerate(self.COLUMNS)
            if column.needs <= self.scrollable_content_region.width
        ]
        self.sort_by(next((n for n in shown if n > self.sort_column), shown[0]))

    def titles(self) -> Sequence[Text]:
        arrow = "↓" if self.descending else "↑"
        return [
            styled(
                (arrow + c.title, Tone.HEADING) if n == self.sort_column else (c.title, Tone.MUTED)
            )
            for n, c in enumerate(self.COLUMNS)
        ]

    def clicked(self, column: int, on_title: bool) -> bool:
        if on_title and column >= 0:
            self.sort_by(column)
        return on_title and column >= 0


class FindingList(SortedList[Finding]):
    COLUMNS = (
        Column(9, title="severity"),
        Column(share=2, title="where"),
        Column(share=4, title="what"),
    )
    SORT_KEYS = (
        lambda finding: list(Severity).index(finding.severity),
        lambda finding: str(finding.diagnostic.location),
        lambda finding: finding.diagnostic.code,
    )
    HELP = "What `recall doctor` finds: facts about the rules, each with its file, line and mend."

    def cells(self, value: Finding) -> Sequence[Text]:
        mark, tone = _SEVERITIES[value.severity]
        place = str(value.diagnostic.location or "")
        return (
            styled((f"{mark} {value.severity}", tone)),
            path_cell(place, Tone.CODE),
            styled(value.diagnostic.message),
        )


def _number(title: str, needs: int = 0) -> Column:
    return Column(len(title) + 1, right=True, title=title, needs=needs)


class StatsList(SortedList[RuleStats]):
    COLUMNS = (
        Column(10, title="kind", needs=90),
        Column(share=1, title="rule"),
        _number("selected"),
        _number("applied", needs=100),
        _number("helpful"),
        _number("harmful"),
        _number("withheld", needs=110),
        _number("tokens"),
        Column(8, title="trend"),
        Column(7, title="text", needs=90),
    )
    SORT_KEYS = (
        *map(attrgetter, ("kind", "title", "selected", "applied", "helpful", "harmful")),
        *map(attrgetter, ("withheld", "tokens_spent")),
        lambda stats: stats.trend.count(Outcome.HELPFUL) - stats.trend.count(Outcome.HARMFUL),
        lambda stats: _text_state(stats),
    )
    HELP = f"What the history says about each rule. It changes none of them. Trend: {TREND_LEGEND}."

    sort_column, descending = 7, True

    def key(self, value: RuleStats) -> object:
        return value.id

    def cells(self, value: RuleStats) -> Sequence[Text]:
        def number(amount: int, tone: Tone = Tone.PLAIN) -> Text:
            return styled((short_number(amount), tone) if amount else ("·", Tone.MUTED))

        return (
            styled((value.kind, Tone.MUTED)),
            path_cell(value.title),
            *map(number, (value.selected, value.applied)),
            number(value.helpful, Tone.GOOD),
            number(value.harmful, Tone.BAD),
            *map(number, (value.withheld, value.tokens_spent)),
            styled(
                *(
                    (TREND_MARKS[outcome], _TREND_TONES.get(outcome, Tone.MUTED))
                    for outcome in value.trend
                )
            ),
            styled((_text_state(value), Tone.WARN)),
        )


def _text_state(stats: RuleStats) -> str:
    return "gone" if stats.source is None else "changed" if stats.changed else ""


def finding_lines(finding: Finding) -> Iterator[ViewLine]:
    diagnostic = finding.diagnostic
    yield labelled("WHAT", diagnostic.message, Tone.STRONG)
    if diagnostic.location:
        yield labelled("WHERE", str(diagnostic.location), Tone.CODE)
    if diagnostic.hint:
        yield labelled("MEND", diagnostic.hint, Tone.ACCENT)


def stats_lines(stats: RuleStats) -> Iterator[ViewLine]:
    yield labelled("WHAT", f"{stats.title} ({stats.id})", Tone.STRONG)
    changed = "; its text has changed since it was last used" if stats.changed else ""
    yield labelled("WHERE", f"{stats.source or 'no longer in the repository'}{changed}", Tone.CODE)
    record = (
        f"in {count(stats.selected, 'logged briefing')}, for about {stats.tokens_spent:,} tokens: "
        f"{stats.applied} applied, {stats.helpful} helpful, {stats.irrelevant} irrelevant, "
        f"{stats.harmful} harmful, {stats.withheld} withheld"
    )
    yield labelled("RECORD", record if stats.selected else "in no logged briefing yet")
    if stats.trend:
        yield labelled("TREND", ", then ".join(o.replace("_", " ") for o in stats.trend))

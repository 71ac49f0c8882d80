"""The evidence on each rule as a table, with what was observed apart from what people judged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter

from msgspec import Struct
from rich.text import Text

from recall.api.health import CheckResult, HealthReport, RuleStats, Verdict, by_concern, wording
from recall_workbench.tui.health.base_list import SortedList, SortKey
from recall_workbench.tui.health.lists import VERDICT_TONES, comment_tone
from recall_workbench.tui.widgets.rows import Column
from recall_workbench.tui.widgets.text_view import ViewLine, labelled
from recall_workbench.tui.widgets.tones import Tone, short_number, styled

_BAR_WIDTH = 5
_MOST_COMMENTS = 20
_ROOMY = 125
"""From this width on the verdicts' columns have words for titles, and below it their marks."""
_CHECK_TONES = {
    CheckResult.HELD: Tone.GOOD,
    CheckResult.STOPPED: Tone.WARN,
    CheckResult.BROKEN: Tone.BAD,
    CheckResult.NOT_CHECKED: Tone.MUTED,
}
_OBSERVED_LEGEND = "■ ▇ broken  □ ▄ stopped  ▁ held  ? not known"
_NO_RULES = (
    "No rules were found: no AGENTS.md or CLAUDE.md, no rules of another tool, and nothing in "
    ".agent-loop/rules."
)
_NOTHING = ("·", Tone.MUTED)


class _RuleColumn(Struct, frozen=True):
    column: Column
    cell: Callable[[RuleStats], Text]
    sort_key: SortKey


class RuleList(SortedList[RuleStats]):
    HELP = (
        "The most broken rules first. Reach is the share of recent commits that a rule covers, "
        "and flagged counts those that its check would have stopped. "
        "Observed counts conversations: in how many it arrived in time, and in how many it was "
        "broken or stopped; a ? says that others cannot tell. Judged counts people's verdicts. "
        "Trends run from old to new. No count changes a rule."
    )

    _table: Sequence[_RuleColumn] = ()

    def present(self, report: HealthReport, words: str) -> None:
        self._choose_columns(report.rules)
        super().present(report, words)

    def on_resize(self) -> None:
        self._choose_columns(self.report.rules)

    def all_rows(self) -> Sequence[RuleStats]:
        return by_concern(self.report.rules)

    def why_empty(self) -> str:
        return str(self.report.error or ("Reading …" if self.report.next_part else _NO_RULES))

    def text_of(self, value: RuleStats) -> str:
        return f"{value.kind} {value.title} {value.id} {wording.state_of(value)}"

    def key(self, value: RuleStats) -> object:
        return value.id

    def cells(self, value: RuleStats) -> Sequence[Text]:
        return [each.cell(value) for each in self._table]

    def detail(self, value: RuleStats) -> tuple[str, Iterable[ViewLine]]:
        return value.title, rule_lines(value)

    def rule_of(self, value: RuleStats) -> str:
        return value.id

    @property
    def caption(self) -> str:
        """What the marks mean, as far as there is room to say."""
        groups, width = {column.group for column in self.columns}, self.size.width
        legends = []
        if "observed" in groups:
            roomy = width >= _ROOMY or "judged" not in groups
            legends.append(_OBSERVED_LEGEND if roomy else "□ stopped")
        if "judged" in groups:
            legends.append(wording.VERDICT_LEGEND.removesuffix("  ? unknown"))
        return "  │  ".join(legends)

    def _choose_columns(self, rows: Sequence[RuleStats]) -> None:
        """A group in which no rule has evidence is left out."""
        names = [(column.group, column.title) for column in self.columns]
        sorted_by = None if self.sort_column is None else names[self.sort_column]
        is_observed = any(row.observed.conversations for row in rows)
        is_judged = any(row.selected or row.trend for row in rows)
        width = self.size.width
        has_diffs = any(row.observed.diffs for row in rows)
        is_crowded = is_observed and is_judged and width < _ROOMY
        table = [_RuleColumn(Column(share=1, title="rule"), _name, lambda r: r.name.lower())]
        if is_observed or is_judged:
            table += _costs(with_share=not is_crowded)
        else:
            table += _costs_in_full(rows, bar_width=max(width // 9, _BAR_WIDTH))
        table += _observed(rows, with_trend=not is_crowded) if is_observed else ()
        table += [_diffs(needs=_ROOMY if is_observed else 0)] if has_diffs else ()
        table += _judged(with_words=width >= _ROOMY) if is_judged else ()
        self._table = table
        self.set_columns([each.column for each in self._table])
        self.sort_keys = [each.sort_key for each in self._table]
        names = [(column.group, column.title) for column in self.columns]
        self.sort_column = names.index(sorted_by) if sorted_by in names else None


def rule_lines(row: RuleStats) -> Iterator[ViewLine]:
    for label, sentence in wording.rule_facts(row):
        yield labelled(label, sentence, Tone.WARN if label == "MUTED" else Tone.PLAIN)
    where = f"{row.source or 'no longer in the repository'} ({row.id})"
    yield labelled("WHERE", where, Tone.CODE)
    for number, comment in enumerate(row.comments[:_MOST_COMMENTS]):
        margin = styled((f"{'' if number else 'COMMENTS':<10}", Tone.MUTED))
        said = (f"{comment.label}: ", comment_tone(comment))
        yield ViewLine(styled(said, comment.text, (f"  {comment.origin}", Tone.MUTED)), margin)
    if (more := len(row.comments) - _MOST_COMMENTS) > 0:
        yield labelled("", f"and {more:,} older ones, under Comments", Tone.MUTED)


def _costs(with_share: bool) -> Iterator[_RuleColumn]:
    yield _number(Column(7, right=True, title="tokens"), attrgetter("tokens"))
    reach = Column(_BAR_WIDTH + (6 if with_share else 1), right=True, title="reach")
    yield _RuleColumn(reach, partial(_reach, with_share=with_share), _covered)


def _costs_in_full(rows: Sequence[RuleStats], bar_width: int) -> Iterator[_RuleColumn]:
    """While there is no other evidence: with long bars, and what the checks say of the commits."""
    most = max((row.tokens for row in rows), default=0)

    def tokens(row: RuleStats) -> Text:
        return _bar(short_number(row.tokens), row.tokens, most, bar_width, Tone.ACCENT)

    def column(title: str, width: int = bar_width + 6) -> Column:
        return Column(width, right=True, title=title)

    yield _RuleColumn(column("tokens"), tokens, attrgetter("tokens"))
    yield _RuleColumn(column("reach"), partial(_reach, width=bar_width), _covered)
    yield _RuleColumn(column("flagged", 9), _flagged, attrgetter("flagged_commits"))


def _observed(rows: Sequence[RuleStats], with_trend: bool) -> Iterator[_RuleColumn]:
    def column(title: str, cell: Callable[[RuleStats], Text], needs: int = 0) -> Column:
        width = max(len(title) + 1, *(cell(row).cell_len for row in rows))
        return Column(width, right=True, needs=needs, title=title, group="observed")

    yield _RuleColumn(column("arrived", _arrivals), _arrivals, attrgetter("observed.missed"))
    breaks = attrgetter("observed.broken", "observed.stopped")
    yield _RuleColumn(column("broken", _breaks), _breaks, breaks)
    stopped = Column(8, right=True, needs=150, title="stopped", group="observed")
    yield _number(stopped, attrgetter("observed.stopped"), Tone.WARN)
    if with_trend:
        trend = Column(8, title="trend", group="observed")
        yield _RuleColumn(trend, _check_trend, lambda row: -row.observed.trend.count("broken"))


def _diffs(needs: int) -> _RuleColumn:
    def cell(row: RuleStats) -> Text:
        tone = Tone.BAD if row.observed.broken_diffs else Tone.MUTED
        return styled((wording.broken_diffs(row) or "·", tone))

    column = Column(13, right=True, needs=needs, title="broken diffs")
    return _RuleColumn(column, cell, attrgetter("observed.broken_diffs"))


def _judged(with_words: bool) -> Iterator[_RuleColumn]:
    def column(title: str, needs: int = 0) -> Column:
        return Column(len(title) + 1, right=True, needs=needs, title=title, group="judged")

    for name in ("selected", "applied"):
        yield _number(column(name, needs=175), attrgetter(name))
    for verdict in (each for each in Verdict if each is not Verdict.UNKNOWN):
        title = verdict.words if with_words else wording.VERDICT_MARKS[verdict]
        yield _number(column(title), attrgetter(verdict), VERDICT_TONES.get(verdict, Tone.PLAIN))
    yield _number(column("withheld", needs=175), attrgetter("withheld"))
    trend = Column(8, needs=95, title="trend", group="judged")
    yield _RuleColumn(trend, _verdict_trend, lambda row: row.trend.count(Verdict.HELPFUL))


def _number(
    column: Column, amount: Callable[[RuleStats], int], tone: Tone = Tone.PLAIN
) -> _RuleColumn:
    def cell(row: RuleStats) -> Text:
        return styled((short_number(amount(row)), tone) if amount(row) else _NOTHING)

    return _RuleColumn(column, cell, amount)


def _name(row: RuleStats) -> Text:
    """A heading stands before its file and a file before its folder, as the end gets cut."""
    is_path = row.source is not None and row.title == row.source.file
    where, _, name = row.title.rpartition("/" if is_path else " › ")
    state = wording.state_of(row).removesuffix(" since")
    is_off = row.muted or row.source is None
    return styled(
        (f"{state} " if state else "", Tone.WARN),
        (name, Tone.MUTED if is_off else Tone.PLAIN),
        (f"  {where}" if where else "", Tone.MUTED),
    )


def _cells(part: int, whole: int, width: int = _BAR_WIDTH) -> int:
    """How much of a bar is filled. Only nothing gives an empty bar, and only all a full one."""
    most = width if part == whole else width - 1
    return min(max(round(width * part / whole), 1), most) if part else 0


def _bar(figure: str, part: int, whole: int, width: int, tone: Tone) -> Text:
    filled = _cells(part, whole, width)
    rest = ("·" * (width - filled), Tone.MUTED)
    return styled(f"{figure} " if figure else "", ("■" * filled, tone), rest)


def _covered(row: RuleStats) -> int:
    return (row.reach.covered or 0) if row.reach else -1


def _reach(row: RuleStats, with_share: bool = True, width: int = _BAR_WIDTH) -> Text:
    share = wording.reach_share(row)
    if row.reach is None or row.reach.covered is None:
        return styled((share or "·", Tone.MUTED))
    return _bar(share if with_share else "", row.reach.covered, row.reach.commits, width, Tone.LINK)


def _flagged(row: RuleStats) -> Text:
    tone = Tone.BAD if row.flagged_commits else Tone.MUTED
    return styled((wording.flagged(row) or "·", tone))


def _arrivals(row: RuleStats) -> Text:
    seen, figure = row.observed, wording.arrivals(row)
    if not seen.delivery_known:
        return styled((figure or "·", Tone.MUTED))
    return styled((figure, Tone.WARN if seen.missed else Tone.PLAIN))


def _breaks(row: RuleStats) -> Text:
    seen, figure = row.observed, wording.observed_breaks(row)
    if not seen.checked:
        return styled((figure or "·", Tone.MUTED))
    broken, both = (_cells(n, seen.checked) for n in (seen.broken, seen.broken + seen.stopped))
    return styled(
        (f" {figure} ", Tone.BAD if seen.broken else Tone.PLAIN),
        ("■" * broken, Tone.BAD),
        ("□" * (both - broken), Tone.WARN),
        ("·" * (_BAR_WIDTH - both), Tone.MUTED),
    )


def _check_trend(row: RuleStats) -> Text:
    results = wording.check_trend(row)
    return styled(*((wording.CHECK_MARKS[each], _CHECK_TONES[each]) for each in results))


def _verdict_trend(row: RuleStats) -> Text:
    marks = wording.VERDICT_MARKS
    return styled(*((marks[each], VERDICT_TONES.get(each, Tone.MUTED)) for each in row.trend))

from argparse import Namespace
from dataclasses import asdict

from recall.api.health import TREND_LEGEND, RuleStats, rule_stats, trend_marks
from recall.text.phrases import count, one_line
from recall_workbench.cli import flags
from recall_workbench.cli.output import show, show_json, show_table, tell_diagnostics
from recall_workbench.cli.parser import Parser

EXAMPLE = "recall stats"

_COUNTS = ("selected", "applied", "helpful", "harmful", "irrelevant", "withheld", "tokens")
_HOW_TO_LOG = """\
Evidence comes from judging a briefing once its task is done. Do that in the workbench, or fill in
.agent-loop/recall/TASK/recall-log.draft.json and pass it to `recall log-outcome`."""


def define(parser: Parser) -> None:
    flags.define_sources(parser)
    parser.json_switch()


def run(args: Namespace) -> None:
    project = flags.current_project()
    report = rule_stats(project, flags.sources_of(project, args))
    rows, known = report.rules, report.with_evidence
    tell_diagnostics(report.diagnostics)
    if args.json:
        show_json(list(map(asdict, rows)))
        return
    if not known:
        subject = f"the {count(len(rows), 'rule')} here" if rows else "this repository"
        show(f"No outcome has been logged for {subject} yet.\n\n{_HOW_TO_LOG}")
        return
    _show_table(known)
    show(f"\nTrend, oldest first:  {TREND_LEGEND}")
    show("Tokens are estimates. Withheld means that nobody could judge it, not that it was unused.")
    if rest := len(rows) - len(known):
        show(f"In no logged briefing yet: {count(rest, 'other rule')}; --json lists them.")


def _show_table(rows: list[RuleStats]) -> None:
    table = [[*_COUNTS, "trend", "rule"], *map(_cells, rows)]
    for column in range(len(_COUNTS)):
        width = max(len(cells[column]) for cells in table)
        for cells in table:
            cells[column] = cells[column].rjust(width)
    show_table(table)


def _cells(row: RuleStats) -> list[str]:
    counts = (row.selected, row.applied, row.helpful, row.harmful, row.irrelevant, row.withheld)
    note = " (gone)" if row.source is None else " (changed since)" if row.changed else ""
    numbers = (f"{number:,}" for number in (*counts, row.tokens_spent))
    return [*numbers, trend_marks(row.trend), one_line(row.id) + note]

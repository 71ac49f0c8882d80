"""Holding a change to the rules, and trying the rules on history. Nothing here writes."""

import json
import os
from collections.abc import Callable, Sequence

from recall.checks.diff import FileDiff, staged_diff, working_tree_diff
from recall.checks.rule import Level
from recall.model.errors import InputError, Location
from recall.model.observed import CheckResult
from recall.model.task import Request
from recall.project import git
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.rules.history import (
    MAX_EXAMPLES,
    CheckHistory,
    HistoryReport,
    try_on_history,
)
from recall.rules.output.phrases import by_rule, rule_lines, summary, unchecked, way_out
from recall.rules.report import CheckReport, Violation, check_diff
from recall.sources.rules.book import read_book
from recall.sources.rules.files import staged_rule_files
from recall.text import paths

__all__ = [
    "MAX_EXAMPLES",
    "CheckHistory",
    "CheckReport",
    "CheckResult",
    "HistoryReport",
    "Level",
    "Violation",
    "by_rule",
    "check_change",
    "check_history",
    "rendered",
    "rule_lines",
    "summary",
    "unchecked",
    "way_out",
]

_Progress = Callable[[int, int], None]


def check_change(
    project: Project,
    sources: Request,
    *,
    only: Sequence[str] = (),
    staged: bool = False,
    base: str | None = None,
    progress: _Progress | None = None,
) -> CheckReport:
    """Check the working tree, the index, or all since the merge base with `base`.

    `only` names files and folders, from the root, to report on. Raises InputError.
    """
    if staged and base is not None:
        raise InputError("--staged and --base each say what to check", hint="Use one.")
    read_diff = git.run_in_background(
        lambda: staged_diff(project) if staged else working_tree_diff(project, base)
    )
    # A commit holds the staged version of a rule, so that is the one to hold it to.
    drafts = list(staged_rule_files(project)) if staged else []
    book = read_book(Reader(project), sources, drafts=drafts)
    diffs = read_diff()
    return check_diff(book, diffs, _within(project, only, diffs) if only else None, progress)


def check_history(
    project: Project,
    sources: Request,
    commits: int,
    examples: int = MAX_EXAMPLES,
    progress: _Progress | None = None,
) -> HistoryReport:
    """Try today's rules on the last commits that are no merges. Raises InputError."""
    return try_on_history(read_book(Reader(project), sources), commits, None, progress, examples)


def rendered(report: CheckReport, form: str, version: str) -> str:
    """The report as `markdown`, `github` or `sarif`, which names recall's `version`."""
    from recall.rules.output import github, markdown, sarif

    if form == "sarif":
        return json.dumps(sarif.as_sarif(report, version), indent=2) + "\n"
    return markdown.as_markdown(report) if form == "markdown" else github.as_annotations(report)


def _within(project: Project, only: Sequence[str], diffs: Sequence[FileDiff]) -> list[str]:
    """The changed files at or below the paths. A mistyped path must not pass for a clean one."""
    found: set[str] = set()
    for name in only:
        folder = "" if name == "." else name
        inside = {diff.path for diff in diffs if paths.holds(folder, diff.path)}
        if paths.holds("..", name) or os.path.isabs(name):
            raise InputError("lies outside the repository", Location(name), "Check the path.")
        if not inside and not os.path.lexists(project.path(name)):
            near = Reader(project).near_name(project.path(name))
            hint = f"Did you mean {near}?" if near else "Check the path."
            raise InputError("no such file or folder", Location(name), hint)
        found |= inside
    return sorted(found)

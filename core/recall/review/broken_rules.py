"""The rules' checks, run on the work since a hand-off."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from recall.checks.diff import FileDiff, on_disk, with_filters
from recall.checks.rule import Level
from recall.formats.review_report import FileStatus, ReviewFinding, ReviewSeverity, finding
from recall.handoff.read import StoredHandoff
from recall.model.task import Request
from recall.project.reader import Reader
from recall.review.file_versions import Delta
from recall.review.seen import Seen
from recall.rules.output.phrases import by_rule, mend, unchecked
from recall.rules.report import CheckReport, check_diff
from recall.sources.rules.book import RuleBook, read_book
from recall.text.phrases import count, listing, one_line, printable
from recall.text.secrets import mask


def check_work(book: RuleBook, deltas: Sequence[Delta]) -> CheckReport:
    """What the rules make of the changes since a hand-off."""
    diffs = (diff for delta in deltas for diff in _diffs(delta))
    return check_diff(book, with_filters(book.workspace.project, diffs))


def dirty_at_handoff(deltas: Sequence[Delta]) -> set[str]:
    """The files whose diff may hold older lines: the receipt keeps no text of uncommitted edits."""
    return {delta.file.path for delta in deltas if delta.dirty_as}


def doubt_of(file: str, dirty: Container[str]) -> str:
    """What to say after a violation in this file."""
    return " (perhaps from before the hand-off)" if file in dirty else ""


def book_of(stored: StoredHandoff, changed: Sequence[str]) -> RuleBook:
    """Today's rules, from the sources that the hand-off had. Raises RecallError."""
    root, manifests = stored.rule_sources.learning_root, stored.rule_sources.document_manifests
    sources = Request(learning_root=root, document_manifests=manifests)
    return read_book(Reader(stored.project), sources, changed)


def broken_rules(
    book: RuleBook, deltas: Sequence[Delta], seen: Seen, notes: list[str]
) -> Iterator[ReviewFinding]:
    """A finding for each rule that the work breaks. What was not checked goes into `notes`."""
    if problems := [str(problem) for file in book.files for problem in file.problems]:
        message = "A rule file is invalid, so the changed files were not checked against it."
        yield finding("rules_unreadable", message, problems)
    if not book.checked:
        return
    report = check_work(book, deltas)
    dirty = dirty_at_handoff(deltas)
    violations = tuple(each for each in report.violations if each.rule not in seen.kept)
    for group in by_rule(violations):
        first = group[0]
        words = printable(one_line(first.summary, 300))
        is_error = first.level is Level.ERROR
        what = "hard constraint" if is_error else "rule"
        yield finding(
            "rule_broken",
            f"The change breaks the {what} {first.name}: {words}",
            [f"{v.place}: {v.text or v.problem}{doubt_of(v.file, dirty)}" for v in group],
            ReviewSeverity.FAIL if is_error else ReviewSeverity.WARN,
            last=f"{mend(first)} If that cannot be done, ask. The check is in {first.rule_file}",
        )
    yield from broken_by_commands(book, seen, {each.rule for each in violations})
    if others := [f"{e.place} ({e.name})" for e in report.violations if e.rule in seen.kept]:
        notes.append(
            printable(f"Breaks a rule, but is in none of the agent's edits: {listing(others, 10)}.")
        )
    still_open = tuple(each for each in report.not_checked if each.rule not in seen.checked)
    for files, rules, reason in unchecked(replace(report, not_checked=still_open)):
        notes.append(
            printable(f"Not checked against {listing(rules)}: {listing(files)} ({reason}).")
        )
    if allowed := [f"{each.place} ({each.name})" for each in report.allowed]:
        notes.append(printable(f"Allowed by a comment: {listing(allowed, 10)}."))


def removed_rules(stored: StoredHandoff, book: RuleBook) -> Iterator[ReviewFinding]:
    """Removing a rule file is one way to pass its check, and no diff of the work shows it."""
    briefed = (entry for entry in stored.report.context_explain if entry.selected)
    gone = [e.source_ref for e in briefed if e.kind == "rule_file" and e.id not in book.by_id]
    if gone:
        message = f"{count(len(gone), 'rule file')} of the briefing can no longer be found."
        yield finding("rule_removed", message, gone)


def broken_by_commands(
    book: RuleBook, seen: Seen, reported: Container[str] = ()
) -> Iterator[ReviewFinding]:
    """No diff shows a forbidden command, or a required one that was left out."""
    for rule in {r.id: r for r in book.checked if r.checks.needs_conversation}.values():
        if rule.id in seen.broken and rule.id not in reported:
            words = printable(one_line(mask(rule.summary), 300))
            yield finding(
                "rule_broken",
                f"The agent broke the rule {rule.name}: {words}",
                seen.broken[rule.id],
                ReviewSeverity.FAIL if rule.level is Level.ERROR else ReviewSeverity.WARN,
            )


def _diffs(delta: Delta) -> Iterator[FileDiff]:
    file = delta.file
    if file.status is FileStatus.DELETED:
        yield FileDiff(file.path, delta.old, None)
        return
    diff = FileDiff(file.path, delta.old, delta.new) if delta.new else on_disk(file.path, delta.old)
    if file.renamed_from is None:
        yield diff
    else:
        yield FileDiff(file.renamed_from, delta.old, None, renamed_to=file.path)
        yield structs.replace(diff, old=None, also_old=delta.old)

"""The findings about the work: its changes, compared with the briefing."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from recall.code.index import Progress, left_out
from recall.code.search import is_test
from recall.formats.review_report import ChangedFile, FileStatus, ReviewFinding, finding
from recall.handoff.read import StoredHandoff
from recall.model.errors import RecallError
from recall.review.broken_rules import book_of, broken_by_commands, broken_rules, removed_rules
from recall.review.changes import find_changes
from recall.review.file_versions import Delta, read_versions
from recall.review.known_tests import KnownTests, changes_code, is_source, known_tests
from recall.review.missing_rules import missing_rules
from recall.review.record_checks import handoff_failures
from recall.review.seen import Seen
from recall.review.task_records import TaskRecords
from recall.sources.code.kinds import CONTEXT_ONLY, VERIFY
from recall.text import paths
from recall.text.phrases import count, listing

_LOCK_FILES = {
    "package.json": ("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"),
    "composer.json": ("composer.lock",),
    "Cargo.toml": ("Cargo.lock",),
    "Gemfile": ("Gemfile.lock",),
    "go.mod": ("go.sum",),
}
"""By manifest. A lock file is in scope if its manifest is."""


class Comparison(Struct, frozen=True):
    """What changed since the hand-off, and what the checks made of it."""

    deltas: tuple[Delta, ...] | None
    """None if there is nothing to compare with."""
    notes: tuple[str, ...]
    warnings: tuple[ReviewFinding, ...] = ()
    failures: tuple[ReviewFinding, ...] = ()
    """Why there is no briefing to compare the work with."""

    @property
    def findings(self) -> tuple[ReviewFinding, ...]:
        return (*self.failures, *self.warnings)

    @property
    def files(self) -> tuple[ChangedFile, ...] | None:
        return None if self.deltas is None else tuple(delta.file for delta in self.deltas)


def compare(records: TaskRecords, seen: Seen, progress: Progress | None = None) -> Comparison:
    """Compare the work with the task's hand-off, provided that the hand-off is usable."""
    if failures := tuple(handoff_failures(records)):
        note = "There is no briefing to compare the work with, so no diff was reviewed."
        return Comparison(None, (note,), failures=failures)
    stored = records.stored
    changes = find_changes(stored, seen.own_files)
    if not changes.deltas:
        findings = list(_command_findings(stored, seen))
        if changes.deltas is not None:
            evidence = ["no commit, staged, unstaged or new file differs from the hand-off"]
            message = "Nothing has changed since the hand-off."
            findings.append(finding("nothing_changed", message, evidence))
        return Comparison(changes.deltas, changes.notes, tuple(findings))
    files, notes = [delta.file for delta in changes.deltas], list(changes.notes)
    findings = list(_rule_findings(stored, changes.deltas, seen, notes))
    try:
        with known_tests(stored, progress) as tests:
            findings += [
                *_scope_findings(stored, files, tests),
                *_test_findings(stored, changes.deltas, tests),
            ]
    except RecallError as error:
        findings += _scope_findings(stored, files, KnownTests(None))
        notes.append(f"The tests were not checked: {error}")
    if not stored.scope:
        notes.append("The task names no files, so no change counts as outside its scope.")
    return Comparison(changes.deltas, tuple(notes), tuple(findings))


def _command_findings(stored: StoredHandoff, seen: Seen) -> Iterator[ReviewFinding]:
    """A forbidden command needs no changed file."""
    try:
        if seen.broken:
            yield from broken_by_commands(book_of(stored, ()), seen)
    except RecallError as error:
        yield _unreadable("the agent's commands", error)


def _unreadable(what: str, error: RecallError) -> ReviewFinding:
    message = f"The rules cannot be read, so {what} were not checked against them."
    return finding("rules_unreadable", message, [str(error)])


def _rule_findings(
    stored: StoredHandoff, deltas: Sequence[Delta], seen: Seen, notes: list[str]
) -> Iterator[ReviewFinding]:
    changed = [path for delta in deltas for path in delta.file.paths]
    try:
        book = book_of(stored, changed)
    except RecallError as error:
        yield _unreadable("the changed files", error)
        return
    yield from broken_rules(book, deltas, seen, notes)
    yield from removed_rules(stored, book)
    rules, evidence = list(missing_rules(stored, book, changed, seen.arrived)), []
    for rule in rules:
        name, source = rule.item.name, rule.item.source.file
        name_says_where = source == name or source.endswith(f"/{name}.json")
        where = "" if name_says_where else f" ({source})"
        evidence.append(f"{rule.item.kind.label} {name}{where} covers {listing(rule.files)}")
    if evidence:
        message = (
            f"The changed files bring in {count(len(rules), 'rule')} that the briefing lacked."
        )
        yield finding("rule_not_in_briefing", message, evidence)


def _scope_findings(
    stored: StoredHandoff, files: Sequence[ChangedFile], tests: KnownTests
) -> Iterator[ReviewFinding]:
    in_scope = {
        path for file in files if any(map(stored.in_scope, file.paths)) for path in file.paths
    }
    sources = list(filter(is_source, {*in_scope, *map(paths.normal, stored.scope)}))
    deleted = {file.path for file in files if file.status is FileStatus.DELETED}
    locks = {lock for path in in_scope for lock in _locks_of(path)}
    context, outside = [], []
    for file in files:
        uses, is_gone = stored.uses.get(file.paths[0], set()), file.path in deleted
        if file.path in in_scope or file.path in locks or (VERIFY.name in uses and not is_gone):
            continue
        # A test may go only with its subject.
        subjects = [source for source in sources if source in deleted] if is_gone else sources
        if _tests_the_work(file, subjects, tests):
            continue
        if uses == {CONTEXT_ONLY.name}:
            context.append(str(file))
        elif stored.scope:
            outside.append(str(file))
    if outside:
        message = f"{count(len(outside), 'file')} changed outside the task's scope."
        scope = f"the scope is {listing(stored.scope, 6)}"
        yield finding("change_outside_scope", message, outside, last=scope)
    if context:
        message = f"{count(len(context), 'file')} changed that the briefing gave as context only."
        yield finding("context_file_changed", message, context)


def _locks_of(manifest: str) -> Iterator[str]:
    """Where a manifest's lock file may be: beside it, or further up in a workspace."""
    folders = ("", *(f"{folder}/" for folder in paths.ancestors(manifest)))
    return (f + lock for lock in _LOCK_FILES.get(paths.base(manifest), ()) for f in folders)


def _tests_the_work(file: ChangedFile, sources: Sequence[str], tests: KnownTests) -> bool:
    """Testing a change is part of it. Editing or deleting another's test is not."""
    if not is_test(file.path):
        return False
    is_new = file.status is FileStatus.ADDED
    return is_new or any(tests.exercises(file.path, source) for source in sources)


def _test_findings(
    stored: StoredHandoff, deltas: Sequence[Delta], tests: KnownTests
) -> Iterator[ReviewFinding]:
    touched = {path for delta in deltas for path in delta.file.paths if is_test(path)}
    callers = [path for path, uses in stored.uses.items() if VERIFY.name in uses]
    suspects: dict[Delta, list[str]] = {}
    for delta in deltas:
        path = delta.file.path
        if delta.file.status is FileStatus.DELETED or not is_source(path) or left_out.by_path(path):
            continue
        known = [*tests.named_after(path), *(t for t in callers if tests.exercises(t, path))]
        if known and not any(test in known or tests.exercises(test, path) for test in touched):
            suspects[delta] = list(dict.fromkeys(known))
    evidence = [
        f"{delta.file.path} changed, but not {listing(suspects[delta], last='or')}"
        for delta, versions in read_versions(stored.project, list(suspects))
        if changes_code(versions)
    ]
    if evidence:
        whose = "its" if len(evidence) == 1 else "their"
        message = (
            f"{count(len(evidence), 'source file')} changed while {whose} known tests did not."
        )
        yield finding("tests_unchanged", message, evidence)

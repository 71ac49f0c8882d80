"""The work against its briefing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from recall.code.index import Progress, left_out
from recall.code.search import is_test
from recall.formats.review_report import ChangedFile, FileStatus, ReviewFinding, finding
from recall.model.errors import RecallError
from recall.project.layout import Project
from recall.review.file_versions import Delta, read_sides
from recall.review.known_tests import KnownTests, changes_code, is_source, known_tests
from recall.review.told import Told
from recall.review.unbriefed import unbriefed_rules
from recall.review.work import find_work
from recall.sources.code.kinds import CONTEXT_ONLY, VERIFY
from recall.text import paths
from recall.text.phrases import count, listing

_MANIFESTS = {
    "package.json": ("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"),
    "composer.json": ("composer.lock",),
    "Cargo.toml": ("Cargo.lock",),
    "Gemfile": ("Gemfile.lock",),
    "go.mod": ("go.sum",),
}
"""A lock file follows its manifest into the scope."""


class Comparison(Struct, frozen=True):
    deltas: tuple[Delta, ...] | None
    """None if there is nothing to compare with."""
    findings: tuple[ReviewFinding, ...]
    notes: tuple[str, ...]

    @property
    def files(self) -> tuple[ChangedFile, ...] | None:
        return None if self.deltas is None else tuple(delta.file for delta in self.deltas)


def compare_folder(project: Project, folder: Path, progress: Progress | None = None) -> Comparison:
    told = Told(project, folder)
    if told.meta.get("blocked"):
        return Comparison(None, (), ("A later compile was blocked, so no diff was reviewed.",))
    return compare(told, progress)


def compare(told: Told, progress: Progress | None = None) -> Comparison:
    work = find_work(told)
    if work.deltas is None:
        return Comparison(None, (), work.notes)
    if not work.deltas:
        evidence = ["no commit, staged, unstaged or new file differs from the hand-off"]
        idle = finding("nothing_changed", "Nothing has changed since the hand-off.", evidence)
        return Comparison((), (idle,), work.notes)
    files, notes = [delta.file for delta in work.deltas], list(work.notes)
    findings = list(_rules(told, files))
    try:
        with known_tests(told, progress) as tests:
            findings += [*_scope(told, files, tests), *_untested(told, work.deltas, tests)]
    except RecallError as error:
        findings += _scope(told, files, KnownTests(None))
        notes.append(f"The tests were not checked: {error}")
    if not told.scope:
        notes.append("The task names no files, so no change counts as outside its scope.")
    return Comparison(work.deltas, tuple(findings), tuple(notes))


def _rules(told: Told, files: Sequence[ChangedFile]) -> Iterator[ReviewFinding]:
    try:
        rules = list(unbriefed_rules(told, [path for file in files for path in file.paths]))
    except RecallError as error:
        message = "The rules cannot be read, so the changed files were not checked against them."
        yield finding("rules_unreadable", message, [str(error)])
        return
    evidence = []
    for rule in rules:
        name, source = rule.item.name, rule.item.source.file
        where = f" ({source})" * (source != name and not source.endswith(f"/{name}.json"))
        evidence.append(f"{rule.item.kind.label} {name}{where} covers {listing(rule.files)}")
    if evidence:
        message = (
            f"The changed files bring in {count(len(rules), 'rule')} that the briefing lacked."
        )
        yield finding("rule_not_in_briefing", message, evidence)


def _scope(told: Told, files: Sequence[ChangedFile], tests: KnownTests) -> Iterator[ReviewFinding]:
    own = {path for file in files if any(map(told.in_scope, file.paths)) for path in file.paths}
    sources = list(filter(is_source, {*own, *map(paths.normal, told.scope)}))
    deleted = {file.path for file in files if file.status is FileStatus.DELETED}
    locks = {lock for path in own for lock in _locks_of(path)}
    context, outside = [], []
    for file in files:
        uses, is_gone = told.uses.get(file.paths[0], set()), file.path in deleted
        if file.path in own or file.path in locks or (VERIFY.name in uses and not is_gone):
            continue
        # A test may go only with its subject.
        subjects = [source for source in sources if source in deleted] if is_gone else sources
        if _tests_the_work(file, subjects, tests):
            continue
        if uses == {CONTEXT_ONLY.name}:
            context.append(str(file))
        elif told.scope:
            outside.append(str(file))
    if outside:
        message = f"{count(len(outside), 'file')} changed outside the task's scope."
        scope = f"the scope is {listing(told.scope, 6)}"
        yield finding("change_outside_scope", message, outside, last=scope)
    if context:
        message = f"{count(len(context), 'file')} changed that the briefing gave as context only."
        yield finding("context_file_changed", message, context)


def _locks_of(manifest: str) -> Iterator[str]:
    """Beside it, or further up in a workspace."""
    folders = ("", *(f"{folder}/" for folder in paths.ancestors(manifest)))
    return (f + lock for lock in _MANIFESTS.get(paths.base(manifest), ()) for f in folders)


def _tests_the_work(file: ChangedFile, sources: Sequence[str], tests: KnownTests) -> bool:
    """Testing a change is part of it. Editing or deleting another's test is not."""
    if not is_test(file.path):
        return False
    is_new = file.status is FileStatus.ADDED
    return is_new or any(tests.exercises(file.path, source) for source in sources)


def _untested(told: Told, deltas: Sequence[Delta], tests: KnownTests) -> Iterator[ReviewFinding]:
    touched = {path for delta in deltas for path in delta.file.paths if is_test(path)}
    callers = [path for path, uses in told.uses.items() if VERIFY.name in uses]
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
        for delta, sides in read_sides(told.project, list(suspects))
        if changes_code(sides)
    ]
    if evidence:
        whose = "its" if len(evidence) == 1 else "their"
        message = (
            f"{count(len(evidence), 'source file')} changed while {whose} known tests did not."
        )
        yield finding("tests_unchanged", message, evidence)

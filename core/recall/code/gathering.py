"""All that a briefing takes from the code, gathered while the index is open."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from msgspec import Struct, structs

from recall.code.index import CodeIndex, left_out
from recall.code.outline import CALLABLES, Definition, DefinitionKind, Outline
from recall.code.parse import parse
from recall.code.search import Hit, search, tests_of
from recall.code.targets import EditContext, edit_context, outline_text
from recall.code.targets.context import Slice, SourceText
from recall.code.targets.lines import SourceLines
from recall.code.targets.outlines import listed
from recall.model import artifacts
from recall.model.errors import InputError
from recall.model.kinds import FILE_PREFIX
from recall.model.task import LineRange, Task, distinct
from recall.project import git
from recall.project.ignore_files import IgnoreFiles
from recall.project.mentioned_files import task_mentions
from recall.project.reader import Reader
from recall.text import paths, words
from recall.text.secrets import mask
from recall.text.tokens import estimate_tokens

MAX_FILES = 24
"""How many of a task's files have their code shown."""
WHOLE_FILE_TOKENS = 700
MAX_EXCERPTS = 3
MAX_EXCERPT_LINES = 120
"""A longer definition is left to the outline."""
MAX_PLACES = 5
"""How many of the places that a task points at are shown of one file."""
_LINES_AROUND = 12
MAX_TESTS = 2
MAX_LEADS = 6
_MIN_LEAD_SHARE = 0.4
_MIN_EXCERPT_SHARE = 0.5
"""The least score that is shown, as a share of the best."""
TOO_MANY = f"only the first {MAX_FILES} task files are shown"
_UNLISTED = "git ignores it"
_last_search: dict[object, list[Hit]] = {}


class CodeExcerpt(Struct, frozen=True):
    """A definition that has the task's words, or lines that the task points at."""

    symbol: str
    line_start: int
    line_end: int
    text: str
    words: tuple[str, ...] = ()
    pointed_at: LineRange | None = None


class FileView(Struct, frozen=True):
    """What a briefing can show of one file: its text, its outline, or excerpts."""

    path: str
    text: str = ""
    """Masked. Empty if the file may not be shown."""
    outline: str = ""
    excerpts: tuple[CodeExcerpt, ...] = ()
    left_out: str = ""
    """Why it is not shown."""
    comes_whole: bool = False


class Lead(Struct, frozen=True):
    """A file that the task does not name, but that search suggests."""

    hit: Hit
    symbols: tuple[str, ...]
    """The definitions that its best lines are in."""


class Gathered(Struct, frozen=True):
    contexts: tuple[EditContext, ...] = ()
    files: tuple[FileView, ...] = ()
    """Task files and pinned files."""
    tests: tuple[tuple[FileView, str], ...] = ()
    """Each with the task file that it is named after."""
    leads: tuple[Lead, ...] = ()


def gather(
    index: CodeIndex, reader: Reader, task: Task, not_leads: Collection[str], targets_only: bool
) -> Gathered:
    contexts = tuple(edit_context(index, target, task.edit_focus) for target in task.targets)
    if targets_only:
        return Gathered(contexts)
    slices = [piece for context in contexts for piece in context.slices]
    own = distinct(map(paths.normal, task.files))
    sentence = "\n".join([task.description, *task.acceptance_criteria, *task.targets]).strip()
    pinned = [name.removeprefix(FILE_PREFIX) for name in task.pins]
    wanted = distinct([*own[:MAX_FILES], *pinned])
    mentions = task_mentions(reader, task) if own else []
    places = [*task.line_ranges, *(LineRange(m.path, *m.lines) for m in mentions if m.lines)]
    views = (_view(index, reader, path, sentence, slices, places) for path in wanted)
    files = [view for view in views if view]
    shown = {*own, *wanted, *(piece.path for piece in slices)}
    tests = []
    for path in (view.path for view in files if view.path in own):
        for test in islice(_tests(index, path), MAX_TESTS):
            if test not in shown and (view := _view(index, reader, test, "", (), ())):
                shown.add(test)
                tests.append((view, path))
    files += (FileView(p, left_out=TOO_MANY) for p in own if p not in wanted and p in index)
    seeds = (*own, *(context.target.region.path for context in contexts))
    skipped = {*shown, *not_leads} - set(seeds)
    hits = _search(index, sentence, seeds, MAX_LEADS + sum(path in index for path in skipped))
    best = [hit for hit in hits if hit.path not in skipped and hit.signals][:MAX_LEADS]
    leads = (_lead(index, hit) for hit in best if hit.score >= _MIN_LEAD_SHARE * best[0].score)
    return Gathered(contexts, tuple(files), tuple(tests), tuple(leads))


def _tests(index: CodeIndex, path: str) -> Iterator[str]:
    """The tests named like the file, without those that use none of its names."""
    outline = index.outline(path)
    defined = {found.name for _, found in listed(outline)} if outline else set()
    for test in tests_of(index, path):
        theirs = index.outline(test)
        if not defined or theirs is None or not defined.isdisjoint(theirs.used_names):
            yield test


def _lead(index: CodeIndex, hit: Hit) -> Lead:
    outline = index.outline(hit.path)
    inner_first = [found for _, found in reversed(listed(outline))] if outline else []
    holders = (
        next((d.qualified for d in inner_first if d.line <= line.number <= d.end_line), "")
        for line in hit.lines
    )
    return Lead(hit, distinct(mask(name) for name in holders if len(name) < 60))


def _search(index: CodeIndex, sentence: str, seeds: tuple[str, ...], limit: int) -> list[Hit]:
    """The last search is remembered: most recompiles follow a change to a rule, tag or pin."""
    key = (index.project.root, index.fingerprint, git.commit(index.project), sentence, seeds, limit)
    if (hits := _last_search.get(key)) is None:
        hits = search(index, sentence, seeds, limit)
        _last_search.clear()
        _last_search[key] = hits
    return hits


def _view(
    index: CodeIndex,
    reader: Reader,
    path: str,
    sentence: str,
    slices: Sequence[Slice],
    places: Sequence[LineRange],
) -> FileView | None:
    """None for what is no file of code: a folder, a file yet to be made, a rule, our output."""
    reason = index.left_out(path) or left_out.by_path(path)
    is_path = path == paths.normal(path) and not paths.holds("..", path)
    if (
        reason == left_out.LeftOutReason.GUIDANCE
        or not is_path
        or not reader.is_file(reader.project.root / path)
    ):
        return None
    text, outline = index.text(path), index.outline(path)
    if text is None:
        if reason is None and _is_our_output(reader, path):
            return None
        text, reason = _unindexed(reader, path, reason)
        outline = parse(path, text) if text else None
    view = FileView(
        path, mask(text), outline_text(outline) if outline else "", (), str(reason or "")
    )
    sliced = [piece for piece in slices if piece.path == path]
    is_small = len(text) < 10 * WHOLE_FILE_TOKENS and estimate_tokens(text) <= WHOLE_FILE_TOKENS
    if is_small and (outline is None or not sliced):
        return structs.replace(view, comes_whole=True)
    shown: list[CodeExcerpt] = []
    for excerpt in _pointed_at(text, outline, [each for each in places if each.path == path]):
        if not _is_within(excerpt, [*sliced, *shown]):
            shown.append(excerpt)
    del shown[MAX_PLACES:]
    for excerpt in _excerpts(text, outline, sentence) if outline else ():
        if not _overlaps(excerpt, [*sliced, *shown]):
            shown.append(excerpt)
    return structs.replace(view, excerpts=tuple(sorted(shown, key=lambda each: each.line_start)))


def _is_within(new: CodeExcerpt, shown: Sequence[Slice | CodeExcerpt]) -> bool:
    return any(s.line_start <= new.line_start and new.line_end <= s.line_end for s in shown)


def _overlaps(new: CodeExcerpt, shown: Sequence[Slice | CodeExcerpt]) -> bool:
    return any(s.line_start <= new.line_end and new.line_start <= s.line_end for s in shown)


def _pointed_at(
    text: str, outline: Outline | None, places: Sequence[LineRange]
) -> Iterator[CodeExcerpt]:
    """Each place with the function that holds it, or else with the lines around it."""
    if not places:
        return
    lines, last_line = SourceLines(SourceText(text, "")), text.rstrip("\n").count("\n") + 1
    inner_first = _short_functions(outline)[::-1] if outline else []
    # A report may be about another version of the file, which was longer.
    for place in (each for each in places if each.start <= last_line):
        holders = (d for d in inner_first if d.line <= place.start and place.end <= d.end_line)
        if holder := next(holders, None):
            name, (start, end) = holder.qualified, lines.grown(holder.line, holder.end_line)
        else:
            name, start = f"line-{place.start}", max(place.start - _LINES_AROUND, 1)
            end = min(place.end + _LINES_AROUND, last_line)
        yield CodeExcerpt(name, start, end, lines.text(start, end), pointed_at=place)


def _short_functions(outline: Outline) -> list[Definition]:
    return [
        found
        for _, found in listed(outline)
        if found.kind in (*CALLABLES, DefinitionKind.TEST)
        and found.end_line - found.line < MAX_EXCERPT_LINES
    ]


def _is_our_output(reader: Reader, path: str) -> bool:
    folder = (reader.project.root / path).parent
    marked = any((folder / marker).exists() for marker in artifacts.MARKERS)
    return marked and artifacts.is_artifact(paths.base(path))


def _unindexed(reader: Reader, path: str, reason: str | None) -> tuple[str, str]:
    """A person may still pin an ignored or vendored file; never a key."""
    if IgnoreFiles(reader).hiding(path):
        return "", left_out.LeftOutReason.HIDDEN
    pinnable = (None, left_out.LeftOutReason.VENDORED, left_out.LeftOutReason.GENERATED)
    place = reader.project.root / path
    if reason not in pinnable or place.is_symlink():
        return "", reason or left_out.LeftOutReason.LINK
    try:
        with reader.opened(place, left_out.size_limit(path)) as file:
            text, found = left_out.examine(path, file.read() if file else b"")
    except InputError as error:
        return "", f"it {error.problem}"
    return text, found or reason or _UNLISTED


def _excerpts(text: str, outline: Outline, sentence: str) -> Iterator[CodeExcerpt]:
    """The definitions that hold most of the task's rarer words, above all in their names."""
    typed = {
        part: token.lower()
        for token in words.TOKEN.findall(sentence)
        for part in words.parts(token)
    }
    source = text.split("\n")
    candidates = _short_functions(outline)
    matched = [
        typed.keys() & words.words("\n".join(source[d.line - 1 : d.end_line])) for d in candidates
    ]
    frequency = Counter(term for terms in matched for term in terms)

    def score(found: Definition, terms: Collection[str]) -> float:
        named = words.words(found.name)
        worth = (
            math.log(1 + len(candidates) / frequency[t]) * (3 if t in named else 1) for t in terms
        )
        return math.fsum(worth) if len(terms) > 1 or set(terms) & set(named) else 0

    ranked = sorted(
        (
            (score(d, t), -d.line, n)
            for n, (d, t) in enumerate(zip(candidates, matched, strict=True))
        ),
        reverse=True,
    )
    chosen = [
        n
        for worth, _, n in ranked[:MAX_EXCERPTS]
        if worth and worth >= _MIN_EXCERPT_SHARE * ranked[0][0]
    ]
    lines, reached = SourceLines(SourceText(text, "")), 0
    for number in sorted(chosen, key=lambda n: candidates[n].line):
        found = candidates[number]
        if found.line > reached:
            start, reached = lines.grown(found.line, found.end_line)
            shared = _as_typed(matched[number], typed, frequency)
            yield CodeExcerpt(found.qualified, start, reached, lines.text(start, reached), shared)


def _as_typed(
    terms: Collection[str], typed: dict[str, str], frequency: Counter[str]
) -> tuple[str, ...]:
    rarest_first: Sequence[str] = sorted(terms, key=lambda term: (frequency[term], term))
    return distinct(typed[term] for term in rarest_first)

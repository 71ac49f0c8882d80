"""Text that is kept in two files, where the copies can drift apart."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from recall.health.finding import Finding, Severity
from recall.health.inventory import RuleInventory
from recall.model.errors import Diagnostic, Location
from recall.sources.instructions.document import InstructionFile
from recall.sources.instructions.rule import Rule
from recall.text import paths
from recall.text.phrases import listing
from recall.text.tokens import estimate_tokens

_MIN_LINE_LENGTH = 30
_MIN_TOKENS = 150
_MIN_SHARE = 0.3
_MAX_ALONE = 2
"""Past this many, the repeats between two folders are one finding."""


class _Repeat(Struct, frozen=True):
    place: Location
    original: str
    tokens: int
    exact: bool


def check(survey: RuleInventory) -> Iterator[Finding]:
    homes = {document.real: _home(document, rule) for document, rule in survey.texts}
    groups: dict[tuple[str, str], list[_Repeat]] = {}
    for repeat in _repeats([document for document, _ in survey.texts]):
        groups.setdefault((homes[repeat.place.file], homes[repeat.original]), []).append(repeat)
    for (home, other), repeats in groups.items():
        if len(repeats) > _MAX_ALONE:
            yield _note(_of_folder(home, other, repeats), repeats[0].place)
        else:
            yield from (_note(_of_file(repeat), repeat.place) for repeat in repeats)


def _home(document: InstructionFile, rule: Rule) -> str:
    home = paths.join(rule.folder, rule.convention.place)
    return home if paths.holds(home, document.real) else document.real


def _repeats(documents: list[InstructionFile]) -> Iterator[_Repeat]:
    first_with_line: dict[str, str] = {}
    first_with_body: dict[str, str] = {}
    for document in documents:
        weights: Counter[str] = Counter()
        starts: dict[str, int] = {}
        for index, line in enumerate(map(str.strip, document.body.text.split("\n"))):
            if len(line) >= _MIN_LINE_LENGTH:
                owner = first_with_line.setdefault(line, document.real)
                weights[owner] += estimate_tokens(line)
                starts.setdefault(owner, index)
        total = weights.total()
        del weights[document.real]
        twin = first_with_body.setdefault(document.body.key, document.real)
        if twin != document.real and total >= _MIN_TOKENS:
            yield _Repeat(document.at(0), twin, estimate_tokens(document.body.text), True)
            continue
        for owner, tokens in weights.most_common(1):
            if tokens >= max(_MIN_TOKENS, total * _MIN_SHARE):
                yield _Repeat(document.at(starts[owner]), owner, tokens, False)


def _of_file(repeat: _Repeat) -> str:
    if repeat.exact:
        return f"has the same text as {repeat.original}"
    return f"repeats about {repeat.tokens:,} tokens of {repeat.original}, and differs in the rest"


def _of_folder(home: str, other: str, repeats: list[_Repeat]) -> str:
    differing = [r.place.file.removeprefix(f"{home}/") for r in repeats if not r.exact]
    message = f"{len(repeats)} files in {home} repeat text from {other}"
    if not differing:
        return f"{message}, word for word"
    return f"{message}; the copy differs in {listing(differing, 5)}"


def _note(message: str, place: Location) -> Finding:
    hint = "Keep the text in one file, and link to it or import it."
    return Finding(Severity.NOTE, Diagnostic("repeated_text", message, place, hint))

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
_MAX_SEPARATE_FINDINGS = 2
"""Past this many, the repeats between two folders are one finding."""


class _Repeat(Struct, frozen=True):
    place: Location
    original: str
    tokens: int
    exact: bool


def check(inventory: RuleInventory) -> Iterator[Finding]:
    locations = {
        document.real: _rule_location(document, rule) for document, rule in inventory.texts
    }
    groups: dict[tuple[str, str], list[_Repeat]] = {}
    for repeat in _repeats([document for document, _ in inventory.texts]):
        groups.setdefault((locations[repeat.place.file], locations[repeat.original]), []).append(
            repeat
        )
    for (location, other), repeats in groups.items():
        if len(repeats) > _MAX_SEPARATE_FINDINGS:
            yield _note(_folder_message(location, other, repeats), repeats[0].place)
        else:
            yield from (_note(_file_message(repeat), repeat.place) for repeat in repeats)


def _rule_location(document: InstructionFile, rule: Rule) -> str:
    """The rule folder that holds the document, or else the document itself."""
    location = paths.join(rule.folder, rule.convention.place)
    return location if paths.holds(location, document.real) else document.real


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
        original = first_with_body.setdefault(document.body.key, document.real)
        if original != document.real and total >= _MIN_TOKENS:
            yield _Repeat(document.at(0), original, estimate_tokens(document.body.text), True)
            continue
        for owner, tokens in weights.most_common(1):
            if tokens >= max(_MIN_TOKENS, total * _MIN_SHARE):
                yield _Repeat(document.at(starts[owner]), owner, tokens, False)


def _file_message(repeat: _Repeat) -> str:
    if repeat.exact:
        return f"has the same text as {repeat.original}"
    return f"repeats about {repeat.tokens:,} tokens of {repeat.original}, and differs in the rest"


def _folder_message(location: str, other: str, repeats: list[_Repeat]) -> str:
    differing = [r.place.file.removeprefix(f"{location}/") for r in repeats if not r.exact]
    message = f"{len(repeats)} files in {location} repeat text from {other}"
    if not differing:
        return f"{message}, word for word"
    return f"{message}; the copy differs in {listing(differing, 5)}"


def _note(message: str, place: Location) -> Finding:
    hint = "Keep the text in one file, and link to it or import it."
    return Finding(Severity.NOTE, Diagnostic("repeated_text", message, place, hint))

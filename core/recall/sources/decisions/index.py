"""Reading agents/memory-index.md, and finding the section that each entry stands for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import Struct

from recall.model.errors import Diagnostic, InputError, Location
from recall.project.reader import MIB, Reader
from recall.sources.decisions import FOLDER, INDEX
from recall.sources.decisions.library import DecisionRecord, IndexEntry, Library, outline
from recall.text import paths
from recall.text.markdown import fenced_lines, heading, without_comments
from recall.text.phrases import count, did_you_mean, listing, nearest, one_line
from recall.text.secrets import mask

MAX_SIZE = 4 * MIB
_MAX_WORDS, _MAX_COMPARED, _MAX_SUGGESTIONS = 50, 100, 20
_ENTRY = re.compile(r"\s*+(?:[-*+]\s++)?/(when|how)(?![^\s|])([^|]*+)\|?(.*)", re.IGNORECASE)
_OPERATOR = re.compile(r"\s*+(?:[-*+]\s++)?/(\w{2,6}) ")
_WORD = re.compile(r"[^\W_]+")
_OPENINGS = {"when": ("when",), "how": ("how", "to")}


class _IndexLine(Struct, frozen=True):
    operator: str
    trigger: str
    keywords: str
    place: Location


@dataclass(slots=True)
class _IndexHeading:
    """A heading of the index, and the entries below it."""

    title: str
    place: Location
    lines: list[_IndexLine] = field(default_factory=list)
    typos: list[Diagnostic] = field(default_factory=list)

    @property
    def names_file(self) -> bool:
        return self.title.lower().endswith(".md")

    @property
    def path(self) -> str | None:
        written = self.title.replace("\\", "/")
        return paths.resolve("" if "/" in written else FOLDER, written) if self.names_file else None


class _Headings:
    """Those of one file, by word, so that an entry is not compared with each."""

    def __init__(self, file: DecisionRecord) -> None:
        self.file = file
        self._by_title: dict[str, DecisionRecord] = {}
        self._by_word: dict[str, list[tuple[DecisionRecord, tuple[str, ...]]]] = {}
        for section in (each for each in file.within() if each.level):
            self._by_title.setdefault(one_line(section.title).casefold(), section)
            words = plain_words(section.title)[:_MAX_WORDS]
            for word in set(words):
                self._by_word.setdefault(word, []).append((section, words))

    def fitting(self, title: str, wanted: tuple[str, ...]) -> list[DecisionRecord]:
        if exact := self._by_title.get(title.casefold()):
            return [exact]
        rarest = min((self._by_word.get(word, []) for word in wanted), key=len)
        found = [section for section, words in rarest[:_MAX_COMPARED] if _holds(words, wanted)]
        # One fit among some of the headings may not be the only one.
        return [] if len(found) == 1 and len(rarest) > _MAX_COMPARED else found


def read_index(reader: Reader) -> Library:
    """A broken index or file gives a fault, and the rest is still read."""
    faults: list[Diagnostic] = []
    text = _text(reader, INDEX, faults) or ""
    named = [path for group in _groups(text) if (path := group.path)]
    try:
        beside = reader.folder(reader.project.root / FOLDER)
    except InputError as error:
        beside = []
        faults.append(error.diagnostic("unreadable_rule"))
    named += (f"{FOLDER}/{name}" for name in beside if name.endswith(".md"))
    texts = ((path, _text(reader, path, faults)) for path in dict.fromkeys(named))
    files = tuple(outline(path, found) for path, found in texts if found is not None)
    return _library(text, files, tuple(faults))


def plain_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def bare_trigger(operator: str, trigger: str) -> str:
    """`/how to x` is `/how x`."""
    return re.sub(r"(?i)^to ", "", one_line(trigger)) if operator == "how" else one_line(trigger)


def _text(reader: Reader, path: str, faults: list[Diagnostic]) -> str | None:
    try:
        file = reader.prose(reader.project.root / path, MAX_SIZE)
    except InputError as error:
        faults.append(error.diagnostic("unreadable_rule"))
        return None
    return file.text if file else None


@lru_cache(maxsize=4)
def _groups(text: str) -> list[_IndexHeading]:
    """What comes before the first file's heading is a preamble, and may show example entries."""
    groups: list[_IndexHeading] = []
    lines = text.split("\n")
    fenced, depth = [inside for _, inside in fenced_lines(text)], 0
    for index, line in without_comments(lines):
        place = Location(INDEX, index + 1)
        if fenced[index]:
            continue
        if mark := heading(line):
            group = _IndexHeading(mask(mark[1]).strip("`*"), place)
            # A deeper heading only sorts the entries of the file above it.
            if group.names_file or mark[0] <= depth:
                groups.append(group)
                depth = mark[0]
        elif groups and (match := _ENTRY.match(mask(line))):
            operator = match[1].lower()
            trigger = bare_trigger(operator, match[2])
            groups[-1].lines.append(_IndexLine(operator, trigger, one_line(match[3]), place))
        elif (
            groups
            and (word := _OPERATOR.match(line))
            and (meant := nearest(word[1], _OPENINGS, 0.6))
        ):
            message, hint = f"/{word[1]} starts no entry", f"Did you mean /{meant}?"
            groups[-1].typos.append(Diagnostic("near_miss_key", message, place, hint))
    return groups


@lru_cache(maxsize=4)
def _library(
    text: str, found: tuple[DecisionRecord, ...], unread: tuple[Diagnostic, ...]
) -> Library:
    files = {file.source.file: file for file in found}
    entries: list[IndexEntry] = []
    indexed: dict[str, _Headings] = {}
    faults, remarks = list(unread), list[Diagnostic]()
    refused = {fault.location.file for fault in unread if fault.location}
    for group in _groups(text):
        faults += group.typos
        if file := files.get(path := group.path or ""):
            if path not in indexed:
                indexed[path] = _Headings(file)
            for each in _resolved(group, indexed[path]):
                faults.append(each) if isinstance(each, Diagnostic) else entries.append(each)
        elif group.path not in refused and (group.lines or group.names_file):
            near = files if len(faults) + len(remarks) < _MAX_SUGGESTIONS else ()
            (faults if group.lines else remarks).append(_no_file(group, near))
    return Library(tuple(entries), files, tuple(indexed), True, tuple(faults), tuple(remarks))


def _no_file(group: _IndexHeading, files: Iterable[str]) -> Diagnostic:
    title = one_line(group.title, 80)
    lost = f", which loses {count(len(group.lines), 'entry', 'entries')}" * bool(group.lines)
    if group.path:
        hint = did_you_mean(group.path, files, "Correct the path, or remove the heading.")
        message = f"names {title}, and there is no such file{lost}"
    else:
        hint = f"Give a Markdown file's path from the root, or its name in {FOLDER}."
        message = f'the heading "{title}" names no file of the repository{lost}'
    return Diagnostic("missing_decision_file", message, group.place, hint)


def _resolved(group: _IndexHeading, headings: _Headings) -> Iterator[IndexEntry | Diagnostic]:
    for line in group.lines:
        wanted = plain_words(line.trigger)
        if not wanted:
            hint = "Write the words of the section's heading after it."
            yield Diagnostic("blank_trigger", f"/{line.operator} has no trigger", line.place, hint)
            continue
        title = " ".join((*_OPENINGS[line.operator], line.trigger))
        found = headings.fitting(title, wanted)
        if len(found) == 1:
            yield IndexEntry(line.operator, line.trigger, line.keywords, line.place, found[0])
            continue
        entry = one_line(f"/{line.operator} {line.trigger}", 100)
        fits = listing([f'"{one_line(each.title, 60)}"' for each in found]) or "no heading"
        hint = f'Give one section the heading "{one_line(title[0].upper() + title[1:], 100)}".'
        yield Diagnostic(
            "unresolved_entry", f"{entry} fits {fits} in {headings.file.title}", line.place, hint
        )


def _holds(words: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    """In order, though not next to each other."""
    rest = iter(words)
    return all(word in rest for word in wanted)

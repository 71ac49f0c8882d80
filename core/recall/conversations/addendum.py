"""Part of a briefing, laid out to be added to a conversation, within a host's cap."""

import json
from collections.abc import Mapping
from dataclasses import replace

from msgspec import Struct

from recall.formats.page import Entry, Page
from recall.model.kinds import Section
from recall.pipeline.render.system import _INTRODUCTIONS, _blocks, _task_sections
from recall.text.canonical import utf8
from recall.text.markdown import code
from recall.text.phrases import listing, one_line

_FIRST = (
    *(Section.CONSTRAINTS, Section.L1, Section.L2, Section.WARNINGS, Section.GUIDANCE),
    *(Section.REJECTIONS, Section.COMMANDS, Section.INSTRUCTIONS, Section.DECISIONS),
)
_LAST = (Section.LEADS, Section.CODE)
"""The agent can find code by itself, and cannot guess a rule."""
_RANKS = {
    section: rank
    for rank, section in enumerate(
        (*_FIRST, *(each for each in Section if each not in _FIRST + _LAST), *_LAST)
    )
}
BLANK = Page("", "", (), (), (), (), (), (), (), ())


class Addendum(Struct, frozen=True):
    text: str
    entries: tuple[Entry, ...]
    left_out: tuple[Entry, ...]


def size(text: str) -> int:
    """Bytes in JSON. No host's count of characters, or of four-byte tokens, comes to more."""
    return len(utf8(json.dumps(text, ensure_ascii=False)))


def addendum(page: Page, cap: int, nearness: Mapping[str, int] | None = None) -> Addendum:
    """The entries that fit, whole. The text is empty if not even the task does."""
    near = nearness or {}

    def text_of(ids: set[str]) -> str:
        return _laid_out(replace(page, entries=tuple(e for e in page.entries if e.id in ids)))

    kept = {entry.id for entry in page.entries}
    if sum(len(entry.text) for entry in page.entries) > cap or size(text := text_of(kept)) > cap:
        kept = set()
        if (used := size(text := text_of(kept))) > cap:
            return Addendum("", (), page.entries)
        for entry in sorted(page.entries, key=lambda e: (_RANKS[e.section], -near.get(e.id, 0))):
            if used + len(entry.text) <= cap and size(more := text_of({*kept, entry.id})) <= cap:
                text, used = more, size(more)
                kept.add(entry.id)
    return Addendum(
        text,
        tuple(entry for entry in page.entries if entry.id in kept),
        tuple(entry for entry in page.entries if entry.id not in kept),
    )


def files_note(files: list[str], cap: int) -> str:
    """Names as many as `cap` has room for."""
    names = [code(one_line(file)) for file in dict.fromkeys(files)]
    notes = (
        f"Left out for length, though relevant: items from {listing(names, most)}. "
        "Read them there before you edit."
        for most in range(min(len(names), 12), 0, -1)
    )
    return next((note for note in notes if size(note) <= cap), "")


def _laid_out(page: Page) -> str:
    blocks = [f"Task files: {', '.join(map(code, page.files))}"] * bool(page.files)
    blocks += [f"Targets: {', '.join(map(code, page.targets))}"] * bool(page.targets)
    # A lead's section already says how it may be used.
    explained = tuple(e for e in page.entries if e.provenance and e.section is not Section.LEADS)
    bodies = _task_sections(replace(page, entries=explained, notes=()))
    for section in Section:
        body = bodies.get(section) or list(_blocks(e for e in page.entries if e.section is section))
        if body or (section is Section.DISCIPLINE and page.description):
            blocks += [f"## {section}", _INTRODUCTIONS.get(section, ""), *body]
    return "\n\n".join(filter(None, blocks))

"""What the lower panes say about a row."""

import re
from collections.abc import Iterator

from recall.api.decisions import LoadedRecord
from recall.api.memories import MemorySnapshot
from recall.model.briefing import Decision
from recall.sources.memories.model import OPERATOR, Memory, MemoryProposal, Note
from recall.text.secrets import mask
from recall_workbench.tui.memory.lists import kind_label
from recall_workbench.tui.widgets.highlight import markdown_lines
from recall_workbench.tui.widgets.text_view import ViewLine, labelled, say
from recall_workbench.tui.widgets.tones import Tone, styled

_UNCITED = "It cites no transcript, so you have only the word of whoever proposed it."
_QUOTATION = re.compile('["“]([^"“”]{1,400})["”]')
_WORD = re.compile(r"[^\W_]+")
_MAX_QUOTES = 10


def proposal_lines(proposal: MemoryProposal, snapshot: MemorySnapshot) -> Iterator[ViewLine]:
    outdated = snapshot.outdated(proposal)
    warnings = [
        ViewLine(styled((mask(flag), Tone.WARN)), styled(("▲ ", Tone.WARN)))
        for flag in proposal.flags
    ]
    if outdated:
        warnings.append(ViewLine(styled((outdated, Tone.BAD)), styled(("✕ ", Tone.BAD))))
    yield from _note_lines(proposal.note, warnings)
    if target := snapshot.live.get(proposal.target_id):
        yield from say(f"\nIt replaces: {mask(target.note.title)}", Tone.ACCENT)
        yield from say(mask(target.note.body), Tone.MUTED)


def cited_lines(proposal: MemoryProposal) -> Iterator[ViewLine]:
    if not proposal.lines:
        yield from say(_UNCITED, Tone.MUTED)
    quotes = _quotes(proposal.note.body)
    for place, line in enumerate(proposal.lines):
        if place > 0:
            yield ViewLine()
        role = (line.role, Tone.HEADING if line.role == OPERATOR else Tone.ACCENT)
        yield ViewLine(styled((f"[{line.number}] ", Tone.MUTED), role))
        for said in say(mask(line.text)):
            for quote in quotes:
                said.body.highlight_regex(quote, "underline")
            yield said


def memory_lines(memory: Memory, decision: Decision | None, file: str) -> Iterator[ViewLine]:
    yield from _note_lines(memory.note, [])
    if decision:
        state = "in" if decision.selected else "not in"
        yield labelled("TASK", mask(f"{state} the briefing: {decision.why}"))
    origin = (memory.created[:10], f"by {memory.by}" if memory.by else "", memory.evidence)
    if any(origin):
        yield labelled("FROM", mask("; ".join(filter(None, origin))))
    yield labelled("WHERE", file, Tone.CODE)


def decision_lines(loaded: LoadedRecord) -> Iterator[ViewLine]:
    number = loaded.hit.pass_number
    later = f", in pass {number}" if number > 1 else ""
    yield labelled("WHY", mask(loaded.hit.why) + later)
    yield labelled("WHERE", str(loaded.hit.record.source), Tone.CODE)
    yield ViewLine()
    yield from markdown_lines(loaded.text)


def _quotes(body: str) -> list[re.Pattern[str]]:
    """A pattern for each quotation, whatever its letter case and punctuation."""
    quoted = (_WORD.findall(text.casefold()) for text in _QUOTATION.findall(body)[:_MAX_QUOTES])
    return [re.compile(r"(?i)\b" + r"[\W_]++".join(words) + r"\b") for words in quoted if words]


def _note_lines(note: Note, warnings: list[ViewLine]) -> Iterator[ViewLine]:
    yield from say(mask(note.title), Tone.STRONG)
    yield from warnings
    yield from markdown_lines(mask(note.body))
    yield ViewLine()
    yield labelled("KIND", f"{kind_label(note)}, {note.epistemic.phrase}")
    yield labelled("WHEN", mask(note.description))
    for label, values in (("TAGS", note.tags), ("PATHS", note.paths)):
        if values:
            yield labelled(label, mask(", ".join(values)), Tone.CODE)

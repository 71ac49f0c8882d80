"""The proposals, the memories and the decisions as lists."""

import posixpath
from collections.abc import Sequence

from rich.text import Text

from recall.api.decisions import LoadedRecord
from recall.api.explaining import estimate_tokens
from recall.api.rules import ProposedRule
from recall.sources.memories.model import Memory, MemoryProposal, Note
from recall.text.phrases import one_line
from recall.text.secrets import mask
from recall_workbench.tui.widgets.rows import Column, RowList, path_cell
from recall_workbench.tui.widgets.tones import Tone, short_number, styled

Proposal = MemoryProposal | ProposedRule

_KIND = Column(12, needs=50)


def kind_label(note: Note) -> str:
    return note.kind.replace("_", " ")


def note_words(row: Memory | Proposal) -> str:
    """The text that the filter searches."""
    if isinstance(row, ProposedRule):
        return f"rule {row.listed.name} {row.content}"
    note = row.note
    return " ".join([kind_label(note), note.title, note.description, note.body, *note.tags])


class ProposalList(RowList[Proposal]):
    COLUMNS = (Column(1), _KIND, Column(share=1))
    HELP = (
        "No proposal reaches a briefing until you accept it. + is a new memory, ~ updates one, § "
        "is a rule, and ▲ has something to check."
    )

    def key(self, value: Proposal) -> object:
        return value.listed.file if isinstance(value, ProposedRule) else value.id

    def cells(self, value: Proposal) -> Sequence[Text]:
        if isinstance(value, ProposedRule):
            rule = value.listed
            about = one_line(rule.text or f"checks {rule.enforces}", 200)
            return (
                styled(("▲", Tone.WARN) if rule.fault else ("§", Tone.ACCENT)),
                styled(("rule", Tone.MUTED)),
                styled(rule.name, (f"  {about}", Tone.MUTED)),
            )
        mark = ("▲", Tone.WARN) if value.flags else ("~" if value.target_id else "+", Tone.GOOD)
        kind = kind_label(value.note)
        return styled(mark), styled((kind, Tone.MUTED)), styled(mask(value.note.title))


class MemoryList(RowList[Memory]):
    COLUMNS = (Column(1), _KIND, Column(share=1), Column(10, needs=76))
    HELP = "The memories in force, newest first. ● is in this task's briefing."

    briefed: frozenset[str] = frozenset()

    def key(self, value: Memory) -> object:
        return value.id

    def cells(self, value: Memory) -> Sequence[Text]:
        return (
            styled(("●" if value.id in self.briefed else "", Tone.GOOD)),
            styled((kind_label(value.note), Tone.MUTED)),
            styled(mask(value.note.title)),
            styled((value.created[:10], Tone.MUTED)),
        )


class DecisionRecordList(RowList[LoadedRecord]):
    COLUMNS = (Column(share=2), Column(share=1, needs=56), Column(5, right=True))

    def key(self, value: LoadedRecord) -> object:
        return value.hit.record.id

    def cells(self, value: LoadedRecord) -> Sequence[Text]:
        record, number = value.hit.record, value.hit.pass_number
        later = (f"↳{number} " if number > 1 else "", Tone.ACCENT)
        title = styled(record.title) if record.level else path_cell(record.title)
        place = posixpath.basename(record.source.file) if record.level else ""
        return (
            styled(later) + title,
            styled((place, Tone.MUTED)),
            styled((short_number(estimate_tokens(value.text)), Tone.MUTED)),
        )

"""The rows of a draft, each with where it stands."""

from collections.abc import Collection, Sequence

from rich.text import Text
from textual.content import Content

from recall.api.handoffs import HandoffToJudge
from recall.api.judging import Strictness, row_problem
from recall.model.evidence import Outcome
from recall.outcomes.draft import Draft, Row, RowKind
from recall_workbench.tui.widgets.highlight import markdown_lines
from recall_workbench.tui.widgets.rows import Column, RowList, path_cell
from recall_workbench.tui.widgets.text_view import ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, content, styled

VERDICTS = {
    Outcome.HELPFUL: ("▲", Tone.GOOD),
    Outcome.IRRELEVANT: ("–", Tone.CODE),
    Outcome.HARMFUL: ("▼", Tone.BAD),
    Outcome.NOT_USED: ("·", Tone.CODE),
    Outcome.UNKNOWN: ("?", Tone.CODE),
}


def spoken(outcome: Outcome) -> str:
    return outcome.replace("_", " ")


def problem_of(row: Row, draft: Draft) -> str | None:
    return row_problem(row, draft.withheld_reason, Strictness.EVERY_ROW)


def title_of(row: Row, handoff: HandoffToJudge) -> str:
    return handoff.titles.get(row.item_id) or row.about.get("title") or row.name


def text_of(row: Row, handoff: HandoffToJudge) -> list[ViewLine]:
    for entry in handoff.page.entries if handoff.page else ():
        if entry.id == row.item_id:
            return markdown_lines("\n\n".join(filter(None, (entry.text, entry.lead))))
    return say(
        "Its text is not at hand: a later compile was blocked, or another tool made this one.",
        Tone.MUTED,
    )


def kind_of(row: Row, draft: Draft) -> str:
    if row.kind is RowKind.GUIDANCE:
        evaluation = next((e for e in draft.evaluations if e["guidance_id"] == row.name), {})
        return "constraint" if "source_proposal" in evaluation else "guidance"
    return "recipe" if row.kind is RowKind.RECIPE else row.about.get("kind") or "context"


class OutcomeRows(RowList[Row]):
    COLUMNS = (Column(1), Column(10), Column(share=1), Column(12), Column(7, needs=60))
    HELP = (
        "One row for each thing that the agent was given. Judge those that mattered, say what you "
        "saw, and withhold the rest with a reason. Edits are saved as you make them."
    )

    handoff: HandoffToJudge | None = None
    retired: Collection[str] = ()

    def key(self, value: Row) -> object:
        return value.item_id

    def searchable(self, row: Row) -> str:
        assert self.handoff is not None
        return f"{kind_of(row, self.handoff.draft)} {title_of(row, self.handoff)} {row.item_id}"

    def cells(self, value: Row) -> Sequence[Text]:
        assert self.handoff is not None
        judgement, problem = value.judgement, problem_of(value, self.handoff.draft)
        if value.kind is RowKind.GUIDANCE and value.name in self.retired:
            mark, verdict = ("!", Tone.BAD), ("retired", Tone.BAD)
        elif judgement.withheld and not problem:
            mark, verdict = ("✓", Tone.MUTED), ("withheld", Tone.MUTED)
        elif judgement.untouched:
            mark, verdict = (
                ("○", Tone.MUTED),
                ("not judged" if self.handoff.logged else "", Tone.MUTED),
            )
        else:
            sign, tone = VERDICTS[judgement.outcome]
            mark = ("…", Tone.WARN) if problem else ("✓", Tone.GOOD)
            verdict = (f"{sign} {spoken(judgement.outcome)}", tone)
        return (
            styled(mark),
            styled((kind_of(value, self.handoff.draft), Tone.MUTED)),
            path_cell(title_of(value, self.handoff)),
            styled(verdict),
            styled(("applied" if judgement.applied else "", Tone.MUTED)),
        )


def progress_of(stored: HandoffToJudge) -> Content:
    draft = stored.draft
    settled = [row for row in draft.rows if not problem_of(row, draft)]
    withheld = sum(row.judgement.withheld for row in settled)
    progress = f"{len(settled) - withheld} of {len(draft.rows)} judged"
    if withheld:
        progress += f", {withheld} withheld"
    return content(progress, ("  ✓ logged, and read-only" if stored.logged else "", Tone.GOOD))

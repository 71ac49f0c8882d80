"""From the selector's decisions to the `Page` that system.md is rendered from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from recall.formats.page import Entry, Page
from recall.model.briefing import IN_PART, Decision, Reason
from recall.model.evidence import Tally
from recall.model.kinds import Section
from recall.model.task import Task
from recall.pipeline.render.trimmed import trimmed_note
from recall.text.markdown import code
from recall.text.phrases import count, listing, one_line
from recall.text.secrets import mask

_MAX_FILES_NAMED = 12

# The budget lays the same texts out many times.
_masked = lru_cache(maxsize=2048)(mask)


def page(
    task: Task,
    decisions: Sequence[Decision],
    tallies: Mapping[str, Tally],
    new_files: tuple[str, ...],
    derived_files: tuple[str, ...],
) -> Page:
    return Page(
        task.id,
        task.description.strip(),
        task.files,
        new_files,
        task.acceptance_criteria,
        task.behavior_anchors,
        task.non_goals,
        task.validation,
        tuple(entry(d, tallies.get(d.item.id)) for d in decisions if d.selected),
        tuple(map(_masked, _notes(decisions, task))),
        task.targets,
        derived_files,
    )


def entry(decision: Decision, tally: Tally | None = None) -> Entry:
    """A selected item as the briefing shows it, with secrets masked."""
    item, preamble = decision.item, decision.item.preamble
    if item.kind.evaluated and not item.enforcement and tally and tally.summary():
        preamble = f"{preamble}\n- Earlier tasks: {tally.summary()}".lstrip()
        if tally.harms:
            preamble += f"; read its entry under {Section.WARNINGS} first"
    if decision.if_edited:
        files = listing(list(map(code, decision.if_edited)), last="or")
        preamble = f"If you edit {files}:\n{preamble}".rstrip()
    if decision.short_form == "":
        preamble = f"{preamble} Left out for length; read it there.".lstrip()
    return Entry(
        item.id,
        item.section,
        _masked(one_line(item.heading)),
        _masked(preamble),
        _masked(decision.content),
        _masked(one_line(_provenance(decision))),
        item.language,
        item.part_of,
    )


def _provenance(decision: Decision) -> str:
    """The item's line in the explain plan: what it is, why it is there and how to use it."""
    item = decision.item
    source = item.source.file.removeprefix(".agent-loop/learning/")
    # Where the id holds the path, or the path the id, one of them is enough.
    if item.ref:
        name = item.ref
    elif source in item.id:
        name = item.name
    elif source.endswith(f"/{item.name}.json") or item.section is Section.CODE:
        name = source
    else:
        name = f"{item.id} ({source})"
    # Code and leads give their reason in their own section.
    why = item.kind.label if item.is_code else decision.brief.removeprefix(IN_PART)
    return f"{name}: {why}; {item.use.verb}"


def _notes(decisions: Sequence[Decision], task: Task) -> list[str]:
    """What the briefing leaves out, and why."""
    notes, excluded = [], [decision for decision in decisions if not decision.selected]
    if cut := Counter(d.item.source.file for d in excluded if d.reason is Reason.OVER_BUDGET):
        most = _files_to_name(decisions, task.budget)
        files = [f"{code(file)} ({number})" for file, number in cut.items()]
        notes.append(
            f"Left out for length, though relevant: {count(cut.total(), 'item')} from "
            f"{listing(files, most)}. Read them there if the work needs it."
        )
    if trimmed := trimmed_note(decisions, _files_to_name(decisions, task.budget)):
        notes.append(trimmed)
    notes += (
        f"The constraint {code(d.item.name)} covers this task, but {one_line(d.why)}."
        for d in excluded
        if d.item.enforcement and d.reason is Reason.INACTIVE
    )
    notes += (
        f"The precedent {code(d.item.name)} is not repeated: {Reason.COVERED}."
        for d in excluded
        if d.reason is Reason.COVERED
    )
    unshown = [
        d for d in excluded if d.item.section is Section.CODE and d.applies and d.item.inactive
    ]
    if unshown:
        names = [f"{code(d.item.source.file)} ({d.brief})" for d in unshown]
        notes.append(f"Not shown: {listing(names, _files_to_name(decisions, task.budget))}.")
    if others := sum(d.reason not in (Reason.OVER_BUDGET, Reason.TRIMMED) for d in excluded):
        notes.append(f"{count(others, 'other item')} excluded; selection-report.json says why.")
    return notes


def _files_to_name(decisions: Sequence[Decision], cap: int | None) -> int:
    """Most of a small budget must not go on saying what it could not hold."""
    if cap is None:
        return _MAX_FILES_NAMED
    # The barest briefing has one size whatever the cap, so a block can say which cap would do.
    bare = all(decision.is_mandatory for decision in decisions if decision.selected)
    return 1 if bare else min(_MAX_FILES_NAMED, max(1, cap // 400))

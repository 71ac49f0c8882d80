"""Task files, their tests, and the leads that search gives, as items."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from recall.code.gathering import TOO_MANY, CodeExcerpt, FileView, Lead
from recall.model.errors import Location
from recall.model.item import Inactive, Item, names_item
from recall.model.kinds import FILE_PREFIX, LEAD, LEAD_PREFIX, Section, State
from recall.model.scope import Related
from recall.model.task import Task
from recall.sources.code import kinds
from recall.text import paths
from recall.text.markdown import code
from recall.text.phrases import count, listing, one_line

_FILE = kinds.code_kind("file", "task_file")
_OUTLINE = kinds.code_kind("outline", "task_file")
_EXCERPT = kinds.code_kind("slice", "task_file_slice")
_TEST = kinds.code_kind("test", "task_file_test")
_OUTLINE_LINES = {"file": 80, "test": 25}


def file_items(view: FileView, task: Task) -> Iterator[Item]:
    """A small file whole; a larger one as its outline and the definitions nearest the task."""
    path = view.path
    is_own = path in map(paths.normal, task.files)
    is_pinned = any(names_item(name, FILE_PREFIX + path) for name in task.pins)
    item = _outline(view, _OUTLINE_LINES["file"])
    if view.text and (view.comes_whole or is_pinned):
        brief_form = (item.content,) if item.content else ()
        item = replace(
            item,
            kind=_FILE,
            heading=f"File: {path}",
            preamble="",
            content=view.text.rstrip("\n"),
            language=kinds.fence_language(path),
            shorter=(*brief_form, ""),
        )
    if view.left_out:
        remedy = "Pin it." if view.text or view.left_out == TOO_MANY else "It is never shown."
        why = f"the code of {path} is left out: {view.left_out}"
        item = replace(item, inactive=Inactive(view.left_out, why, remedy))
    if not is_own:
        yield replace(item, use=kinds.CONTEXT_ONLY)
        return
    yield replace(
        item, scope=(Related("task file", f"{path} is a task file", "named in the task", 800),)
    )
    seen = Counter[str]()
    for excerpt in () if view.left_out or is_pinned else view.excerpts:
        seen[excerpt.symbol] += 1
        repeat = f"~{seen[excerpt.symbol]}" if seen[excerpt.symbol] > 1 else ""
        ref = f"{path}:{excerpt.line_start}-{excerpt.line_end}"
        yield Item(
            id=f"{FILE_PREFIX}{path}::{excerpt.symbol}{repeat}",
            kind=_EXCERPT,
            title=excerpt.symbol,
            ref=ref,
            source=Location(path, excerpt.line_start),
            scope=(_why_shown(path, excerpt),),
            authority=kinds.SOURCE,
            use=kinds.IMPLEMENT,
            state=State.INFERRED,
            section=Section.CODE,
            heading=f"Slice: {ref}",
            content=excerpt.text.rstrip("\n"),
            language=kinds.fence_language(path),
        )


def _why_shown(path: str, excerpt: CodeExcerpt) -> Related:
    if place := excerpt.pointed_at:
        return Related("pointed at", f"the task points at {place}", "read the task's lines", 750)
    shared = listing(excerpt.words, 4)
    why = f"of the definitions in {path}, {excerpt.symbol} has the task's words {shared}"
    how = "compared the task's words with each definition's name and body"
    return Related(f"words: {', '.join(excerpt.words[:3])}", why, how, 700)


def test_item(view: FileView, tested: str) -> Item:
    why = f"{view.path} is named after the task file {tested}, and uses a name that it defines"
    scope = Related(
        f"tests {paths.base(tested)}", why, "compared file names, then the names in them", 600
    )
    item = _outline(view, _OUTLINE_LINES["test"])
    return replace(
        item,
        kind=_TEST,
        heading=f"Test: {view.path}",
        use=kinds.VERIFY,
        scope=(scope,),
        state=State.INFERRED,
    )


def lead_item(lead: Lead, rank: int) -> Item:
    """A search hit as one line. It shows no code, since the agent can open the file."""
    hit, reasons = lead.hit, [signal.reason for signal in lead.hit.signals]
    numbers = ", ".join(str(line.number) for line in hit.lines)
    inside = f", in {listing(list(map(code, lead.symbols)))}" if lead.symbols else ""
    noun = "lines" if len(hit.lines) > 1 else "line"
    lines = f" ({noun} {numbers}{inside})" if numbers else ""
    why = f"search ranks it {rank + 1} of the files that are not shown: {'; '.join(reasons[:4])}"
    how = f"ranked search, on {listing([signal.name for signal in hit.signals], 4)}"
    return Item(
        id=LEAD_PREFIX + hit.path,
        kind=LEAD,
        title=hit.path,
        source=Location(hit.path, hit.lines[0].number if hit.lines else None),
        scope=(Related(one_line(reasons[0], 48), why, how, -rank),),
        authority=kinds.NAVIGATION,
        use=kinds.VERIFY_FIRST,
        state=State.INFERRED,
        section=Section.LEADS,
        content=one_line(f"- {code(hit.path)}{lines}: {'; '.join(reasons[:2])}"),
    )


def _outline(view: FileView, most: int) -> Item:
    lines = view.outline.splitlines()
    shown = lines[:most]
    if len(lines) > most:
        shown.append(f"… and {count(len(lines) - most, 'more definition')}")
    size = count(len(view.text.splitlines()), "line") if view.text else "it is empty"
    return Item(
        id=FILE_PREFIX + view.path,
        kind=_OUTLINE if lines else _FILE,
        title=view.path,
        source=Location(view.path),
        scope=(),
        authority=kinds.SOURCE,
        use=kinds.IMPLEMENT,
        section=Section.CODE,
        heading=f"{'Outline' if lines else 'File'}: {view.path}",
        preamble="" if lines else f"Not shown: {view.left_out or size}.",
        content="\n".join(shown),
        language="text",
        shorter=("",) if lines else (),
    )

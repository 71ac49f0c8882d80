"""The pipeline from a request to a briefing. It reads, and writes nothing."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from recall.model.briefing import Briefing, Decision, Reason
from recall.model.errors import Blocked, Diagnostic
from recall.model.item import Fact, Item, SourceResult
from recall.model.kinds import CONSTRAINT
from recall.model.scope import Tags
from recall.model.task import Request, Task
from recall.pipeline.render.page import entry, page
from recall.pipeline.render.shared import task_fact
from recall.pipeline.render.system import entry_weight, page_weight
from recall.pipeline.selection.budget import TokenCounter
from recall.pipeline.selection.overrides import stale_drops
from recall.pipeline.selection.selector import select
from recall.pipeline.selection.subject import Subject
from recall.project.reader import Reader
from recall.sources.code import source as code
from recall.sources.registry import SOURCES
from recall.sources.workspace import Workspace
from recall.text import paths
from recall.text.phrases import count
from recall.text.secrets import MASK, find_secret

MAX_FOLDER_MEMBERS = 5000
"""How many files of a task folder are tried against patterns."""
_MASKED = "a secret in a command of {} is masked, so the command will not run as shown"


def compile_briefing(reader: Reader, request: Request) -> Briefing:
    """Raises InputError or Blocked. Either way the reader then knows what was read."""
    return compile_in(Workspace.open(reader, request))


def compile_in(workspace: Workspace) -> Briefing:
    reader, root, task = workspace.reader, workspace.project.root, workspace.task
    providers = read_sources(workspace)
    new_files = tuple(name for name in task.files if not reader.exists(root / name))
    derived = workspace.code.derived_files
    scales = TokenCounter(
        lambda decision: entry_weight(entry(decision)),
        lambda decisions: page_weight(page(task, decisions, workspace.tallies, new_files, derived)),
    )
    items = [item for provider in providers for item in provider.items]
    stale = stale_drops(task, items) if workspace.request.stale_drops_ok else []
    subject = subject_of(workspace)
    standing = replace(subject.task, drops=tuple(name for name in task.drops if name not in stale))
    selection = select(items, replace(subject, task=standing), task_fact(task), scales)
    notices = [*reader.diagnostics, *_notices(selection.decisions), *_near_tags(task, items)]
    notices += _near_files(new_files, reader)
    notices += (Diagnostic("stale_drop", f"the task drops {name}, which is gone") for name in stale)
    if any(MASK in command for command in task.validation):
        notices.append(Diagnostic("masked_command", _MASKED.format("the task")))
    diagnostics = tuple(dict.fromkeys(notices))
    if workspace.request.strict and diagnostics:
        problem = f"--strict is set, and the compile has {count(len(diagnostics), 'diagnostic')}"
        raise Blocked(problem, diagnostics[0].location, "\n".join(["", *map(str, diagnostics)]))
    return Briefing(
        task,
        selection.decisions,
        _with_code_facts(selection.facts, workspace),
        selection.fact_decisions,
        providers,
        workspace.tallies,
        new_files,
        diagnostics,
        reader.inputs,
        derived,
        workspace.code.verification,
    )


def _with_code_facts(facts: tuple[Fact, ...], workspace: Workspace) -> tuple[Fact, ...]:
    """They describe the map and the targets, whichever of their items are shown."""
    by_id = {fact.id: fact for fact in (*code.facts(workspace), *facts)}
    return tuple(by_id[name] for name in sorted(by_id))


def read_sources(workspace: Workspace) -> tuple[SourceResult, ...]:
    sources = (*SOURCES, *workspace.more_sources)
    return tuple(provider for source in sources for provider in source(workspace))


def subject_of(workspace: Workspace) -> Subject:
    reader, members = workspace.reader, {}
    for name in workspace.task.files:
        if reader.is_folder(workspace.project.root / name):
            folder = paths.normal(name)
            inside = [path for path in reader.file_list() if paths.holds(folder, path)]
            members[name] = tuple(inside[:MAX_FOLDER_MEMBERS])
    return Subject(replace(workspace.task, files=workspace.files), members)


def _near_files(new_files: Sequence[str], reader: Reader) -> Iterator[Diagnostic]:
    """A new file is usual, but not one that differs from another only in letter case."""
    wanted = {name.lower(): name for name in new_files}
    for name in reader.file_list() if wanted else ():
        if typed := wanted.pop(name.lower(), None):
            message = f"the task file {typed} does not exist"
            yield Diagnostic("near_miss_file", message, hint=f"Did you mean {name}?")


def _near_tags(task: Task, items: list[Item]) -> Iterator[Diagnostic]:
    """Tags match exactly, so `Money` would miss the rules for `money` without a word."""

    def folded(tag: str) -> str:
        return re.sub(r"[\s_.,-]", "", unicodedata.normalize("NFKC", tag).casefold())

    triggers = (trigger for item in items for trigger in item.scope if isinstance(trigger, Tags))
    known = {tag for trigger in triggers for tag in trigger.tags}
    spellings = {folded(tag): tag for tag in sorted(known)}
    for tag in task.tags:
        if tag not in known and (meant := spellings.get(folded(tag))):
            hint = f"Did you mean '{meant}'?"
            yield Diagnostic("near_miss_tag", f"no item has the tag '{tag}'", hint=hint)


def _notices(decisions: tuple[Decision, ...]) -> Iterator[Diagnostic]:
    for decision in decisions:
        item = decision.item
        if item.kind is CONSTRAINT and decision.reason is Reason.INACTIVE:
            message = f"the constraint {item.name} covers this task, but {decision.why}"
            yield Diagnostic("inactive_constraint", message, item.source, "Activate or remove it.")
        if decision.selected and any(map(find_secret, item.commands)):
            hint = "Read it from the environment."
            yield Diagnostic("masked_command", _MASKED.format(item.name), item.source, hint)

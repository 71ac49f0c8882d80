"""How a rule reached the agents that edited its files, if it did."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from recall.activity.account import Account, Event
from recall.activity.checking import OBJECTIONS, objects_for
from recall.activity.model import StepKind
from recall.activity.rules_today import Rule, comparable
from recall.conversations.hosts import HOSTS
from recall.model import artifacts
from recall.model.errors import InputError
from recall.model.observed import Delivered
from recall.project.layout import Project
from recall.project.reader import Reader

_WORST_FIRST = (Delivered.NEVER, Delivered.LATE, Delivered.UNKNOWN)
_NEWER = "the rule is newer than the conversation"


class Delivery(Struct, frozen=True):
    how: Delivered
    note: str = ""


class _Source(Struct, frozen=True):
    """An event that could have brought a rule."""

    position: int
    event: Event
    text: str
    """Its text, and that of a briefing which it names, in the form in which texts are compared."""


def briefing_text(project: Project, task_id: str) -> str:
    """The system.md of a hand-off in the default folder. Empty if it is gone."""
    with suppress(InputError):
        if file := Reader(project).text(project.outputs / task_id / artifacts.SYSTEM):
            return file.text
    return ""


class Deliveries:
    """Finds, for one conversation, when and how each rule arrived."""

    def __init__(self, project: Project, account: Account) -> None:
        self._project, self._account, self._edits = project, account, account.edits_by_file()
        host = HOSTS.get(account.host)
        self._agent = host.agent if host else account.host
        self._title = host.title if host else account.host

    def of(self, rule: Rule, files: Sequence[str], is_newer: bool) -> Delivery:
        """Each agent that edited a covered file needed the rule, so the worst of them counts."""
        events = self._account.events
        positions = sorted(position for name in files for position in self._edits[name])
        last_edits = {events[position].subagent: position for position in positions}
        if not last_edits:  # The rule met a command, or an edit that was denied for good.
            objection = (e for e in events if any(objects_for(e, check) for check in rule.checks))
            last_edits = {next((event.subagent for event in objection), ""): len(events)}
        found = [self._to_agent(rule, name, last, is_newer) for name, last in last_edits.items()]
        worst = (each for how in _WORST_FIRST for each in found if each.how is how)
        return next(worst, found[0])

    def _to_agent(self, rule: Rule, subagent: str, last_edit: int, is_newer: bool) -> Delivery:
        sources = self._sources.get(subagent, [])
        arrivals = ((each.position, _brings(each, rule, is_newer)) for each in sources)
        position, how = next((each for each in arrivals if each[1]), (0, None))
        if how and position < last_edit:
            return Delivery(how)
        if is_newer and not how:
            return Delivery(Delivered.UNKNOWN, _NEWER)
        earlier = [each for each in sources if each.position < last_edit]
        if doubt := next(self._doubts(rule, sources, earlier), ""):
            return Delivery(Delivered.UNKNOWN, doubt)
        note = "a subagent edited without it" if subagent else ""
        return Delivery(Delivered.LATE if how else Delivered.NEVER, note)

    def _doubts(self, rule: Rule, sources: list[_Source], earlier: list[_Source]) -> Iterator[str]:
        """The ways in which the rule may have arrived in time without the record showing it."""
        yield from self._account.gaps
        shows_loads = any(each.event.kind is StepKind.LOADED for each in sources)
        if self._agent in rule.agents and not shows_loads:
            yield f"{self._title} can load it by itself, and the record does not say if it did"
        for each in earlier:
            if each.event.task and each.event.task in self._lost_briefings:
                yield f"the briefing of the task {each.event.task} is gone"
            is_briefing = each.event.task or each.event.kind is StepKind.ADDED
            if is_briefing and not each.event.rules and rule.is_named_in(each.text):
                yield "recall gave a shortened or an earlier text of it"

    @cached_property
    def _briefings(self) -> dict[str, str]:
        """The texts of the hand-offs that were named and not carried, or only in part."""
        events = (e for e in self._account.events if e.task and e.kind is not StepKind.ADDED)
        return {name: briefing_text(self._project, name) for name in {e.task for e in events}}

    @cached_property
    def _lost_briefings(self) -> set[str]:
        return {name for name, text in self._briefings.items() if not text}

    @cached_property
    def _sources(self) -> dict[str, list[_Source]]:
        """For each agent, in order."""
        sources: dict[str, list[_Source]] = {}
        for position, event in enumerate(self._account.events):
            if event.kind in (StepKind.EDIT, StepKind.COMMAND, StepKind.COMPACTION, None):
                continue
            named = self._briefings.get(event.task, "") if event.kind is not StepKind.ADDED else ""
            source = _Source(position, event, comparable(f"{event.text}\n{named}"))
            sources.setdefault(event.subagent, []).append(source)
        return sources


def _brings(source: _Source, rule: Rule, is_newer: bool) -> Delivered | None:
    """How the event brought the rule, if it did."""
    event = source.event
    if event.kind in OBJECTIONS:
        is_quoted = any(objects_for(event, check) for check in rule.checks)
        return Delivered.RECALL if is_quoted else None
    if event.kind is StepKind.ADDED and event.rules:
        return None if rule.ids.isdisjoint(event.rules) else Delivered.RECALL
    if event.kind is StepKind.ADDED or event.task:
        return Delivered.RECALL if rule.stands_in(source.text) else None
    has_file = not rule.files.isdisjoint(event.files)
    # An earlier version of the file may not have had a section that is newer.
    had_section = not (is_newer and rule.item.part_of)
    if event.kind is StepKind.READ:
        return Delivered.READ if has_file and had_section else None
    if event.kind is StepKind.LOADED:
        # A host can cut a long file short, and puts what a file imports into its text.
        has_section = rule.heading_stands_in(source.text) if source.text else had_section
        is_loaded = (has_file and has_section) or rule.stands_in(source.text)
        return Delivered.HOST if is_loaded else None
    return None

"""Composes the Memory panes, and settles proposals through the core's store."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Input

from recall.api.decisions import DecisionCatalogue, LoadedRecord
from recall.api.memories import (
    MemorySnapshot,
    accept_proposal,
    add_memory,
    briefing_decisions,
    forget_memories,
    memory_file,
    reach,
    reject_proposals,
)
from recall.api.rules import ProposedRule
from recall.model.briefing import Decision
from recall.model.errors import Location, RecallError
from recall.sources.memories.model import Memory, MemoryKind, MemoryProposal, Note
from recall.text.secrets import mask
from recall_workbench.tui.dialogs.confirm import Confirm
from recall_workbench.tui.memory import lines, proposed_rules
from recall_workbench.tui.memory.data import MemoryScreenData, MemoryScreenReader
from recall_workbench.tui.memory.form import NoteForm
from recall_workbench.tui.memory.lists import MemoryList, Proposal, ProposalList, note_words
from recall_workbench.tui.memory.topic import TopicPane
from recall_workbench.tui.page import PageScreen
from recall_workbench.tui.rules.keys import RULE_BINDINGS
from recall_workbench.tui.widgets.banner import Banner
from recall_workbench.tui.widgets.filter import Filter
from recall_workbench.tui.widgets.rows import RowList
from recall_workbench.tui.widgets.text_view import TextView, say
from recall_workbench.tui.widgets.tones import Tone, content

_NO_PROPOSALS = (
    "None. Memories and rules that an agent or `recall memory distill` proposes wait here."
)
_NO_MEMORIES = "None. Accept a proposal, or write a memory with {key}."
_NO_MATCH = "Nothing has those words."
_NO_ROW = (
    "A memory keeps what one conversation learned for the next. A decision keeps why the project "
    "is as it is. Both enter the briefing of a task that is about them."
)
_CONFIRM_REJECT = ("Reject", "It will not be proposed again.")
_CONFIRM_FORGET = ("Forget", "It is deleted with its earlier versions, and does not come back.")
_ROW_ACTIONS: dict[type, tuple[str, ...]] = {
    MemoryProposal: ("accept", "edit", "reject"),
    ProposedRule: ("accept", "edit", "reject"),
    Memory: ("edit", "forget"),
    LoadedRecord: ("edit", "copy"),
}


class MemoryPage(PageScreen):
    NAME = "memory"
    CSS_PATH = "memory.tcss"
    AUTO_FOCUS = "ProposalList"
    # fmt: off
    BINDINGS = [
        Binding("a", "accept", "Accept", id="memory.accept",
                tooltip="Make the proposal a memory or a rule, which briefings can then hold."),
        Binding("e", "edit", "Edit", id="memory.edit",
                tooltip="Change a proposed memory and accept it, or open a row's file in $EDITOR."),
        Binding("r", "reject", "Reject", id="memory.reject",
                tooltip="Turn the proposal down, so that it is not proposed again."),
        Binding("x,delete", "forget", "Forget", id="memory.forget",
                tooltip="Delete the memory, so that it does not come back."),
        Binding("y", "copy", "Copy", id="memory.copy", tooltip="Copy all the decisions found."),
        Binding("n", "new", "New", id="memory.new", tooltip="Write a memory by hand."),
        Binding("t", "topic", "Topic", id="memory.topic", tooltip="Look decisions up by topic."),
        Binding("m", "mode(1)", "Mode", id="memory.next_mode",
                tooltip="Load decisions in the next mode."),
        Binding("M", "mode(-1)", "Previous mode", id="memory.previous_mode", show=False,
                tooltip="Load decisions in the mode before."),
        Binding("slash", "filter", "Filter", id="memory.filter",
                tooltip="Show only the proposals and memories with these words."),
        Binding("escape", "leave", "Rows", id="memory.back", tooltip="Go back to the rows."),
        *(binding for binding in RULE_BINDINGS if binding.id == "rule.new"),
    ]
    # fmt: on

    class Stale(Message):
        """A file that the page shows has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.proposals, self.memories = ProposalList(classes="pane"), MemoryList(classes="pane")
        self.topic, self.banner, self._filter = TopicPane(), Banner(), Filter()
        self.about = TextView(id="about", classes="pane")
        self.cited = TextView(id="cited", classes="pane")
        self.history = proposed_rules.RuleHistoryPane(self.session)
        self._lists: tuple[RowList[Any], ...] = (self.proposals, self.memories, self.topic.results)
        self._active: RowList[Any] = self.proposals
        self._reader = MemoryScreenReader(self.session.project)
        self._data = MemoryScreenData(MemorySnapshot(), DecisionCatalogue())
        self._described: object = None
        self._settling: set[str] = set()

    def panes(self) -> ComposeResult:
        yield from (self.banner, self._filter)
        yield Horizontal(
            Vertical(self.proposals, self.memories, id="notes"), self.topic, id="lists"
        )
        yield Horizontal(self.about, self.cited, self.history, id="row")

    def on_mount(self) -> None:
        self.proposals.border_title, self.memories.border_title = "Proposed", "Remembered"
        self.cited.border_title = "Cited"
        self._reader.watch(lambda: self.post_message(self.Stale()))
        self.session.compiled.subscribe(self, lambda _: self.is_current and self._show())
        self._activate(self.proposals)

    def on_unmount(self) -> None:
        self._reader.stop()

    @on(Stale)
    @on(events.ScreenResume)
    @work(group="reload", exclusive=True)
    async def _stale(self) -> None:
        await self._reload()

    async def _reload(self) -> None:
        with self.session.working("reading"):
            self._data = await self._reader.read()
        self._show()
        if not self.proposals.values and self.proposals.has_focus:
            self.set_focus(self.memories if self.memories.values else self.topic.results)

    @on(Input.Changed)
    def _show(self) -> None:
        snapshot, diagnostics = self._data.snapshot, self._data.diagnostics
        no_memories = _NO_MEMORIES.format(key=self.workbench.key_for("memory.new"))
        proposals: list[Proposal] = [*snapshot.proposals, *self._data.proposed_rules]
        memories = list(snapshot.live.values())
        self.memories.briefed = frozenset(n for n, d in self._decisions().items() if d.selected)
        self.proposals.show(
            self._filter.matching(proposals, note_words), _NO_MATCH if proposals else _NO_PROPOSALS
        )
        self.memories.show(
            self._filter.matching(memories, note_words), _NO_MATCH if memories else no_memories
        )
        self.proposals.border_title = f"Proposed {len(proposals):,}"
        self.memories.border_title = f"Remembered {len(memories):,}"
        self.topic.follow(self._data.catalogue, self.session.task.description)
        self.banner.clear()
        if diagnostics:
            more = f"{len(diagnostics)} faults, which Health lists. " if diagnostics[1:] else ""
            self.banner.show_notice(f"{more}{diagnostics[0]}")
        self._describe()

    def _decisions(self) -> dict[str, Decision]:
        """What the preview made of each memory."""
        return briefing_decisions(self.session.briefing) if self.session.briefing else {}

    @on(RowList.Highlighted)
    def _highlighted(self, event: RowList.Highlighted) -> None:
        self._activate(event.rows)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.topic.field:
            self._activate(self.topic.results)

    def _activate(self, active: RowList[Any]) -> None:
        self._active = active
        for rows in self._lists:
            rows.marks_cursor = rows is active
            rows.refresh()
        self._describe()

    @on(TopicPane.Found)
    def _describe(self) -> None:
        row = self._active.current
        title, text = "Detail", say(_NO_ROW, Tone.MUTED)
        key = None if row is None else self._active.key(row)
        # The same row keeps its scroll position, and another starts at the top.
        place = None if key == self._described else 0
        self._described = key
        if isinstance(row, MemoryProposal):
            title, text = "Proposal", list(lines.proposal_lines(row, self._data.snapshot))
            self.cited.show(list(lines.cited_lines(row)), place)
            self.cited.border_subtitle = content(mask(row.evidence))
        elif isinstance(row, ProposedRule):
            title, text = "Proposed rule", list(proposed_rules.rule_lines(row))
        elif isinstance(row, Memory):
            decision, file = self._decisions().get(row.id), self._place(row).file
            title, text = "Memory", list(lines.memory_lines(row, decision, file))
        elif isinstance(row, LoadedRecord):
            title, text = "Decision", list(lines.decision_lines(row))
        self.cited.display = isinstance(row, MemoryProposal)
        self.history.follow(row if isinstance(row, ProposedRule) else None)
        self.about.show(text, place)
        self.about.border_title = title
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "leave":
            return self._filter.display or not self._active.has_focus
        needs_row = any(action in actions for actions in _ROW_ACTIONS.values())
        return not needs_row or action in _ROW_ACTIONS.get(type(self._active.current), ())

    def action_leave(self) -> None:
        if self._filter.has_focus or self._active.has_focus:
            self._filter.close()
        self.set_focus(self._active)

    @on(Input.Submitted)
    def _filtered(self, event: Input.Submitted) -> None:
        if event.input is self._filter:
            self.set_focus(self.proposals if self.proposals.values else self.memories)

    @on(RowList.Chosen)
    def _read(self) -> None:
        self.minimize()
        self.set_focus(self.about)

    def action_filter(self) -> None:
        self._filter.open()

    def action_topic(self) -> None:
        self.set_focus(self.topic.field)

    def action_mode(self, step: int) -> None:
        self.topic.step_mode(step)
        self.topic.action_to_results()

    async def action_copy(self) -> None:
        self.notify(await self.workbench.copy(self.topic.recalled.text()), title="Decisions")

    def action_accept(self) -> None:
        proposal = self.proposals.current
        if isinstance(proposal, ProposedRule):
            self.change_rules(proposed_rules.accept(self.workbench, self.history, proposal))
        elif proposal:
            accept = partial(accept_proposal, self.session.project, proposal.id)
            self._settle("Accepted", proposal.note, accept)

    def action_reject(self) -> None:
        proposal = self.proposals.current
        if isinstance(proposal, ProposedRule):
            self.change_rules(proposed_rules.reject(self.workbench, proposal))
        elif proposal:
            reject = partial(reject_proposals, self.session.project, [proposal.id])
            self._settle("Rejected", proposal.note, reject, _CONFIRM_REJECT)

    def action_forget(self) -> None:
        if memory := self.memories.current:
            forget = partial(forget_memories, self.session.project, [memory.id])
            self._settle("Forgotten", memory.note, forget, _CONFIRM_FORGET)

    def action_edit(self) -> None:
        row = self._active.current
        if isinstance(row, MemoryProposal):
            accept = partial(accept_proposal, self.session.project, row.id)
            form = NoteForm(self.session.project, "Edit the proposal", "Accept", row.note, accept)
            self.app.push_screen(form, self._stored)
        elif row is not None:
            self.workbench.edit_source(self._place(row))

    def action_new(self) -> None:
        blank = Note(MemoryKind.FACT, "", "", "")
        add = partial(add_memory, self.session.project)
        form = NoteForm(self.session.project, "A new memory", "Remember", blank, add)
        self.app.push_screen(form, self._stored)

    def rules_changed(self) -> None:
        self.history.forget()
        self.post_message(self.Stale())

    async def _stored(self, memory: Memory | None) -> None:
        if memory:
            await self._tell("Remembered", memory.note, is_in_force=True)

    async def _tell(self, done: str, note: Note, is_in_force: bool) -> None:
        found = await asyncio.to_thread(reach, self.session.project, note) if is_in_force else None
        self.app.clear_notifications()
        if found and found.is_too_narrow:
            advice = f"{found.sentence} {self.workbench.key_for('memory.edit')} opens its file."
            self.notify(f"{note.title}\n{advice}", title=done, severity="warning", timeout=12)
        else:
            self.notify(note.title, title=done, timeout=3)

    @work(group="settle")
    async def _settle(
        self,
        done: str,
        note: Note,
        change: Callable[[], object],
        confirm: tuple[str, str] | None = None,
    ) -> None:
        """Make a change to the store, if need be after asking.

        One change of a kind runs at a time, so that a key which repeats settles no unseen row.
        """
        if done in self._settling:
            return
        self._settling.add(done)
        try:
            if confirm:
                verb, consequence = confirm
                text = [*say(mask(note.title), Tone.STRONG), *say(f"\n{consequence}")]
                if not await self.app.push_screen_wait(Confirm(f"{verb} it?", text, verb)):
                    return
            result = await asyncio.to_thread(change)
            await self._reload()
            await self._tell(done, note, is_in_force=isinstance(result, Memory))
        except RecallError as error:
            self.workbench.report(error, f"Not {done.lower()}")
        finally:
            self._settling.remove(done)

    def _place(self, row: Memory | LoadedRecord | ProposedRule) -> Location:
        project = self.session.project
        if isinstance(row, ProposedRule):
            return Location(row.listed.file)
        if isinstance(row, LoadedRecord):
            return row.hit.record.source
        return Location(project.name(memory_file(project, row)))

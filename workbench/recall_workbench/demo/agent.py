"""A stand-in for an agent's host, which acts a scripted conversation out."""

import os
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from uuid import UUID

from recall.api.conversations import (
    FileEdit,
    HookCall,
    HookMoment,
    HookReply,
    Replacement,
    ToolCall,
    ToolKind,
    answer,
)
from recall.conversations.hosts import HOSTS
from recall.project.layout import Project
from recall_workbench.demo.claude_transcript import ClaudeTranscript
from recall_workbench.demo.story import (
    Action,
    Answer,
    Change,
    Conversation,
    Edit,
    Prompt,
    Read,
    Run,
    apply_change,
)

_RECORDS = ".conversations/*/record.jsonl"
_ACTION_SECONDS = {Prompt: 5, Read: 4, Edit: 19, Run: 11, Answer: 8}


def change_file(root: Path, change: Change) -> None:
    path = root / change.file
    path.write_text(apply_change(path.read_text("utf-8"), change), "utf-8", newline="\n")


def set_times(paths: Iterable[Path], when: datetime) -> None:
    """recall orders tasks, and looks for recent conversations, by the times of their files."""
    for path in paths:
        os.utime(path, (when.timestamp(), when.timestamp()))


class ScriptedAgent:
    """Calls the hooks as its host would, makes the edits, and keeps Claude Code's transcript."""

    def __init__(
        self, project: Project, home: Path, script: Conversation, number: int, began: datetime
    ) -> None:
        self._project, self._script, self._now = project, script, began
        self._host, self._id = HOSTS[script.agent], str(UUID(int=number, version=4))
        self._transcript = ClaudeTranscript(home, project.root, self._id, lambda: self._now)
        self._subagent = ""
        self._calls = 0

    def play(self) -> None:
        earlier_records = set(self._project.outputs.glob(_RECORDS))
        self._hook(HookMoment.START)
        for action in self._script.actions:
            self._now += timedelta(seconds=_ACTION_SECONDS[type(action)])
            self._act(action)
        if self._host.name == "claude":
            set_times(self._transcript.write(), self._now)
        set_times(set(self._project.outputs.glob(_RECORDS)) - earlier_records, self._now)

    def _act(self, action: Action) -> None:
        starts_subagent = action.subagent not in ("", self._subagent)
        self._subagent = self._transcript.subagent = action.subagent
        if starts_subagent:
            self._hook(HookMoment.SUBAGENT_START)
        match action:
            case Prompt():
                self._transcript.prompt(action.text)
                if not action.subagent:
                    self._hook(HookMoment.PROMPT, prompt=action.text)
            case Read():
                self._read(action)
            case Edit():
                self._edit(action)
            case Run():
                self._run(action)
            case Answer():
                self._transcript.answer(action.text)
                if not action.subagent:
                    self._hook(HookMoment.TURN_END)

    def _read(self, action: Read) -> None:
        tool = ToolCall(ToolKind.READ, self._next_call_id(), reads=(action.file,))
        self._transcript.read(tool.id, action.file)
        self._hook(HookMoment.AFTER_TOOL, tool)

    def _edit(self, action: Edit) -> None:
        edit = FileEdit(action.file, replacements=(Replacement(action.old, action.new),))
        # A hard constraint that the agent lacks denies its edit once, and lets the repeat through.
        for _ in range(1 if action.is_denied else 2):
            tool = ToolCall(ToolKind.EDIT, self._next_call_id(), edits=(edit,))
            objection = self._hook(HookMoment.BEFORE_TOOL, tool).objection
            if objection:
                self._transcript.denied_edit(tool.id, action.change, objection)
            elif not action.is_denied:
                self._transcript.edit(tool.id, action.change)
                change_file(self._project.root, action.change)
                self._hook(HookMoment.AFTER_TOOL, tool)
                return
        if not action.is_denied:
            raise ValueError(f"the story's edit of {action.file} was denied: {objection}")

    def _run(self, action: Run) -> None:
        call_id = self._next_call_id()
        self._hook(
            HookMoment.BEFORE_TOOL, ToolCall(ToolKind.SHELL, call_id, command=action.command)
        )
        self._transcript.command(call_id, action)
        ended = ToolCall(ToolKind.SHELL, call_id, command=action.command, exit_status=action.exit)
        self._hook(HookMoment.AFTER_TOOL, ended)

    def _next_call_id(self) -> str:
        self._calls += 1
        return f"call_{self._calls}"

    def _hook(
        self, moment: HookMoment, tool: ToolCall | None = None, prompt: str = ""
    ) -> HookReply:
        if not self._script.has_hooks:
            return HookReply()
        event = next(name for name, each in self._host.hooks.events.items() if each is moment)
        call = HookCall(event, moment, self._id, self._project, prompt, self._subagent, tool)
        reply = answer(call, self._host, self._now, [])
        if reply.context:
            self._transcript.hook_context(event, reply.context)
        return reply

"""A Claude Code conversation that a test plays, with or without recall's hooks."""

import itertools
import json
import os
import re
import time
from datetime import UTC, datetime
from pathlib import Path

from recall.api import activity
from recall.conversations.hosts import HOSTS
from recall.conversations.record import record_name
from recall_workbench.agents.hook_messages import respond

_NUMBERS = itertools.count()


class Session:
    """It changes the files, writes the transcript, and calls the hooks if it is connected."""

    def __init__(self, repo, name="one", *, hooks=False, transcript=True, at=None, subagent=""):
        self.repo, self.name, self.at = repo, name, at
        self.hooks, self.has_transcript, self.subagent_id = hooks, transcript, subagent
        self.id, self._last = record_name("claude", name), None
        folder = Path.home() / ".claude/projects" / re.sub(r"\W|_", "-", str(repo.root))
        own = f"{name}/subagents/agent-{subagent}.jsonl" if subagent else f"{name}.jsonl"
        self.path = folder / own

    def subagent(self, name="helper"):
        options = {"hooks": self.hooks, "transcript": self.has_transcript, "at": self.at}
        return Session(self.repo, self.name, subagent=name, **options)

    def start(self):
        self._add_context(self._hook("SessionStart", source="startup"))
        return self

    def prompt(self, text="Have a look around."):
        self._add("user", message={"role": "user", "content": text})
        self._add_context(self._hook("UserPromptSubmit", prompt=text))
        return self

    def loads(self, *names):
        """What the host loaded at the start."""
        files = [{"path": self._path(n), "content": self.repo.read(n)} for n in names]
        self._add("attachment", attachment={"type": "instructions", "files": files})
        return self

    def loads_nested(self, name):
        content = {"path": self._path(name), "content": self.repo.read(name)}
        attached = {"type": "nested_memory", "path": self._path(name), "content": content}
        self._add("attachment", attachment=attached)
        return self

    def read(self, name):
        return self.call("Read", {"file_path": self._path(name)})

    def edit(self, name, old, new, **options):
        given = {"file_path": self._path(name), "old_string": old, "new_string": new}
        text = self.repo.read(name).replace(old, new, 1)
        return self.call("Edit", given, lambda: self.repo.write(name, text), **options)

    def write(self, name, text):
        given = {"file_path": self._path(name), "content": text}
        return self.call("Write", given, lambda: self.repo.write(name, text))

    def run(self, command, exit=0, effect=lambda: None):
        return self.call("Bash", {"command": command}, effect, exit and f"Exit code {exit}\n")

    def call(self, tool, given, effect=lambda: None, error="", output="Done.", ends=True):
        call_id = f"toolu_{next(_NUMBERS)}"
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": given}
        self._add("assistant", message={"role": "assistant", "content": [use]})
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": call_id}
        before, after = self._hook("PreToolUse", **call), {}
        if denial := before.get("hookSpecificOutput", {}).get("permissionDecisionReason"):
            error = f"PreToolUse:{tool} hook error: {denial}"
        elif error:
            after = self._hook("PostToolUseFailure", error=error, **call)
        else:
            effect()
            after = self._hook("PostToolUse", tool_response={}, **call)
        result = {"type": "tool_result", "tool_use_id": call_id, "content": error or output}
        if ends:
            content = [result | {"is_error": bool(error)}]
            self._add("user", message={"role": "user", "content": content})
        self._add_context(before)
        self._add_context(after)
        return self

    def stop(self):
        if reason := self._hook("Stop").get("reason"):
            message = {"role": "user", "content": f"Stop hook feedback:\n{reason}"}
            self._add("user", message=message, isMeta=True)
        return self

    @property
    def timeline(self):
        return activity.conversation_timeline(self.repo.project, self.id)

    @property
    def conversation(self):
        return self.timeline.conversation

    def rule(self, end_of_id):
        (rule,) = (
            r for r in self.conversation.rules if r.id.removesuffix(".md").endswith(end_of_id)
        )
        return rule

    def facts(self, end_of_id):
        rule = self.rule(end_of_id)
        return rule.delivered, rule.check

    def _path(self, name):
        return str(self.repo.root / name)

    def _hook(self, event, **fields):
        if not self.hooks:
            return {}
        message = {"hook_event_name": event, "session_id": self.name, "cwd": str(self.repo.root)}
        message |= {"agent_id": self.subagent_id} if self.subagent_id else {}
        diagnostics = []
        reply = respond(HOSTS["claude"], message | fields, by_plugin=False, diagnostics=diagnostics)
        assert [each.message for each in diagnostics if each.code == "hook_failed"] == []
        return json.loads(reply or "{}")

    def _add_context(self, reply):
        if text := reply.get("hookSpecificOutput", {}).get("additionalContext"):
            self._add(
                "attachment", attachment={"type": "hook_additional_context", "content": [text]}
            )

    def _add(self, kind, **fields):
        if not self.has_transcript:
            return
        parent, self._last = self._last, f"u{next(_NUMBERS)}"
        line = {"type": kind, "uuid": self._last, "parentUuid": parent, "sessionId": self.name}
        line["timestamp"] = datetime.fromtimestamp(self.at or time.time(), UTC).isoformat()
        line |= {"cwd": str(self.repo.root), "isSidechain": bool(self.subagent_id), **fields}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        if self.at:
            os.utime(self.path, (self.at, self.at))

"""A scripted conversation in the files that Claude Code would keep of it."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from difflib import unified_diff
from pathlib import Path
from typing import Any

from recall.api.explaining import estimate_tokens
from recall_workbench.demo.story import Change, Run, apply_change

_INSTRUCTIONS = "AGENTS.md"
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class ClaudeTranscript:
    """Collects the lines of the main agent and of its subagents."""

    def __init__(self, home: Path, root: Path, session: str, clock: Callable[[], datetime]) -> None:
        self._root, self._session, self._clock = root, session, clock
        self._folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
        self._lines: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._context_tokens: dict[str, int] = defaultdict(int)
        self.subagent = ""
        """Who is acting. Empty for the main agent."""

    def prompt(self, text: str) -> None:
        is_first = not any(line["type"] == "user" for line in self._lines[self.subagent])
        self._add("user", text, message={"role": "user", "content": text})
        path = self._root / _INSTRUCTIONS
        if is_first and path.is_file():
            content = path.read_text("utf-8")
            files = [{"path": str(path), "type": "Project", "content": content}]
            self._add("attachment", content, attachment={"type": "instructions", "files": files})

    def hook_context(self, event: str, text: str) -> None:
        attachment = {"type": "hook_additional_context", "content": [text], "hookEvent": event}
        self._add("attachment", text, attachment=attachment)

    def answer(self, text: str) -> None:
        self._assistant({"type": "text", "text": text}, text, "end_turn")

    def read(self, call_id: str, file: str) -> None:
        path = self._root / file
        self._call(call_id, "Read", {"file_path": str(path)}, path.read_text("utf-8"))

    def edit(self, call_id: str, change: Change) -> None:
        """Call it before the file is changed."""
        path = self._root / change.file
        before = path.read_text("utf-8")
        details = {
            "filePath": str(path),
            "oldString": change.old,
            "newString": change.new,
            "originalFile": before,
            "structuredPatch": _hunks(before, apply_change(before, change)),
        }
        self._call(call_id, "Edit", self._edit_input(change), "The file is updated.", details)

    def denied_edit(self, call_id: str, change: Change, objection: str) -> None:
        result = f"PreToolUse:Edit hook error: {objection}"
        self._call(call_id, "Edit", self._edit_input(change), result, failed=True)

    def command(self, call_id: str, run: Run) -> None:
        result = f"Exit code {run.exit}\n{run.output}" if run.exit else run.output
        details = {"stdout": run.output, "stderr": "", "interrupted": False}
        self._call(call_id, "Bash", {"command": run.command}, result, details, run.exit != 0)

    def write(self) -> list[Path]:
        """Write each agent's file, and return their paths."""
        paths = []
        for subagent, lines in self._lines.items():
            name = f"{self._session}/subagents/agent-{subagent}" if subagent else self._session
            path = self._folder / f"{name}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"{json.dumps(line)}\n" for line in lines), "utf-8")
            paths.append(path)
        return paths

    def _edit_input(self, change: Change) -> dict[str, str]:
        path = str(self._root / change.file)
        return {"file_path": path, "old_string": change.old, "new_string": change.new}

    def _call(
        self,
        call_id: str,
        tool: str,
        arguments: dict[str, str],
        result: str,
        details: object = None,
        failed: bool = False,
    ) -> None:
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        # The copy's path is left out of the count, since it differs from one run to the next.
        written = " ".join(text for key, text in arguments.items() if key != "file_path")
        self._assistant(use, written, "tool_use")
        block = {"type": "tool_result", "tool_use_id": call_id, "content": result}
        self._add(
            "user",
            result,
            message={"role": "user", "content": [block | {"is_error": failed}]},
            toolUseResult=f"Error: {result}" if failed else details,
        )

    def _assistant(self, block: dict[str, Any], text: str, stop_reason: str) -> None:
        message = {
            "id": f"msg_{self.subagent}{len(self._lines[self.subagent])}",
            "role": "assistant",
            "model": "scripted",
            "content": [block],
            "stop_reason": stop_reason,
            "usage": {
                "input_tokens": self._context_tokens[self.subagent],
                "output_tokens": estimate_tokens(text),
            },
        }
        self._add("assistant", text, message=message)

    def _add(self, kind: str, text: str, **fields: object) -> None:
        """`text` is what the line adds to the model's context."""
        lines = self._lines[self.subagent]
        line = {
            "type": kind,
            "uuid": f"{self.subagent or 'main'}-{len(lines)}",
            "parentUuid": lines[-1]["uuid"] if lines else None,
            "sessionId": self._session,
            "isSidechain": bool(self.subagent),
            "cwd": str(self._root),
            "timestamp": f"{self._clock().astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
            **({"agentId": self.subagent} if self.subagent else {}),
        }
        lines.append(line | fields)
        self._context_tokens[self.subagent] += estimate_tokens(text)


def _hunks(before: str, after: str) -> list[dict[str, Any]]:
    hunks: list[dict[str, Any]] = []
    for line in unified_diff(before.splitlines(), after.splitlines(), lineterm=""):
        if header := _HUNK_HEADER.match(line):
            numbers = map(int, header.groups(default="1"))
            keys = ("oldStart", "oldLines", "newStart", "newLines")
            hunks.append({**dict(zip(keys, numbers, strict=True)), "lines": []})
        elif hunks:
            hunks[-1]["lines"].append(line)
    return hunks

"""What a host sends to a hook, and the reply that it understands."""

import json
import os
import re
from pathlib import Path

from recall.api.conversations import HookCall, HookMoment, HookReply
from recall.conversations.hosts import Hooks
from recall.model.errors import InputError, Location
from recall.project.decoding import decode_text, parse_json
from recall.project.layout import Project

MAX_INPUT = 16 << 20
_INPUT = "the hook's input"
_ECHO = re.compile(r"\A<hook_context>[^<]*</hook_context>")
"""Without a terminal, Gemini CLI puts the start hook's text before the first prompt."""


def parse_call(data: bytes, hooks: Hooks) -> HookCall | None:
    """None for an event that calls for nothing, such as one of another host."""
    if len(data) > MAX_INPUT:
        raise InputError(f"is larger than the limit of {MAX_INPUT >> 20} MiB", Location(_INPUT))
    if not data.strip():
        raise InputError("is empty", Location(_INPUT), "An agent's host sends JSON on stdin.")
    fields = parse_json(decode_text(data), _INPUT)
    if not isinstance(fields, dict):
        raise InputError("is not a JSON object", Location(_INPUT))
    texts = {name: value for name, value in fields.items() if isinstance(value, str)}
    if (moment := _occasion(texts, hooks)) is None:
        return None
    roots = fields.get("workspace_roots")
    folder = roots[0] if isinstance(roots, list) and roots else texts.get("cwd", "")
    return HookCall(
        texts["hook_event_name"],
        moment,
        texts.get("conversation_id") or texts.get("session_id", ""),
        _project(str(folder)),
        _ECHO.sub("", texts.get("prompt", "")),
    )


def reply_text(reply: HookReply, event: str, hooks: Hooks) -> str:
    if not reply.context:
        return hooks.silence
    if hooks.flat:
        return json.dumps({"additional_context": reply.context})
    output = {"hookEventName": event, "additionalContext": reply.context}
    message = {"systemMessage": reply.message} if reply.message else {}
    return json.dumps({"hookSpecificOutput": output, **message})


def _occasion(texts: dict[str, str], hooks: Hooks) -> HookMoment | None:
    event, source = texts.get("hook_event_name", ""), texts.get("source")
    if event == hooks.prompt:
        return HookMoment.PROMPT
    if event == hooks.compress:
        # Gemini CLI sends `auto` on every turn, before it knows whether it will compress.
        return HookMoment.COMPACTING if texts.get("trigger") == "manual" else None
    if event != hooks.start:
        return None
    if source in ("resume", "fork"):
        return HookMoment.RESUMED if hooks.kept_on_resume else HookMoment.COMPACTED
    return HookMoment.COMPACTED if source == "compact" else HookMoment.START


def _project(folder: str) -> Project:
    """An agent may have left the repository for a scratch folder."""
    places = (folder, os.environ.get("CLAUDE_PROJECT_DIR", ""), os.curdir)
    projects = [Project.find(Path(place)) for place in places if os.path.isdir(place)]
    return next((project for project in projects if project.is_git), projects[0])

"""Telling from a text which hand-off it carries or names."""

import re

from recall.model import artifacts
from recall.model.kinds import Section
from recall.pipeline.render.layouts import LAYOUTS
from recall.project.layout import STATE_FOLDER

_ID = r"([A-Za-z0-9][\w.-]*)"
_TITLES = "|".join(sorted({re.escape(layout.title) for layout in LAYOUTS.values()}))
_CARRIED = re.compile(rf"# (?:{_TITLES}): {_ID}")
_BY_HOOK = re.compile(rf"handed off with recall for this branch, as the task `{_ID}`")
_PATH = re.compile(rf"{re.escape(STATE_FOLDER)}[/\\]recall[/\\]{_ID}[/\\]{artifacts.SYSTEM}")
_DESCRIPTION = re.compile(rf"## {Section.DESCRIPTION}\s*\n\s*(?:> )?(.+)")


def task_carried(text: str) -> str:
    """The id of the hand-off whose briefing stands in the text, or an empty string."""
    match = _BY_HOOK.search(text) or _CARRIED.search(text)
    return match[1] if match else ""


def task_named(text: str) -> str:
    """The id of the hand-off to whose system.md the text gives the path, or an empty string."""
    match = _PATH.search(text)
    return match[1] if match else ""


def without_briefing(prompt: str) -> str:
    """Of a prompt that is a pasted briefing, the task's description. Any other as it is."""
    carried = _CARRIED.match(prompt.lstrip())
    if not carried:
        return prompt
    described = _DESCRIPTION.search(prompt)
    return described[1] if described else f"The briefing of the task {carried[1]}"

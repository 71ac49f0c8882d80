"""Telling from a text which hand-off it carries or names, and which files it points to."""

import re

from recall.model import artifacts
from recall.pipeline.render.layouts import LAYOUTS
from recall.project.layout import STATE_FOLDER

_ID = r"([A-Za-z0-9][\w.-]*)"
_TITLES = "|".join(sorted({re.escape(layout.title) for layout in LAYOUTS.values()}))
_CARRIED = re.compile(rf"# (?:{_TITLES}): {_ID}")
_BY_HOOK = re.compile(rf"handed off with recall for this branch, as the task `{_ID}`")
_PATH = re.compile(rf"{re.escape(STATE_FOLDER)}[/\\]recall[/\\]{_ID}[/\\]{artifacts.SYSTEM}")
_FILE_NAME = re.compile(r"[\w@+.-]+(?:/[\w@+.\[\]-]+)*")


def task_carried(text: str) -> str:
    """The id of the hand-off whose briefing stands in the text, or an empty string."""
    match = _BY_HOOK.search(text) or _CARRIED.search(text)
    return match[1] if match else ""


def task_named(text: str) -> str:
    """The id of the hand-off to whose system.md the text gives the path, or an empty string."""
    match = _PATH.search(text)
    return match[1] if match else ""


def names_in(text: str) -> set[str]:
    """Each word of the text that could be the name of a file."""
    return {word.rstrip(".") for word in _FILE_NAME.findall(text) if "." in word or "/" in word}

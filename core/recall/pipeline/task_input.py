"""Changes to a task that every front end makes in the same way."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from recall.model.item import names_item
from recall.model.task import INLINE, Task, distinct
from recall.project import git
from recall.project.layout import Project
from recall.project.task_files import files_named_in
from recall.text.secrets import mask

_OVERRIDES = {"pins", "drops", "budget", "agent"}


def edited(task: Task, **fields: Any) -> Task:
    """Changing what a brief says makes it the person's own, and so no longer approved."""
    changed = replace(task, **fields)
    if changed == task or fields.keys() <= _OVERRIDES:
        return changed
    return replace(changed, source_path=INLINE, status=None, revision=None)


def override_of(task: Task, item_id: str) -> bool | None:
    """True if the task pins this very item, and False if it drops it."""
    for include, names in ((True, task.pins), (False, task.drops)):
        if any(names_item(name, item_id) for name in names):
            return include
    return None


def overridden(task: Task, item_id: str, include: bool | None) -> Task:
    """Pin an item, drop it, or with None leave it to the selector."""
    pins, drops = (
        [n for n in names if not names_item(n, item_id)] for names in (task.pins, task.drops)
    )
    if include is not None:
        (pins if include else drops).append(item_id)
    return replace(task, pins=distinct(pins), drops=distinct(drops))


def with_named_files(project: Project, task: Task) -> Task:
    """An existing path in a typed description is a task file."""
    if task.source_path != INLINE:
        return task
    return replace(task, files=distinct([*task.files, *files_named_in(project, task.description)]))


_TRUNKS = ("main", "master", "trunk", "develop")
_SMALL_WORDS = ("a", "an", "and", "for", "in", "of", "on", "than", "the", "to", "with")


def new_task_id(project: Project, sentence: str = "", own: str = "") -> str:
    """The first id that is free, or that is the task's `own` already."""
    names = task_ids(project, sentence)
    return next(n for n in names if n == own or not os.path.lexists(project.outputs / n))


def task_ids(project: Project, sentence: str = "") -> Iterator[str]:
    """The branch's name, or on a trunk the sentence's first words; then the same, numbered."""
    branch = git.branch(project) or ""
    words = [word for word in mask(sentence).lower().split() if word not in _SMALL_WORDS]
    from_sentence = _safe(" ".join(words[:5]))
    base = (branch not in _TRUNKS and _safe(branch)) or from_sentence or _safe(branch) or "task"
    return (base if number == 1 else f"{base}-{number}" for number in count(1))


def _safe(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9._]+|\.{2,}", "-", plain).strip("-._")[:48].rstrip("-._")

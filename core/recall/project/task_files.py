"""Task files: one spelling for each, however it was typed."""

import os
import re
from pathlib import Path

from recall.model.errors import InputError
from recall.model.task import distinct
from recall.project.layout import Project
from recall.text import paths


def task_file(project: Project, name: str) -> str:
    """Relative to the root, with `/`. A folder keeps its final slash if it was given one."""
    name = name.strip().replace("\\", "/")
    if not name:
        return ""
    relative = paths.normal(project.typed(name) if os.path.isabs(name) and name != "/" else name)
    if paths.holds("..", relative) or "\0" in name or re.match("[A-Za-z]:/", relative):
        hint = "Name a file in the repository; it need not exist yet."
        raise InputError(f"the task file '{name}' is outside the repository", hint=hint)
    return _with_slash_of(name, relative) if relative else "."


def typed_file(project: Project, name: str) -> str:
    """From the working directory if it exists there, else from the root."""
    name = name.strip().replace("\\", "/")
    if name and (name.startswith("../") or os.path.lexists(project.cwd / name)) and name != "/":
        name = _with_slash_of(name, project.typed(name))
    return task_file(project, name)


def files_named_in(project: Project, text: str) -> tuple[str, ...]:
    """The existing paths in a sentence. A bare word such as `docs` is taken for prose."""
    found = []
    for word in re.split(r"[\s`\"',;<>“”‘’]+", text):
        for name in _readings(word):
            places = (Path(project.cwd, name), Path(project.root, name))
            is_path = os.path.exists if "/" in name else os.path.isfile
            looks_like_path = re.search(r"\w[./]|[./]\w|file$", name)
            if looks_like_path and any(map(is_path, places)):
                try:
                    found.append(typed_file(project, name))
                except InputError:
                    continue
                break
    return distinct(found)


def _readings(word: str) -> tuple[str, ...]:
    """The word without the punctuation, `@` and line number that sentences put around a path."""
    word = word.replace("\\", "/").rstrip(".:!?")
    bare = word.lstrip("([@").rstrip(".:!?)]")
    return distinct((word, bare, re.sub(r"(?:::\w[\w:]*|[:#]L?\d[\dL:-]*)$", "", bare)))


def _with_slash_of(typed: str, path: str) -> str:
    """The path, with a final slash if it was typed with one."""
    return f"{path}/" if typed.endswith("/") else path

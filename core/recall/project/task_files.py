"""Task files: one spelling for each, however it was typed."""

import os
import re

from recall.model.errors import InputError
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


def _with_slash_of(typed: str, path: str) -> str:
    """The path, with a final slash if it was typed with one."""
    return f"{path}/" if typed.endswith("/") else path

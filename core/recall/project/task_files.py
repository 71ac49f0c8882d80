"""Task files: one spelling for each, however it was typed."""

import os
import re
from pathlib import Path

from recall.mentions.positions import split_position
from recall.model.errors import InputError
from recall.model.task import LineRange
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
    """From the working directory if it exists there, else from the root. Lines are left off."""
    return typed_place(project, name)[0]


def typed_place(project: Project, name: str) -> tuple[str, LineRange | None]:
    """The file, and the lines of `a.py:12`, `a.py#L12-L20` or `a.py(12,3)`."""
    name, lines = name.strip().replace("\\", "/"), None
    if not any(os.path.lexists(start / name) for start in (project.cwd, project.root)):
        name, lines = split_position(name)
    path = path_from(project, name)
    return path, LineRange(path, *lines) if lines else None


def path_from(project: Project, name: str) -> str:
    """As `typed_file`, for a name that is all path and has `/` between its folders."""
    if name and (name.startswith("../") or os.path.lexists(project.cwd / name)) and name != "/":
        name = _with_slash_of(name, project.typed(name))
    return _through_links(project, task_file(project, name))


def _through_links(project: Project, path: str) -> str:
    """Where a path in a linked folder really is, as that is where git and the rules know it."""
    is_folder = path.endswith("/") or os.path.isdir(project.root / path)
    folder, base = (path, "") if is_folder else (paths.parent(path), paths.base(path))
    real = project.name(Path(os.path.realpath(project.root / folder)))
    if real == ".":
        return base or path
    if paths.holds("..", real) or paths.enters_git(real.split("/")):
        return path
    return _with_slash_of(path, paths.join(real, base))


def _with_slash_of(typed: str, path: str) -> str:
    """The path, with a final slash if it was typed with one."""
    return f"{path}/" if typed.endswith("/") else path

"""The mentions of a task's description, resolved against the files on this machine."""

import os
import re
from collections.abc import Collection
from functools import cache, partial

from recall.mentions.finding import files_in_scope, find_mentions
from recall.mentions.mention import FileMention
from recall.mentions.repository import Repository
from recall.model.errors import InputError
from recall.model.task import Task
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.project.task_files import typed_file
from recall.text import paths

_READ_BYTES = 8192
"""A manifest's name and a source file's package stand near the start."""


def may_mention(text: str) -> bool:
    """A quick test that spares most sentences the listing of the repository's files."""
    return re.search(r"[/\\]|\.[\w{]|file\b", text, re.ASCII) is not None


def mentions_in(reader: Reader, text: str, task_files: Collection[str] = ()) -> list[FileMention]:
    """What a text mentions, strongest first. The working directory has no part in it."""
    if not may_mention(text):
        return []
    read = cache(partial(_start_of, reader))
    return find_mentions(text, Repository(reader.file_list(), read=read, task_files=task_files))


def task_mentions(reader: Reader, task: Task) -> list[FileMention]:
    """What a task's description mentions, less the files that the person has removed."""
    mentions = mentions_in(reader, task.description, task.files)
    removed = {m.path for m in mentions if paths.covered(m.path, task.not_files)} - set(task.files)
    return [mention for mention in mentions if mention.path not in removed]


def files_named_in(reader: Reader, text: str, not_files: Collection[str] = ()) -> tuple[str, ...]:
    """The task files that a typed text gives. A path may start at the working directory."""
    if not may_mention(text):
        return ()
    repository = Repository(
        reader.file_list(),
        read=cache(partial(_start_of, reader)),
        locate=cache(partial(_located, reader.project)),
    )
    # A removed frame does not make room for the next one.
    files = files_in_scope(find_mentions(text, repository))
    return tuple(path for path in files if not paths.covered(path, not_files))


def _start_of(reader: Reader, path: str) -> str:
    try:
        with reader.streamed(reader.project.root / path) as file:
            return file.read(_READ_BYTES).decode(errors="replace") if file else ""
    except InputError:
        return ""


def _located(project: Project, written: str) -> str | None:
    """The file or folder of the repository that a path leads to. A folder ends in a slash."""
    if written.startswith("//"):
        return None  # To look at it, Windows would contact the host that it names.
    written = os.path.expanduser(written) if written.startswith("~/") else written
    if not any(
        os.path.exists(os.path.join(start, written)) for start in (project.cwd, project.root)
    ):
        return None
    try:
        path = typed_file(project, written).rstrip("/")
    except InputError:
        return None
    if path == "." or paths.enters_git(path.split("/")):
        return None
    return f"{path}/" if os.path.isdir(project.root / path) else path

"""Questions for git. None of them writes, or runs a program that the repository names."""

import os
import shutil
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from recall.project.layout import Project

_Answer = TypeVar("_Answer")


def run_in_background(question: Callable[[], _Answer]) -> Callable[[], _Answer]:
    """Let git work on another core. The function that is returned waits for the answer."""
    answers: list[_Answer] = []

    def work() -> None:
        with suppress(Exception):
            answers.append(question())

    def answer() -> _Answer:
        if thread.is_alive():
            thread.join()
        # If it failed there, it fails again here, where the caller sees why.
        return answers[0] if answers else question()

    thread = threading.Thread(target=work)
    with suppress(RuntimeError):  # No more threads may be started.
        thread.start()
    return answer


def tracked_files(project: Project) -> list[str] | None:
    """Deleted ones too, but none outside a sparse checkout; None if git cannot tell."""
    output = ask(project, "ls-files", "-z", "-t")
    if output is None:
        return None
    return [entry[2:].rstrip("/") for entry in output.split("\0") if entry and entry[0] != "S"]


def untracked_files(project: Project) -> list[str] | None:
    """Those that are not ignored; None if git cannot tell."""
    output = ask(project, "ls-files", "-z", "--others", "--exclude-standard")
    return None if output is None else [name.rstrip("/") for name in output.split("\0") if name]


def ignored(project: Project, names: list[str]) -> set[str]:
    if not names:
        return set()
    output = ask(project, "check-ignore", "-z", "--stdin", stdin="\0".join(names))
    return set(filter(None, (output or "").split("\0")))


def changed_files(project: Project) -> list[str] | None:
    """Staged and unstaged changes to tracked files; None if git cannot tell."""
    arguments = ("--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=dirty")
    if (without_filters := _without_filters(project)) is None:
        return None
    # Its threads would take the cores from the compile that runs meanwhile.
    settings = {"core.preloadIndex": "false", **without_filters}
    output = ask(project, "status", *arguments, settings=settings)
    if output is None:
        return None
    return [entry[3:].rstrip("/") for entry in output.split("\0") if entry]


def is_tracked(project: Project, name: str) -> bool:
    return bool(ask(project, "--literal-pathspecs", "ls-files", "--", name))


def branch(project: Project) -> str | None:
    return _line(project, "symbolic-ref", "--quiet", "--short", "HEAD")


def commit(project: Project) -> str | None:
    return _line(project, "rev-parse", "--quiet", "--verify", "HEAD")


def is_merging(project: Project) -> bool:
    return bool(_line(project, "rev-parse", "--quiet", "--verify", "MERGE_HEAD"))


def author(project: Project) -> str | None:
    return _line(project, "config", "user.name")


def _line(project: Project, *arguments: str) -> str | None:
    return (ask(project, *arguments) or "").strip() or None


def _without_filters(project: Project) -> dict[str, str] | None:
    """The settings that stop `git status` piping files through filters; None if none would.

    The user's own go too: the repository picks them, and its config can make LFS run a command.
    """
    # git's own search would pass over a name that is not valid in the locale.
    if (output := ask(project, "config", "-z", "--name-only", "--list")) is None:
        return None
    drivers = {key.rpartition(".")[0] for key in output.split("\0") if key.startswith("filter.")}
    if any("=" in driver for driver in drivers):  # `git -c` cannot spell it.
        return None
    off = {"clean": "", "process": "", "required": "false"}
    return {f"{driver}.{key}": value for driver in drivers for key, value in off.items()}


def ask(
    project: Project, *arguments: str, stdin: str = "", settings: Mapping[str, str] | None = None
) -> str | None:
    output = ask_bytes(project, *arguments, stdin=stdin, settings=settings)
    return None if output is None else os.fsdecode(output)


def ask_bytes(
    project: Project, *arguments: str, stdin: str = "", settings: Mapping[str, str] | None = None
) -> bytes | None:
    program = shutil.which("git") if project.is_git else None
    # A relative entry of PATH would be looked up in the repository.
    if program is None or not os.path.isabs(program):
        return None
    # A git hook that calls us exports these, and they would point git at another checkout.
    inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG")
    env = {name: value for name, value in os.environ.items() if name not in inherited}
    # Flags, since git before 2.31 takes no settings from the environment.
    given = {"core.fsmonitor": "", **(settings or {})}
    flags = [word for key, value in given.items() for word in ("-c", f"{key}={value}")]
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
    env["GIT_ALLOW_PROTOCOL"] = ""  # An older git would fetch what a partial clone lacks.
    try:
        done = subprocess.run(
            [program, *flags, *arguments],
            cwd=project.root,
            env=env,
            input=os.fsencode(stdin),
            capture_output=True,
        )
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None

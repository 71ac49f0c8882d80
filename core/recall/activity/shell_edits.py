"""Which files a shell command writes, as far as its words say. No hook may have seen it run."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from recall.text.shell import part_that_ran, steps, without_here_documents

_MAX_LENGTH = 20_000
_MAY_WRITE = re.compile(r">|\b(?:sed|perl|tee|rm|mv|cp|git|patch|python[\d.]*|node|ruby)\b")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*+'""")
_REDIRECTION = re.compile(r"\d?>>?\|?(?!&)(.*)")
_IN_PLACE = re.compile(r"-[a-zA-Z]*i|--in-place")
_NOT_LITERAL = re.compile(r"[$`*?{~]")
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl")
_SCRIPT_FLAGS = frozenset(("-e", "-c", "-pe", "-ne"))
_PATH_IN_SCRIPT = re.compile(r"""["']([\w./-]+\.\w+)["']""")
ANY_FILE = "*"


class ShellEdit(NamedTuple):
    """A file that a command writes or removes."""

    path: str
    is_sure: bool
    """False if it only may have changed. Then the path can be a pattern, or a folder."""
    removes: bool = False
    is_conditional: bool = False
    """Whether the command can end with the status 0 without having run this step."""


def shell_edits(command: str, folder: str) -> list[ShellEdit]:
    """The paths are joined to `folder`. A program such as a formatter writes more than it says."""
    if not _MAY_WRITE.search(command := command[:_MAX_LENGTH]):
        return []
    # The words lose their quotes, after which a quoted > would pass for a redirection.
    line = _QUOTED.sub(lambda m: "text" if ">" in m[0] else m[0], without_here_documents(command))
    line = line.replace("\\\n", " ")
    certain = {step.words for step in steps(part_that_ran(line), folder)}
    return [
        edit._replace(
            path=_joined(step.folder, edit.path), is_conditional=step.words not in certain
        )
        for step in steps(line, folder)
        for edit in _of_program(step.words, command)
    ]


def _joined(folder: str, path: str) -> str:
    return path if path == ANY_FILE else posixpath.normpath(posixpath.join(folder, path))


def _of_program(words: tuple[str, ...], command: str) -> Iterator[ShellEdit]:
    arguments: list[str] = []
    rest = iter(words[1:])
    for word in rest:
        if redirection := _REDIRECTION.fullmatch(word):
            yield _written(redirection[1] or next(rest, "."))
        elif not word.startswith("<") and ">&" not in word:
            arguments.append(word)
    yield from _of_arguments(posixpath.basename(words[0]), arguments, command)


def _of_arguments(program: str, arguments: list[str], command: str) -> Iterator[ShellEdit]:
    flags = [word for word in arguments if word.startswith("-")]
    names = [word for word in arguments if word and not word.startswith("-")]
    if program in ("sed", "perl") and any(map(_IN_PLACE.match, flags)):
        # The first word is the script, and so is one for each further -e.
        yield from map(_written, names[max(flags.count("-e"), 1) :])
    elif program == "tee":
        yield from map(_written, names)
    elif program == "rm" and not any("r" in flag.lower() for flag in flags):
        yield from (_written(name)._replace(removes=True) for name in names)
    elif program in ("rm", "mv", "cp"):  # A name may be a folder's.
        yield from (ShellEdit(name, False) for name in (names[-1:] if program == "cp" else names))
    elif program == "patch":
        yield ShellEdit(ANY_FILE, False)
    elif program == "git" and names:
        yield from _of_git(names[0], names[1:], flags, command)
    elif _INTERPRETER.fullmatch(program) and ("<<" in command or _SCRIPT_FLAGS & {*flags}):
        yield from (ShellEdit(name, False) for name in _PATH_IN_SCRIPT.findall(command))


def _of_git(action: str, names: list[str], flags: list[str], command: str) -> Iterator[ShellEdit]:
    is_stashed = action == "stash" and names[:1] in ([], ["push"]) and "stash pop" not in command
    if action in ("checkout", "restore", "rm", "mv") and not {"-b", "--staged"} & {*flags}:
        yield from (ShellEdit(name, False) for name in names)
    elif action in ("apply", "revert") or is_stashed or (action == "reset" and "--hard" in flags):
        yield ShellEdit(ANY_FILE, False)


def _written(path: str) -> ShellEdit:
    if "$" in path or "`" in path:
        return ShellEdit(re.sub(r"\$\{?\w*\}?|`", "*", path), False)
    return ShellEdit(path, not _NOT_LITERAL.search(path))

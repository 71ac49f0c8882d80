"""The commands that a Markdown file tells its reader to run in this repository."""

import re
from collections.abc import Iterator
from itertools import groupby

from recall.text.markdown import fenced_lines, heading
from recall.text.shell import Step, logical_lines, steps

_SPAN = re.compile(r"(?<!`)(`+)([^`]+)\1(?!`)")
_MARK = re.compile(r"```|~~~")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "shell-session", "terminal", "fish")
_NOT_AN_INSTRUCTION = re.compile(
    r"(?i)\b(?:not|never|no|don.t|doesn.t|avoid|instead|rather|removed|renamed|replaced|formerly|"
    r"deprecated|wrong|bad|e\.g|examples?|such as|like|if|unless|or (?:similar|equivalent)|etc|"
    r"templates?|consum\w+|downstream|upstream|host|generated|scaffold\w*|"
    r"(?:other|another|your|their|new|target) (?:project|repo|app|package)\w*)\b|❌"
)
_ELSEWHERE = re.compile(r"\bgit clone\b|\b(?:npm|pnpm|yarn|bun|composer) (?:create|init)|x create-")


def mentions(text: str) -> Iterator[tuple[int, Step]]:
    """Each command with its line. Examples, warnings and conditions are left out."""
    title = introduction = ""
    for fenced, group in groupby(enumerate(fenced_lines(text), 1), lambda each: each[1][1]):
        lines = [(number, line) for number, (line, _) in group]
        if fenced:
            if not _NOT_AN_INSTRUCTION.search(f"{title} {introduction}"):
                yield from _in_fence(lines)
            continue
        for number, line in lines:
            if mark := heading(line):
                title = mark[1]
            prose = _SPAN.sub(" ", line)
            is_listed = line.lstrip().startswith(("-", "*", "|")) and introduction.endswith(":")
            if not _NOT_AN_INSTRUCTION.search(
                f"{title} {introduction if is_listed else ''} {prose}"
            ):
                yield from (
                    (number, s) for span in _SPAN.finditer(line) for s in steps(span[2], "")
                )
            if line.strip() and not is_listed:
                introduction = prose.rstrip("* ")


def _in_fence(lines: list[tuple[int, str]]) -> Iterator[tuple[int, Step]]:
    first, opening = lines[0]
    body = "\n".join(line for _, line in lines[1:])
    language = _MARK.split(opening)[-1].strip("`~ ").lower().partition(" ")[0]
    if language not in _SHELLS or _ELSEWHERE.search(body):
        return
    folder, comment = "", ""
    for offset, line in logical_lines(body):
        if _MARK.match(line.strip()):
            return
        command, _, remark = line.partition("#")
        comment = comment if command.strip() else remark
        found = steps(f"{command}\nend", folder)
        if found and not _NOT_AN_INSTRUCTION.search(f"{comment} {remark}"):
            yield from ((first + offset, step) for step in found[:-1])
        # The step that was added at the end shows where a `cd` has led.
        folder = found[-1].folder if found else folder

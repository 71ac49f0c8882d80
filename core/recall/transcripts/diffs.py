"""The hunks of the unified diff that a host records for one file."""

import re

from recall.transcripts.model import Hunk

_HEADER = re.compile(r"^@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@.*\n?", re.MULTILINE)


def hunks_of(diff: str) -> tuple[Hunk, ...]:
    _, *bodies = _HEADER.split(diff.replace("\r\n", "\n"))
    return tuple(diff_lines(body.split("\n")) for body in bodies)


def diff_lines(lines: list[str]) -> Hunk:
    """Without remarks, such as the one on a missing line end."""
    return tuple(line for line in lines if line.startswith((" ", "+", "-")))

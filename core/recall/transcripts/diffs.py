"""The hunks of the unified diff that a host records for one file."""

import re

from recall.transcripts.model import Hunk

_HEADER = re.compile(r"^@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@.*\n?", re.MULTILINE)


def hunks_of(diff: str) -> tuple[Hunk, ...]:
    _, *parts = _HEADER.split(diff.replace("\r\n", "\n"))
    return tuple(
        Hunk(int(old), int(new), diff_lines(body.split("\n")))
        for old, new, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    )


def diff_lines(lines: list[str]) -> tuple[str, ...]:
    """Without remarks, such as the one on a missing line end."""
    return tuple(line for line in lines if line.startswith((" ", "+", "-")))

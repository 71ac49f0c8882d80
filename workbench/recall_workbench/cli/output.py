"""Results go to stdout, and all else to stderr."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from enum import StrEnum

from recall.model.errors import Diagnostic
from recall.text.phrases import count, printable
from recall.text.secrets import mask


class Style(StrEnum):
    """The parameters of an ANSI colour sequence."""

    BAD = "1;31"
    WARN = "1;33"
    GOOD = "32"
    REMOVED = "31"
    STRONG = "1"
    MUTED = "2"


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def show(text: str, end: str = "\n") -> None:
    """A pipe gets the exact text; a terminal gets nothing that could steer it."""
    print(printable(text) if sys.stdout.isatty() else text, end=end)


def show_styled(*parts: str | tuple[str, Style]) -> None:
    """One line, in colour on a terminal. Even a pipe gets no control character of a text."""
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for part in parts:
        text, style = (part, None) if isinstance(part, str) else part
        text = printable(text).replace("\n", "\\n")
        print(f"\x1b[{style}m{text}\x1b[0m" if style and in_colour else text, end="")
    print()


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=sys.stdout.isatty()))


def show_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Left-aligned columns. The last is not padded, so a long one does no harm."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        show(
            indent
            + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )


def wrapped(text: str, indent: int = 0) -> str:
    """Text at the terminal's width. A pipe gets one line, so that it can be searched."""
    width = shutil.get_terminal_size((10**6, 0)).columns if os.isatty(1) else 10**6
    pad = " " * indent
    return textwrap.fill(
        text,
        width,
        initial_indent=pad,
        subsequent_indent=pad,
        break_long_words=False,
        break_on_hyphens=False,
    )


def tell(text: str) -> None:
    print(printable(mask(text)), file=sys.stderr, flush=True)


def tell_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        tell(f"Warning: {diagnostic}")


def agrees_to_change(files: int) -> bool:
    print(f"Change {count(files, 'file')}? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer and sys.stdin.isatty()):
        tell("")
    return answer.strip().lower() in ("y", "yes")

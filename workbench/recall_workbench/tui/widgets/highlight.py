"""Markdown and code, coloured but otherwise exactly as the agent reads it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from operator import itemgetter

from rich.text import Text

from recall.text.markdown import fenced_lines, heading
from recall_workbench.tui.widgets.text_view import ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, styled

MAX_CHARACTERS = 400_000
_MAX_HIGHLIGHTED_LENGTH = 60_000
_TOKENS = {
    "Comment": Tone.MUTED,
    "Keyword": Tone.ACCENT,
    "String": Tone.GOOD,
    "Number": Tone.WARN,
    "Function": Tone.LINK,
    "Class": Tone.LINK,
    "Builtin": Tone.CODE,
    "Decorator": Tone.CODE,
}
_BULLET = re.compile(r" {0,12}(?:[-*+]|\d{1,3}[.)]) ")
_EMPHASIS = re.compile(r"\*\*([^*]{1,200})\*\*|`([^`]{1,300})`")
_FENCE_MARK = re.compile(r"\s*(?:```|~~~)")


def markdown_lines(text: str, most: int = MAX_CHARACTERS) -> list[ViewLine]:
    lines = _lines(text[:most].rstrip("\n"))
    if len(text) > most:
        lines += say(f"\n… {len(text) - most:,} more characters are not shown.", Tone.WARN)
    return lines


def language_of(path: str) -> str:
    """The name by which `code_lines` knows a file's language; empty if it knows none."""
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(path)
    return lexer.aliases[0] if lexer and lexer.aliases else ""


def highlighted_lines(text: str, language: str) -> Iterator[Text]:
    """Each is coloured only when it is asked for, so the start of a long file comes at once."""
    from pygments.lexers import TextLexer, get_lexer_by_name

    lexer = TextLexer(stripnl=False)
    with suppress(ValueError):
        lexer = get_lexer_by_name(language, stripnl=False, startinline=True)
    row: list[tuple[str, Tone]] = []
    for kind, words in lexer.get_tokens(text):
        tone = next((_TOKENS[name] for name in kind if name in _TOKENS), Tone.PLAIN)
        *ended, rest = words.split("\n")
        for piece in ended:
            yield styled(*row, (piece, tone))
            row = []
        row.append((rest, tone))


def code_lines(text: str, language: str, first_line: int) -> list[ViewLine]:
    rows = list(highlighted_lines(text, language if len(text) <= _MAX_HIGHLIGHTED_LENGTH else ""))
    width = len(str(first_line + len(rows) + 1))
    return [
        ViewLine(row, styled((f"{number:>{width}}  ", Tone.MUTED)))
        for number, row in enumerate(rows, first_line)
    ]


def excerpt_lines(text: str, language: str) -> list[ViewLine]:
    """Code that has its own line numbers, and a mark where lines are left out."""
    lines = [line.lstrip().partition(" ") for line in text.split("\n")]
    width = max(len(number) for number, _, _ in lines)
    rows = code_lines("".join(f"{code}\n" for _, _, code in lines), language, 1)
    return [
        ViewLine(row.body, styled((f"{number:>{width}}  ", Tone.MUTED)))
        for (number, _, _), row in zip(lines, rows, strict=False)
    ]


def _lines(text: str, quoted: bool = False) -> list[ViewLine]:
    lines: list[ViewLine] = []
    for fenced, group in groupby(fenced_lines(text), key=itemgetter(1)):
        block = [line for line, _ in group]
        if not fenced:
            lines += map(_prose, block)
        elif block[0].endswith("`markdown") and len(block) > 2 and not quoted:
            inner = _lines("\n".join(block[1:-1]), quoted=True)
            lines += [*say(block[0], Tone.MUTED), *inner, *say(block[-1], Tone.MUTED)]
        else:
            tones = (Tone.MUTED if _FENCE_MARK.match(line) else Tone.CODE for line in block)
            lines += (ViewLine(styled(piece)) for piece in zip(block, tones, strict=True))
    return lines


def _prose(line: str) -> ViewLine:
    if mark := heading(line):
        return ViewLine(styled((line, Tone.HEADING if mark[0] <= 2 else Tone.ACCENT)))
    bullet = _BULLET.match(line)
    label = bullet[0] if bullet else ""
    body = styled(line[len(label) :])
    for match in islice(_EMPHASIS.finditer(body.plain), 200):
        body.stylize(Tone.MUTED.value, *match.span())
        body.stylize(
            (Tone.STRONG if match[1] else Tone.CODE).value, *match.span(1 if match[1] else 2)
        )
    return ViewLine(body, styled((label, Tone.MUTED)))

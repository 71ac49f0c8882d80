"""A change as the rows of the diff pane: coloured, wrapped, and with each violation at its line."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct
from rich.cells import chop_cells
from rich.text import Text

from recall.api.activity import CheckResult
from recall.api.task_facts import DiffLine, ShownFile, TaskFacts
from recall_workbench.tui.widgets.highlight import code_lines, language_of
from recall_workbench.tui.widgets.rows import fitted, path_cell
from recall_workbench.tui.widgets.tones import Tone, clean, styled

_MAX_COLOURED = 500_000
"""Characters in all. Files past that are shown without colours, as colouring is slow."""
_MAX_LINE_LENGTH = 1000
_SIGNS = {"+": Tone.GOOD, "-": Tone.BAD, " ": Tone.MUTED}


class ColouredFile(Struct, frozen=True, eq=False):
    """A changed file, with all that is slow to work out done."""

    shown: ShownFile
    code: Mapping[DiffLine, Text]
    violations: Mapping[int | None, Sequence[tuple[str, str]]]
    """By line, or None for the whole file: the id of each broken rule, and what to say."""

    @property
    def path(self) -> str:
        return self.shown.file.path


class DiffRow(Struct, frozen=True):
    """One line on the screen."""

    path: str
    text: Text
    line: DiffLine | None = None
    """The line of the diff that it is a part of, or that it is a remark on."""
    is_header: bool = False
    broken_rule: str = ""
    """For a violation, the id of its rule."""
    index: int = 0
    """Its place among the rows of its file."""


def coloured_files(facts: TaskFacts) -> list[ColouredFile]:
    """It is slow, and so for a thread."""
    remarks: dict[str, dict[int | None, list[tuple[str, str]]]] = {}
    for name, each in facts.rules.items():
        rule = each.observed
        for hit in rule.violations if name == rule.id and rule.check is CheckResult.BROKEN else ():
            at_line = remarks.setdefault(hit.file, {}).setdefault(hit.line, [])
            at_line.append((name, rule.title if hit.line else f"{rule.title}: {hit.problem}"))
    files = facts.files or ()
    sizes = accumulate(len(file.before) + len(file.after) for file in files)
    return [
        ColouredFile(file, _code(file, size <= _MAX_COLOURED), remarks.get(file.file.path, {}))
        for file, size in zip(files, sizes, strict=True)
    ]


def header_row(file: ColouredFile, width: int, is_open: bool) -> DiffRow:
    changed = file.shown.file
    status = "" if changed.status == "modified" else f"  {changed.status}"
    figures = styled((status, Tone.MUTED)) + line_counts([file])
    name = path_cell(" → ".join(changed.paths), Tone.STRONG if is_open else Tone.MUTED)
    arrow = styled(("▾ " if is_open else "▸ ", Tone.ACCENT))
    text = Text.assemble(arrow, fitted(name, max(width - 2 - figures.cell_len, 1)), figures)
    return DiffRow(file.path, text, is_header=True)


def line_counts(files: Sequence[ColouredFile]) -> Text:
    """Such as ` +12 -3`."""
    totals = {sign: sum(file.shown.count(sign) for file in files) for sign in "+-"}
    return styled(*((f" {sign}{n:,}", _SIGNS[sign]) for sign, n in totals.items() if n))


def body_rows(file: ColouredFile, width: int) -> list[DiffRow]:
    """The rows below a file's header."""
    return [
        DiffRow(file.path, text, line, broken_rule=rule, index=index)
        for index, (text, line, rule) in enumerate(_body(file, width), 1)
    ]


def _body(file: ColouredFile, width: int) -> Iterator[tuple[Text, DiffLine | None, str]]:
    lines = [line for hunk in file.shown.hunks for line in hunk.lines]
    digits = len(str(max((line.number for line in lines), default=0)))
    margin, room = Text(" " * (digits + 3)), max(width - digits - 3, 10)

    def remarks(
        number: int | None, line: DiffLine | None
    ) -> Iterator[tuple[Text, DiffLine | None, str]]:
        for rule, words in file.violations.get(number, ()):
            yield margin + styled((f"✗ {words}", Tone.BAD)), line, rule

    for piece in _wrapped(styled((file.shown.note, Tone.MUTED)), room) if file.shown.note else ():
        yield margin + piece, None, ""
    yield from remarks(None, None)
    for hunk in file.shown.hunks:
        if hunk is not file.shown.hunks[0]:
            yield styled((f"{'⋮':>{digits}}", Tone.MUTED)), None, ""
        for line in hunk.lines:
            number = "" if line.sign == "-" else line.number
            start = styled(
                (f"{number:>{digits}} ", Tone.MUTED), (f"{line.sign} ", _SIGNS[line.sign])
            )
            first, *rest = _wrapped(file.code[line], room)
            yield start + first, line, ""
            yield from ((margin + piece, line, "") for piece in rest)
            if line.sign == "+":
                yield from remarks(line.number, line)


def _wrapped(text: Text, width: int) -> Iterator[Text]:
    """Each piece but the last ends at a space or a bracket, if one is near the edge."""
    while text.cell_len > width:
        fitting = chop_cells(text.plain[: width + 1], width)[0]
        cut = max(map(fitting.rfind, " ([,")) + 1
        first, text = text.divide([cut if cut > len(fitting) * 0.6 else len(fitting)])
        yield first
    yield text


def _code(file: ShownFile, with_colours: bool) -> dict[DiffLine, Text]:
    language = language_of(file.file.path) if with_colours and file.hunks else ""
    code = {}
    for line in (line for hunk in file.hunks for line in hunk.lines):
        version = _coloured(file.before if line.sign == "-" else file.after, language)
        text = version[line.number - 1] if line.number <= len(version) else None
        # The highlighter has its own idea of where a line ends, and expands tabs a word at a time.
        if text is None or text.plain.split() != clean(line.text).split():
            text = styled(line.text)
        if len(text) > _MAX_LINE_LENGTH:
            text = text[:_MAX_LINE_LENGTH] + styled((" … the rest is not shown", Tone.MUTED))
        code[line] = text
    return code


@lru_cache(maxsize=64)
def _coloured(text: str, language: str) -> list[Text]:
    """Each save brings all files again, and most are as they were."""
    return [line.body for line in code_lines(text, language, 1)] if language else []

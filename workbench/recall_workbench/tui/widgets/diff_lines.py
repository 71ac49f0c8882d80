"""A unified diff, coloured."""

from recall_workbench.tui.widgets.text_view import ViewLine
from recall_workbench.tui.widgets.tones import Tone, styled

_TONES = {"+": Tone.GOOD, "-": Tone.BAD}


def unified_diff_lines(text: str) -> list[ViewLine]:
    """The hunks, without the two lines that name the file. A gap stands between two hunks."""
    lines: list[ViewLine] = []
    for line in text.split("\n")[2 if text.startswith("--- ") else 0 :]:
        if not line.startswith("@@"):
            tone = _TONES.get(line[:1], Tone.MUTED)
            lines.append(ViewLine(styled((line[1:], tone)), styled((f"{line[:1]:<2}", tone))))
        elif lines:
            lines.append(ViewLine(styled(("⋮", Tone.MUTED))))
    return lines

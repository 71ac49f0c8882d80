"""How the browser's panes say what the task holds, and what it costs."""

from recall.api.browsing import Holding, TokenCount
from recall_workbench.tui.widgets.tones import Tone, short_number

MARKS = {
    Holding.NONE: ("○", Tone.MUTED),
    Holding.SOME: ("◐", Tone.GOOD),
    Holding.ALL: ("●", Tone.GOOD),
}
PINNED = ("◆", Tone.ACCENT)


def token_figure(counted: TokenCount) -> str:
    return ("~" if counted.is_sampled else "") + short_number(counted.tokens)

"""The transcript that `resume`, `request` and `memory distill` are given."""

import sys

from recall.api.transcripts import ChosenTranscript, choose_transcript
from recall.project.layout import Project
from recall_workbench.cli.output import tell

TRANSCRIPT_HELP = (
    "a file, - for stdin, or an id from `recall activity`; by default the latest conversation"
)


def named_transcript(
    project: Project, typed: str | None, not_own: bool = False
) -> ChosenTranscript:
    """It says on stderr which conversation it took, if none was named."""
    stdin = sys.stdin.buffer if typed == "-" and sys.stdin else None
    chosen = choose_transcript(project, typed, stdin, not_own=not_own)
    if chosen.notice:
        tell(chosen.notice)
    return chosen

from argparse import Namespace

from recall.api.transcripts import RESUME_BUDGET, resume
from recall_workbench.cli import flags
from recall_workbench.cli.output import show, show_json
from recall_workbench.cli.parser import Parser, budget
from recall_workbench.cli.transcript_argument import TRANSCRIPT_HELP, named_transcript

EXAMPLE = """recall resume
recall resume session.jsonl --budget 2k"""


def define(parser: Parser) -> None:
    parser.add_argument("transcript", nargs="?", metavar="TRANSCRIPT", help=TRANSCRIPT_HELP)
    cap = f"a hard cap on the tokens of the hand-off (default {RESUME_BUDGET:,})"
    parser.value("--budget", "N", cap, type=budget)
    parser.json_switch()


def run(args: Namespace) -> None:
    # An agent that runs this wants the conversation before its own.
    transcript = named_transcript(flags.current_project(), args.transcript, not_own=True)
    handoff = resume(transcript, args.budget)
    if args.json:
        show_json(handoff.as_json())
    else:
        show(handoff.markdown, end="")

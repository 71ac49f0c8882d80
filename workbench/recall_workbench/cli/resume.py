from argparse import Namespace

from recall.api.transcripts import RESUME_BUDGET, resume
from recall_workbench.cli.output import show, show_json
from recall_workbench.cli.parser import Parser, budget

EXAMPLE = "recall resume ~/.claude/projects/-src-shop/SESSION.jsonl --budget 2k"


def define(parser: Parser) -> None:
    parser.add_argument(
        "transcript",
        metavar="TRANSCRIPT",
        help="a Claude Code or Codex session, or OpenAI or Anthropic messages",
    )
    cap = f"a hard cap on the tokens of the hand-off (default {RESUME_BUDGET:,})"
    parser.value("--budget", "N", cap, type=budget)
    parser.json_switch()


def run(args: Namespace) -> None:
    handoff = resume(args.transcript, args.budget)
    if args.json:
        show_json(handoff.as_json())
    else:
        show(handoff.markdown, end="")

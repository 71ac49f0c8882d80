from argparse import Namespace

from recall.api.decisions import asks_nothing, recall_queries
from recall_workbench.cli import Exit, flags
from recall_workbench.cli.decisions import define_conversation, tell_notes
from recall_workbench.cli.output import show, show_json, tell
from recall_workbench.cli.parser import Parser

EXAMPLE = """recall when "precommit fails" "how split test modules"
recall when ".Mock Patching" ..testing.md"""


def define(parser: Parser) -> None:
    about = "a trigger, `.Heading` or `..file.md`; quote each if there are several"
    parser.add_argument("queries", metavar="TRIGGER", nargs="+", help=about)
    define_conversation(parser)
    parser.json_switch()


def run(args: Namespace, operator: str = "when") -> int:
    project = flags.current_project()
    if asks_nothing(args.queries) and not args.json:
        return Exit.OK
    answer = recall_queries(project, args.queries, operator, args.conversation)
    tell_notes(answer)
    if args.json:
        show_json({**answer.recalled.json(), "misses": list(map(str, answer.misses))})
    elif answer.recalled.loaded:
        show(answer.recalled.text())
    for miss in answer.misses:
        tell(f"{miss.label}: {miss}")
    return Exit.FAILED if answer.misses else Exit.OK

from argparse import Namespace

from recall.project.reader import Reader
from recall.sources.decisions.lookup import NULL_QUERY, look_up
from recall.sources.decisions.reading import read_decisions
from recall_workbench.cli import Exit, flags
from recall_workbench.cli.decisions import define_conversation, give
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
    reader = Reader(flags.current_project())
    queries = [query for query in args.queries if query.lower() != NULL_QUERY]
    if not queries and not args.json:
        return Exit.OK
    catalogue = read_decisions(reader)
    if _are_one(queries, {entry.trigger.lower() for entry in catalogue.entries}):
        queries = [" ".join(queries)]
    hits, misses = look_up(catalogue, queries, operator)
    recalled = give(reader, catalogue, hits, args.conversation)
    if args.json:
        show_json({**recalled.json(), "misses": list(map(str, misses))})
    elif recalled.loaded:
        show(recalled.text())
    for miss in misses:
        tell(f"{miss.label}: {miss}")
    return Exit.FAILED if misses else Exit.OK


def _are_one(queries: list[str], triggers: set[str]) -> bool:
    """`recall how encode paths` asks one thing, though the shell makes two words of it."""
    loose = all(len(query.split()) == 1 and not query.startswith("..") for query in queries)
    stand_alone = all(query.lower() in triggers or query.startswith(".") for query in queries)
    return len(queries) > 1 and loose and not stand_alone

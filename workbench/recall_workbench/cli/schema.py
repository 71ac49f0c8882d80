from argparse import Namespace

from recall.formats.schemas import FORMATS, json_schema
from recall_workbench.cli.output import show_json, show_table
from recall_workbench.cli.parser import Parser

EXAMPLE = "recall schema task-brief"


def define(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="without it, the list of schemas")
    parser.json_switch()


def run(args: Namespace) -> None:
    if args.name is not None:
        show_json(json_schema(args.name.strip().lower()))
    elif args.json:
        show_json({name: title for name, (_, title) in FORMATS.items()})
    else:
        show_table([[name, title] for name, (_, title) in FORMATS.items()])

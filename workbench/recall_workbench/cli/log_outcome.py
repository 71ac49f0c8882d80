from argparse import Namespace
from datetime import UTC, datetime

from recall.api.judging import Signature, draft_path, log_draft_file
from recall.model.errors import Diagnostic, InputError
from recall.text.phrases import count, listing
from recall_workbench.cli import flags
from recall_workbench.cli.output import show, show_json, tell_diagnostics
from recall_workbench.cli.parser import Parser

EXAMPLE = """\
recall log-outcome SHOP-142 --by "$(git config user.name)" --commit HEAD
recall log-outcome --draft out/recall-log.draft.json --by ci --commit working_tree"""


def define(parser: Parser) -> None:
    parser.add_argument(
        "path", metavar="DRAFT", nargs="?", help="the judged draft, or its task's id"
    )
    parser.value("--draft", "FILE", "the same, as a flag")
    parser.value("--by", "ACTOR", "who judged; required")
    parser.value("--commit", "REF", "the state of the work that was judged, such as HEAD; required")
    flags.define_root(parser)
    parser.json_switch()


def run(args: Namespace) -> None:
    given = {"--draft": args.draft or args.path, "--by": args.by, "--commit": args.commit}
    if missing := [flag for flag, value in given.items() if not (value or "").strip()]:
        raise InputError(f"missing {listing(missing)}", hint="See `recall log-outcome --help`.")
    project = flags.current_project()
    path, root = draft_path(project, given["--draft"]), flags.path_flag(project, args.root)
    signature = Signature(args.by.strip(), args.commit.strip(), datetime.now(UTC))
    diagnostics: list[Diagnostic] = []
    try:
        logged = log_draft_file(project, path, signature, root, diagnostics)
    finally:
        tell_diagnostics(diagnostics)
    history, ids = project.shown(logged.history), logged.event_ids
    if args.json:
        show_json({"history": history, "event_ids": ids})
    elif ids:
        show(f"Logged {count(len(ids), 'event')} in {history}/")
    else:
        show("The draft has no rows, so there was nothing to log.")

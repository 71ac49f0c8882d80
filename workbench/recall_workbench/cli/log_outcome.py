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
recall log-outcome SHOP-142 --by me --commit HEAD --succeeded --withhold "I did not look"
recall log-outcome --draft out/recall-log.draft.json --by ci --commit working_tree"""


def define(parser: Parser) -> None:
    parser.add_argument(
        "path", metavar="DRAFT", nargs="?", help="the judged draft, or its task's id"
    )
    parser.value("--draft", "FILE", "the same, as a flag")
    parser.value("--by", "ACTOR", "who judged; required")
    parser.value("--commit", "REF", "the state of the work that was judged, such as HEAD; required")
    parser.value("--withhold", "REASON", "leave the untouched rows unjudged, for this reason")
    parser.switch("--succeeded", "the task did")
    parser.switch("--failed", "it did not")
    parser.value("--missing-rule", "TEXT", "the rule that the agent should have had")
    flags.define_root(parser)
    parser.json_switch()


def run(args: Namespace) -> None:
    given = {"--draft": args.draft or args.path, "--by": args.by, "--commit": args.commit}
    if missing := [flag for flag, value in given.items() if not (value or "").strip()]:
        raise InputError(f"missing {listing(missing)}", hint="See `recall log-outcome --help`.")
    if args.succeeded and args.failed:
        raise InputError("--succeeded and --failed contradict each other", hint="Give one.")
    for flag, text in (("--withhold", args.withhold), ("--missing-rule", args.missing_rule)):
        if text is not None and not text.strip():
            raise InputError(f"{flag} is blank", hint="Give it a few words, or leave it out.")
    project = flags.current_project()
    path, root = draft_path(project, given["--draft"]), flags.path_flag(project, args.root)
    signature = Signature(args.by.strip(), args.commit.strip(), datetime.now(UTC))
    diagnostics: list[Diagnostic] = []
    try:
        logged = log_draft_file(
            project,
            path,
            signature,
            root,
            diagnostics,
            withheld_reason=args.withhold or "",
            succeeded=args.succeeded if args.succeeded or args.failed else None,
            missing_rule=args.missing_rule or "",
        )
    finally:
        tell_diagnostics(diagnostics)
    history, ids, observed = project.shown(logged.history), logged.event_ids, logged.observation_ids
    if args.json:
        show_json({"history": history, "event_ids": ids, "observation_ids": observed})
    else:
        facts = f" and {count(len(observed), 'observation')}" if observed else ""
        show(f"Logged {count(len(ids), 'event')}{facts} in {history}/")

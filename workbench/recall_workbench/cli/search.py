import os
import re
from argparse import ArgumentTypeError, Namespace
from dataclasses import asdict

from recall.code.index import CodeIndex, open_index
from recall.code.search import Hit, search
from recall.model.errors import InputError
from recall.project.reader import Reader
from recall.project.task_files import typed_file
from recall.text.phrases import did_you_mean, printable
from recall_workbench.cli import flags
from recall_workbench.cli.output import show, show_json, tell
from recall_workbench.cli.parser import Parser
from recall_workbench.cli.progress import progress_bar

EXAMPLE = """recall search "Reject refunds above the amount paid"
recall search --file src/shop/billing/refunds.py"""
DEFAULT_LIMIT = 10
MAX_HITS = 1000
SHOWN_SIGNALS = 3


def define(parser: Parser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="*", help="what is to be done")
    parser.values("--file", "PATH", "a file of the task, to find those related to it")
    parser.value("--limit", "N", f"how many files; {DEFAULT_LIMIT} by default", type=_limit)
    flags.define_root(parser)
    parser.json_switch()


def run(args: Namespace) -> None:
    project = flags.current_project()
    text = " ".join(args.text)
    files = [name for name in (typed_file(project, typed) for typed in args.file) if name]
    if not text.strip() and not files:
        raise InputError("there is nothing to search for", hint="Give a sentence, or --file PATH.")
    root = project.name(project.learning_root(flags.path_flag(project, args.root)))
    with progress_bar() as progress, open_index(Reader(project), progress, without=[root]) as index:
        for name in files:
            _warn_if_unknown(index, name)
        hits = search(index, text, files, args.limit or DEFAULT_LIMIT)
    if args.json:
        show_json({"candidates": list(map(asdict, hits))})
    elif hits:
        show("\n\n".join(_describe(rank, hit, files) for rank, hit in enumerate(hits, 1)))
    else:
        tell("No file matches. Try the words that the code itself would use.")


def _limit(text: str) -> int:
    if not (text.isdecimal() and len(text) < 9 and 1 <= int(text) <= MAX_HITS):
        raise ArgumentTypeError(f"give a whole number from 1 to {MAX_HITS}")
    return int(text)


def _warn_if_unknown(index: CodeIndex, name: str) -> None:
    if reason := index.left_out(name):
        tell(f"Warning: {name} is not indexed: {reason}.")
    elif name not in index and not os.path.isdir(index.project.path(name)):
        # Comparing with every path of a large repository would take seconds.
        base = name.rpartition("/")[2]
        near = [path for path in index.paths() if path.rpartition("/")[2][:2] == base[:2]]
        hint = did_you_mean(name, near[:2000], "Only its name is used.")
        tell(f"Warning: {name} is not a file of the repository. {hint}")


def _describe(rank: int, hit: Hit, files: list[str]) -> str:
    reasons = "; ".join(signal.reason for signal in hit.signals[:SHOWN_SIGNALS])
    if len(files) == 1:  # Once is enough.
        before, name, after = reasons.partition(f" {files[0]}")
        if name:
            reasons = before + name + re.sub(rf"{re.escape(name)}(?=[; ]|$)", " it", after)
    lines = [f"{rank}. {hit.path}  ({hit.score:.1f})", f"   {reasons}"]
    lines += (f"   {line.number:>5}  {line.text}" for line in hit.lines)
    return "\n".join(printable(line).replace("\n", "\\n") for line in lines)

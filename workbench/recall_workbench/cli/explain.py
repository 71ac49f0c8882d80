import os
import shutil
import textwrap
from argparse import Namespace

from recall.api.explaining import Explained, Explanation, explain
from recall.text.canonical import JsonObject
from recall_workbench.cli import flags
from recall_workbench.cli.output import show, show_json, show_table, tell, tell_diagnostics
from recall_workbench.cli.parser import Parser

EXAMPLE = """\
recall explain src/billing/refunds.py
recall explain 'rule:AGENTS.md#testing' --task SHOP-142"""


def define(parser: Parser) -> None:
    about = "an item's id, or a path; with neither, every item of the task"
    parser.add_argument("what", metavar="ID|PATH", nargs="?", help=about)
    parser.value("--task", "ID", "an earlier task; for an item, by default the latest")
    flags.define_sources(parser)
    parser.json_switch()


def run(args: Namespace) -> None:
    project = flags.current_project()
    explained = explain(project, args.what, args.task, flags.sources_of(project, args))
    tell_diagnostics(explained.diagnostics)
    if explained.which_task:
        tell(explained.which_task)
    if explained.by_id:
        _show_items(explained.entries, args.json)
    else:
        _show_all(explained, args.json)


def _show_all(explained: Explained, as_json: bool) -> None:
    if as_json:
        show_json(explained.entries)
        return
    for title, selected in (("Selected", True), ("Excluded", False)):
        rows = [(e["id"], e["why"]) for e in explained.item_entries if e["selected"] is selected]
        show(f"{title}: {len(rows)}")
        for item_id, why in rows:
            show(f"  {item_id}\n{_wrapped(why, 6)}")


def _show_items(entries: list[JsonObject], as_json: bool) -> None:
    if as_json:
        show_json(entries[0] if len(entries) == 1 else entries)
        return
    for number, entry in enumerate(entries):
        explanation = Explanation.from_report(entry)
        if number:
            show("")
        show("Selected" if entry["selected"] else "Excluded")
        rows = explanation.fields(entry["selected"])
        show_table([(label, _wrapped(text, 11).lstrip()) for label, text in rows])


def _wrapped(text: str, indent: int) -> str:
    """A pipe gets one line, so that it can be searched."""
    width = shutil.get_terminal_size((10**6, 0)).columns if os.isatty(1) else 10**6
    pad = " " * indent
    return textwrap.fill(
        text,
        width,
        initial_indent=pad,
        subsequent_indent=pad,
        break_long_words=False,
        break_on_hyphens=False,
    )

import os
import shutil
import textwrap
from argparse import Namespace
from dataclasses import replace

from recall.handoff.read import read_explanations
from recall.handoff.tasks import stored_tasks
from recall.model.errors import InputError
from recall.model.item import names_item
from recall.model.task import Request, Task
from recall.pipeline.compiler import compile_briefing
from recall.pipeline.render.bundle import Rendering
from recall.pipeline.render.explain import Explanation
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.project.task_files import typed_file
from recall.text.canonical import JsonObject
from recall.text.phrases import did_you_mean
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
    project, what = flags.current_project(), args.what
    if what and os.path.lexists(project.cwd / what):
        _show_all(_for_path(project, args), args.json)
        return
    entries, context = _for_task(project, args)
    if not what:
        tell(context)
        _show_all(entries, args.json)
    elif found := _named(what, entries):
        tell(context)
        _show_items(found, args.json)
    elif ":" not in what and ("/" in what or "." in what) and not _near(what, entries):
        _show_all(_for_path(project, args), args.json)
    else:
        hint = _near(what, entries) or "`recall explain` lists the ids."
        raise InputError(f"'{what}' is neither an item nor a path", hint=hint)


def _near(name: str, entries: list[JsonObject]) -> str:
    ids = [entry["id"] for entry in entries]
    if "/" in name and ":" not in name:
        return ""
    return did_you_mean(name, ids if ":" in name else (i.partition(":")[2] for i in ids))


def _named(name: str, entries: list[JsonObject]) -> list[JsonObject]:
    """A file's id finds its sections, and a section's id finds the file that stayed out whole."""

    exact = [entry for entry in entries if names_item(name, entry["id"])]
    file, section = name.rpartition("#")[0], [e for e in entries if "#" in e["id"]]
    sections = [entry for entry in section if names_item(name, entry["id"].rpartition("#")[0])]
    return (
        exact or sections or [entry for entry in entries if file and names_item(file, entry["id"])]
    )


def _for_path(project: Project, args: Namespace) -> list[JsonObject]:
    request = flags.sources_of(project, args)
    if args.task:
        request = _stored(project, args, request)
    task = replace(request.task, id="explain", files=(typed_file(project, args.what),))
    return _compiled(project, replace(request, task=task, no_code=True))


def _for_task(project: Project, args: Namespace) -> tuple[list[JsonObject], str]:
    request = flags.sources_of(project, args)
    if args.task:
        request = _stored(project, args, request)
    elif latest := stored_tasks(project, request.learning_root)[:1]:
        request = latest[0].request
    else:
        entries = _compiled(project, replace(request, task=Task("explain")))
        return entries, "No task has been compiled here, so this is for one with no files."
    name = request.task.id
    if handed_off := read_explanations(project, project.outputs / name):
        return handed_off, f"As handed off for the task {name}."
    return _compiled(project, request), f"For the task {name}, as it would compile now."


def _stored(project: Project, args: Namespace, sources: Request) -> Request:
    tasks = {task.folder.name: task for task in stored_tasks(project, sources.learning_root)}
    if args.task not in tasks:
        hint = did_you_mean(args.task, tasks, "Compile it first.")
        raise InputError(
            f"there is no task '{args.task}' in {project.name(project.outputs)}", hint=hint
        )
    return tasks[args.task].request


def _compiled(project: Project, request: Request) -> list[JsonObject]:
    briefing = compile_briefing(Reader(project), request)
    tell_diagnostics(briefing.diagnostics)
    return Rendering(briefing).context_explain


def _show_all(entries: list[JsonObject], as_json: bool) -> None:
    if as_json:
        show_json(entries)
        return
    for title, selected in (("Selected", True), ("Excluded", False)):
        # The shared format spreads one item over many entries.
        items = (e for e in entries if not e["id"].startswith("project-capability:"))
        rows = [(e["id"], e["why"]) for e in items if e["selected"] is selected]
        show(f"{title}: {len(rows)}")
        for item_id, why in rows:
            show(f"  {item_id}\n{_wrapped(why, 6)}")


def _show_items(entries: list[JsonObject], as_json: bool) -> None:
    if as_json:
        show_json(entries[0] if len(entries) == 1 else entries)
        return
    for number, entry in enumerate(entries):
        explanation = Explanation.from_report(entry)
        show("\n" * bool(number) + ("Selected" if entry["selected"] else "Excluded"))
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

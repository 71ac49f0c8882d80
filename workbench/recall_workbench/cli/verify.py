from argparse import Namespace
from dataclasses import asdict

from recall.api.reviewing import VerifyReport, verify_handoff
from recall.model.briefing import InputKind
from recall.text.canonical import JsonObject
from recall.text.phrases import count
from recall_workbench.cli import Exit, flags
from recall_workbench.cli.output import show, show_json, show_table
from recall_workbench.cli.parser import Parser

EXAMPLE = "recall verify SHOP-142"

_NAMES = {InputKind.FILE_LIST: "the list of files", InputKind.INDEX: "the repository's code"}


def define(parser: Parser) -> None:
    parser.add_argument("task", metavar="TASK", help="the id of a task that was handed off")
    parser.value("--output-dir", "DIR", "its folder; by default .agent-loop/recall/<task id>")
    parser.switch("--strict", "also fail if an input has changed")
    parser.json_switch()


def run(args: Namespace) -> int:
    project, task = flags.current_project(), args.task.strip()
    report = verify_handoff(project, task, flags.path_flag(project, args.output_dir))
    if args.json:
        show_json(_as_json(task, report))
    else:
        _show_artifacts(report)
        _show_inputs(report)
    stale = args.strict and report.changed_inputs != ()
    return Exit.FAILED if report.damaged or stale else Exit.OK


def _as_json(task_id: str, report: VerifyReport) -> JsonObject:
    inputs = report.changed_inputs
    return {
        "task_id": task_id,
        "intact": not report.damaged,
        "compilation_id": report.compilation_id,
        "bundle_sha256": report.bundle_sha256,
        "artifacts": report.artifacts,
        "flaws": list(map(asdict, report.damaged)),
        "rendered_again": report.rendered_again,
        "changed_inputs": None if inputs is None else list(map(asdict, inputs)),
    }


def _show_artifacts(report: VerifyReport) -> None:
    if report.damaged:
        show(f"{report.compilation_id} is not as it was compiled:")
        show("\n".join(f"  {each.artifact} {each.problem}" for each in report.damaged))
        show("Compile the task again to replace the artifacts.")
        return
    if report.rendered_again:
        again = "system.md renders again from the bundle"
    elif report.written_by_recall:
        again = "system.md is not compared with the bundle, as its layout needs a newer recall"
    else:
        again = "another tool wrote them, so system.md is not redone"
    hashes = f"{count(len(report.artifacts), 'artifact')} match their hashes"
    show(f"{report.compilation_id} is intact: {hashes}; {again}.")


def _show_inputs(report: VerifyReport) -> None:
    if report.changed_inputs is None:
        show("No receipt lists its inputs, so it is unknown whether they changed.")
    elif not report.changed_inputs:
        show("No input has changed since.")
    else:
        show(f"Since then, {count(len(report.changed_inputs), 'input')} changed:")
        rows = [[each.change, _input_name(each.path, each.kind)] for each in report.changed_inputs]
        show_table(rows, "  ")


def _input_name(path: str, kind: InputKind) -> str:
    return f"{path}/" if kind is InputKind.FOLDER else _NAMES.get(kind, path)

import json
import os
import sys
from argparse import ArgumentTypeError, Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path

from recall.model.errors import InputError, Location, RecallError
from recall.project.atomic import replace_files, writing
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.requests import (
    Budget,
    BudgetExceeded,
    ContextItem,
    ContextSource,
    RequestReport,
    SourceInput,
    briefing_source,
    compile_transcript,
)
from recall.requests.budget import DEFAULT_BUDGET
from recall.requests.content import TRUNCATED
from recall.requests.tool_file import read_tools
from recall.requests.values import compact
from recall.requests.wire import ADAPTERS
from recall.text.phrases import count, listing
from recall_workbench.cli import flags
from recall_workbench.cli.output import show_json, tell
from recall_workbench.cli.parser import Parser, budget

EXAMPLE = """recall request --transcript session.jsonl --format anthropic --context-tokens 200k
recall request --transcript chat.json --format openai --message "Go on" --report report.json"""
_LIMITS = {
    "context_tokens": "the model's window",
    "output_reserve": "tokens kept for the reply",
    "margin": "tokens kept for the provider's own framing",
}


def define(parser: Parser) -> None:
    parser.value(
        "--transcript",
        "FILE",
        "a Claude Code or Codex session, or OpenAI or Anthropic messages",
        required=True,
    )
    parser.value(
        "--format", "API", "openai or anthropic", required=True, type=str.lower, choices=ADAPTERS
    )
    for name, text in _LIMITS.items():
        default = f"{getattr(DEFAULT_BUDGET, name):,} by default"
        parser.value("--" + name.replace("_", "-"), "N", f"{text}; {default}", type=_tokens)
    parser.value("--message", "TEXT", "the person's next message; by default their last is current")
    parser.value("--model", "NAME", "the body's `model`; by default it has none")
    parser.value("--system", "FILE", "text that replaces the transcript's system messages")
    parser.value("--tools", "FILE", "tool schemas in either API's form, or a request that has them")
    parser.switch("--briefing", "add this repository's briefing, in the room that is left")
    parser.switch("--minimal", "leave out tool schemas and earlier turns")
    parser.value("--report", "FILE", "write what was included, cut and left out, as JSON")
    parser.switch("--json", "changes nothing: the request is always JSON")


def run(args: Namespace) -> None:
    limits = Budget(**{n: getattr(args, n) for n in _LIMITS if getattr(args, n) is not None})
    project = flags.current_project()
    reader = Reader(project)
    transcript, system, tools, report = (
        _path(project, typed) for typed in (args.transcript, args.system, args.tools, args.report)
    )
    if report:
        _require_no_input(report, transcript, system, tools)
    try:
        request = compile_transcript(
            os.path.expanduser(args.transcript),
            args.format,
            input=args.message,
            system=reader.required(reader.allow(system)).text.strip() if system else None,
            model=args.model,
            tools=read_tools(reader, reader.allow(tools)) if tools else (),
            sources=[_briefing(project)] if args.briefing else (),
            budget=limits,
            mode="minimal" if args.minimal else "full",
        )
    except BudgetExceeded as error:
        if args.message or TRUNCATED not in error.problem:
            raise
        hint = f"{error.hint} Or give --message, after which the last turn's calls are optional."
        raise BudgetExceeded(error.problem, hint=hint) from None
    if report:
        _write(report, request.report)
    if sys.stdout.isatty():
        show_json(request.body)
    else:  # The very bytes that were measured.
        print(compact(request.body))
    sys.stdout.flush()
    for line in _summary(request.report):
        tell(line)


def _briefing(project: Project) -> ContextSource:
    """A report does not say why a source failed, so say it here."""
    source = briefing_source(project.cwd)

    def collect(asked: SourceInput) -> list[ContextItem]:
        try:
            return list(source.collect(asked))
        except RecallError as error:
            tell(f"{error.label}: {error}")
            raise

    return replace(source, collect=collect)


def _tokens(text: str) -> int:
    """Zero and less are for Budget to refuse, under its own code."""
    try:
        return budget(text)
    except ArgumentTypeError:
        if text.strip().removeprefix("-").isdecimal() and len(text) < 12:
            return int(text)
        raise


def _path(project: Project, typed: str | None) -> Path | None:
    name = flags.path_flag(project, typed)
    return None if name is None else project.path(name)


def _require_no_input(report: Path, *inputs: Path | None) -> None:
    for path in inputs:
        if path and path.exists() and report.exists() and report.samefile(path):
            raise InputError("the report would overwrite an input", Location(path.name))


def _write(path: Path, report: RequestReport) -> None:
    data = json.dumps(report.as_json(), indent=2).encode() + b"\n"
    with writing(path):
        if path.is_symlink() or (path.exists() and not path.is_file()):  # Such as /dev/stderr.
            path.write_bytes(data)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_files(path.parent, {path.name: data})


def _summary(report: RequestReport) -> list[str]:
    actions = Counter(decision.action for decision in report.decisions)
    items = listing([f"{number:,} {action}" for action, number in actions.items()], 5)
    lines = [f"{report.estimate:,} of {report.limit:,} bytes. Items: {items}."]
    by_name = {(decision.source, decision.item): decision for decision in report.decisions}
    if report.skipped_lines:
        lines.append(f"Warning: skipped {count(report.skipped_lines, 'torn or unknown line')}.")
    if ("notice", "end-of-record") in by_name:
        lines.append(
            "Warning: the transcript ends with an answer. Give the person's next --message."
        )
    if report.degraded:
        lines.append("Warning: the request is degraded: the briefing could not be compiled.")
    if (briefing := by_name.get(("briefing", "system.md"))) and briefing.action == "omitted":
        lines.append("Warning: no room is left for the briefing. Raise --context-tokens.")
    return lines

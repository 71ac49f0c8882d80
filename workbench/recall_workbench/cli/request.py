import sys
from argparse import ArgumentTypeError, Namespace
from collections import Counter
from pathlib import Path

from recall.api.transcripts import MODEL_APIS, NextRequest, next_request
from recall.project.layout import Project
from recall.requests import (
    Budget,
)
from recall.text.phrases import count, listing
from recall_workbench.cli import flags
from recall_workbench.cli.output import show_json, tell
from recall_workbench.cli.parser import Parser, budget
from recall_workbench.cli.transcript_argument import TRANSCRIPT_HELP, named_transcript

EXAMPLE = """recall request --transcript session.jsonl --format anthropic --context-tokens 200k
recall request --transcript chat.json --format openai --message "Go on" --report report.json"""
_LIMITS = {
    "context_tokens": "the model's window",
    "output_reserve": "tokens kept for the reply",
    "margin": "tokens kept for the provider's own framing",
}


def define(parser: Parser) -> None:
    parser.value("--transcript", "FILE", TRANSCRIPT_HELP)
    parser.value(
        "--format", "API", "openai or anthropic", required=True, type=str.lower, choices=MODEL_APIS
    )
    for name, text in _LIMITS.items():
        default = f"{getattr(Budget(), name):,} by default"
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
    flags.path_flag(project, args.transcript)  # Refuses an empty path.
    result = next_request(
        project,
        named_transcript(project, args.transcript),
        args.format,
        budget=limits,
        message=args.message,
        model=args.model,
        system_file=_path(project, args.system),
        tools_file=_path(project, args.tools),
        report_file=_path(project, args.report),
        with_briefing=args.briefing,
        minimal=args.minimal,
        on_briefing_error=lambda error: tell(f"{error.label}: {error}"),
    )
    if sys.stdout.isatty():
        show_json(result.request.body)
    else:
        print(result.body_text)
    sys.stdout.flush()
    for line in _summary(result):
        tell(line)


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


def _summary(result: NextRequest) -> list[str]:
    report = result.request.report
    actions = Counter(decision.action for decision in report.decisions)
    items = listing([f"{number:,} {action}" for action, number in actions.items()], 5)
    lines = [f"{report.estimate:,} of {report.limit:,} bytes. Items: {items}."]
    if report.skipped_lines:
        lines.append(f"Warning: skipped {count(report.skipped_lines, 'torn or unknown line')}.")
    if result.lacks_next_message:
        lines.append(
            "Warning: the transcript ends with an answer. Give the person's next --message."
        )
    if report.degraded:
        lines.append("Warning: the request is degraded: the briefing could not be compiled.")
    if result.briefing_did_not_fit:
        lines.append("Warning: no room is left for the briefing. Raise --context-tokens.")
    return lines

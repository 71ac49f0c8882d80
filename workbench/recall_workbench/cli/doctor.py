from argparse import Namespace

from recall.api.health import Finding, run_doctor
from recall.text.phrases import count, listing, printable
from recall_workbench.cli import Exit, flags
from recall_workbench.cli.output import show, show_json
from recall_workbench.cli.parser import Parser

EXAMPLE = "recall doctor --json"


def define(parser: Parser) -> None:
    flags.define_sources(parser)
    parser.json_switch()


def run(args: Namespace) -> int:
    project = flags.current_project()
    report = run_doctor(project, flags.sources_of(project, args))
    if args.json:
        show_json(report.as_json())
    else:
        for finding in report.findings:
            _show(finding)
        summary = listing([count(number, severity) for severity, number in report.counts.items()])
        show(f"\n{summary}." if report.findings else "No faults found.")
    return Exit.FAILED if report.failed else Exit.OK


def _show(finding: Finding) -> None:
    """`file:line: severity:` is what editors and CI logs turn into a link."""
    diagnostic = finding.diagnostic
    place = f"{diagnostic.location}: " if diagnostic.location else ""
    show(printable(f"{place}{finding.severity}: {diagnostic.message} [{diagnostic.code}]"))
    if diagnostic.hint:
        show(printable(f"    {diagnostic.hint}"))

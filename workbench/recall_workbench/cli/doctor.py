from argparse import Namespace

from recall.api.health import DoctorReport, Finding, Severity, run_doctor
from recall.text.phrases import count, listing, printable
from recall_workbench.agents.connect.doctor import examine_connections, findings_of
from recall_workbench.agents.connect.doctor.results import ConnectionReport, Status, shown, worst
from recall_workbench.cli import Exit, flags
from recall_workbench.cli.output import show, show_json
from recall_workbench.cli.parser import Parser

EXAMPLE = "recall doctor --json"

_OTHER_RULES = (
    "An AGENTS.md or a CLAUDE.md is read too. `recall demo` shows a repository with rules."
)


def define(parser: Parser) -> None:
    flags.define_sources(parser)
    parser.json_switch()


def run(args: Namespace) -> int:
    project = flags.current_project()
    of_rules = run_doctor(project, flags.sources_of(project, args))
    connections = examine_connections(project)
    findings = [*of_rules.findings, *(f for each in connections for f in findings_of(each))]
    findings.sort(key=lambda each: list(Severity).index(each.severity))
    report = DoctorReport(findings, of_rules.first_step)
    if args.json:
        show_json({**report.as_json(), "connections": [each.as_json() for each in connections]})
    else:
        for connection in connections:
            _show_connection(connection)
        for finding in report.findings:
            _show(finding)
        summary = listing([count(number, severity) for severity, number in report.counts.items()])
        if report.findings:
            show(f"\n{summary}.")
        if step := report.first_step:
            show(
                f"There are no rules here yet. {step.evidence}\n    {step.command}\n{_OTHER_RULES}"
            )
        elif not report.findings:
            show("No faults found.")
    return Exit.FAILED if report.failed else Exit.OK


def _show_connection(connection: ConnectionReport) -> None:
    show(f"{connection.host.title}:")
    for name, problems in connection.checks.items():
        status = worst(problems)
        if status is Status.NOT_CHECKED:
            result = f"not checked: {'; '.join(problem.message for problem in problems)}"
        else:
            result = "ok" if status is Status.OK else "fault, see below"
        show(shown(f"    {name:<11}{result}"))
    show("")


def _show(finding: Finding) -> None:
    """`file:line: severity:` is what editors and CI logs turn into a link."""
    diagnostic = finding.diagnostic
    place = f"{diagnostic.location}: " if diagnostic.location else ""
    show(printable(f"{place}{finding.severity}: {diagnostic.message} [{diagnostic.code}]"))
    if diagnostic.hint:
        show(printable(f"    {diagnostic.hint}"))

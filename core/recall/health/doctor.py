"""Faults in a repository's rules: facts, each with its place and its mend."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from recall.health.checks import (
    commands,
    decisions,
    learning,
    misplaced,
    patterns,
    reading,
    references,
    repeats,
    weight,
)
from recall.health.finding import Finding, Severity
from recall.health.inventory import RuleInventory, take_survey
from recall.model.errors import Location
from recall.model.task import Request
from recall.project.reader import Reader
from recall.text.secrets import mask

CHECKS: tuple[Callable[[RuleInventory], Iterable[Finding]], ...] = (
    reading.check,
    misplaced.check,
    patterns.check,
    references.check,
    commands.check,
    repeats.check,
    weight.check,
    learning.check,
    decisions.check,
)


def examine(reader: Reader, request: Request) -> list[Finding]:
    """The gravest first. A broken file is a finding; only a bad request raises."""
    survey = take_survey(reader, request)
    findings = dict.fromkeys(_masked(finding) for check in CHECKS for finding in check(survey))
    return sorted(findings, key=_order)


def _masked(finding: Finding) -> Finding:
    found = finding.diagnostic
    masked = replace(found, message=mask(found.message), hint=mask(found.hint))
    return Finding(finding.severity, masked)


def _order(finding: Finding) -> tuple[int, str, int, str]:
    place = finding.diagnostic.location or Location("")
    rank = list(Severity).index(finding.severity)
    return rank, place.file, place.line or 0, finding.diagnostic.message

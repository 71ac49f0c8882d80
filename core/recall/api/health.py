"""The state of a repository's rules: what is wrong with them, and the evidence on each."""

from collections import Counter

from msgspec import Struct

from recall.health import stats
from recall.health.doctor import examine
from recall.health.finding import Finding, Severity
from recall.health.stats import TREND_LEGEND, TREND_MARKS, RuleStats, trend_marks
from recall.model.errors import Diagnostic
from recall.model.task import Request
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.text.canonical import JsonObject
from recall.text.phrases import printable

__all__ = [
    "TREND_LEGEND",
    "TREND_MARKS",
    "DoctorReport",
    "Finding",
    "RuleStats",
    "Severity",
    "StatsReport",
    "rule_stats",
    "run_doctor",
    "trend_marks",
]


class DoctorReport(Struct, frozen=True):
    findings: list[Finding]
    """The gravest first."""

    @property
    def counts(self) -> Counter[Severity]:
        return Counter(finding.severity for finding in self.findings)

    @property
    def failed(self) -> bool:
        """Whether some rule does not work as it is written."""
        return self.counts[Severity.ERROR] > 0

    def as_json(self) -> JsonObject:
        totals = {f"{severity}s": self.counts[severity] for severity in Severity}
        return {"findings": list(map(_finding_json, self.findings)), **totals}


class StatsReport(Struct, frozen=True):
    rules: list[RuleStats]
    """The costliest first."""
    diagnostics: list[Diagnostic]
    """What could not be read, and so is missing from the figures."""

    @property
    def with_evidence(self) -> list[RuleStats]:
        """The rules that have been in a logged briefing, or have a verdict."""
        return [rule for rule in self.rules if rule.selected or rule.trend]


def run_doctor(project: Project, request: Request) -> DoctorReport:
    """Check the rules that the request's sources hold. Only a bad request raises RecallError."""
    return DoctorReport(examine(Reader(project), request))


def rule_stats(project: Project, request: Request) -> StatsReport:
    """What the history says about each rule. Raises RecallError if a source is broken."""
    reader = Reader(project)
    rules = stats.rule_stats(reader, request)
    return StatsReport(rules, list(dict.fromkeys(reader.diagnostics)))


def _finding_json(finding: Finding) -> JsonObject:
    diagnostic, place = finding.diagnostic, finding.diagnostic.location
    return {
        "severity": finding.severity,
        "code": diagnostic.code,
        "file": printable(place.file) if place else None,
        "line": place.line if place else None,
        "message": printable(diagnostic.message),
        "mend": printable(diagnostic.hint),
    }

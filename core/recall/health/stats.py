"""What the history says about each rule. It is evidence for people, and changes no selection."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from msgspec import Struct

from recall.history import event_log
from recall.history.event_log import list_field, text_field
from recall.history.tallies import RecordedOutcome, judgements
from recall.model.errors import Location
from recall.model.evidence import Outcome
from recall.model.kinds import (
    CONSTRAINT,
    GUIDANCE,
    GUIDANCE_PREFIX,
    RECIPE,
    RECIPE_PREFIX,
)
from recall.model.task import Request, Task
from recall.pipeline.compiler import read_sources
from recall.project.reader import Reader
from recall.sources.recipes.catalogue import catalogue, read_manifests
from recall.sources.workspace import Workspace
from recall.text.canonical import JsonObject, digest, sha256
from recall.text.secrets import mask
from recall.text.tokens import estimate_tokens

TREND_LENGTH = 8
TREND_MARKS = {
    Outcome.HELPFUL: "+",
    Outcome.HARMFUL: "!",
    Outcome.IRRELEVANT: "-",
    Outcome.NOT_USED: ".",
    Outcome.UNKNOWN: "?",
}
TREND_LEGEND = "  ".join(f"{mark} {o.replace('_', ' ')}" for o, mark in TREND_MARKS.items())


@dataclass(frozen=True)
class RuleStats:
    """The logged evidence on one rule. Its fields are the keys of `recall stats --json`."""

    id: str
    kind: str
    title: str
    source: Location | None
    """None if the item is gone."""
    selected: int = 0
    applied: int = 0
    helpful: int = 0
    harmful: int = 0
    irrelevant: int = 0
    withheld: int = 0
    tokens_spent: int = 0
    trend: tuple[Outcome, ...] = ()
    """The last verdicts, oldest first."""
    changed: bool | None = None
    """Whether its text has changed since it was last selected. None if that is unknown."""


@dataclass(frozen=True)
class _CurrentRule:
    """An item as it is today."""

    kind: str
    title: str
    source: Location | None = None
    tokens: int = 0
    sha256: str = ""
    listed: bool = True
    """Whether it gets a row even with no history."""


class _LoggedUse(Struct, frozen=True):
    """One item in one logged briefing."""

    fields: JsonObject
    """The fields of its selection line and its outcome line together."""
    selected: bool = True
    applied: bool = False
    verdict: Outcome | None = None

    @property
    def withheld(self) -> bool:
        return self.verdict is None and "outcome_withheld_reason" in self.fields

    def tokens(self, otherwise: int) -> int:
        tokens = self.fields.get("tokens")
        return tokens if type(tokens) is int and tokens >= 0 else otherwise


def rule_stats(reader: Reader, request: Request) -> list[RuleStats]:
    """One row for each rule, the costliest first. The request's task plays no part."""
    workspace = Workspace.open(reader, replace(request, task=Task(), task_brief=None))
    rules, uses = dict(_rules(workspace)), _uses(workspace)
    rows = (
        _row(name, rules.get(name) or _removed_rule(name, uses[name][-1]), uses.get(name, []))
        for name in uses.keys() | {name for name, rule in rules.items() if rule.listed}
    )
    return sorted(rows, key=lambda row: (-row.tokens_spent, -row.selected, row.id))


def trend_marks(trend: Iterable[Outcome]) -> str:
    return "".join(TREND_MARKS[outcome] for outcome in trend)


def _row(name: str, rule: _CurrentRule, uses: list[_LoggedUse]) -> RuleStats:
    verdicts = [use.verdict for use in uses if use.verdict]
    # A recipe's content changes with its arguments, and its template does not.
    field = "template_sha256" if name.startswith(RECIPE_PREFIX) else "content_sha256"
    hashes = [found for use in uses if (found := text_field(use.fields, field))]
    return RuleStats(
        name,
        rule.kind,
        mask(rule.title),
        rule.source,
        selected=sum(use.selected for use in uses),
        applied=sum(use.applied for use in uses),
        helpful=verdicts.count(Outcome.HELPFUL),
        harmful=verdicts.count(Outcome.HARMFUL),
        irrelevant=verdicts.count(Outcome.IRRELEVANT),
        withheld=sum(use.withheld for use in uses),
        tokens_spent=sum(use.tokens(rule.tokens) for use in uses if use.selected),
        trend=tuple(verdicts[-TREND_LENGTH:]),
        changed=hashes[-1] != rule.sha256 if hashes and rule.sha256 else None,
    )


def _rules(workspace: Workspace) -> Iterator[tuple[str, _CurrentRule]]:
    items = [item for result in read_sources(workspace) for item in result.items]
    # History knows these by the id that they had as guidance. An active one, below, wins.
    for item in items:
        if item.kind.closed_as:
            rule = _CurrentRule(item.kind.label, item.title, item.source, listed=False)
            yield GUIDANCE_PREFIX + item.name, rule
    for whole in items:
        if whole.kind.is_rule:
            for item in (whole, *whole.parts):
                tokens = estimate_tokens(item.preamble) + estimate_tokens(item.content)
                rule = _CurrentRule(
                    item.kind.label, item.title, item.source, tokens, item.content_sha256
                )
                yield item.id, replace(rule, listed=not item.parts)
    own = read_manifests(workspace.reader, workspace.recipe_manifests)
    for name, recipe in catalogue(own).items():
        size, hashed = estimate_tokens(recipe.template), sha256(recipe.template)
        rule = _CurrentRule(RECIPE.label, name, recipe.source, size, hashed)
        yield RECIPE_PREFIX + name, replace(rule, listed=name in own)


def _removed_rule(name: str, last: _LoggedUse) -> _CurrentRule:
    title = text_field(last.fields, "title") or name.partition(":")[2] or name
    if name.startswith(GUIDANCE_PREFIX):
        is_constraint = text_field(last.fields, "guidance_type") == "constraint"
        return _CurrentRule((CONSTRAINT if is_constraint else GUIDANCE).label, title)
    fallback = RECIPE.label if name.startswith(RECIPE_PREFIX) else name.partition(":")[0]
    return _CurrentRule(text_field(last.fields, "kind") or fallback, title)


def _uses(workspace: Workspace) -> dict[str, list[_LoggedUse]]:
    """By item id, oldest first. A selection and its verdict are one use."""
    reader, folder = workspace.reader, workspace.learning_root.history
    found: defaultdict[str, dict[str, _LoggedUse]] = defaultdict(dict)
    selections = (
        event
        for _, event in event_log.events(reader, folder / event_log.SELECTIONS)
        if event.get("selected") is True and text_field(event, "guidance_id")
    )
    for event in sorted(selections, key=_order):
        found[GUIDANCE_PREFIX + text_field(event, "guidance_id")][_briefing_key(event)] = (
            _LoggedUse(event)
        )
    for judgement in sorted(judgements(reader, folder), key=lambda each: _order(each.event)):
        uses, key = found[judgement.item_id], _briefing_key(judgement.event)
        fields = (uses[key].fields if key in uses else {}) | judgement.event
        if key in uses and "outcome" in uses[key].fields:
            key = digest(judgement.event)  # Judged on two branches: both count, as in a briefing.
        uses[key] = _LoggedUse(fields, judgement.selected, judgement.applied, _verdict(judgement))
    return {
        name: sorted(uses.values(), key=lambda use: _order(use.fields))
        for name, uses in found.items()
    }


def _verdict(judgement: RecordedOutcome) -> Outcome | None:
    """A recipe row that nobody touched is logged as `unknown`, which is then no verdict."""
    event = judgement.event
    touched = judgement.applied or text_field(event, "comment") or list_field(event, "evidence")
    if judgement.outcome is Outcome.UNKNOWN and (not touched or "outcome_withheld_reason" in event):
        return None
    return judgement.outcome


def _briefing_key(event: JsonObject) -> str:
    return text_field(event, "compilation_id") or digest(event)


def _order(event: JsonObject) -> tuple[float, int, str, str, str]:
    """By time, since writers differ in time zone; then by what no merge can reorder."""
    stamp = text_field(event, "recorded_at") or text_field(event, "created_at")
    try:
        moment = datetime.fromisoformat(stamp)
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        seconds = 0
    name = text_field(event, "id")
    return seconds, len(name), name, _briefing_key(event), text_field(event, "outcome")

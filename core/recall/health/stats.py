"""The evidence on each rule. It is for people, and changes no selection."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from recall.health.comments import Comment, comments_on_rule
from recall.health.logged_uses import LoggedUse, Verdict
from recall.health.observations import TREND_LENGTH, Observed
from recall.health.reach import Reach
from recall.history.event_log import text_field
from recall.model.errors import Location
from recall.model.item import Item
from recall.model.kinds import CONSTRAINT, GUIDANCE, GUIDANCE_PREFIX, RECIPE, RECIPE_PREFIX
from recall.pipeline.compiler import read_sources
from recall.sources.recipes.catalogue import catalogue, read_manifests
from recall.sources.rules.book import RuleBook, is_in_force
from recall.text.canonical import sha256
from recall.text.phrases import listing, one_line
from recall.text.secrets import mask
from recall.text.tokens import estimate_tokens


@dataclass(frozen=True)
class RuleStats:
    """The evidence on one rule. Its fields are the keys of `recall stats --json`."""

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
    not_used: int = 0
    broken: int = 0
    """The verdicts "the agent broke this". They are not in `not_used`."""
    withheld: int = 0
    tokens_spent: int = 0
    trend: tuple[Verdict, ...] = ()
    """The last verdicts, oldest first."""
    changed: bool | None = None
    """Whether its text has changed since it was last selected. None if that is unknown."""
    tokens: int = 0
    """An estimate for today's text."""
    muted: str = ""
    """The reason, if it is muted for any task."""
    checked_by: tuple[str, ...] = ()
    """The files that hold its checks."""
    is_copy: bool = False
    """Whether another row has the same text for the same files, as CLAUDE.md and AGENTS.md may."""
    reach: Reach | None = None
    """None where it was not measured, as for a skill or without commits."""
    observed: Observed = field(default_factory=Observed)
    comments: tuple[Comment, ...] = ()

    @property
    def name(self) -> str:
        """Its title in a sentence: a section by its heading alone."""
        return one_line(self.title.rpartition(" › ")[2], 60)

    @property
    def has_evidence(self) -> bool:
        """Whether it was in a logged briefing or a conversation, or has a verdict."""
        return bool(self.selected or self.trend or self.observed.is_seen)

    @property
    def breaks(self) -> int:
        """For ordering only. One break may be both observed and judged, so they are not added."""
        return max(self.observed.breaks, self.broken)

    @property
    def flagged_commits(self) -> int:
        return (self.reach.broken or 0) if self.reach else 0

    @property
    def cost(self) -> int:
        """For ordering only: its tokens, summed over the recent commits that it covers."""
        return self.tokens * (self.reach.covered or 0) if self.reach else 0


@dataclass(frozen=True)
class CurrentRule:
    """An item as it is today."""

    stats: RuleStats
    """Its row before any evidence."""
    sha256: str = ""
    listed: bool = True
    """Whether it gets a row even with no history."""


def current_rules(book: RuleBook) -> dict[str, CurrentRule]:
    """By id, all that can be judged. Raises RecallError if a source is broken."""
    return {rule.stats.id: rule for rule in _current_rules(book)}


def judged_rows(
    rules: Mapping[str, CurrentRule], uses: Mapping[str, Sequence[LoggedUse]]
) -> dict[str, RuleStats]:
    """By id, a row with what people logged, for each listed rule and each in the history."""
    rows = {name: rule.stats for name, rule in rules.items() if rule.listed}
    for name, own in uses.items():
        rows[name] = _with_verdicts(rules.get(name) or _removed_rule(name, own), own)
    return rows


def full_rows(
    rules: Mapping[str, CurrentRule],
    judged: Mapping[str, RuleStats],
    observed: Mapping[str, Observed],
    reach: Mapping[str, Reach],
) -> list[RuleStats]:
    """One row for each rule, those that have cost the most tokens in logged briefings first."""
    rows = []
    for name in {*judged, *observed}:
        row = judged.get(name) or (rules.get(name) or _removed_rule(name, ())).stats
        rows.append(replace(row, observed=observed.get(name, Observed()), reach=reach.get(name)))
    return sorted(rows, key=lambda row: (-row.tokens_spent, -row.selected, row.id))


def by_concern(rows: Iterable[RuleStats]) -> list[RuleStats]:
    """The broken first, then the stopped, harmful, undelivered, irrelevant and costliest.

    A muted rule that nobody broke has been dealt with, and only rules that are gone come after it.
    A copy with no evidence of its own is left out.
    """

    def concern(row: RuleStats) -> tuple[float, ...]:
        seen = row.observed
        share = seen.breaks / max(seen.checked + seen.diffs, 1)
        breaks = (row.breaks, share, seen.stopped)
        troubles = (*breaks, not row.muted, row.harmful, seen.missed, row.irrelevant)
        costs = (row.cost, row.tokens_spent, row.tokens)
        return (row.source is not None, *troubles, row.flagged_commits, *costs)

    shown = (row for row in rows if row.has_evidence or not row.is_copy)
    return sorted(shown, key=concern, reverse=True)


def rule_at(rows: Sequence[RuleStats], place: Location) -> str | None:
    """The id of the rule whose text or check is at this place; for a whole file, its first."""
    if checked := [row.id for row in rows if place.file in row.checked_by]:
        return checked[0]
    starts = [(r.source.line or 0, r.id) for r in rows if r.source and r.source.file == place.file]
    above = [start for start in starts if start[0] <= (place.line or 0)]
    return max(above or sorted(starts)[:1], default=(0, None))[1]


def on_todays_text(rule: CurrentRule, uses: Sequence[LoggedUse]) -> list[LoggedUse]:
    """The uses that have a verdict, less those that are known to be about another wording."""
    return [use for use in uses if use.verdict and _hash(rule, use) in ("", rule.sha256)]


def _hash(rule: CurrentRule, use: LoggedUse) -> str:
    # A recipe's content changes with its arguments, and its template does not.
    is_recipe = rule.stats.id.startswith(RECIPE_PREFIX)
    return text_field(use.fields, "template_sha256" if is_recipe else "content_sha256")


def _with_verdicts(rule: CurrentRule, uses: Sequence[LoggedUse]) -> RuleStats:
    verdicts = [use.verdict for use in uses if use.verdict]
    hashes = [found for use in uses if (found := _hash(rule, use))]
    return replace(
        rule.stats,
        selected=sum(use.selected for use in uses),
        applied=sum(use.applied for use in uses),
        helpful=verdicts.count(Verdict.HELPFUL),
        harmful=verdicts.count(Verdict.HARMFUL),
        irrelevant=verdicts.count(Verdict.IRRELEVANT),
        not_used=verdicts.count(Verdict.NOT_USED),
        broken=verdicts.count(Verdict.BROKEN),
        withheld=sum(use.withheld for use in uses),
        tokens_spent=sum(use.tokens(rule.stats.tokens) for use in uses if use.selected),
        trend=tuple(verdicts[-TREND_LENGTH:]),
        changed=hashes[-1] != rule.sha256 if hashes and rule.sha256 else None,
        comments=tuple(comments_on_rule(rule.stats.id, uses)),
    )


def _current_rules(book: RuleBook) -> Iterator[CurrentRule]:
    workspace = book.workspace
    items = [item for result in read_sources(workspace) for item in result.items]
    # History knows these by the id that they had as guidance. An active one, below, wins.
    for item in items:
        if item.kind.closed_as:
            name = GUIDANCE_PREFIX + item.name
            row = RuleStats(name, item.kind.label, mask(item.title), item.source)
            yield CurrentRule(row, listed=False)
    in_force = {item.id for item in book.in_force}
    for item in (each for whole in items if whole.kind.is_rule for each in (whole, *whole.parts)):
        row = RuleStats(
            item.id,
            item.kind.label,
            mask(item.title),
            item.source,
            tokens=item.tokens,
            muted=_mute_in_words(item),
            checked_by=tuple(rule.file for rule in book.checked if rule.id == item.id),
            is_copy=is_in_force(item) and item.id in book.by_id and item.id not in in_force,
        )
        yield CurrentRule(row, item.content_sha256, not item.parts or item.id in in_force)
    own = read_manifests(workspace.reader, workspace.recipe_manifests)
    for name, recipe in catalogue(own).items():
        tokens = estimate_tokens(recipe.template)
        row = RuleStats(RECIPE_PREFIX + name, RECIPE.label, name, recipe.source, tokens=tokens)
        yield CurrentRule(row, sha256(recipe.template), name in own)


def _mute_in_words(item: Item) -> str:
    reasons = []
    for mute in item.mutes:
        patterns = [each.written for each in mute.within.patterns] if mute.within else []
        reasons.append(f"{mute.why} (within {listing(patterns)})" if patterns else mute.why)
    return mask(one_line("; ".join(reasons)))


def _removed_rule(name: str, uses: Sequence[LoggedUse]) -> CurrentRule:
    fields = uses[-1].fields if uses else {}
    title = text_field(fields, "title") or name.partition(":")[2] or name
    if name.startswith(GUIDANCE_PREFIX):
        is_constraint = text_field(fields, "guidance_type") == "constraint"
        kind = (CONSTRAINT if is_constraint else GUIDANCE).label
    else:
        fallback = RECIPE.label if name.startswith(RECIPE_PREFIX) else name.partition(":")[0]
        kind = text_field(fields, "kind") or fallback
    return CurrentRule(RuleStats(name, kind, mask(title), None))

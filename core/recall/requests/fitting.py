"""Choosing what fits: required content first, then optional items, whole and newest first."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from recall.requests.adapters import Tool
from recall.requests.budget import Budget
from recall.requests.content import TRUNCATED, Cell, ContentGroup, ConversationContent, ToolExchange
from recall.requests.errors import BudgetExceeded
from recall.requests.report import ItemAction, ItemDecision, ModelRequest, RequestReport
from recall.requests.sources import HISTORY_ORDER, ContextSource, SourceInput, checked, collect
from recall.requests.values import require_choice, size
from recall.text.canonical import JsonObject
from recall.text.phrases import listing

RequestMode = Literal["full", "minimal"]
BYTE_LIMIT = "SOURCE_BYTE_LIMIT"
_OVER_BUDGET = "GROUP_BUDGET_EXCEEDED"
_ACTIONS: dict[str | None, ItemAction] = {None: "included", "SECRET_MASKED": "redacted"}
_Origin = ContextSource | str
"""A harness's source, or the id of a built-in one."""


class RequestSettings(Struct, frozen=True, kw_only=True):
    """All that a request depends on, besides the conversation."""

    asked: SourceInput
    budget: Budget
    policy: str
    tools: Sequence[Tool]
    sources: Sequence[ContextSource]
    mode: RequestMode
    model: str | None = None


@dataclass(slots=True)
class _IncludedGroup:
    origin: _Origin
    group: ContentGroup
    required: bool
    shrink: int
    """How many of its oldest cells are shown as markers."""
    size: int


def fit_request(settings: RequestSettings, content: ConversationContent) -> ModelRequest:
    """The request that holds as much of the conversation as the budget allows."""
    require_choice(settings.mode, ("full", "minimal"), "the mode")
    return _Fitter(settings, content).run()


class _Fitter:
    def __init__(self, settings: RequestSettings, content: ConversationContent) -> None:
        self.settings, self.content, self.budget = settings, content, settings.budget
        self.adapter = settings.asked._adapter
        self.policy = Cell(settings.policy, bounded=False)
        self.tools = settings.tools if settings.mode == "full" else ()
        self.used = self.fixed = size(self._body([]))
        self.raw = self.policy.size
        self.taken: list[_IncludedGroup] = []
        self.left_out = list(content.unread)
        self.failed: list[str] = []

    def run(self) -> ModelRequest:
        content = self.content
        ids: set[str] = set()
        for group in reversed([*content.details, *content.evidence]):
            for part in group.parts:
                if isinstance(part, ToolExchange):
                    part.quote_if_refused(self.adapter, ids)
        self._take_required()
        self._take_optional()
        body = self._body(self._messages())
        report = RequestReport(
            format=self.adapter.name,
            estimate=size(body),
            limit=self.budget.limit,
            failed_sources=tuple(self.failed),
            decisions=(*self._of_policy(), *map(self._decision, self.taken), *self.left_out),
        )
        return ModelRequest(body, report)

    def _take_required(self) -> None:
        """Start from markers and restore the newest, so that old output is never even sanitised."""
        self._require("input", [self.content.input])
        self._require("notice", self.content.notices)
        evidence = self._require("evidence", self.content.evidence, trimmable=True)
        older: list[_IncludedGroup] = []
        for source in self.settings.sources:
            if source.required:
                older += self._require(source, self._collected(source), source.trimmable)
        if self.used > self.budget.limit or self.raw > self.budget.max_collect_bytes:
            raise self._too_large()
        for taken in reversed(older + evidence):
            if not self._restore(taken):
                break

    def _require(
        self, origin: _Origin, groups: Iterable[ContentGroup], trimmable: bool = False
    ) -> list[_IncludedGroup]:
        return [
            self._take(origin, group, required=True, shrink=len(group.cells()) if trimmable else 0)
            for group in groups
        ]

    def _restore(self, taken: _IncludedGroup) -> bool:
        """Give back as many of its newest cells as fit. False unless that is all."""
        group = taken.group
        self.used -= taken.size
        low = 0
        while low < taken.shrink:
            middle = (low + taken.shrink) // 2 if low else 0
            if self._why_no_room(group, middle):
                low = middle + 1
            else:
                taken.shrink = middle
        taken.size = group.size(self.adapter, taken.shrink)
        self.used += taken.size
        self.raw += group.raw_size(taken.shrink)
        return not taken.shrink

    def _take_optional(self) -> None:
        optional = [source for source in reversed(self.settings.sources) if not source.required]
        minimal = "MINIMAL_MODE" if self.settings.mode == "minimal" else None
        self._choose("recovery", self.content.recovery, suffix=False)
        for source in (source for source in optional if source.order > HISTORY_ORDER):
            self._choose(source, self._collected(source), source.recent_suffix)
        self._choose("history", self.content.history, True, minimal)
        for source in (source for source in optional if source.order <= HISTORY_ORDER):
            self._choose(source, self._collected(source), source.recent_suffix)
        self._choose("recovery", self.content.old_recovery, suffix=False)
        self._choose("history_details", self.content.details, True, minimal)

    def _choose(
        self,
        origin: _Origin,
        groups: Sequence[ContentGroup],
        suffix: bool,
        ended: str | None = None,
    ) -> None:
        """Take optional groups, newest first. With `suffix`, none older than one left out.

        `ended` is a reason to leave all of them out.
        """
        shown = {None, *(t.group.id for t in self.taken if isinstance(t.origin, str))}
        for group in reversed(groups):
            reason = ended or (None if group.needs in shown else _OVER_BUDGET)
            if not reason and any(cell.released for cell in group.cells()):
                reason = BYTE_LIMIT
            reason = reason or self._why_no_room(group)
            if reason:
                reason = "RECOVERY_LIMIT" if origin == "recovery" else reason
                self._leave_out(origin, group, "omitted", reason)
                ended = reason if suffix else None
            else:
                self._take(origin, group)

    def _why_no_room(self, group: ContentGroup, shrink: int = 0) -> str | None:
        if self.raw + group.raw_size(shrink) > self.budget.max_collect_bytes:
            return BYTE_LIMIT
        total = self.used + group.size(self.adapter, shrink)
        if total > self.budget.max_context_bytes:
            return BYTE_LIMIT
        return _OVER_BUDGET if total > self.budget.limit else None

    def _take(
        self, origin: _Origin, group: ContentGroup, required: bool = False, shrink: int = 0
    ) -> _IncludedGroup:
        taken = _IncludedGroup(origin, group, required, shrink, group.size(self.adapter, shrink))
        self.taken.append(taken)
        self.used += taken.size
        self.raw += group.raw_size(shrink)
        return taken

    def _collected(self, source: ContextSource) -> list[ContentGroup]:
        items = collect(source, self.settings.asked, max(self.budget.limit - self.used, 0))
        if items is None:
            self.failed.append(source.id)
        groups = []
        for group, rejection in checked(source, self.settings.asked, items or ()):
            if rejection:
                self._leave_out(source, group, "rejected", rejection)
            else:
                groups.append(group)
        return groups

    def _messages(self) -> list[JsonObject]:
        def place(origin: _Origin, time: float) -> tuple[float, float, float]:
            if isinstance(origin, str):
                return HISTORY_ORDER if time < self.content.now else math.inf, math.inf, time
            return origin.order, self.settings.sources.index(origin), time

        placed = [
            (place(taken.origin, time), messages)
            for taken in self.taken
            for time, messages in taken.group.messages(self.adapter, taken.shrink)
        ]
        placed.sort(key=lambda pair: pair[0])
        return [message for _, messages in placed for message in messages]

    def _body(self, messages: list[JsonObject]) -> JsonObject:
        policy, reserve = self.policy.shown(), self.budget.output_reserve
        body = self.adapter.body(policy if policy.strip() else "", self.tools, messages, reserve)
        return {"model": self.settings.model, **body} if self.settings.model else body

    def _of_policy(self) -> Iterable[ItemDecision]:
        """The policy's share includes the request's own few fields."""
        bare = size(self.adapter.body("", (), [], 1))
        tools = size(self.adapter.body("", self.settings.tools, [], 1)) - bare
        change = "SECRET_MASKED" if self.policy.shown() != self.settings.policy else None
        share = self.fixed - tools if self.tools else self.fixed
        yield _decided(
            "policy", ContentGroup("text"), _ACTIONS[change], change or "REQUIRED", share
        )
        if self.tools:
            yield _decided("policy", ContentGroup("tools"), "included", "REQUIRED", tools)
        elif self.settings.tools:
            yield _decided("policy", ContentGroup("tools"), "omitted", "MINIMAL_MODE", tools)

    def _decision(self, taken: _IncludedGroup) -> ItemDecision:
        change = taken.group.change(taken.shrink)
        reason = change or ("REQUIRED" if taken.required else "FITS")
        action = _ACTIONS.get(change, "trimmed")
        return _decided(taken.origin, taken.group, action, reason, taken.size)

    def _leave_out(
        self, origin: _Origin, group: ContentGroup, action: ItemAction, reason: str
    ) -> None:
        raw = sum(cell.size for cell in group.cells())
        self.left_out.append(_decided(origin, group, action, reason, raw))

    def _too_large(self) -> BudgetExceeded:
        budget, shares = self.budget, {"policy and tools": self.fixed}
        for taken in self.taken:
            name = _names(taken.origin)[0]
            if taken.shrink:
                name += f" as {TRUNCATED} markers"
            shares[name] = shares.get(name, 0) + taken.size
        name, needed, limit = "max_collect_bytes", self.raw, budget.max_collect_bytes
        if self.used > budget.max_context_bytes:
            name, needed, limit = "max_context_bytes", self.used, budget.max_context_bytes
        elif self.used > budget.limit:
            needed = self.used + budget.output_reserve + budget.margin
            name, limit = "the context", budget.context_tokens
        sizes = listing([f"{name} ({share:,})" for name, share in shares.items()], 10)
        problem = f"what cannot be left out has {self.used:,} bytes: {sizes}"
        return BudgetExceeded(problem, hint=f"Raise {name} from {limit:,} to {needed:,}.")


def _names(origin: _Origin) -> tuple[str, str]:
    return (origin, "1") if isinstance(origin, str) else (origin.id, origin.version)


def _decided(
    origin: _Origin, group: ContentGroup, action: ItemAction, reason: str, estimate: int
) -> ItemDecision:
    return ItemDecision(*_names(origin), group.id, group.version, action, reason, estimate)

"""Fitting the selected items into the token budget."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from msgspec import Struct

from recall.model.briefing import Decision, Reason
from recall.model.errors import Blocked
from recall.model.item import Item
from recall.model.kinds import BudgetRule, Section
from recall.model.task import DEFAULT_BUDGET
from recall.text.phrases import listing

_FOR_SHORTER_FORMS = 0.1
"""The part of the room that is held back for outlines and pointers when not all fits."""
_FOR_ONE_FILE = 0.3
"""The part that one file's sections get before the other files have had theirs."""


class TokenCounter(Struct, frozen=True):
    """The selector does not know how a briefing is laid out, so it is told what things weigh."""

    item: Callable[[Decision], int]
    """Roughly what an item adds."""
    whole: Callable[[Sequence[Decision]], int]
    """At least what system.md comes to."""


def fit(
    decisions: list[Decision],
    cap: int | None,
    counter: TokenCounter,
    after_cuts: Callable[[list[Decision]], list[Decision]] = list,
) -> list[Decision]:
    """Shorten or cut the least important items until the briefing fits.

    `cap` is an explicit budget. Without one, mandatory items may pass the default.

    `after_cuts` takes out what was there only for the sake of an item that is cut.
    """
    budget = cap or DEFAULT_BUDGET
    if counter.whole(decisions) <= budget:
        return decisions
    optional = sorted(
        (index for index, d in enumerate(decisions) if d.selected and not _mandatory(d, cap)),
        key=lambda index: (
            -decisions[index].item.authority.rank,
            -decisions[index].nearness,
            index,
        ),
    )
    forms = {index: _forms(decisions[index], counter) for index in optional}

    def outcome(kept: dict[int, Decision]) -> list[Decision]:
        cut = {i: _cut(decisions[i], forms[i][0][0], budget) for i in optional if i not in kept}
        return after_cuts([kept.get(i) or cut.get(i) or d for i, d in enumerate(decisions)])

    bare = outcome({})
    floor = counter.whole(bare)
    if cap and floor > cap:
        raise _too_small(bare, floor, cap, counter)

    def fullest(indexes: list[int], settled: dict[int, Decision]) -> dict[int, Decision]:
        """Item weights are rough and the whole is exact, so search for the most room that fits."""
        offered, taken = {i: forms[i] for i in indexes}, sum(map(counter.item, settled.values()))
        best, low, high = settled, 0, 2 * (budget - floor)
        while high - low > 8:
            room = (low + high) // 2
            attempt = settled | _fill(offered, room, taken)
            if counter.whole(outcome(attempt)) <= budget:
                best, low = attempt, room
            else:
                high = room
        return best

    ranks = {index: decisions[index].item.authority.rank for index in optional}
    last = {
        index for index in optional if decisions[index].item.kind.budget_rule is BudgetRule.LEFTOVER
    }
    kept = fullest([index for index in optional if index not in last], {})
    if last:
        # What outranks them stays as it is, and they compete with the rest.
        top = max(ranks[index] for index in last)
        above = {index: form for index, form in kept.items() if ranks[index] > top}
        with_them = fullest([index for index in optional if ranks[index] <= top], above)
        kept = with_them if last & with_them.keys() else kept
    return outcome(kept)


def _mandatory(decision: Decision, cap: int | None) -> bool:
    rule = decision.item.kind.budget_rule
    return decision.is_mandatory or (rule is BudgetRule.UNLESS_CAPPED and not cap)


def _forms(decision: Decision, counter: TokenCounter) -> list[tuple[int, Decision]]:
    """The item whole, then each shorter form, with its weight."""
    shrunk = (
        replace(
            decision,
            short_form=text,
            brief=f"shortened; {decision.brief}",
            why=f"{decision.why}; the budget has room for a pointer only",
            remedy="Pin it or raise the budget to get it whole.",
        )
        for text in decision.item.shorter
    )
    return [(counter.item(form), form) for form in (decision, *shrunk)]


def _fill(
    forms: dict[int, list[tuple[int, Decision]]], room: int, taken: int
) -> dict[int, Decision]:
    """Kinds with a share first, then whole items in order, then shorter forms of the rest.

    `taken` is the part of the room that other items already have.
    """
    items = {index: options[0][1].item for index, options in forms.items()}
    files = {index: item.whole_id for index, item in items.items()}
    kept: dict[int, Decision] = {}
    spent = Counter({"": taken})

    def take(
        indexes: Iterable[int], allowance: float, each: float = room, shrink: bool = False
    ) -> None:
        """A file ends at its first section that does not fit, so none stays for being small."""
        limit, ended = min(allowance, room - spent.total()), set()
        for index in (i for i in indexes if i not in kept and files[i] not in ended):
            most = min(limit, each - spent[files[index]]) if items[index].part_of else limit
            options = forms[index] if shrink else forms[index][:1]
            weight, form = next((option for option in options if option[0] <= most), (0, None))
            if form is None:
                ended.add(files[index])
            else:
                kept[index], limit = form, limit - weight
                spent[files[index]] += weight

    shares = dict.fromkeys((i.section, i.kind.share) for i in items.values() if i.kind.share)
    by_section: Counter[Section] = Counter()
    for section, share in sorted(shares, key=lambda pair: -pair[1]):
        own = [i for i in forms if (items[i].section, items[i].kind.share) == (section, share)]
        before = spent.total()
        ceiling = before + room * share - by_section[section]
        take(own, ceiling - spent.total())
        take([i for i in own if not items[i].part_of], ceiling - spent.total(), shrink=True)
        by_section[section] += spent.total() - before
    for each in (room * _FOR_ONE_FILE, room):
        take(forms, room * (1 - _FOR_SHORTER_FORMS) - spent.total(), each)
    for index, form in list(kept.items()):
        whole, original = forms[index][0]
        shortened = form.short_form is not None
        more = whole - next(weight for weight, each in forms[index] if each is form)
        if shortened and more <= room * (1 - _FOR_SHORTER_FORMS) - spent.total():
            kept[index] = original
            spent[files[index]] += more
    # A pointer at each cut comes before any more text.
    cuts = {files[index]: index for index in reversed(forms) if index not in kept}
    take([index for index in forms if cuts.get(files[index]) == index], room, shrink=True)
    take(forms, room, shrink=True)
    return kept


def _cut(decision: Decision, weight: int, budget: int) -> Decision:
    return replace(
        decision,
        reason=Reason.OVER_BUDGET,
        brief="over budget",
        why=f"{decision.why}, but its {weight:,} tokens do not fit in the budget of {budget:,}",
        how=f"{decision.how}; then ranked by authority and nearness to the task",
        remedy="Pin it, drop something else, or raise the budget.",
    )


def _too_small(decisions: list[Decision], needed: int, cap: int, counter: TokenCounter) -> Blocked:
    def name_of(item: Item) -> str:
        return f"the warning on {item.name}" if item.follows else item.name

    selected = (decision for decision in decisions if decision.selected)
    weights = sorted(((counter.item(d), name_of(d.item)) for d in selected), reverse=True)
    frame = max(needed - sum(weight for weight, _ in weights), 0)
    sizes = [f"the task and the fixed text ({frame:,})"]
    sizes += (f"{name} ({weight:,})" for weight, name in weights)
    problem = (
        f"the budget is {cap:,} tokens, but what cannot be left out needs {needed:,}: "
        + listing(sizes, 20)
    )
    return Blocked(problem, hint=f"Raise it to {needed:,}, or drop or unpin something.")

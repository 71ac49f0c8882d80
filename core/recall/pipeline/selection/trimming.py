"""Keeping the text of instruction files to what bears on the task, even where the budget has room.

A section stays whole, stays with only its directives, or gives way to a pointer.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from recall.model.briefing import IN_PART, Decision, Reason, Trim
from recall.model.kinds import BudgetRule
from recall.model.task import DEFAULT_ALWAYS_ON, Task
from recall.pipeline.selection.section_fit import Bearing, SectionFit, section_fits
from recall.text.directives import Block, Force, blocks
from recall.text.phrases import listing
from recall.text.tokens import estimate_tokens
from recall.text.vocabulary import stems

_SHORT_FILE = 1000
"""Tokens, up to which a file that is for the task's own paths or topic is never trimmed."""
_GUESSES_IN_ALWAYS_ON = 3
"""Rules that are only guessed to apply get a third as much room as always-on text."""
_FOR_TOPIC_FIRST = 0.4
"""The part of the room that sections on the topic get before the directives have had theirs."""
_BEFORE_FIRM_LINES = 0.75
"""The part that whole sections get before the others have had their firmest directives."""
_FOR_ONE_SECTION = 0.5
_SHORT_SECTION = 100
_FOR_POINTERS = 0.1
_REPEATED = 0.7
"""A section repeats others if they hold this part of its pairs of words."""
_KEPT = 1000
"""The worth of a block that is in already, so that a longer excerpt holds the shorter."""
_GAP = "[…]"
_CHOSEN = (Reason.MENTIONED, Reason.EXPLICIT)


def trim(
    decisions: list[Decision], task: Task, always_on: int, enforced: Iterable[str]
) -> list[Decision]:
    """Trim always-on text that passes `always_on` tokens, and long scoped files that pass it too.

    `enforced` has the ids of the items that a check in the briefing refers to.
    """
    kept_whole = set(enforced)
    open_to_trimming = {
        index: d
        for index, d in enumerate(decisions)
        if _may_trim(d) and kept_whole.isdisjoint((d.item.id, d.item.whole_id))
    }
    everywhere = {i: d for i, d in open_to_trimming.items() if d.reason is Reason.GLOBAL}
    guessed = {i: d for i, d in open_to_trimming.items() if _is_guessed(d)}
    scoped = {i: d for i, d in open_to_trimming.items() if not (i in everywhere or i in guessed)}
    long_scoped = _of_long_files(scoped)
    loaded = [d.item.content for d in decisions if d.reason is Reason.LOADED_BY_AGENT]

    room = _room(max(always_on, DEFAULT_ALWAYS_ON), _tokens(everywhere.values()))
    if _tokens(long_scoped.values()) > room:
        scoped |= _Trimmer(long_scoped, task, room, loaded).result()
    room = max(always_on, DEFAULT_ALWAYS_ON) // _GUESSES_IN_ALWAYS_ON
    if _tokens(guessed.values()) > room:
        guessed = _Trimmer(guessed, task, room, loaded, are_guessed=True).result()
    scoped |= guessed
    # What is pinned counts too, or a pin would bring in sections that have nothing to do with it.
    all_global = (d for d in decisions if d.reason is Reason.GLOBAL and d.item.kind.trimmable)
    if everywhere and _tokens(all_global) > always_on:
        given = [d for d in scoped.values() if d.selected]
        room = int(_room(always_on, _tokens(given)) * (1 - _FOR_POINTERS))
        everywhere = _Trimmer(everywhere, task, room, loaded + [d.content for d in given]).result()
    return [everywhere.get(i) or scoped.get(i) or d for i, d in enumerate(decisions)]


def _room(share: int, others: int) -> int:
    """Always-on and scoped text each yield a part of their share to the other."""
    return min(share, max(share * 7 // 6 - others, share * 3 // 5))


def _may_trim(decision: Decision) -> bool:
    kind = decision.item.kind
    is_optional = kind.budget_rule is BudgetRule.OPTIONAL and not decision.pinned
    return kind.trimmable and is_optional and decision.selected and decision.reason not in _CHOSEN


def _is_guessed(decision: Decision) -> bool:
    """Whether it is there for a file that search expects to change, or for a few shared words."""
    by_few_words = decision.reason is Reason.TOPIC_OVERLAP and decision.nearness < 0
    return bool(decision.if_edited) or by_few_words


def _tokens(decisions: Iterable[Decision]) -> int:
    return sum(
        d.item.tokens if d.short_form is None else estimate_tokens(d.content) for d in decisions
    )


def _of_long_files(decisions: dict[int, Decision]) -> dict[int, Decision]:
    sizes: dict[str, int] = {}
    for item in (decision.item for decision in decisions.values()):
        sizes[item.whole_id] = sizes.get(item.whole_id, 0) + item.tokens
    return {i: d for i, d in decisions.items() if sizes[d.item.whole_id] > _SHORT_FILE}


class _Trimmer:
    """Shares some room out among sections. Each is known by its index among all decisions."""

    def __init__(
        self,
        decisions: dict[int, Decision],
        task: Task,
        room: int,
        given: Sequence[str],
        are_guessed: bool = False,
    ) -> None:
        self._decisions, self._room = decisions, room
        self._items = {index: decision.item for index, decision in decisions.items()}
        fits = section_fits(list(self._items.values()), task, are_guessed)
        self._fits = dict(zip(decisions, fits, strict=True))
        self._kept: dict[int, str] = {}
        self._spent: dict[int, int] = {}
        self._repeats: set[int] = set()
        self._pairs = {pair for text in given for pair in _word_pairs(text)}

    def result(self) -> dict[int, Decision]:
        fits, items = self._fits, self._items
        # A short section is the likeliest to be a rule and no manual.
        by_size = sorted(fits, key=lambda index: items[index].tokens)
        on_topic = [index for index in fits if fits[index].bearing is Bearing.ON_TOPIC]
        on_topic.sort(key=lambda index: (fits[index].in_topical_file, -fits[index].score))
        main = [index for index in by_size if items[index].kind.for_all_topics]
        topical = [index for index in by_size if fits[index].in_topical_file]
        others = [
            i for i in by_size if not (fits[i].in_topical_file or items[i].kind.for_all_topics)
        ]

        # Each step takes what room the steps before it have left.
        for index in on_topic:
            self._keep_whole(index, int(self._room * _FOR_TOPIC_FIRST))
        self._keep_essentials(main)
        self._keep_essentials(others)
        self._fill([index for index in on_topic if not fits[index].in_topical_file], self._room)
        self._fill(self._with(Bearing.DIRECTIVES, main + others), self._room)
        self._fill(on_topic, self._room)
        self._keep_directives_on_other_topics(topical)
        return {index: self._decision(index) for index in self._decisions}

    def _keep_essentials(self, group: list[int]) -> None:
        """Keep the sections for any change, every firm line, and short lists of directives."""
        for index in self._with(Bearing.GENERAL, group):
            self._keep_whole(index, int(self._room * _BEFORE_FIRM_LINES))
        for index in group:
            self._keep_part(index, Force.FIRM, self._room)
        self._fill(self._with(Bearing.GENERAL, group), self._room)
        short = [index for index in group if self._items[index].tokens <= _SHORT_SECTION]
        self._fill(self._with(Bearing.DIRECTIVES, short), self._room)

    def _keep_directives_on_other_topics(self, topical: list[int]) -> None:
        items = self._items
        # Where files on other topics have more directives than fit, any choice among them is
        # arbitrary, so they only get room that would leave the briefing nearly without rules.
        directives = self._with(Bearing.DIRECTIVES, topical)
        all_fit = sum(items[index].tokens for index in directives) <= self._free(-1, self._room)
        ceiling = self._room if all_fit else self._room // 2
        for index in topical:
            self._keep_part(index, Force.FIRM, self._room // 2)
        self._fill(directives, ceiling)

    def _with(self, bearing: Bearing, indexes: list[int]) -> list[int]:
        return [index for index in indexes if self._fits[index].bearing is bearing]

    def _fill(self, indexes: list[int], ceiling: int) -> None:
        """Keep each section whole if it fits, what is new in a repeat, and a part of a long one."""
        for index in indexes:
            self._keep_whole(index, ceiling)
            if index in self._repeats:
                self._keep_part(index, Force.NONE, ceiling)
            elif self._items[index].tokens > self._room * _FOR_ONE_SECTION:
                self._keep_part(index, Force.PLAIN, ceiling)

    def _free(self, index: int, ceiling: int) -> int:
        return ceiling - sum(self._spent.values()) + self._spent.get(index, 0)

    def _keep_whole(self, index: int, ceiling: int) -> None:
        item = self._items[index]
        if item.tokens <= self._free(index, ceiling) and not self._is_repeat(index):
            self._keep(index, item.content)

    def _keep_part(self, index: int, least: Force, ceiling: int) -> None:
        """Keep the section's blocks of this force and, unless that is firm, those on the topic."""
        item, fit = self._items[index], self._fits[index]
        free = self._free(index, ceiling)
        if free <= 0 or self._kept.get(index) == item.content:
            return
        words = set(stems(" ".join(fit.words))) if fit.bearing is Bearing.ON_TOPIC else set()
        found = blocks(item.content)
        kept = self._kept.get(index, "")

        def worth(block: Block) -> int:
            if block.is_heading and not block.force:
                return 0
            if block.text in kept:
                return _KEPT
            if _word_pairs(block.text) <= self._pairs:
                return 0
            shared = len(words.intersection(stems(block.text))) if least < Force.FIRM else 0
            return 2 * shared + (1 + block.force if block.force >= least else 0)

        if text := _excerpt(found, list(map(worth, found)), free):
            nearly_all = item.tokens <= min(free, estimate_tokens(text) + 30)
            self._keep(index, item.content if nearly_all else text)

    def _keep(self, index: int, text: str) -> None:
        self._kept[index], self._spent[index] = text, estimate_tokens(text)
        self._pairs |= _word_pairs(text)

    def _is_repeat(self, index: int) -> bool:
        pairs = _word_pairs(self._items[index].content)
        others = (
            self._pairs - _word_pairs(self._kept[index]) if index in self._kept else self._pairs
        )
        if len(pairs & others) >= _REPEATED * len(pairs):
            self._repeats.add(index)
        return index in self._repeats

    def _decision(self, index: int) -> Decision:
        decision, fit, text = self._decisions[index], self._fits[index], self._kept.get(index)
        if text == decision.item.content:
            return replace(decision, why=f"{decision.why}; it stays whole, as {_clause(fit)}")
        how = f"{decision.how}; then compared its words with the task's, and looked for directives"
        remedy = "Pin it, or raise always_on in recall.toml."
        if text:
            why = f"{decision.why}; only the lines that bear most on the task stay"
            brief = IN_PART + decision.brief
            return replace(decision, short_form=text, brief=brief, why=why, how=how, remedy=remedy)
        trimmed, because = _TRIMS.get(fit.bearing, Trim.NO_ROOM), _clause(fit)
        if index in self._repeats:
            trimmed, because = Trim.REPEAT, "the agent gets nearly the same words elsewhere"
        elif fit.in_topical_file and fit.bearing is not Bearing.ON_TOPIC:
            trimmed, because = Trim.OTHER_TOPIC, "its file is named after another topic"
        elif trimmed is Trim.NO_ROOM:
            because += f", and its {decision.item.tokens:,} tokens do not fit in {self._room:,}"
        why = f"{decision.why}, but the briefing only points to it: {because}"
        return replace(
            decision, reason=Reason.TRIMMED, brief=trimmed, why=why, how=how, remedy=remedy
        )


_TRIMS = {Bearing.OVERVIEW: Trim.OVERVIEW, Bearing.OTHER_TOPIC: Trim.OTHER_TOPIC}


def _clause(fit: SectionFit) -> str:
    if fit.bearing is Bearing.ON_TOPIC:
        return f"it shares {listing(fit.words, 4)} with the task"
    if fit.bearing is Bearing.GENERAL:
        return "it has directives for any change"
    if fit.bearing is Bearing.DIRECTIVES:
        return "it gives directives"
    if fit.bearing is Bearing.OVERVIEW:
        return "it describes, and is not on the task's topic"
    shared = f"only {listing(fit.words)}" if fit.words else "no telling word"
    return f"it shares {shared} with the task"


@lru_cache(maxsize=4096)
def _word_pairs(text: str) -> frozenset[tuple[str, str]]:
    lines = (["", *re.findall(r"\w+", line)] for line in text.lower().split("\n"))
    return frozenset(pair for words in lines for pair in pairwise(words))


def _excerpt(found: Sequence[Block], worths: Sequence[int], room: int) -> str:
    """The blocks of most worth that fit, in their order, with a mark where the rest was."""
    chosen: set[int] = set()
    room -= estimate_tokens(_GAP)
    for index in sorted(range(len(found)), key=lambda index: -worths[index]):
        if worths[index] and found[index].tokens <= room:
            needed = {index, *_context(found, index)} - chosen
            if (tokens := sum(found[each].tokens + 1 for each in needed)) <= room:
                chosen |= needed
                room -= tokens
    if not chosen:
        return ""
    kept = [found[index] for index in sorted(chosen)]
    text = kept[0].text
    for before, block in pairwise(kept):
        text += ("\n" if before.is_item and block.is_item else "\n\n") + block.text
    return f"{text}\n{_GAP}"


def _context(found: Sequence[Block], index: int) -> Iterator[int]:
    """The blocks without which one would be misread: its heading, lead-in, and what it leads to."""
    above = range(index - 1, -1, -1)
    heading = next((each for each in (index, *above) if found[each].is_heading), None)
    if heading is not None:
        yield heading
    if found[0].is_heading:
        yield 0
    if found[index].is_item:
        lead_in = next((each for each in above if not found[each].is_item), None)
        if lead_in is not None and found[lead_in].leads_in:
            yield lead_in
    elif found[index].leads_in:
        for each in range(index + 1, len(found)):
            if each > index + 1 and not found[each].is_item:
                break
            yield each

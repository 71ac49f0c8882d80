"""Which entries a topic is about, going by the words of their triggers and keywords.

A word weighs more the fewer entries have it. The numbers were set on the `tuning` sentences of
tools/decision_tasks.toml.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import log, sqrt

from msgspec import Struct

from recall.sources.decisions.index import plain_words
from recall.sources.decisions.model import DecisionCatalogue, IndexEntry
from recall.text import paths
from recall.text.vocabulary import COMMONPLACE, terms

_KEYWORD = 0.7
_COMMONPLACE = 0.5
_PHRASE = 0.3
_BODY = 0.4
"""For a word of the section itself. It counts only beside one of the trigger or the keywords."""
_SHORT_BODY = 60
_WHOLE_TRIGGER = 0.5
_FOCUSED = 8
"""Past this many keywords, each says less."""
_CLOSE = 1.0
_OF_TOPIC = 0.6
"""A short topic cannot reach `_CLOSE`, so this part of its own weight will do."""
_OF_BEST = 0.35
_LOOSER = 0.4
_ECHO = 0.8
"""The part of a trigger that one sentence of loaded text must hold."""
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n(?=[ \t]*+(?:\n|[-*+#|]|[0-9]++[.)]))")
_RECORD_NUMBER = re.compile(r"(?:adr-)?0*([0-9]+)", re.IGNORECASE)


class Resemblance(Struct, frozen=True):
    entry: IndexEntry
    score: float
    shared: tuple[str, ...]
    """As the topic spells them, the most telling first."""
    close: bool


class _Weights:
    def __init__(self, library: DecisionCatalogue) -> None:
        self.triggers = {entry: _stems(entry.trigger) for entry in library.entries}
        self.holders: dict[str, dict[IndexEntry, float]] = {}
        for entry, trigger in self.triggers.items():
            keywords = dict.fromkeys(_stems(entry.keywords))
            each = _KEYWORD * _diluted(len(keywords), _FOCUSED)
            for term, part in (dict.fromkeys(keywords, each) | dict.fromkeys(trigger, 1.0)).items():
                self.holders.setdefault(term, {})[entry] = part
        # In a small index, a word that two entries share is still rare.
        total = max(len(library.entries), 100)
        self.of = {
            term: log(1 + total / len(holders))
            / log(1 + total)
            * (_COMMONPLACE if term in COMMONPLACE else 1)
            for term, holders in self.holders.items()
        }
        self.whole = {
            e: sum(map(self.of.__getitem__, dict.fromkeys(t))) for e, t in self.triggers.items()
        }

    def weight(self, term: str) -> float:
        """A word that no entry has is as rare as any."""
        return self.of.get(term, _COMMONPLACE if term in COMMONPLACE else 1)

    def score(self, entry: IndexEntry, shared: list[str], stems: tuple[str, ...]) -> float:
        pairs = {*pairwise(self.triggers[entry]), *pairwise(_stems(entry.keywords))}
        body = set(_stems(entry.section.own_text))
        others = sorted(body.intersection(stems).difference(shared))
        score = sum(self.of[term] * self.holders[term][entry] for term in shared)
        score += _PHRASE * len(pairs.intersection(pairwise(stems)))
        score += _BODY * sum(map(self.weight, others)) * _diluted(len(body), _SHORT_BODY)
        return round(score * (1 + _WHOLE_TRIGGER * self.covered(entry, shared)), 6)

    def covered(self, entry: IndexEntry, found: list[str]) -> float:
        held = sum(self.of[term] for term in found if term in self.triggers[entry])
        return held / (self.whole[entry] or 1)

    def shared(self, stems: tuple[str, ...]) -> dict[IndexEntry, list[str]]:
        found: dict[IndexEntry, list[str]] = {}
        for term in dict.fromkeys(stems):
            for entry in self.holders.get(term, ()):
                found.setdefault(entry, []).append(term)
        return found


_weights = lru_cache(maxsize=4)(_Weights)


def resembling(library: DecisionCatalogue, topic: str) -> list[Resemblance]:
    """The closest first, down to the loosely related. Ties go by the order of the index."""
    weights, stems = _weights(library), _stems(topic)
    spelling, shared = dict(reversed(terms(topic))), weights.shared(stems)
    scores = {e: weights.score(e, shared[e], stems) for e in library.entries if e in shared}
    own = sum(map(weights.weight, spelling))
    bar = max(min(_CLOSE, _OF_TOPIC * own), _OF_BEST * max(scores.values(), default=0))
    telling = spelling.keys() - COMMONPLACE or set(spelling)
    found = []
    for entry in sorted(scores, key=lambda entry: -scores[entry]):
        close = scores[entry] >= bar or telling.issubset(shared[entry])
        if close or scores[entry] >= bar * _LOOSER:
            words = (spelling[term] for term in sorted(shared[entry], key=lambda t: -weights.of[t]))
            found.append(Resemblance(entry, scores[entry], tuple(words), close))
    return sorted(found, key=lambda each: not each.close)


# The workbench searches on every keystroke, and loads much the same texts each time.
@lru_cache(maxsize=1024)
def named_in(library: DecisionCatalogue, text: str) -> tuple[IndexEntry, ...]:
    """As `/when x`, as the heading `When x`, or a record by its number or its file."""
    return tuple(_named_in(library, text))


def _named_in(library: DecisionCatalogue, text: str) -> Iterator[IndexEntry]:
    words = f" {' '.join(plain_words(text))} "
    slashed = {
        " ".join(plain_words(match[0]))
        for match in re.finditer(r"(?i)(?<![\w/])/(?:when|how(?: to)?) \w+", text)
    }
    numbers = set(re.findall(r" adr ?0*([0-9]+)(?= )", words))
    for entry in library.entries:
        if not entry.operator:
            name = paths.base(entry.section.source.file)
            number = _RECORD_NUMBER.match(name)
            if name in text or (number and number[1] in numbers):
                yield entry
            continue
        trigger = " ".join(plain_words(entry.trigger))
        forms = (f"{entry.operator} {trigger}", f"{entry.operator} to {trigger}")
        # Prose says "when testing" without meaning an entry.
        if any(f" {form} " in words if " " in trigger else form in slashed for form in forms):
            yield entry


@lru_cache(maxsize=1024)
def echoed_in(library: DecisionCatalogue, text: str) -> Sequence[IndexEntry]:
    """Those whose trigger one sentence of the text all but repeats, the most telling first."""
    weights, best = _weights(library), Counter[IndexEntry]()
    for sentence in _SENTENCE_END.split(text):
        for entry, found in weights.shared(_stems(sentence)).items():
            if len(found) > 1 and (covered := weights.covered(entry, found)) >= _ECHO:
                best[entry] = max(best[entry], round(1000 * covered * weights.whole[entry]))
    return sorted(filter(best.__contains__, library.entries), key=lambda entry: -best[entry])


def _diluted(words: int, few: int) -> float:
    return sqrt(few / max(words, few))


def _stems(text: str) -> tuple[str, ...]:
    return tuple(term for term, _ in terms(text))

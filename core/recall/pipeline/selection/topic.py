"""Whether a task and an item are about the same thing, going by their words.

Two bounds are fixed: three words in common with the description are enough, unless they are mere
filler, and with no word in common at all nothing is. Between them a score decides.
"""

from functools import lru_cache
from itertools import pairwise
from math import sqrt

from msgspec import Struct

from recall.text.vocabulary import COMMONPLACE, STOP_WORDS, stem, terms, words

ENOUGH_WORDS = 3
_CLOSE = 2.0
_STRONG = 3.0
_WHOLE_NAME = 2.0
_PHRASE = 0.75
_FROM_PATH = 0.7
_COMMONPLACE = 0.2
_FOCUSED = 8
"""In a text with more terms than this, each says less about its subject."""
_MIN_TAIL_LENGTH = 5


class Likeness(Struct, frozen=True):
    shared: tuple[str, ...]
    """As the task spells them, the most telling first."""
    score: float

    @property
    def close(self) -> bool:
        return self.score >= _CLOSE

    @property
    def strong(self) -> bool:
        return self.score >= _STRONG


def compare(task: str, files: tuple[str, ...], name: str, description: str, body: str) -> Likeness:
    offered = _offered(task, files)
    named = dict(terms(name))
    found = {term: offered[term] for term in (*named, *dict(terms(description))) if term in offered}
    for term in named.keys() - found.keys():
        # "scrape" is the tail of "Webscraping".
        tails = (term[cut:] for cut in range(3, len(term) - _MIN_TAIL_LENGTH + 1))
        if tail := next((tail for tail in tails if tail in offered), None):
            found[term] = offered[tail]
    dilution = _dilution(description) * sqrt(_dilution(task))
    weights = {term: found[term][1] * (1 if term in named else dilution) for term in sorted(found)}
    telling = named.keys() - COMMONPLACE
    covered = sum(found[term][1] for term in sorted(telling & found.keys())) / (len(telling) or 1)
    phrases = _phrases(task) & _phrases(description)
    score = sum(weights.values()) + _WHOLE_NAME * covered + _PHRASE * len(phrases)
    shared = [found[term][0] for term in sorted(weights, key=lambda term: -weights[term])]
    exact = sorted(words(task) & words(description), key=lambda word: (word in STOP_WORDS, word))
    if len(exact) >= ENOUGH_WORDS and _says_something(exact):
        shared += exact if score < _CLOSE else []
        score = max(score, _CLOSE)
    elif score >= _CLOSE:
        ours = words(task) | words(" ".join(files))
        if all(ours.isdisjoint(words(text)) for text in (name, description, body)):
            score = 0
    return Likeness(tuple(dict.fromkeys(shared)), round(score, 6))


def _says_something(shared: list[str]) -> bool:
    """Any two texts have "when" and "with" in common, and "code" adds little to that."""
    rest = [word for word in shared if word not in STOP_WORDS]
    return len(rest) > 1 or any(stem(word) not in COMMONPLACE for word in rest)


@lru_cache(maxsize=8)
def _offered(task: str, files: tuple[str, ...]) -> dict[str, tuple[str, float]]:
    """Each term of the task, with its spelling and its weight."""
    offered: dict[str, tuple[str, float]] = {}
    for text, weight in ((task, 1.0), (" ".join(files), _FROM_PATH)):
        for term, spelling in terms(text):
            offered.setdefault(term, (spelling, _COMMONPLACE if term in COMMONPLACE else weight))
    # "web scraping" is also "webscraping".
    for (_, first), (term, second) in pairwise(terms(task)):
        offered.setdefault(first + term, (f"{first} {second}", 1.0))
    return offered


@lru_cache(maxsize=4096)
def _dilution(text: str) -> float:
    return sqrt(_FOCUSED / max(len(dict(terms(text))), _FOCUSED))


@lru_cache(maxsize=4096)
def _phrases(text: str) -> frozenset[tuple[str, str]]:
    pairs = pairwise(term for term, _ in terms(text))
    return frozenset(pair for pair in pairs if not COMMONPLACE.issuperset(pair))

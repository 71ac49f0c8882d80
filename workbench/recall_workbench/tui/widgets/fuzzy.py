"""Ranking names against a few typed letters."""

import heapq
import re
from collections.abc import Callable, Iterable


def best_matches(typed: str, names: Iterable[str], limit: int) -> list[str]:
    """Each word must occur, whole or as scattered letters. Whole, and late in a path, is best."""
    words = typed.lower().replace("\\", "/").split()
    # Possessive, so that a miss costs one pass over the name.
    scattered = [
        re.compile("".join(f"[^{re.escape(c)}]*+{re.escape(c)}" for c in word)).match
        for word in words
    ]
    ranked = []
    for name in names:
        lower = name.lower()
        if all(match(lower) for match in scattered):
            base = lower.rstrip("/").rpartition("/")[2]
            miss = sum(_distance(w, m, lower, base) for w, m in zip(words, scattered, strict=True))
            ranked.append((miss, len(name), name))
    return [name for *_, name in heapq.nsmallest(limit, ranked)]


def matched_letters(typed: str, name: str) -> list[int]:
    """The places in a name that match: each word whole if it can be, and as late as it can be."""
    lower, places = name.lower(), list[int]()
    for word in typed.lower().replace("\\", "/").split() if len(lower) == len(name) else ():
        if (start := lower.rfind(word)) >= 0:
            places += range(start, start + len(word))
            continue
        end = len(lower)
        for letter in reversed(word):
            end = max(lower.rfind(letter, 0, end), 0)
            places.append(end)
    return places


def _distance(word: str, scattered: Callable[[str], object], name: str, base: str) -> int:
    tests = (
        name.rstrip("/") == word.rstrip("/"),
        base.startswith(word),
        word in base,
        word in name,
    )
    return next((n for n, holds in enumerate(tests) if holds), 4 if scattered(base) else 5)

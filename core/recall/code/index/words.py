"""Words as the index and a query both see them: identifiers split, case and endings dropped."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

TOKEN = re.compile(r"\w+|\n")
MAX_TOKEN_LENGTH = 80
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PART = r"[A-Z]{{2,}}s(?![a-z])|[A-Z]+(?!{0})|[A-Z]?{0}+|\d+"
_ASCII_PART = re.compile(_PART.format("[a-z]"))
_SEPARATORS = re.compile(r"[\W_]+")
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """about also an and any are as at be because been but by can could did do does each for
        from had has have here how if in instead into is it its just may more most no not now of on
        only or other our should since so some still such than that the their them then there these
        they this those to too us via was we were what when where which while who why will with
        would you your""",
    )
)
_PLURAL = re.compile(r"(?<=\w\w)ies$|(?<=\w\w[^su])s$")
_ENDING = re.compile(r"(?<=\w\w\w)(?:ing|ied|ed)$|(?<=\w\w\w\w)(?:ation|(?<=[st])ion|er|or|ly)$")
_REMAINS = re.compile(r"(?<=\w\w\w)(?:i?e|y)$|(?<=\w\w\w\w\w)ate?$|(?<=\w\w([b-df-hj-np-rt-z]))\1$")


def stem(word: str) -> str:
    """Crude, but `parse`, `parser`, `parsed` and `parsing` meet."""
    if not word.isascii():
        return word
    # Each pattern is tried at every letter, so the last letters are looked at first.
    if word.endswith("s"):
        word = _PLURAL.sub(lambda match: "y" * (match[0] == "ies"), word)
    if word.endswith(("ing", "ed", "ion", "er", "or", "ly")):
        word = _ENDING.sub("", word)
    return _REMAINS.sub("", word) if word.endswith(("e", "y", "at", word[-1:] * 2)) else word


def _split(name: str) -> list[str]:
    if name.isascii():
        return _ASCII_PART.findall(name)
    # Its wide ranges take milliseconds to compile, which most runs can do without.
    return re.findall(_PART.format(rf"[^\W\dA-Z_{_UNSPACED}]"), name)


@lru_cache(maxsize=2**15)
def _term(part: str) -> str:
    return "" if len(part) < 2 or part in STOP_WORDS else stem(part)


@lru_cache(maxsize=2**16)
def parts(token: str) -> tuple[str, ...]:
    """`pars`, `http` and `head` for `parseHTTPHeaders`."""
    if token.isascii() and len(token) > MAX_TOKEN_LENGTH:
        return ()
    found = [_term(part.lower()) for part in _split(token)]
    if not token.isascii():
        # These scripts put no space between words, so each pair of characters counts as one.
        for run in re.findall(f"[{_UNSPACED}]+", token):
            found += (run[at : at + 2] for at in range(max(1, len(run) - 1)))
    return tuple(filter(None, found))


def joined(name: str) -> str:
    """One term for `RateLimit`, `rate_limits`, `rate limit` and `ratelimit`."""
    return stem(_SEPARATORS.sub("", name).lower())


def whole(token: str) -> str:
    """The term for an identifier of several words; else nothing."""
    several = len(token) <= MAX_TOKEN_LENGTH and len(_split(token)) > 1
    return joined(token) if several and parts(token) else ""


def words(text: str) -> list[str]:
    return list(chain.from_iterable(map(parts, TOKEN.findall(text))))


def name_words(name: str) -> list[str]:
    """With the small words too, as a file may be called `to.py`."""
    return [stem(part.lower()) for part in _split(name)] or words(name)


@lru_cache(maxsize=2**16)
def terms(token: str) -> tuple[str, ...]:
    """The parts of a token, and the token as a whole."""
    term = whole(token)
    return (*parts(token), term) if term else parts(token)


@lru_cache(maxsize=2**15)
def mark(word: str) -> str:
    """The character that stands for a word in a sketch. One pair in 55,000 shares one."""
    return chr(0x100 + zlib.crc32(word.encode()) % (0xD800 - 0x100))


@lru_cache(maxsize=2**16)
def _marks(token: str) -> str:
    return token if token == "\n" else "".join(map(mark, parts(token)))


def sketch(tokens: Iterable[str]) -> str:
    """A text with one character a word, so phrases and lines are found without reading it."""
    return "".join(map(_marks, tokens))

"""Telling a prompt that sets a task from one that only steers the conversation."""

from recall.text.vocabulary import COMMONPLACE, terms
from recall.text.words import TOKEN, is_pair, stem

_STEERING = """
    absolutely actually agree agreed ah ahead alright approve approved aren awesome back bye carry
    cheers continue cool course definitely didn doesn don elaborate exactly excellent explain fine
    finish go going simpler simply summarise summarize
    good got great hello hey hi hm hmm indeed isn know later let lgtm ll mean mind nah next nice
    nope nothing oh ok okay oops option perfect plan please pls proceed re ready really resume
    retry right second ship sorry sound stop sure thank thanks think third thx try ty undo ve wait
    well worked wrong yeah yep yes yup
"""
_CHORES = "branch ci commit diff git lint linter merge message pr pull push rebase suite test"
_SAYS_NOTHING = COMMONPLACE | frozenset(map(stem, _STEERING.split()))


def telling_words(prompt: str) -> set[str]:
    """The stems that say what the prompt is about."""
    # Two characters by themselves are an answer such as 好的 ("fine") or 继续 ("go on").
    tokens = [token for token in TOKEN.findall(prompt) if len(token) > 2 or not is_pair(token)]
    return {term for term, word in terms(" ".join(tokens)) if not word.isdigit()} - _SAYS_NOTHING


def is_searchable(words: set[str]) -> bool:
    """One word finds files by chance, and a chore may have rules but names no code."""
    telling = words - set(map(stem, _CHORES.split()))
    # Pairs of characters overlap, so it takes about two to make a word.
    return sum(0.5 if is_pair(term) else 1 for term in telling) >= 2

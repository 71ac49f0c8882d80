"""Telling a prompt that sets a task from one that only steers the conversation."""

from recall.text.vocabulary import COMMONPLACE, stem, terms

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
    found = {term for term, word in terms(prompt) if not word.isdigit()} - _SAYS_NOTHING
    return set(filter(_word_count, found))


def is_searchable(words: set[str]) -> bool:
    """One word finds files by chance, and a chore may have rules but names no code."""
    return sum(map(_word_count, words - set(map(stem, _CHORES.split())))) > 1


def _word_count(term: str) -> int:
    # Chinese and Japanese have no spaces, and two or three letters to a word.
    return len(term) // 3 if term[0] >= "\u2e80" else 1

"""Which tasks would select a memory, so that one is not saved where no task finds it."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from recall.model.scope import Always, covered_files, triggers
from recall.sources.memories.model import Note
from recall.text.phrases import listing
from recall.text.secrets import mask
from recall.text.vocabulary import COMMONPLACE, terms

_WORDS_SHOWN = 4
_WHAT_TO_ADD = "Add paths (/ for every task), a tag, or a description in a task's words."


class Reach(Struct, frozen=True):
    sentence: str
    """Which tasks get the memory and, if too few do, what to add."""
    is_too_narrow: bool


def reach_of(note: Note, list_files: Callable[[], Sequence[str]], scope_base: str) -> Reach:
    """`list_files` gives the repository's files, and is called only if the note has paths."""
    by_paths = triggers(note.paths, (), "the memory", scope_base) if note.paths else ()
    if any(isinstance(trigger, Always) for trigger in by_paths):
        return Reach("Every task gets it.", False)
    has_files = bool(by_paths and covered_files(by_paths, list_files()))
    words = _telling_words(f"{note.title}\n{note.description}")
    ways = [f"has a file in {listing(note.paths, 3, 'or')}"] if has_files else []
    if note.tags:
        ways.append(f"has the tag {listing(note.tags, 3, 'or')}")
    is_described = note.description != note.title and bool(_telling_words(note.description))
    by_words = f"uses words such as {', '.join(words[:_WORDS_SHOWN])}"
    no_files = f" No file is in {listing(note.paths)} yet." if note.paths and not has_files else ""
    if ways or is_described:
        ways += [by_words] if words else []
        return Reach(mask(f"A task gets it if it {'; or '.join(ways)}.{no_files}"), False)
    if words:
        problem = f"No task is likely to get it, except one that {by_words}."
    else:
        problem = "No task is likely to get it, since its words are too common to match on."
    return Reach(mask(f"{problem}{no_files} {_WHAT_TO_ADD}"), True)


def _telling_words(text: str) -> list[str]:
    """As they are spelt. The others turn up in tasks on any subject, and count for little."""
    spellings: dict[str, str] = {}
    for stem, spelling in terms(text):
        if stem not in COMMONPLACE:
            spellings.setdefault(stem, spelling)
    return list(spellings.values())

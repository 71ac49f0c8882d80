import pytest

from recall.model.errors import InputError
from recall.sources.memories.model import MemoryKind, Note
from recall.sources.memories.notes import storable


def note(path):
    return Note(next(iter(MemoryKind)), "Routes", "When routing", "Keep ids.", paths=(path,))


def test_a_path_that_can_match_nothing_is_not_stored():
    assert storable(note("app/[id]/**")).paths == ("app/[id]/**",)
    with pytest.raises(InputError, match=r"'paths' has a \[ that is never closed, in src/\["):
        storable(note("src/["))

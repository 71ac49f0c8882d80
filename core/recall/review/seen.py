"""What a task's conversations show and its diff does not."""

from collections.abc import Mapping

from msgspec import Struct


class Seen(Struct, frozen=True):
    """With no conversation it is empty, and the review goes by the diff alone."""

    own_files: frozenset[str] | None = None
    """If the task is a conversation's, the files that it edited. Others changed the rest."""
    arrived: frozenset[str] = frozenset()
    """The rules that reached the agent in time, by whichever route."""
    checked: frozenset[str] = frozenset()
    """The rules whose checks all ran, those on the agent's commands too."""
    broken: Mapping[str, tuple[str, ...]] = {}
    """By rule, what its checks found."""
    kept: frozenset[str] = frozenset()
    """If the task is a conversation's, the rules that its edits keep.

    Such a diff ends today, so a line in it that breaks one of them is somebody else's.
    """

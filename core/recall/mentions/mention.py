"""A place in the repository that a text points at."""

from enum import StrEnum

from msgspec import Struct


class MentionKind(StrEnum):
    FRAME = "frame"
    """A frame of a stack trace."""
    DIFF = "diff"
    """A diff's header, or one of its hunks."""
    NAMED = "named"
    """A path, a file name or a link."""
    GLOB = "glob"
    """One of the files that a pattern matches."""
    FOLDER = "folder"
    PASSING = "passing"
    """The origin of a line of a log, or a short name in a block of code. It is weak evidence."""


class FileMention(Struct, frozen=True):
    path: str
    """From the repository root."""
    kind: MentionKind = MentionKind.NAMED
    lines: tuple[int, int] | None = None
    """The first and the last, from 1, as written. They may be those of another version."""
    function: str = ""
    """The function that holds the lines, without its class or module, if the text names it."""
    depth: int = 0
    """For a frame, how many frames of this repository are nearer to the error in its trace."""
    installed: bool = False
    """The path is that of an installed copy of this project, as in site-packages."""

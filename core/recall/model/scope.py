"""When an item applies. Sources state triggers; only the selector tests them."""

from msgspec import Struct


class _Trigger(Struct, frozen=True, kw_only=True):
    folder: str = ""
    """Holds only for tasks with a file in this folder. The root admits every task."""


class Always(_Trigger, frozen=True):
    because: str
    """A clause about this item, such as `its scope is "/"`."""


class Chosen(_Trigger, frozen=True):
    """The task asks for the item by name."""

    what: str


class Related(_Trigger, frozen=True):
    """The source came to the item from the task itself, and says by which way."""

    brief: str
    why: str
    how: str
    nearness: int


class Paths(_Trigger, frozen=True):
    """Files, folders or globs, as the learning root and document manifests write them."""

    entries: tuple[str, ...]
    base: str = ""
    """Entries are read from the repository root, and also from this folder."""
    one_way: bool = False
    """A task folder does not reach the entries below it."""


class Pattern(Struct, frozen=True):
    written: str
    readings: tuple[str, ...]
    """Root-relative globs. The pattern matches when one of them does."""
    negated: bool = False


class Patterns(_Trigger, frozen=True):
    patterns: tuple[Pattern, ...]


class Tags(_Trigger, frozen=True):
    tags: tuple[str, ...]


class Topic(_Trigger, frozen=True):
    """The task's words are close to the item's."""

    name: str
    description: str
    alias: str = ""
    """A second name, tried if the first is not close."""


class Mention(_Trigger, frozen=True):
    """The task says `@name`, `#name` or `/name`."""

    name: str


class Cites(_Trigger, frozen=True):
    """The text holds the path of a task file."""

    text: str


class Follows(_Trigger, frozen=True):
    """This item is selected, or a constraint that was made from it."""

    item_id: str


Trigger = Always | Chosen | Related | Paths | Patterns | Tags | Topic | Mention | Cites | Follows

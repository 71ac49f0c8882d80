"""What one source, or two merged, say of a conversation, before any rule is held against it."""

from collections.abc import Iterator

from msgspec import Struct

from recall.activity.model import StepKind
from recall.conversations.record import Finding


class Change(Struct, kw_only=True, omit_defaults=True):
    """What one edit did to a file. A transcript has its text, and a hook its fingerprints."""

    replacements: tuple[tuple[str, str], ...] = ()
    """Each old text with the new one."""
    everywhere: bool = False
    """Whether each old text was replaced wherever it stood."""
    before: str | None = None
    after: str | None = None
    """The whole file, where it is known."""
    existed: bool | None = None
    """None if the source does not say whether the file was there."""
    removes: bool = False
    renamed_from: str = ""
    by_shell: bool = False
    """Whether it is known only from the words of a command."""
    was: str = ""
    now: str = ""
    """The file's fingerprints before and after."""
    checkout: str = ""
    """The root of a linked worktree, as the hooks' record has it."""

    @property
    def has_text(self) -> bool:
        is_plain_rename = bool(self.renamed_from)
        return bool(self.replacements) or self.after is not None or self.removes or is_plain_rename


class TurnResult(Struct, frozen=True):
    """What the hooks' checks found at the end of a turn, in all edits up to there."""

    rules: tuple[str, ...]
    broken: tuple[Finding, ...]
    not_checked: tuple[Finding, ...]
    checkout: str


class Event(Struct, kw_only=True, omit_defaults=True):
    """A step of the conversation, with what the checks need. Only `change` is not masked."""

    kind: StepKind | None
    """None for what is no step: a turn's `result`, or a `change` that may not have happened."""
    at: int | None = None
    subagent: str = ""
    text: str = ""
    files: tuple[str, ...] = ()
    """Those read, edited or loaded. For added text, the code files that it names."""
    rules: tuple[str, ...] = ()
    """The items that were given whole, or the rules that objected. Empty if only `text` tells."""
    shortened: tuple[str, ...] = ()
    """The items of which only some lines were given."""
    tokens: int = 0
    exit: int | None = None
    is_cut: bool = False
    """Whether `text` is only the start of a command."""
    change: Change | None = None
    result: TurnResult | None = None
    task: str = ""
    """The id of the hand-off that it carries or names."""
    lists_start: bool = False
    """Whether it has all that the host loaded for this agent at its start."""
    by_hooks: bool = False


class Account(Struct, frozen=True, kw_only=True):
    """A conversation's events, oldest first, with those of its subagents among them."""

    host: str
    session: str
    events: list[Event]
    began: int | None
    last_active: int | None
    model_tokens: int | None = None
    transcript: str | None = None
    seen_by_hooks: bool = False
    start_commit: str | None = None
    gaps: tuple[str, ...] = ()
    """What is missing from it. With a gap, that something is absent proves nothing."""

    def edits_by_file(self) -> dict[str, list[int]]:
        """For each edited file, the positions of its edits, in the order of the first ones."""
        edits: dict[str, list[int]] = {}
        for position, event in enumerate(self.events):
            if event.kind is StepKind.EDIT:
                edits.setdefault(event.files[0], []).append(position)
        return edits

    def edited_texts(self) -> Iterator[str]:
        """All the code that it holds."""
        for change in (event.change for event in self.events if event.change):
            yield from (text for pair in change.replacements for text in pair)
            yield from filter(None, (change.before, change.after))

"""Memories, what is left of deleted ones, and those that wait for a person."""

from dataclasses import astuple, dataclass
from enum import StrEnum

from recall.text.canonical import digest

OPERATOR = "operator"
"""The role of what the person typed, and of nothing else."""


class MemoryKind(StrEnum):
    PREFERENCE = "preference"
    FACT = "fact"
    GOTCHA = "gotcha"
    PROCEDURE = "procedure"
    RELATIONSHIP = "relationship"
    OPEN_LOOP = "open_loop"
    REFERENCE = "reference"


class Epistemic(StrEnum):
    """How it is known."""

    OPERATOR_SAID = "operator_said"
    OBSERVED = "observed"

    @property
    def phrase(self) -> str:
        return "said by the operator" if self is Epistemic.OPERATOR_SAID else "observed"


@dataclass(frozen=True)
class Note:
    """What a memory says: the part that a person edits."""

    kind: MemoryKind
    title: str
    description: str
    """When it matters. Tasks are matched against this and the title."""
    body: str
    epistemic: Epistemic = Epistemic.OPERATOR_SAID
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        return digest(astuple(self))[:16]


@dataclass(frozen=True)
class Memory:
    id: str
    """Its file's name, without `.md`."""
    note: Note
    created: str = ""
    """ISO 8601. A file written by hand may lack it, like all that follows."""
    by: str = ""
    """Who added or accepted it."""
    evidence: str = ""
    """Where it was learned, such as `session.jsonl, messages 4-6`."""
    prompt: str = ""
    """The distiller's prompt, as `id@version`."""
    supersedes: str = ""
    proposed_as: str = ""
    """The key of the title that it was proposed under, if a person changed that."""


@dataclass(frozen=True)
class Tombstone:
    id: str
    kind: str = ""
    title: str = ""
    """Empty if only this version is gone, and its subject may live on in another."""
    deleted: str = ""
    supersedes: str = ""
    proposed_as: str = ""
    note_digest: str = ""
    """Set for a rejected proposal."""


@dataclass(frozen=True)
class CitedLine:
    """One message of a transcript as the model saw it: masked, and cut to size."""

    number: int
    role: str
    text: str


@dataclass(frozen=True)
class MemoryProposal:
    id: str
    """The memory keeps it."""
    note: Note
    created: str
    origin: str
    """The transcript's file name, or the agent that proposed it."""
    lines: tuple[CitedLine, ...] = ()
    """The messages that it cites. None if there was no transcript."""
    flags: tuple[str, ...] = ()
    """What a reviewer should look at, each as a clause."""
    prompt: str = ""
    target_id: str = ""
    """The memory that it would supersede."""
    target_digest: str = ""

    @property
    def evidence(self) -> str:
        if not self.lines:
            return self.origin
        first, last = self.lines[0].number, self.lines[-1].number
        span = f"message {first}" if first == last else f"messages {first}-{last}"
        return f"{self.origin}, {span}"

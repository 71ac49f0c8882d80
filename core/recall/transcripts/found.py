"""A conversation that a host has stored on this machine."""

from pathlib import Path

from msgspec import Struct

from recall.text.canonical import sha256


class SubagentSource(Struct, frozen=True):
    id: str
    path: Path
    """Its own file, or opencode's database."""


class FoundTranscript(Struct, frozen=True, kw_only=True):
    host: str
    """As `recall connect` names it. Empty for a file that no host wrote."""
    session_id: str
    """The one that the host's hooks send."""
    path: Path
    """The main agent's file, or opencode's database."""
    folder: str
    """Where the agent started. Empty if that is not known."""
    modified: float
    """When it or a subagent last wrote, in seconds since 1970."""
    stamp: str
    """It changes whenever the conversation or one of its subagents grows."""
    subagents: tuple[SubagentSource, ...] = ()

    @property
    def is_in_database(self) -> bool:
        return self.host == "opencode" and self.session_id != str(self.path)

    @property
    def name(self) -> str:
        """For messages. A database's path would not say which conversation is meant."""
        return self.id if self.is_in_database else str(self.path)

    @property
    def id(self) -> str:
        """As `recall activity` lists it. The hooks' record of the conversation has it too."""
        return f"{self.host or 'transcript'}-{sha256(self.session_id)[:10]}"

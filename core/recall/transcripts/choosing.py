"""Which transcript the person means: a file, standard input, a conversation's id, or the latest."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from recall.model.errors import Diagnostic, InputError, Location
from recall.project.layout import Project
from recall.text.phrases import one_line, printable
from recall.text.secrets import mask
from recall.transcripts.discovery import HOSTS_WITH_TRANSCRIPTS, find_transcripts
from recall.transcripts.found import FoundTranscript
from recall.transcripts.model import Message, Speaker
from recall.transcripts.opening import open_found, open_transcript, seekable
from recall.transcripts.reading import Transcript

_ID = re.compile(r"([a-z]+)-[0-9a-f]{10}")
_OWN_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")
"""These hosts tell a command which conversation runs it."""
_HOSTS = "Claude Code, Codex, Gemini CLI or opencode"


@dataclass(frozen=True)
class ChosenTranscript:
    name: str
    """As messages and hand-offs show it."""
    source: Path | FoundTranscript | BinaryIO
    notice: str = ""
    """Says which conversation it is, if the person named none."""

    @property
    def path(self) -> Path | None:
        source = self.source.path if isinstance(self.source, FoundTranscript) else self.source
        return source if isinstance(source, Path) else None

    @contextmanager
    def open(self) -> Iterator[Transcript]:
        """Raises InputError. Standard input can be opened only once."""
        if isinstance(self.source, FoundTranscript):
            with open_found(self.source, self.name) as transcript:
                yield transcript
        elif isinstance(self.source, Path):
            with open_transcript(self.source, self.name) as transcript:
                yield transcript
        else:
            with seekable(self.source) as file:
                yield Transcript(file, self.name)


def choose_transcript(
    project: Project, typed: str | None, stdin: BinaryIO | None = None, *, not_own: bool = False
) -> ChosenTranscript:
    """`typed` is a path, `-`, an id as `recall activity` lists it, or None for the latest.

    With `not_own`, the latest is never the conversation whose agent runs this process.
    """
    if typed is None:
        return _latest(project, not_own)
    if not typed.strip():
        raise InputError("the transcript's path is empty", hint="Give a path, or leave it out.")
    if typed == "-":
        if stdin is None or stdin.isatty():
            raise InputError("nothing is piped in", hint="Pipe a transcript in, or give its path.")
        return ChosenTranscript("standard input", stdin)
    path = project.cwd / os.path.expanduser(typed)
    if (named := _ID.fullmatch(typed)) and not os.path.lexists(path):
        return _with_id(project, typed, named[1])
    return ChosenTranscript(typed, path)


def _with_id(project: Project, conversation_id: str, host: str) -> ChosenTranscript:
    diagnostics: list[Diagnostic] = []
    hosts = [host] if host in HOSTS_WITH_TRANSCRIPTS else []
    for found in find_transcripts(project, diagnostics=diagnostics, hosts=hosts):
        if found.id == conversation_id:
            return ChosenTranscript(found.name, found)
    hint = "Check the id in `recall activity`. Hosts delete old transcripts."
    if not hosts:
        hint = f"Only those of {_HOSTS} can be read."
    problem = "no transcript of this conversation was found"
    raise InputError(problem, Location(conversation_id), _with_problems(hint, diagnostics))


def _latest(project: Project, not_own: bool) -> ChosenTranscript:
    """A host starts a transcript when it opens, so the newest one may have no prompt."""
    own = [os.environ.get(name) for name in _OWN_SESSION_VARIABLES] if not_own else []
    diagnostics: list[Diagnostic] = []
    for found in find_transcripts(project, diagnostics=diagnostics):
        is_own = any(each in own for each in (found.session_id, *(s.id for s in found.subagents)))
        if not is_own and (prompt := _first_prompt(found)):
            shown = printable(one_line(mask(prompt[:2000]), 60))
            notice = f"Reading the latest conversation, {found.id}: {shown}"
            return ChosenTranscript(found.name, found, _with_problems(notice, diagnostics))
    problem = f"no conversation of {_HOSTS} was found for this repository"
    hint = "Give the path of a transcript, or - for standard input."
    raise InputError(problem, hint=_with_problems(hint, diagnostics))


def _first_prompt(found: FoundTranscript) -> str:
    with suppress(InputError), open_found(found) as transcript:
        for entry in transcript.entries():
            if isinstance(entry, Message) and entry.speaker is Speaker.PERSON:
                return entry.text
    return ""


def _with_problems(text: str, diagnostics: list[Diagnostic]) -> str:
    return " ".join([text, *map(str, diagnostics)])

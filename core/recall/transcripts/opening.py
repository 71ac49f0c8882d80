"""Opening a transcript together with its subagents' own: by its path, or as it was found."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from recall.model.errors import InputError, Location
from recall.transcripts import host_files, opencode_database
from recall.transcripts.found import FoundTranscript
from recall.transcripts.model import TranscriptFormat
from recall.transcripts.reading import Transcript

_FILE_OF_HOST = {
    TranscriptFormat.CLAUDE_CODE: host_files.claude_file,
    TranscriptFormat.CODEX: host_files.codex_file,
    TranscriptFormat.GEMINI: host_files.gemini_file,
}


@contextmanager
def open_found(found: FoundTranscript, name: str | None = None) -> Iterator[Transcript]:
    """Raises InputError if it cannot be read, or holds no conversation yet."""
    name = name or found.name

    def content(path: Path, session_id: str) -> AbstractContextManager[BinaryIO]:
        if found.is_in_database:
            return opencode_database.exported(path, session_id)
        return _file(path, name)

    with content(found.path, found.session_id) as file:
        transcript = Transcript(file, name, found.folder)
        transcript.subagents = {s.id: partial(content, s.path, s.id) for s in found.subagents}
        transcript.database_session = found.session_id if found.is_in_database else ""
        yield transcript


@contextmanager
def open_transcript(path: Path, name: str | None = None) -> Iterator[Transcript]:
    """For a file that the user named. Within a compile, pass `Transcript` a file from `Reader`."""
    name = name or str(path)
    if os.path.isfile(path):
        with open_found(transcript_at(path, name), name) as transcript:
            yield transcript
    else:
        with _file(path, name) as file:
            yield Transcript(file, name)


def transcript_at(path: Path, name: str | None = None) -> FoundTranscript:
    """What `find_transcripts` would say of this file. Raises InputError if it is no transcript."""
    name, path = name or str(path), Path(os.path.abspath(path))
    if _is_database(path, name):
        hint = "Name one conversation by the id that `recall activity` lists."
        raise InputError("is a database, not one conversation", Location(name), hint)
    with _file(path, name) as file:
        kind = Transcript(file, name).format
    if kind in _FILE_OF_HOST:
        return _FILE_OF_HOST[kind](path)
    return host_files.found_file(
        "opencode" if kind is TranscriptFormat.OPENCODE else "", "", path, ""
    )


@contextmanager
def seekable(file: BinaryIO) -> Iterator[BinaryIO]:
    """A pipe is copied first, as a transcript is read more than once."""
    if file.seekable():
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy


@contextmanager
def _file(path: Path, name: str) -> Iterator[BinaryIO]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open(path, "rb"))
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
            raise InputError(problem, Location(name), "Check the path.") from None
        yield stack.enter_context(seekable(file))


def _is_database(path: Path, name: str) -> bool:
    if not os.path.isfile(path):
        return False
    with _file(path, name) as file:
        return file.read(len(opencode_database.SQLITE_START)) == opencode_database.SQLITE_START

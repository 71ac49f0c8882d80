"""Finding where a line of text spells the name of one of the repository's files.

No rule says where a path starts in `直してShop App/(cart)/View.jsの`. So the scan looks for the
end of a file's name, and goes backwards for as long as the text agrees with some file's folders.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from recall.mentions.repository import NAME_RUN, PathEnd, Repository, composed

MAX_CONTEXT = 300
"""Characters on each side of a name that are looked at. It keeps the scan linear."""

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_ESCAPED_NEWLINE = re.compile(r"(?:\\r)?\\n(?:\\t|(?=[ \t]|#\d))")
_WORD = re.compile(r"(?:\\ |\S)+")
_ESCAPE = re.compile(r"\\([ _()\[\]&$'/])")
_UNKNOWN_FOLDERS = re.compile(r"[^\s\"'`<>|,;=*(\[{\u2010-\u2bff\u3000-\u303f\uff00-\uff65«»،؛]*")
_URL_START = re.compile(r"[a-z][a-z-]{1,20}://")


class WrittenPath(Struct, frozen=True):
    """A path in a line, whose end is that of one or more of the repository's paths."""

    start: int
    end: int
    unknown: str
    """The leading folders that no such file has, with a final slash: `/app/`."""
    known: str
    matched: PathEnd
    namesakes: list[str]
    """All the files with this name, whatever their folders."""

    @property
    def text(self) -> str:
        return self.unknown + self.known


def plain_lines(text: str) -> Iterator[str]:
    """The lines, with `/` between folders, and without colours and escapes."""
    text = _ESCAPED_NEWLINE.sub("\n ", _COLOUR.sub("", composed(text)))
    for line in text.splitlines():
        yield _WORD.sub(_plain_word, line) if "\\" in line or "%" in line else line


def _plain_word(match: re.Match[str]) -> str:
    word = match[0].replace('\\"', '"').replace("\\ ", " ")
    if "%" in word and "/" in word:
        from urllib.parse import unquote

        word = unquote(word)
    if "/" in word and ":\\" not in word.replace(":\\/", ""):
        # Beside forward slashes, a backslash is a shell's or Markdown's escape.
        word = _ESCAPE.sub(r"\1", word)
    return re.sub(r"\\+", "/", word)


def written_paths(line: str, repository: Repository) -> Iterator[WrittenPath]:
    for run in NAME_RUN.finditer(line):
        if line.startswith("/", run.end()):
            continue
        for name, end in _readings(run[0], run.end()):
            files = repository.ending_in(name)
            if files and (written := _backwards(line, end, files)):
                yield written
                break


def _readings(run: str, end: int) -> Iterator[tuple[str, int]]:
    """The run, then without a sentence's full stop or Markdown's emphasis. Each with its end."""
    yield run, end
    name = run.rstrip("._+-")
    end -= len(run) - len(name)
    if name != run:
        yield name, end
    closing = run[len(name) :].rstrip(".")
    for opening in (closing, "..."):
        if opening and name.startswith(opening):
            yield name.removeprefix(opening), end


def _backwards(line: str, end: int, files: PathEnd) -> WrittenPath | None:
    if (step := _name_before(line, end, files)) is None:
        return None
    start, matched = step
    namesakes = matched.files
    while line.endswith("/", 0, start) and (step := _name_before(line, start - 1, matched)):
        start, matched = step
    unknown = _unknown_folders(line[max(0, start - MAX_CONTEXT) : start])
    return WrittenPath(start - len(unknown), end, unknown, line[start:end], matched, namesakes)


def _name_before(line: str, end: int, files: PathEnd) -> tuple[int, PathEnd] | None:
    """The longest file or folder name that ends here, and where it starts."""
    for length, names in files.longer.items():
        start = end - length
        if start >= 0 and (found := names.get(line[start:end])) and _starts_name(line, start):
            return start, found
    return None


def _starts_name(line: str, start: int) -> bool:
    before = line[max(0, start - 8) : start]
    if before.endswith("..."):
        return True
    last = before.rstrip("_")[-1:]
    # Chinese, Japanese, Korean and Thai put no space before a name.
    return not (last in (".", "-") or (last.isalnum() and last < "\u0e00"))


def _unknown_folders(before: str) -> str:
    if not before.endswith("/"):
        return ""
    match = _UNKNOWN_FOLDERS.match(before[::-1])
    folders = match[0][::-1] if match else ""
    if url := _URL_START.search(folders):
        return folders[url.start() :]
    # A word of a script without spaces may stand right before the path.
    return re.sub(r"^[^\x00-\x7f]+(?=[!-~])|^@(?!/)", "", folders)

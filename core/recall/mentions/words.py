"""The mentions that end in no listed file's name: folders, globs and files that git ignores."""

import re
from collections.abc import Iterator

from recall.mentions.mention import FileMention, MentionKind
from recall.mentions.positions import split_position
from recall.mentions.repository import Repository
from recall.mentions.resolving import FORGE_LINK
from recall.text import paths

MAX_GLOB_FILES = 200
MAX_FILES_OF_A_TYPE = 12
"""`*.sql` names these files if they are few. `*.py` in a Python project names none."""
MAX_GLOBS = 20
"""Each is tried against every file."""
_MAX_LENGTH = 400

_WORD = re.compile(
    r"[`\"']([^`\"'\n]{1,200}/[^`\"'\n]{0,200})[`\"']"
    r"|((?:\{[\w.,-]{1,80}\}|(?!\]\()[^\s`\"',;<>|\u2010-\u2bff\u3000-\u303f\uff00-\uff65«»،؛])+)"
)
_OTHER_SCRIPT = re.compile(r"[\u0e00-\U0010ffff]+")
_PATH_LIKE = re.compile(r"\w[./]|[./]\w|file$")


class WordReader:
    """Reads the words of one text. Each distinct word is looked up once."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._seen: set[str] = set()
        self._globs_left = MAX_GLOBS

    def mentions(self, line: str, in_code: bool) -> Iterator[tuple[int, FileMention]]:
        """Each mention with its column."""
        for match in _WORD.finditer(line):
            quoted = match[1]
            for word in (quoted, *quoted.split()) if quoted else (match[2],):
                if word not in self._seen and len(word) <= _MAX_LENGTH:
                    self._seen.add(word)
                    yield from ((match.start(), found) for found in self._of_word(word, in_code))

    def _of_word(self, word: str, in_code: bool) -> list[FileMention]:
        if not ("/" in word or "." in word.rstrip(".") or word.endswith("file")):
            return []
        for reading in _readings(word):
            if found := self._place(reading) or ([] if in_code else self._glob(reading)):
                return found
        return []

    def _place(self, word: str) -> list[FileMention]:
        name, lines = split_position(word.removeprefix("file://"))
        if link := FORGE_LINK.match(name):
            name = name[link.end() :].rstrip("/")
            is_folder = "/" in name and name in self._repository.folders
            return [FileMention(name, MentionKind.FOLDER)] if is_folder else []
        if not _PATH_LIKE.search(name):
            return []
        path = self._repository.locate(name)
        if path is None and name.removeprefix("./").rstrip("/") in self._repository.folders:
            path = name.removeprefix("./").rstrip("/") + "/"
        if path is None:
            return []
        if not path.endswith("/"):
            return [FileMention(path, lines=lines)]
        # A bare word such as `docs` is prose. A folder keeps its slash if it was given one.
        folder = path if name.endswith("/") else path.rstrip("/")
        return [FileMention(folder, MentionKind.FOLDER)] if "/" in name else []

    def _glob(self, word: str) -> list[FileMention]:
        pattern = word.removeprefix("./")
        is_glob = re.search(r"\*|\{.*,", pattern) and re.search(r"\w/|\.[\w{]", pattern)
        if not is_glob or "://" in pattern or not self._globs_left:
            return []
        self._globs_left -= 1
        folder = paths.fixed_prefix(pattern)
        if pattern[len(folder) :] in ("/**", "/**/*") and folder in self._repository.folders:
            return [FileMention(f"{folder}/", MentionKind.FOLDER)]
        files = self._matching(pattern)
        if not folder and len(files) > MAX_FILES_OF_A_TYPE:
            return []
        if len(files) > MAX_GLOB_FILES:
            return [FileMention(f"{folder}/", MentionKind.FOLDER)]
        return [FileMention(path, MentionKind.GLOB) for path in files]

    def _matching(self, pattern: str) -> list[str]:
        anywhere = pattern if "/" in pattern else f"**/{pattern}"
        return paths.matching(anywhere, self._repository.files)


def _readings(word: str) -> list[str]:
    """The word without the punctuation, emphasis and other scripts that sentences put around it."""
    word = word.rstrip(".:!?")
    bare = word.lstrip("]([@").rstrip(".:!?)]")
    if emphasis := re.fullmatch(r"(\*\*|\*|__|_)([^*/].*?)\1", bare):
        word = bare = emphasis[2]
    parts = [part.strip("()@") for part in _OTHER_SCRIPT.split(bare) if "/" in part or "*" in part]
    return list(dict.fromkeys([word, bare, *parts]))

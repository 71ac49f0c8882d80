"""The repository's files, arranged for finding the ends of their paths in a text."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache

from recall.text import paths

NAME_RUN = re.compile(r"[A-Za-z0-9_.+-]+")
"""The characters of most file names. In a text, one of these runs ends where a name does."""
_PACKAGE_NAMES = {
    "package.json": r'"name"\s*:\s*"([^"]+)"',
    "composer.json": r'"name"\s*:\s*"([^"]+)"',
    "go.mod": r"(?m)^module +(\S+)",
    "Cargo.toml": r'(?m)^name *= *"([^"]+)"',
    "pyproject.toml": r"""(?m)^name *= *["']([^"']+)""",
}


class PathEnd:
    """The files whose paths end in the same names, such as `billing/fees.py`."""

    def __init__(self, files: list[str], names: int) -> None:
        self.files, self.names = files, names

    @cached_property
    def longer(self) -> dict[int, dict[str, "PathEnd"]]:
        """The ends that have one name more, by that name's length and then by the name."""
        groups: dict[str, list[str]] = {}
        for path in self.files:
            names = path.split("/")
            if len(names) > self.names:
                groups.setdefault(composed(names[-1 - self.names]), []).append(path)
        by_length: dict[int, dict[str, PathEnd]] = {}
        for name in sorted(groups, key=len, reverse=True):
            by_length.setdefault(len(name), {})[name] = PathEnd(groups[name], self.names + 1)
        return by_length

    @cached_property
    def whole(self) -> str | None:
        """The file whose whole path this is."""
        return next((path for path in self.files if paths.depth(path) == self.names), None)


class _FileIndex:
    def __init__(self, files: tuple[str, ...]) -> None:
        self.files = files

    @cached_property
    def listed(self) -> frozenset[str]:
        return frozenset(self.files)

    @cached_property
    def folders(self) -> frozenset[str]:
        folders: set[str] = set()
        level: Collection[str] = self.files
        while level := {paths.parent(name) for name in level} - folders - {""}:
            folders.update(level)
        return frozenset(folders)

    @cached_property
    def by_last_run(self) -> dict[str, list[str]]:
        """`Cart View.js` is under `View.js`, and `設計.md` under `.md`."""
        found: dict[str, list[str]] = {}
        for path in self.files:
            name = path.rpartition("/")[2]
            if not NAME_RUN.fullmatch(name):
                run = NAME_RUN.match(composed(name)[::-1])
                name = run[0][::-1] if run else ""
            found.setdefault(name, []).append(path)
        return found


# The workbench resolves the description against the same files at every key.
_index_of = lru_cache(maxsize=1)(_FileIndex)


class Repository:
    """What mentions are resolved against. Given only `files`, it knows nothing of a disk."""

    def __init__(
        self,
        files: Sequence[str],
        *,
        read: Callable[[str], str] = lambda path: "",
        locate: Callable[[str], str | None] = lambda written: None,
        task_files: Collection[str] = (),
    ) -> None:
        self.files = tuple(files)
        self._index = _index_of(self.files)
        self.read = read
        """Gives the start of a listed file's text."""
        self.locate = locate
        """Gives the file, or the folder with a final slash, that a path leads to on disk."""
        self.task_files = frozenset(task_files)
        """A name that several files have means the one among these."""
        self._ends: dict[str, PathEnd] = {}
        self._package_names: dict[str, str] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._index.listed

    @property
    def folders(self) -> frozenset[str]:
        return self._index.folders

    def ending_in(self, run: str) -> PathEnd | None:
        """The files whose names end in this run of characters, with no name matched yet."""
        if run not in self._ends and run in self._index.by_last_run:
            self._ends[run] = PathEnd(self._index.by_last_run[run], 0)
        return self._ends.get(run)

    def package_name(self, folder: str) -> str:
        """The name that a manifest in the folder gives its package, if there is one."""
        if folder not in self._package_names:
            self._package_names[folder] = self._read_package_name(folder)
        return self._package_names[folder]

    def _read_package_name(self, folder: str) -> str:
        for manifest, pattern in _PACKAGE_NAMES.items():
            path = paths.join(folder, manifest)
            if path in self and (match := re.search(pattern, self.read(path))):
                return match[1]
        gems = (p for p in self.files if p.endswith(".gemspec") and paths.parent(p) == folder)
        return paths.base(next(gems, "")).removesuffix(".gemspec")


def composed(text: str) -> str:
    """The text with each accent joined to its letter. macOS keeps them apart in file names."""
    return unicodedata.normalize("NFC", text)

"""All of a repository's manifests, each read when it is first needed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from recall.model.errors import InputError, Location
from recall.project.decoding import TextFile
from recall.project.reader import Reader
from recall.sources.commands import cargo, ci, composer, go, just, jvm, make, node, nox, python, tox
from recall.sources.commands.manifest import Manifest, ManifestFormat
from recall.sources.commands.project_files import ProjectFiles, folder_of
from recall.text import paths

FORMATS: tuple[ManifestFormat, ...] = (
    just.FORMAT,
    make.FORMAT,
    node.FORMAT,
    composer.FORMAT,
    python.PYPROJECT,
    python.HATCH,
    python.PIXI,
    tox.FORMAT,
    nox.FORMAT,
    cargo.FORMAT,
    go.FORMAT,
    jvm.MAVEN,
    jvm.GRADLE,
)
"""Between equal scripts of one folder, the earlier format wins."""


class CommandCatalogue:
    def __init__(self, reader: Reader) -> None:
        self.tree = ProjectFiles(reader)
        self.broken: list[str] = []
        self._folders: dict[str, tuple[Manifest, ...]] = {}

    @cached_property
    def files(self) -> list[str]:
        return self.tree.named(*(name for each in FORMATS for name in each.names))

    @cached_property
    def packages(self) -> dict[str, str]:
        """Each folder that is a package, and the file that makes it one."""
        marks = [name for each in FORMATS if each.marks_package for name in each.names]
        found = (file for file in reversed(self.files) if file.rpartition("/")[2] in marks)
        return {folder_of(file): file for file in found}

    def at(self, folder: str) -> tuple[Manifest, ...]:
        if folder not in self._folders:
            self._folders[folder] = tuple(self._read_folder(folder))
        return self._folders[folder]

    @cached_property
    def workflows(self) -> tuple[Manifest, ...]:
        names = (n for n in self.tree.files if n.startswith(".git") and ci.is_workflow(n))
        return tuple(m for name in names for m in self._read(name, lambda file: [ci.read(file)]))

    def everything(self) -> list[Manifest]:
        return [m for folder in sorted(set(map(folder_of, self.files))) for m in self.at(folder)]

    def _read_folder(self, folder: str) -> Iterator[Manifest]:
        for each in FORMATS:
            if name := next((n for n in each.names if self.tree.has(folder, n)), None):
                yield from self._read(paths.join(folder, name), partial(self._parse, each))

    def _parse(self, kind: ManifestFormat, file: TextFile) -> Iterable[Manifest]:
        return kind.read(file, self.tree)

    def _read(self, name: str, parse: Callable[[TextFile], Iterable[Manifest]]) -> list[Manifest]:
        try:
            file = self.tree.text(name)
            return list(parse(file)) if file else []
        except InputError as error:
            failure = error
        except RecursionError:
            failure = InputError("is nested too deeply to read", Location(name))
        self.broken.append(name)
        self.tree.reader.diagnostics.append(failure.diagnostic("bad_manifest"))
        return []

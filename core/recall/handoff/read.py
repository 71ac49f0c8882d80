"""Reading a hand-off back from its folder, whether recall or the PHP tool wrote it."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from msgspec import ValidationError, convert

from recall.formats.handoff import BundleFile, GitState, MetaFile, ReceiptFile, SelectionReportFile
from recall.formats.lenient import read_leniently
from recall.formats.page import Page
from recall.formats.task_record import confined, read_record
from recall.history.summaries import logged_compilations
from recall.model import artifacts
from recall.model.errors import InputError
from recall.model.scope import Paths
from recall.model.task import Request, Task, distinct
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.project.shapes import Shape, validate
from recall.text.canonical import JsonObject

_LINE_RANGE = re.compile(r":\d+(?:-\d+)?$")
_CODE_KINDS = ("map_slice", "task_file", "task_file_test")


class StoredHandoff:
    """The artifacts in one folder. Each is read when it is first asked for.

    A file or field that is absent or damaged reads as empty. To report the damage, use `checked`.
    """

    def __init__(self, reader: Reader, folder: Path) -> None:
        self.reader, self.project, self.folder = reader, reader.project, folder
        self._objects: dict[str, JsonObject] = {}

    @classmethod
    def open(cls, project: Project, folder: Path) -> "StoredHandoff":
        """For a folder that the user chose, which may lie outside the repository."""
        reader = Reader(project)
        return cls(reader, reader.allow(folder))

    def has(self, name: str) -> bool:
        return self.reader.is_file(self.folder / name)

    def content(self, name: str) -> bytes | None:
        """An artifact's exact bytes; None if it is absent."""
        with self.reader.opened(self.folder / name) as file:
            return file.read() if file else None

    def json(self, name: str) -> JsonObject:
        """An artifact as it is stored, with the fields that its type lacks."""
        if name not in self._objects:
            data = None
            with suppress(InputError):
                data, _ = self.reader.json(self.folder / name)
            self._objects[name] = data if isinstance(data, dict) else {}
        return self._objects[name]

    def checked(self, name: str, shape: type[Shape]) -> Shape:
        """An artifact that must have the shape. Raises InputError with the line and the field."""
        data, file = self.reader.json(self.folder / name)
        return validate(shape, data, file.name, file.text)

    @cached_property
    def meta(self) -> MetaFile:
        return read_leniently(MetaFile, self.json(artifacts.META))

    @cached_property
    def bundle(self) -> BundleFile:
        return read_leniently(BundleFile, self.json(artifacts.BUNDLE))

    @cached_property
    def report(self) -> SelectionReportFile:
        return read_leniently(SelectionReportFile, self.json(artifacts.REPORT))

    @cached_property
    def receipt(self) -> ReceiptFile:
        return read_leniently(ReceiptFile, self.json(artifacts.RECEIPT))

    @cached_property
    def git_state(self) -> GitState:
        return read_leniently(GitState, self.receipt.git)

    @property
    def written_by_recall(self) -> bool:
        """Only recall's bundles hold the briefing's text."""
        return "briefing" in self.json(artifacts.BUNDLE)

    @cached_property
    def page(self) -> Page | None:
        """The content of system.md, whole or not at all."""
        try:
            return convert(self.json(artifacts.BUNDLE).get("briefing"), Page)
        except ValidationError:
            return None

    @cached_property
    def recorded_request(self) -> Request | None:
        """The request that was compiled. The PHP tool records none."""
        for name in (artifacts.SPARE_TASK, artifacts.TASK):
            with suppress(InputError):
                return confined(read_record(self.reader, self.folder / name), self.project)
        return None

    @cached_property
    def rule_sources(self) -> Request:
        """Where the compile read its rules, as a request without a task."""
        if self.written_by_recall and self.recorded_request:
            return replace(self.recorded_request, task=Task())
        # The PHP tool keeps no record of its flags, but each provider names what it read.
        roots = self._paths_read_by("agent-learning")
        root = next((r for r in roots if (self.project.path(r) / "proposals").is_dir()), None)
        manifests = tuple(
            name for name in self._paths_read_by("project-documents") if name.endswith(".json")
        )
        return confined(Request(learning_root=root, document_manifests=manifests), self.project)

    @cached_property
    def task_files(self) -> tuple[str, ...]:
        return distinct(map(self._from_root, self.meta.task_files))

    @cached_property
    def scope(self) -> tuple[str, ...]:
        """The task's files, folders and globs. Empty if it named none."""
        others = (*self.bundle.effective_scope.files, *self.bundle.task.scopes)
        return distinct([*self.task_files, *map(self._from_root, others)])

    def in_scope(self, path: str) -> bool:
        return Paths(self.scope).covers(path)

    @cached_property
    def uses(self) -> dict[str, set[str]]:
        """For each file whose code was shown, what the agent was to do with it."""
        uses: dict[str, set[str]] = {}
        for entry in self.report.context_explain:
            if entry.selected and entry.kind in _CODE_KINDS:
                uses.setdefault(_LINE_RANGE.sub("", entry.what), set()).add(entry.use)
        return uses

    def _paths_read_by(self, provider_id: str) -> list[str]:
        return [
            self.project.typed(name)
            for entry in self.bundle.snapshot.providers
            if entry.manifest.id.partition(".")[0] == provider_id
            for name in entry.manifest.source_paths
            if "\0" not in name
        ]

    def _from_root(self, name: str) -> str:
        """The PHP tool's paths start at the workspace, which may be a folder of the repository."""
        if self.written_by_recall or "\0" in name:
            return name
        return "." if name.strip() == "/" else self.project.typed(name.strip() or ".")


def read_explanations(project: Project, folder: Path) -> list[JsonObject]:
    """The `context_explain` entries of a hand-off, as stored; none if recall did not write them."""
    entries = StoredHandoff.open(project, folder).json(artifacts.REPORT).get("context_explain")
    texts = ("id", "title", "why", "how", "authority_detail", "use_detail", "state_detail")
    return [
        entry
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict)
        and "selected" in entry
        and all(isinstance(entry.get(name), str) for name in texts)
    ]


def written_at(reader: Reader, artifact: str) -> dict[Path, float]:
    """The tasks' folders that hold the artifact, with its time, newest first."""
    outputs, times = reader.project.outputs, {}
    for name in reader.folder(outputs):
        with suppress(OSError):
            times[outputs / name] = os.path.getmtime(outputs / name / artifact)
    return dict(sorted(times.items(), key=lambda pair: -pair[1]))


def logged_ids(reader: Reader, learning_root: str | None) -> set[str]:
    """The ids of the compilations whose outcome is in the history."""
    root = reader.project.learning_root(learning_root)
    if learning_root is not None:
        reader = Reader(reader.project)
        reader.allow(root)
    return logged_compilations(reader, root / "history")

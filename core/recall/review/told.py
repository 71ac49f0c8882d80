"""What the agent was told, from the files that both tools write."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from recall.formats.task_record import confined, read_record
from recall.history.event_log import list_field, text_field
from recall.model import artifacts
from recall.model.errors import InputError
from recall.model.task import Request, Task, distinct
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.text import paths
from recall.text.canonical import JsonObject

_LINES = re.compile(r":\d+(?:-\d+)?$")
_CODE_KINDS = ("map_slice", "task_file", "task_file_test")


class Told(Struct, frozen=True, dict=True):
    """A file that is absent or broken reads as empty; the report says so where it matters."""

    project: Project
    folder: Path

    def json(self, name: str) -> JsonObject:
        reader = Reader(self.project)
        with suppress(InputError):
            reader.allow(self.folder)
            return as_object(reader.json(self.folder / name)[0])
        return {}

    @cached_property
    def meta(self) -> JsonObject:
        return self.json(artifacts.META)

    @cached_property
    def bundle(self) -> JsonObject:
        return self.json(artifacts.BUNDLE)

    @cached_property
    def explained(self) -> list[JsonObject]:
        return objects(self.json(artifacts.REPORT).get("context_explain"))

    @cached_property
    def request(self) -> Request:
        """Where the compile read its rules. It has no task."""
        reader = Reader(self.project)
        reader.allow(self.folder)
        for name in (artifacts.SPARE_TASK, artifacts.TASK) if "briefing" in self.bundle else ():
            with suppress(InputError):
                return replace(
                    confined(read_record(reader, self.folder / name), self.project), task=Task()
                )
        # The PHP tool keeps no record of its flags, but each provider names what it read.
        roots, manifests = self._read_by("agent-learning"), self._read_by("project-documents")
        root = next(
            (name for name in roots if (self.project.path(name) / "proposals").is_dir()), None
        )
        documents = tuple(name for name in manifests if name.endswith(".json"))
        return confined(Request(learning_root=root, document_manifests=documents), self.project)

    @cached_property
    def task_files(self) -> tuple[str, ...]:
        return distinct(map(self._from_root, list_field(self.meta, "task_files")))

    @cached_property
    def scope(self) -> tuple[str, ...]:
        """Files, folders and globs. Empty if the task named none."""
        reached = list_field(as_object(self.bundle.get("effective_scope")), "files")
        declared = list_field(as_object(self.bundle.get("task")), "scopes")
        return distinct([*self.task_files, *map(self._from_root, [*reached, *declared])])

    def in_scope(self, path: str) -> bool:
        return any(
            paths.holds(entry, path)
            or paths.matches(entry, path)
            or paths.matches(f"{entry}/**", path)
            for entry in map(paths.normal, self.scope)
        )

    @cached_property
    def uses(self) -> dict[str, set[str]]:
        """For each file whose code was shown, what the agent was to do with it."""
        uses: dict[str, set[str]] = {}
        for entry in self.explained:
            if entry.get("selected") and entry.get("kind") in _CODE_KINDS:
                path = _LINES.sub("", text_field(entry, "what"))
                uses.setdefault(path, set()).add(text_field(entry, "use"))
        return uses

    def _read_by(self, provider: str) -> list[str]:
        providers = objects(as_object(self.bundle.get("snapshot")).get("providers"))
        manifests = (as_object(each.get("manifest")) for each in providers)
        return [
            self.project.typed(name)
            for manifest in manifests
            if text_field(manifest, "id").partition(".")[0] == provider
            for name in list_field(manifest, "source_paths")
            if "\0" not in name
        ]

    def _from_root(self, name: str) -> str:
        """The PHP tool's paths start at the workspace, which may be a folder of the repository."""
        if "briefing" in self.bundle or "\0" in name:
            return name
        return self.project.typed(name.strip() or ".") if name.strip() != "/" else "."


def as_object(value: Any) -> JsonObject:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[JsonObject]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []

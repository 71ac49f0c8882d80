"""The project's optional settings, and those of its learning root."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from recall.model.errors import Diagnostic, InputError, Location
from recall.model.task import AGENTS
from recall.project.decoding import line_of, parse_toml
from recall.project.layout import LEARNING_ROOT, Project
from recall.project.reader import Reader
from recall.project.shapes import Flag, Name, Version, one_of, whole_number
from recall.text.phrases import did_you_mean, listing

SETTINGS_FILE = "recall.toml"


@dataclass(frozen=True)
class Settings:
    """`.agent-loop/recall.toml`. Its paths start at the folder that holds `.agent-loop`."""

    schema_version: Version = "1.0"
    budget: Annotated[int | None, whole_number(1)] = None
    agent: Annotated[str | None, one_of(AGENTS)] = None
    code: Flag = True
    document_manifests: tuple[Name, ...] = ()
    recipe_manifests: tuple[Name, ...] = ()


@dataclass(frozen=True)
class ConfigFile:
    schema_version: Version = "1.0"
    active_constraints_dir: Name | None = None
    project_root: Name | None = None


class LearningRoot(Struct, frozen=True):
    path: Path
    project_root: Path
    constraint_folders: tuple[Path, ...]

    @property
    def history(self) -> Path:
        return self.path / "history"


def read_settings(reader: Reader) -> Settings:
    path = reader.project.state / SETTINGS_FILE
    if reader.text(path) is None:
        return Settings()
    file = reader.required(path)
    data = parse_toml(file.text, file.name)
    known = [field.name for field in fields(Settings)]
    for key in data:
        if key not in known:
            hint = did_you_mean(key, known, f"The settings are {listing(known, len(known))}.")
            place = Location(file.name, line_of(file.text, (key,)))
            raise InputError(f"'{key}' is not a setting", place, hint)
    return reader.checked(Settings, data, file)


def read_learning_root(reader: Reader, given: str | None) -> LearningRoot:
    project = reader.project
    path = project.learning_root(given)
    if given is not None:
        reader.allow(path)
    config_path = path / "config.json"
    config = reader.shaped(config_path, ConfigFile) if reader.text(config_path) else ConfigFile()
    default_layout = path.as_posix().endswith(f"/{LEARNING_ROOT}")
    project_root = path.parent.parent if default_layout else path
    if config.project_root is not None:
        configured = _below(path, config.project_root)
        # A root that came with a clone may not open the rest of the machine to it.
        is_inside = any(each.is_relative_to(project.root) for each in (path, path.resolve()))
        confined = default_layout or (project.is_git and is_inside)
        _check_project_root(project, configured, project_root if confined else None, config_path)
        project_root = configured
    if given is not None:
        reader.allow(project_root)
    folders = [path / "constraints/active", path / "constraints"]
    if config.active_constraints_dir is not None:
        folders.insert(0, _below(path, config.active_constraints_dir))
        if folders[0] not in folders[1:] and not os.path.isdir(folders[0]):
            name, place = project.name(folders[0]), Location(project.name(config_path))
            message = f"'active_constraints_dir' names {name}, which is not a folder"
            hint = "Give it relative to the learning root, or remove the key."
            reader.diagnostics.append(Diagnostic("missing_folder", message, place, hint))
    return LearningRoot(path, project_root, tuple(dict.fromkeys(folders)))


def _below(folder: Path, entry: str) -> Path:
    return Path(os.path.normpath(folder / entry.replace("\\", "/")))


def _check_project_root(project: Project, path: Path, holder: Path | None, config: Path) -> None:
    place, name = Location(project.name(config)), project.name(path)
    hint = "Give it relative to the learning root, or remove the key."
    if not os.path.isdir(path):
        raise InputError(f"'project_root' names {name}, which is not a folder", place, hint)
    real = path.resolve()
    if holder and not (real.is_relative_to(holder.resolve()) or real.is_relative_to(project.root)):
        raise InputError(f"'project_root' names {name}, outside the repository", place, hint)

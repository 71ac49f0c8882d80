"""What connecting a host would change. It is worked out whole before any file is touched."""

import codecs
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path

from msgspec import Struct

from recall.conversations.hosts import HOSTS, NAME, Host
from recall.model.errors import InputError, Location, WriteError
from recall.project import atomic
from recall.project.layout import Project
from recall.project.reader import MIB, Reader
from recall_workbench.agents.connect import settings, skill, toml_settings

MAX_SETTINGS = MIB


class FileChange(Struct, frozen=True):
    """An empty text stands for no file."""

    name: str
    before: str
    after: str
    mark: bytes
    """The byte order mark, if the file has one."""

    @property
    def action(self) -> str:
        return "update" if self.before and self.after else "create" if self.after else "delete"

    @property
    def diff(self) -> str:
        before, after = self.before.splitlines(), self.after.splitlines()
        return "\n".join(unified_diff(before, after, self.name, self.name, n=2, lineterm=""))


class Connection:
    def __init__(self, project: Project, host: Host, remove: bool) -> None:
        self._project, self._host = project, host
        self._files: dict[str, FileChange] = {}
        self.notes: list[str] = []
        self.skill_file = f"{host.skill_folders[0]}/{NAME}/SKILL.md"
        self._edit(host.servers_file, lambda text: _servers_edit(host, remove)(text, host))
        if hooks := host.hooks:
            edit = settings.without_hooks if remove else settings.with_hooks
            self._edit(hooks.file, lambda text: edit(text, host, hooks))
        self._edit(self.skill_file, self._without_skill if remove else self._with_skill)
        self.changes = [each for each in self._files.values() if each.before != each.after]

    def apply(self) -> None:
        for change in self.changes:
            if self._read(change.name).before != change.before:
                hint = "Nothing was written. Run the command again."
                raise WriteError("was changed meanwhile", Location(change.name), hint)
        for change in self.changes:
            path = self._project.root / change.name
            with atomic.writing(path):
                if change.after:
                    _write(path, change.mark + change.after.encode())
                elif path.is_symlink():
                    _write(path, b"{}\n" * change.name.endswith(".json"))
                else:
                    _delete(path, self._project.root)

    def _edit(self, name: str, edit: Callable[[str], str]) -> None:
        old = self._files.get(name) or self._read(name)
        self._files[name] = FileChange(name, old.before, edit(old.after), old.mark)

    def _read(self, name: str) -> FileChange:
        path = self._project.require_inside(self._project.root / name)
        with Reader(self._project).opened(path, MAX_SETTINGS) as file:
            data = file.read() if file else b""
        mark = codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8)
        if b"\0" not in data:
            with suppress(UnicodeDecodeError):
                text = data.removeprefix(mark).decode()
                return FileChange(name, text, text, mark)
        hint = f"Save it as UTF-8, which {self._host.title} reads."
        raise InputError("is not UTF-8", Location(name), hint)

    def _with_skill(self, text: str) -> str:
        current = skill.installed_skill()
        if text.replace("\r\n", "\n") == current or (text and not self._is_our_skill(text)):
            return text
        return current

    def _without_skill(self, text: str) -> str:
        if not text or not self._is_our_skill(text):
            return text
        if user := next(filter(self._shares_skill, HOSTS.values()), None):
            self.notes.append(f"{self.skill_file} stays, as {user.title} may use it too.")
            return text
        return ""

    def _is_our_skill(self, text: str) -> bool:
        if not (ours := skill.is_unedited(text)):
            self.notes.append(f"{self.skill_file} has been edited, so it stays as it is.")
        return ours

    def _shares_skill(self, other: Host) -> bool:
        """Two folders of skills are often one, through a link."""
        root = self._project.root
        folders = {os.path.realpath(root / h.skill_folders[0]) for h in (self._host, other)}
        if other is self._host or len(folders) > 1:
            return False
        try:
            text = self._read(other.servers_file).before
            return _servers_edit(other, remove=True)(text, other) != text
        except InputError:
            return True


def _servers_edit(host: Host, remove: bool) -> Callable[[str, Host], str]:
    if host.servers_file.endswith(".toml"):
        return toml_settings.without_server if remove else toml_settings.with_server
    return settings.without_server if remove else settings.with_server


def _write(path: Path, data: bytes) -> None:
    """Through a link, and with the permissions that the file had: it may hold other keys."""
    real = Path(os.path.realpath(path))
    real.parent.mkdir(parents=True, exist_ok=True)
    staged = real.with_name(f".{real.name}.{os.getpid()}.tmp")
    try:
        with open(staged, "xb") as file:
            if real.exists():
                shutil.copymode(real, staged)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(staged, real)
    finally:
        staged.unlink(missing_ok=True)


def _delete(path: Path, root: Path) -> None:
    path.unlink()
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()

"""What connecting a host would change. It is worked out whole before any file is touched."""

import json
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path

from msgspec import Struct

from recall.conversations.hosts import HOSTS, NAME, Host
from recall.model.errors import InputError, Location, TooLarge, WriteError
from recall.project import atomic
from recall.project.decoding import UTF8, decode_text, first_bad_line
from recall.project.layout import Project
from recall_workbench.agents.connect import settings, skill, toml_settings

MAX_SETTINGS_MIB = 1


class FileChange(Struct, frozen=True):
    """One file before and after the change. An empty text stands for no file."""

    name: str
    before: str
    after: str
    encoding: str
    """As the file has it: UTF-8 with or without a byte order mark."""

    @property
    def action(self) -> str:
        if not self.after:
            return "delete"
        return "update" if self.before else "create"

    @property
    def diff(self) -> str:
        before, after = self.before.splitlines(), self.after.splitlines()
        return "\n".join(unified_diff(before, after, self.name, self.name, n=2, lineterm=""))


class Connection:
    """The changes that add recall to one host's settings, or remove it."""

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
                    atomic.replace_users_file(path, change.after.encode(change.encoding))
                elif path.is_symlink():
                    empty = b"{}\n" if change.name.endswith(".json") else b""
                    atomic.replace_users_file(path, empty)
                else:
                    _delete(path, self._project.root)

    def _edit(self, name: str, edit: Callable[[str], str]) -> None:
        old = self._files.get(name) or self._read(name)
        self._files[name] = FileChange(name, old.before, edit(old.after), old.encoding)

    def _read(self, name: str) -> FileChange:
        data = _bytes_of(self._project.require_inside(self._project.root / name), name)
        text, encoding = decode_text(data, verbatim=True), json.detect_encoding(data)
        # Writing such a text back would change more than our entry.
        if encoding not in UTF8 or first_bad_line(data) or "\0" in text:
            hint = f"Save it as UTF-8, which {self._host.title} reads."
            raise InputError("is not UTF-8", Location(name), hint)
        return FileChange(name, text, text, encoding)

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
        ours = skill.is_unedited(text)
        if not ours:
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


def _bytes_of(path: Path, name: str) -> bytes:
    """The content of a settings file; empty if there is none."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("is not a file", Location(name), "Check the path.")
        if status.st_size > MAX_SETTINGS_MIB * 2**20:
            problem = f"is larger than the limit of {MAX_SETTINGS_MIB} MiB"
            raise TooLarge(problem, Location(name), "Shorten it.")
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Location(name)) from None


def _delete(path: Path, root: Path) -> None:
    path.unlink()
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()

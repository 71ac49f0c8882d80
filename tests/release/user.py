"""A user of recall: a home folder, a repository, and the command line."""

import hashlib
import io
import json
import os
import subprocess
import sys
import sysconfig
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/repository.json"))
HANDOFFS = ".agent-loop/recall"
HISTORY = ".agent-loop/learning/history"
DOT = "dot-"
"""Stands for a leading dot in stored names, so that neither git nor recall acts on the file."""
PATIENCE = 60
"""Seconds after which a wait is a hang."""
_MAIN = entry_points(group="console_scripts")["recall"].load()


@dataclass
class Result:
    status: int
    out: str
    err: str


class _Stream(io.TextIOWrapper):
    def __init__(self, terminal):
        super().__init__(io.BytesIO(), encoding="utf-8", write_through=True)
        self.terminal = terminal

    def isatty(self):
        return self.terminal

    def text(self):
        return self.buffer.getvalue().decode()


class User:
    def __init__(self, folder):
        self.root, self.home = folder.resolve() / "repo", folder.resolve() / "home"
        self.root.mkdir(parents=True)
        self.home.mkdir()

    @contextmanager
    def at_work(self):
        """In the repository, with none of the settings of whoever runs this."""
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "XDG_"))}
        own = {
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "APPDATA": str(self.home / ".config"),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        with mock.patch.dict(os.environ, kept | own, clear=True), chdir(self.root):
            yield self

    def run(self, *words, terminal=False):
        """In this process, because starting Python costs more than most commands."""
        stdin, out, err = (_Stream(terminal) for _ in range(3))
        with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", stdin):
            try:
                status = _MAIN(list(words))
            except SystemExit as stop:
                status = stop.code
        return Result(int(status or 0), out.text(), err.text())

    def ok(self, *words):
        result = self.run(*words)
        assert result.status == 0, result
        return result

    def json(self, *words):
        return json.loads(self.ok(*words, "--json").out)

    def spawn(self, *words, stdin="", name="recall"):
        done = subprocess.run(
            [program(name), *words],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def prompt(self, conversation, text):
        """What the hook gives Claude Code for a prompt."""
        self.ok("search", "refund")  # Or the hook may build the index in a process of its own.
        return self.hook(conversation, hook_event_name="UserPromptSubmit", prompt=text)

    def hook(self, conversation, **event):
        event |= {"session_id": conversation, "cwd": str(self.root)}
        result = self.spawn("hook", "claude", stdin=json.dumps(event))
        assert (result.status, result.err) == (0, ""), result
        return json.loads(result.out)["hookSpecificOutput"]["additionalContext"]

    def commit(self, files):
        """The first commit. Equal files give it the same hash everywhere."""
        write(self.root, files)
        signature = {"NAME": "maintainer", "EMAIL": "m@example.invalid", "DATE": "1767225600 +0000"}
        env = {f"GIT_{r}_{k}": v for r in ("AUTHOR", "COMMITTER") for k, v in signature.items()}
        for words in ("init -q -b main --object-format=sha1", "add -A", "commit -q -m Start"):
            subprocess.run(["git", *words.split()], env=os.environ | env, check=True)

    def restore(self, release):
        """Put back all that the user had when `release` was recorded."""
        repository = read_json(release / "repository.json")
        self.commit(repository["committed"])
        write(self.root, repository["edited"])
        write(self.root, stored(release / "project"))
        write(self.home, stored(release / "home"))

    def handoff(self, task, name):
        return self.root / HANDOFFS / task / name

    def events(self, name, task):
        events = json_lines((self.root / HISTORY / name).read_bytes())
        return [event for event in events if event["task_id"] == task]


def program(name="recall"):
    return str(Path(sysconfig.get_path("scripts"), name + ".exe" * (sys.platform == "win32")))


def read_json(path):
    return json.loads(path.read_bytes())


def json_lines(data):
    return [json.loads(line) for line in data.splitlines()]


def as_far_as(found, expected):
    """`found` without the fields that `expected` lacks, since a later release may add some."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: as_far_as(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(as_far_as, found, expected))
    return found


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def files_in(folder):
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: path.read_bytes()
        for name, path in found.items()
        if path.is_file() and not name.startswith(".git/")
    }


def checksums(folder):
    """Of each recorded file."""
    files = {name: data for name, data in files_in(folder).items() if name != "checksums.json"}
    return {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def stored(folder):
    """The files of a recorded folder, under their real names."""
    return {f"/{n}".replace(f"/{DOT}", "/.")[1:]: data for n, data in files_in(folder).items()}

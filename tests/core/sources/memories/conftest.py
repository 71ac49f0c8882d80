import json
import shlex
import sys
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from recall.project.reader import Reader
from recall.sources.memories import store
from recall.sources.memories.model import MemoryKind, Note
from recall.sources.memories.snapshot import read_snapshot


class Memories:
    """The store of one repository, with a clock that moves on at every change."""

    def __init__(self, repo):
        self.repo, self.project, self._ticks = repo, repo.project, count()

    @property
    def now(self):
        return datetime(2026, 3, 2, tzinfo=UTC) + timedelta(seconds=next(self._ticks))

    @property
    def snapshot(self):
        return read_snapshot(Reader(self.project))

    @property
    def titles(self):
        return sorted(memory.note.title for memory in self.snapshot.live.values())

    @staticmethod
    def note(title="Refunds go through the ledger", **fields):
        defaults = {
            "kind": MemoryKind.FACT,
            "description": "When changing how refunds are booked",
            "body": f"The operator said so: {title}.",
        }
        return Note(title=title, **defaults | fields)

    @staticmethod
    def op(**fields):
        """A field that is `...` is left out."""
        defaults = {
            "action": "remember",
            "kind": "preference",
            "title": "Install with pnpm",
            "description": "When installing or upgrading JavaScript packages",
            "body": 'The operator said "use pnpm, never npm". The lock file is pnpm\'s.',
            "epistemic": "operator_said",
        }
        return {key: value for key, value in (defaults | fields).items() if value is not ...}

    def add(self, *title, replaces="", **fields):
        return store.add(self.project, self.note(*title, **fields), self.now, "Ada", replaces)

    def propose(self, **fields):
        return store.propose(self.project, self.op(**fields), self.now)

    def accept(self, proposal, edited=None):
        return store.accept(self.project, proposal.id, self.now, "Ada", edited)

    def reject(self, proposal):
        return store.reject(self.project, proposal.id, self.now)

    def forget(self, memory):
        return store.forget(self.project, memory.id, self.now)

    @staticmethod
    def file(memory):
        return f".agent-loop/memory/{memory.id}.md"

    def edit(self, memory, old, new):
        text = self.repo.read(self.file(memory))
        assert old in text
        self.repo.write(self.file(memory), text.replace(old, new))


class Model:
    """A real program that gives its replies in turn, and keeps the prompts that it was sent."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def running(self, code):
        (self.folder / "model.py").write_text(f"import json, os, sys, time\n{code}\n", "utf-8")
        return shlex.join([sys.executable, "-S", str(self.folder / "model.py")])

    def saying(self, *replies):
        """The last is repeated. A number is an exit status."""
        texts = [reply if isinstance(reply, str | int) else json.dumps(reply) for reply in replies]
        return self.running(
            f"log, replies = {str(self.folder / 'prompts')!r}, {texts!r}\n"
            "print(json.dumps(sys.stdin.buffer.read().decode()), file=open(log, 'a'), flush=True)\n"
            f"reply = replies[min(len(list(open(log))) - {len(self.prompts)}, len(replies)) - 1]\n"
            "sys.exit(reply) if isinstance(reply, int) else print(reply)"
        )

    @property
    def prompts(self):
        log = self.folder / "prompts"
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []


class Talk:
    """A transcript outside the repository. It starts with a correction, in message 3."""

    def __init__(self, repo, path):
        self.repo, self.path = repo, path
        self.say("user", "Add lodash to the web app.", timestamp="2026-03-02T09:00:00Z")
        self.say("assistant", "I will run npm install lodash.")
        self.say("user", "No: use pnpm, never npm.")
        self.say("assistant", "Done, with pnpm.")

    def say(self, role, content, **fields):
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps({"role": role, "content": content, **fields}), file=file)

    def go_on(self, messages):
        """Ten of these fill a window."""
        for number in range(messages):
            self.say(("user", "assistant")[number % 2], f"Step {number}. " + "more words " * 360)

    @staticmethod
    def op(**fields):
        return Memories.op(**{"evidence_range": [2, 3], **fields})

    def distill(self, *flags):
        return self.repo.run("memory", "distill", self.path, *flags)

    def reply(self, reply, *flags):
        saved = self.path.with_name("reply.json")
        saved.write_text(reply if isinstance(reply, str) else json.dumps(reply), "utf-8")
        return self.distill("--reply", saved, *flags)

    def window(self, *ops):
        (window,) = self.reply(ops, "--json").json["windows"]
        return window


@pytest.fixture
def memories(repo):
    return Memories(repo)


@pytest.fixture
def model(tmp_path):
    return Model(tmp_path / "model")


@pytest.fixture
def talk(repo, tmp_path):
    return Talk(repo, tmp_path / "talk.jsonl")

import json
from dataclasses import dataclass

import pytest

from support import Repo

FOLDER = ".agent-loop/recall/T"


@dataclass(frozen=True)
class Job:
    """A task T in a repository."""

    repo: Repo
    folder = FOLDER

    def hand_off(self, *flags):
        result = self.repo.run("compile", "--task", "T", *(flags or ("--file", "src/cart.py")))
        assert result.status == 0, result.err

    def report(self, *flags):
        return self.repo.run("review", "blindspots", "T", "--json", *flags).json

    def findings(self):
        return {each["id"]: each["evidence"] for each in self.report()["findings"]}

    def changed(self):
        return {file["path"]: file["status"] for file in self.report()["changed_files"]}

    def notes(self):
        return " ".join(self.report()["notes"])

    def prompt(self):
        assert self.repo.run("review", "code", "T").status == 0
        return self.repo.read(f"{FOLDER}/reviews/T.code.prompt.md")

    def diff(self):
        return self.prompt().partition("## Diff since")[2].partition("## Task files as")[0]

    def rewrite(self, name, change):
        data = self.repo.json(f"{FOLDER}/{name}")
        change(data)
        self.repo.write(f"{FOLDER}/{name}", json.dumps(data))


@pytest.fixture
def bare(repo):
    """Nothing is committed."""
    return Job(repo)


@pytest.fixture
def job(repo, monkeypatch):
    """Committed long ago, and not yet handed off."""
    repo.write("src/cart.py", "def total(items):\n    return sum(items)\n")
    repo.write("src/tax.py", "def rate():\n    return 19\n")
    repo.write("notes.txt", "".join(f"note {number}\n" for number in range(10)))
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        repo.commit("Start")
    return Job(repo)

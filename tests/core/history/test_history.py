"""The history is locked, all-or-nothing and never repeated."""

import errno
import subprocess
import sys

import pytest

from recall.history import append
from support import LEARNING, RECALL

OUTCOMES = f"{LEARNING}/history/outcomes.jsonl"
OLD = b'{"guidance_id":"g","outcome":"irrelevant"}'

KILLED = """
import os, sys
from recall.history import append
from recall_workbench.cli import main

real = append._append

def dying(path, data):
    if path.name == "outcomes.jsonl":
        real(path, data[: int(len(data) * float(sys.argv[1]))])
        os._exit(9)
    real(path, data)

append._append = dying
main(sys.argv[2:])
"""


@pytest.fixture(autouse=True)
def judged(desk):
    desk.judge()


def stats(repo):
    return repo.compile("src/a.py").bundle["outcome_stats"]["g"]


def test_a_draft_is_logged_once(desk):
    desk.log()
    before = desk.history()
    assert "already logged" in desk.log().err
    assert desk.history() == before


def test_writers_at_the_same_time_lose_and_repeat_nothing(desk, repo):
    drafts = [repo.write(f"{n}.json", desk.draft | {"compilation_id": f"c{n}"}) for n in range(3)]
    command = [*RECALL, "log-outcome", "--by", "me", "--commit", "abc"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    writers = [
        subprocess.Popen([*command, d], cwd=repo.root, **quiet) for d in (*drafts, drafts[0])
    ]
    assert sorted(writer.wait() for writer in writers) == [0, 0, 0, 1]
    ids = [event["id"] for event in repo.history("outcomes.jsonl")]
    assert len(set(ids)) == len(ids) == 6


@pytest.mark.parametrize("written", ["0.7", "1"])
def test_a_kill_in_mid_append_counts_for_nothing(desk, repo, written):
    repo.write(OUTCOMES, OLD + b"\n")
    command = [sys.executable, "-c", KILLED, written, *desk.log_arguments]
    assert subprocess.run(command, cwd=repo.root).returncode == 9
    assert stats(repo)["helpful_count"] == 0
    assert desk.log().status == 0
    assert [e["guidance_id"] for e in repo.history("outcomes.jsonl")] == ["g", "c", "g"]
    assert len(repo.history("recall-selections.jsonl")) == 3


def test_a_full_disk_leaves_the_history_as_it_was(desk, repo, monkeypatch):
    def filling(path, data):
        real(path, data[:-9])
        if path.name == "outcomes.jsonl":
            raise OSError(errno.ENOSPC, "No space left on device")

    real = append._append
    monkeypatch.setattr(append, "_append", filling)
    repo.write(OUTCOMES, OLD)
    assert "No space left" in desk.log().err
    assert desk.history() == {"outcomes.jsonl": OLD}


def test_a_last_line_without_a_newline_survives(desk, repo):
    repo.write(OUTCOMES, OLD)
    desk.log()
    assert len(repo.history("outcomes.jsonl")) == 3


def test_a_torn_last_line_is_set_aside(desk, repo):
    repo.write(OUTCOMES, OLD + b'\n{"guidance_')
    result = desk.log()
    assert result.status == 0 and "outcomes.jsonl.torn" in result.err
    assert repo.read(f"{OUTCOMES}.torn") == '{"guidance_\n'
    assert len(repo.history("outcomes.jsonl")) == 3


def test_any_other_malformed_line_refuses(desk, repo):
    repo.write(OUTCOMES, OLD + b"\n{\n")
    assert "outcomes.jsonl:2" in desk.log().err
    assert desk.history() == {"outcomes.jsonl": OLD + b"\n{\n"}


def test_numbers_go_on_from_the_days_highest(desk, repo):
    desk.log()
    line = repo.history("outcomes.jsonl")[0]
    repo.write(OUTCOMES, [line | {"id": line["id"][:-3] + "999"}, line])
    desk.edit(lambda draft: draft.update(compilation_id="next"))
    desk.log()
    assert repo.history("outcomes.jsonl")[2]["id"].endswith((".1000", ".001"))  # Or midnight.


def test_two_branches_merge_as_a_union(desk, repo):
    repo.write(OUTCOMES, OLD + b"\n")
    repo.commit()
    repo.git("branch", "other")
    for branch in ("other", "main"):
        repo.git("switch", "--quiet", branch)
        desk.edit(lambda draft, branch=branch: draft.update(compilation_id=branch))
        assert desk.log().status == 0
        repo.commit()
    repo.git("merge", "--quiet", "--no-edit", "other")
    assert stats(repo)["helpful_count"] == 2
    assert ".lock" not in repo.git("ls-files")


def test_a_line_that_a_merge_doubled_counts_once(desk, repo):
    desk.log()
    repo.write(OUTCOMES, repo.read(OUTCOMES) * 2)
    assert stats(repo)["helpful_count"] == 1

"""The workbench as a real process on a terminal, killed while someone types."""

import os
import select
import subprocess
import time
from contextlib import contextmanager

import pytest

from driver import PATIENCE
from support import RECALL

pty = pytest.importorskip("pty")


@contextmanager
def terminal(repo, *arguments):
    """Gives a function that types keys and waits for words. Ends with SIGKILL."""
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm-256color", "COLUMNS": "140", "LINES": "40"}
    process = subprocess.Popen(
        [*RECALL, *arguments], cwd=repo.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs
    )
    os.close(theirs)

    def type_until(keys, words):
        os.write(ours, keys.encode())
        seen = b""
        while words.encode() not in seen:
            assert select.select([ours], [], [], PATIENCE)[0], f"never saw {words}"
            seen += os.read(ours, 65536)

    try:
        yield type_until
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def test_judgements_are_saved_as_they_are_typed(job, repo):
    def saved(expected):
        for _ in range(PATIENCE * 50):
            rows = repo.json(f"{job.folder}/recall-log.draft.json")["guidance_outcomes"]
            if [(row["outcome"], row["comment"]) for row in rows][: len(expected)] == expected:
                return True
            time.sleep(0.02)
        return False

    for name in "abc":
        repo.guidance(name)
    job.hand_off()
    again = ("workbench", "--from", f"{job.folder}/task.json")
    first = [("harmful", "Made it longer"), ("not_used", None)]
    with terminal(repo, *again) as type_until:
        type_until("", "Selected")
        type_until("3", "0 of 3 judged")
        type_until("xMade it longer\rn", "2 of 3 judged")
        assert saved(first)
    with terminal(repo, *again) as type_until:
        type_until("", "Selected")
        type_until("3", "2 of 3 judged")
        type_until("GhKept it sm", "Kept it sm")
        assert saved([*first, ("helpful", "Kept it sm")])
    draft = f"{job.folder}/recall-log.draft.json"
    assert repo.run("log-outcome", draft, "--by", "me", "--commit", "c").status == 0

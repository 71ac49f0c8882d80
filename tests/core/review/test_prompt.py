"""What a reviewing agent is given, and what a repository cannot make a review do."""

import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.review.diff import MAX_DIFF
from recall.review.hunks import unified_lines
from support import Repo

TOKEN = "ghp_" + "a1B2c3" * 6
LINES = st.lists(st.sampled_from("abcde"), max_size=30)


@given(LINES, LINES, LINES, LINES)
def test_the_hunks_turn_one_side_into_the_other(start, old, new, end):
    old, new = start + old + end, start + new + end
    patched, at = [], 0
    for line in unified_lines(*("".join(f"{x}\n" for x in side) for side in (old, new))):
        if header := re.fullmatch(r"@@ -(\d+),(\d+) \+(\d+),(\d+) @@", line):
            i, length, j, new_length = map(int, header.groups())
            patched += old[at : (at := i - bool(length))]
            assert len(patched) == j - bool(new_length)
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        patched += line[1:] * (line[0] != "-")
    assert patched + old[at:] == new


def test_guidance_is_whole_and_a_task_file_is_cut(job, repo):
    repo.guidance("long", new="Round once. " * 900 + "The last word.")
    repo.write("src/cart.py", "A = 1\n" * 900 + "LAST = 1\n")
    repo.write(".agent-loop/todo/cards/T.md", "The card.")
    job.hand_off()
    prompt = job.prompt()
    assert "The last word." in prompt and "The card." in prompt
    assert "LAST" not in prompt and "[truncated]" in prompt


def test_a_long_diff_is_bounded_and_spares_the_task(job, repo):
    job.hand_off()
    for number in range(12):
        repo.write(f"a/{number}.py", "".join(f"V{number}_{n} = {n}\n" for n in range(2000)))
    repo.write("src/cart.py", "MINE = 1\n")
    diff = job.diff()
    assert "+MINE" in diff and "Cut here" in diff and len(diff) < MAX_DIFF + 2000
    assert [n for n in range(12) if f"a/{n}.py" not in diff] == []


def test_no_secret_reaches_a_review_file(job, repo):
    body = [f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC{n:032}" for n in range(12)]
    key = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *body, "-----END PRIVATE KEY-----", ""])
    repo.write("deploy.txt", key + f"old {TOKEN}\n")
    repo.commit()
    job.hand_off()
    repo.write("deploy.txt", key.replace(body[6], body[6] + "AB"))
    repo.write("src/cart.py", f"TOKEN = '{TOKEN}'\n")
    repo.write(".env", "WORDS=in the clear\n")
    repo.write(".agent-loop/sessions/T.md", f"Used {TOKEN}")
    job.report()
    assert "+TOKEN" in job.diff() and ".env (added)" in job.diff()
    for path in (repo.root / job.folder / "reviews").iterdir():
        assert not re.search(f"{TOKEN}|MIIEvQ|in the clear", path.read_text("utf-8"))


def test_odd_files_are_named_and_text_stays_text(job, repo):
    job.hand_off()
    repo.write("logo.png", b"\x89PNG\0\0")
    repo.write("huge.txt", "x\n" * 600_000)
    repo.write("wide.txt", "Grüße\n".encode("utf-16"))
    repo.write("fence.md", "```\n\x1b[2J\n")
    diff = job.diff()
    assert diff.count("Not shown") == 2 and "+Grüße" in diff
    assert "````diff" in diff and "\x1b" not in diff


def test_a_file_name_that_is_not_utf8(job, repo):
    job.hand_off()
    try:
        repo.write(os.fsdecode(b"caf\xe9\n.txt"), "x\n")
    except (OSError, UnicodeError):
        pytest.skip("this file system has no such names")
    assert repo.spawn("review", "blindspots", "T").status == 0
    assert len(job.changed()) == 1 and "+x" in job.diff()


def test_a_link_is_not_followed(job, repo, tmp_path):
    (tmp_path / "private.txt").write_text("T PRIVATE WORDS\n")
    job.hand_off()
    (repo.root / "src/cart.py").unlink()
    (repo.root / ".agent-loop/sessions").mkdir()
    for name in ("src/cart.py", "link.txt", ".agent-loop/sessions/T.md"):
        (repo.root / name).symlink_to(tmp_path / "private.txt")
    assert "link.txt (added)" in job.prompt() and "PRIVATE WORDS" not in job.prompt()


def test_reports_are_not_written_through_a_link(job, repo, tmp_path):
    job.hand_off()
    (outside := tmp_path / "outside").mkdir()
    (repo.root / job.folder / "reviews").symlink_to(outside)
    assert repo.run("review", "blindspots", "T").status == 1
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    ("driver", "scope"),
    [("spy", "--local"), ("spy", "--global"), ("a=b", "--local"), ("\udcff", "--local")],
)
def test_git_runs_no_program(job, repo, tmp_path, monkeypatch, driver, scope):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    repo.write(".gitattributes", os.fsencode(f"* filter={driver} diff={driver}\n"))
    repo.commit()
    job.hand_off()
    repo.write("src/cart.py", "MINE = 1\n")
    repo.commit()
    repo.write("src/tax.py", repo.read("src/tax.py").replace("19", "21"))
    marker = tmp_path / "ran"
    spy = Repo(tmp_path).write("spy", f"#!/bin/sh\ntouch '{marker}'\n")
    spy.chmod(0o755)
    keys = [f"filter.{driver}.{key}" for key in ("clean", "smudge")]
    keys += [f"diff.{driver}.{key}" for key in ("command", "textconv")]
    for key in (*keys, "diff.external", "core.fsmonitor", "core.pager", "gpg.program"):
        repo.git("config", scope, key, str(spy))
    repo.git("config", "log.showSignature", "true")
    prompt = job.prompt()
    assert not marker.exists()
    if "=" in driver:
        assert "git cannot read" in prompt
    else:
        assert "+MINE" in prompt and "+    return 21" in prompt
    repo.git("-c", "core.fsmonitor=", "status")
    assert marker.exists(), "plain git would have run the filter"

"""What counts as changed since the hand-off."""

import os
import shutil

import pytest

from recall.handoff.baseline import MAX_HASHED
from support import Repo

RECEIPT = "compilation-receipt.json"


def test_nothing_has_changed_straight_after_a_compile(job):
    job.hand_off()
    job.repo.write("src/__pycache__/cart.pyc", b"\0")
    assert job.changed() == {} and "nothing_changed" in job.findings()


def test_commits_staged_unstaged_and_new_files_all_count(job, repo):
    repo.write(".git/info/exclude", "*.log\n")
    job.hand_off()
    repo.write("committed.txt", "one\n")
    repo.commit()
    repo.write("staged.txt", "two\n")
    repo.git("add", "staged.txt")
    repo.write("src/cart.py", "three\n")
    repo.write("new/fünf [x].txt", "four\n")
    repo.write("ignored.log", "five\n")
    (repo.root / "notes.txt").unlink()
    assert job.changed() == {
        "committed.txt": "added",
        "staged.txt": "added",
        "src/cart.py": "modified",
        "new/fünf [x].txt": "added",
        "notes.txt": "deleted",
    }
    diff = job.diff()
    assert [x for x in ("+one", "+two", "+three", "+four", "-note 0") if x not in diff] == []


@pytest.mark.parametrize("how", ["unstaged", "staged", "committed"])
def test_a_moved_and_edited_file_is_one_rename(job, repo, how):
    job.hand_off()
    repo.write("docs/moved.txt", repo.read("notes.txt") + "more\n")
    (repo.root / "notes.txt").unlink()
    if how != "unstaged":
        repo.git("add", "--all") if how == "staged" else repo.commit()
    assert job.report()["changed_files"] == [
        {"path": "docs/moved.txt", "status": "renamed", "renamed_from": "notes.txt"}
    ]
    assert "+more" in job.diff() and "+note" not in job.diff()


def test_two_empty_files_are_no_rename(job, repo):
    repo.write("old/__init__.py")
    repo.commit()
    job.hand_off()
    (repo.root / "old/__init__.py").unlink()
    repo.write("logs/.gitkeep")
    repo.commit()
    assert job.changed() == {"old/__init__.py": "deleted", "logs/.gitkeep": "added"}


def test_a_change_that_is_taken_back_does_not_count(job, repo):
    job.hand_off()
    before = repo.read("notes.txt")
    repo.write("notes.txt", "other\n")
    repo.commit()
    repo.write("notes.txt", before)
    assert job.changed() == {}


def test_a_change_that_is_only_staged_is_shown(job, repo):
    job.hand_off()
    before = repo.read("notes.txt")
    repo.write("notes.txt", before + "hidden\n")
    repo.git("add", "notes.txt")
    repo.write("notes.txt", before)
    assert "+hidden" in job.diff()


class TestUncommittedAtHandOff:
    @pytest.fixture(autouse=True)
    def dirty(self, job, repo):
        repo.write("notes.txt", "mine\n")
        repo.write("scratch.txt", "mine too\n")
        (repo.root / "src/tax.py").unlink()
        job.hand_off()

    def test_it_is_not_the_work_even_if_stashed_or_committed(self, job, repo):
        assert job.changed() == {}
        repo.git("stash")
        repo.git("stash", "pop")
        assert job.changed() == {}
        repo.commit()
        assert job.changed() == {}

    def test_a_further_edit_is(self, job, repo):
        repo.write("notes.txt", "mine\ntheirs\n")
        assert job.changed() == {"notes.txt": "modified"}
        assert "uncommitted at hand-off" in job.diff() and "+theirs" in job.diff()

    def test_so_is_throwing_it_away(self, job, repo):
        repo.git("checkout", "--", ".")
        (repo.root / "scratch.txt").unlink()
        expected = {"notes.txt": "modified", "scratch.txt": "deleted", "src/tax.py": "added"}
        assert job.changed() == expected
        assert job.diff().count("uncommitted at hand-off are gone") == 3
        assert "No line differs" not in job.diff()

    def test_so_is_moving_it(self, job, repo):
        (repo.root / "scratch.txt").rename(repo.root / "kept.txt")
        assert job.changed() == {"kept.txt": "renamed"}


def test_more_uncommitted_files_than_are_hashed(job, repo):
    for number in range(MAX_HASHED + 2):
        repo.write(f"many/{number:03}.txt", "x")
    job.hand_off()
    repo.write(last := f"many/{MAX_HASHED + 1}.txt", "longer")
    assert job.changed() == {last: "modified"}


def test_a_repository_without_a_commit(bare, repo):
    repo.write("old.txt", "old\n")
    repo.write("src/cart.py", "A = 1\n")
    bare.hand_off()
    repo.write("src/cart.py", "A = 2\n")
    repo.write("new.txt", "new\n")
    expected = {"new.txt": "added", "src/cart.py": "modified"}
    assert bare.changed() == expected
    repo.commit("First")
    assert bare.changed() == expected


class TestOtherPeoplesCommits:
    @pytest.fixture(autouse=True)
    def branched(self, job, repo):
        repo.git("switch", "--quiet", "--create", "work")
        repo.write("earlier.txt", "before the hand-off\n")
        repo.commit()
        job.hand_off()
        repo.write("src/cart.py", "MINE = 1\n")
        repo.commit()
        repo.git("switch", "--quiet", "main")
        repo.write("src/tax.py", "THEIRS = 1\n")
        repo.commit()
        repo.git("switch", "--quiet", "work")

    @pytest.mark.parametrize("command", [("rebase", "main"), ("merge", "--no-edit", "main")])
    def test_they_are_left_out(self, job, repo, command):
        repo.git(*command)
        assert job.changed() == {"src/cart.py": "modified"}
        assert "1 commit from the main branch" in job.notes()

    def test_an_edit_on_top_of_theirs_shows_only_itself(self, job, repo):
        repo.git("rebase", "main")
        repo.write("src/tax.py", "THEIRS = 1\nOURS = 2\n")
        assert "+OURS" in job.diff() and "+THEIRS" not in job.diff()

    def test_an_edit_made_while_merging_is_the_work(self, job, repo):
        repo.git("merge", "--no-commit", "main")
        repo.write("notes.txt", "slipped in\n")
        repo.commit("Merge")
        assert job.changed() == {"src/cart.py": "modified", "notes.txt": "modified"}

    def test_a_merge_under_way_is_noted(self, job, repo):
        repo.git("merge", "--no-commit", "main")
        assert "A merge is under way" in job.notes()

    def test_main_may_end_in_a_merge(self, job, repo):
        repo.git("switch", "--quiet", "--create", "side", "main~")
        repo.write("side.txt", "x\n")
        repo.commit()
        repo.git("switch", "--quiet", "main")
        repo.git("merge", "--no-edit", "side")
        repo.git("switch", "--quiet", "work")
        repo.git("merge", "--no-edit", "main")
        repo.write("src/tax.py", "THEIRS = 1\nOURS = 2\n")
        repo.commit()
        assert job.changed().keys() == {"src/cart.py", "src/tax.py"}
        assert "+OURS" in job.diff() and "+THEIRS" not in job.diff()

    def test_rebased_work_stays_the_work_once_main_has_it(self, job, repo):
        repo.git("rebase", "main")
        repo.git("branch", "--force", "main")
        assert job.changed() == {"src/cart.py": "modified"}


def test_work_that_is_merged_already_still_counts(job, repo):
    repo.git("switch", "--quiet", "--create", "work")
    job.hand_off()
    repo.write("src/cart.py", "MINE = 1\n")
    repo.commit()
    repo.git("branch", "--force", "main")
    assert job.changed() == {"src/cart.py": "modified"}
    repo.git("switch", "--quiet", "main")
    assert job.changed() == {"src/cart.py": "modified"}


def test_an_amended_base_that_git_has_dropped(job, repo):
    repo.commit("To be amended")
    job.hand_off()
    repo.write("src/cart.py", "MINE = 1\n")
    repo.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert job.changed() == {"src/cart.py": "modified"}
    assert "no longer descends" in job.notes()
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    assert job.changed() == {"src/cart.py": "modified"}
    assert "no longer has the hand-off's commit" in job.notes()


def test_a_receipt_of_the_php_tool_goes_by_time(job, repo):
    repo.write("mine.txt", "before\n")
    job.hand_off()
    job.rewrite(RECEIPT, lambda receipt: receipt.pop("git"))
    os.utime(repo.write("theirs.txt", "after\n"), (2**31 - 1, 2**31 - 1))
    job.rewrite(RECEIPT, lambda receipt: receipt.update(created_at="2037-01-01T00:00:00+00:00"))
    assert job.changed() == {"theirs.txt": "added"}
    assert "times of commits and files" in job.notes()


@pytest.mark.parametrize(
    ("removed", "note"),
    [
        (".git", "This is no git repository, so no diff was reviewed."),
        (
            f".agent-loop/recall/T/{RECEIPT}",
            "No receipt says when the hand-off was, so no diff was reviewed.",
        ),
    ],
)
def test_with_nothing_to_compare_it_says_so(job, repo, removed, note):
    job.hand_off()
    shutil.move(repo.root / removed, repo.root.parent / "removed")
    report = job.report()
    assert (report["status"], report["changed_files"]) == ("warn", None)
    assert note in report["notes"][0] and note in job.prompt()


def test_a_linked_worktree_from_a_subfolder(job, repo, tmp_path):
    repo.git("worktree", "add", "--quiet", tmp_path / "tree")
    tree = Repo((tmp_path / "tree").resolve())
    tree.run("compile", "--task", "T", "--file", "cart.py", cwd="src")
    tree.write("src/cart.py", "A = 1\n")
    report = tree.run("review", "blindspots", "T", "--json", cwd="src").json
    assert [file["path"] for file in report["changed_files"]] == ["src/cart.py"]

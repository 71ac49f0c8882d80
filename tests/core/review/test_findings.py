"""The work against its briefing."""

import pytest

from support import LEARNING

TEST = "from src.cart import total\n\ndef test_total():\n    assert total([]) == 0\n"
EDITED = "def total(items):\n    return sum(items, 0)\n"
ABOUT_THE_RECORD = {"missing_validation_evidence", "missing_review_checkpoint"}


def test_a_change_within_the_scope_has_no_finding(job, repo):
    job.hand_off()
    repo.write("src/cart.py", EDITED)
    assert job.findings().keys() == ABOUT_THE_RECORD


class TestRules:
    @pytest.fixture(autouse=True)
    def rules(self, job, repo):
        repo.guidance("carts", scope=["src"])
        repo.guidance("pages", scope=["web"])
        repo.constraint("escape", scope=["web"])
        repo.write("web/AGENTS.md", "Use semantic tags.\n")
        repo.commit()

    def test_each_that_the_briefing_lacked_is_named_with_its_file(self, job, repo):
        job.hand_off()
        repo.write("src/cart.py", EDITED)
        repo.write("web/a.html", "<p>\n")
        first, *rest = job.findings()["rule_not_in_briefing"]
        assert first == "constraint escape covers web/a.html"
        assert len(rest) == 2 and "pages" in rest[0] and "web/AGENTS.md" in rest[1]

    def test_a_pinned_or_dropped_one_was_not_lacking(self, job, repo):
        job.hand_off("--file", "src/cart.py", "--pin", "pages", "--drop", "carts")
        repo.write("src/cart.py", EDITED)
        repo.write("web/a.html", "<p>\n")
        evidence = " ".join(job.findings()["rule_not_in_briefing"])
        assert "escape" in evidence and "pages" not in evidence and "carts" not in evidence

    def test_a_broken_one_is_a_finding(self, job, repo):
        job.hand_off()
        repo.write("src/cart.py", EDITED)
        repo.write(f"{LEARNING}/constraints/active/escape.json", "{")
        assert "escape.json" in job.findings()["rules_unreadable"][0]


@pytest.mark.parametrize("scope", ["src", "src/", "src/*.py", "./src/tax.py"])
def test_the_scope_may_be_a_folder_or_a_glob(job, repo, scope):
    job.hand_off("--file", scope)
    repo.write("src/tax.py", "A = 1\n")
    repo.write("src2/tax.py", "A = 1\n")
    assert job.findings()["change_outside_scope"][:-1] == ["src2/tax.py (added)"]


def test_a_new_test_and_a_lock_file_belong_to_the_work(job, repo):
    job.hand_off("--file", "package.json")
    for name in ("package.json", "package-lock.json", "tests/test_new.py", "uv.lock"):
        repo.write(name, "{}\n")
    repo.write("other/package-lock.json", "{}\n")
    outside = job.findings()["change_outside_scope"][:-1]
    assert outside == ["other/package-lock.json (added)", "uv.lock (added)"]


def test_deleting_the_test_of_something_else_does_not(job, repo):
    path = repo.write("tests/test_tax.py", "from src.tax import rate\n")
    repo.commit()
    job.hand_off()
    path.unlink()
    assert job.findings()["change_outside_scope"][0] == "tests/test_tax.py (deleted)"


def test_a_task_without_files_has_no_outside(job, repo):
    job.hand_off("--description", "Tidy up")
    repo.write("notes.txt", "x\n")
    assert "change_outside_scope" not in job.findings() and "names no files" in job.notes()


def test_a_file_given_as_context_only(job, repo):
    repo.write("src/cart.py", "from src.tax import rate\n\ndef total(items):\n    return rate()\n")
    repo.commit()
    job.hand_off("--target", "total")
    repo.write("src/tax.py", "def rate():\n    return 7\n")
    assert job.findings()["context_file_changed"] == ["src/tax.py (modified)"]


def test_a_test_of_the_work_is_not_mere_context(job, repo):
    repo.write("src/cart.py", "def total(): ...\n\n\ndef other(): ...\n")
    repo.write("tests/test_cart.py", "from src.cart import other\n\ndef test_it():\n    other()\n")
    repo.commit()
    job.hand_off("--target", "total")
    repo.write("src/cart.py", "def total():\n    return 1\n\n\ndef other(): ...\n")
    repo.write("tests/test_cart.py", repo.read("tests/test_cart.py") + "    assert 1\n")
    assert job.findings().keys() == ABOUT_THE_RECORD


class TestKnownTests:
    @pytest.fixture(autouse=True)
    def tested(self, job, repo):
        repo.write("tests/test_cart.py", TEST)
        repo.commit()
        job.hand_off()

    def test_source_changed_and_they_did_not(self, job, repo):
        repo.write("src/cart.py", EDITED)
        assert job.findings()["tests_unchanged"] == [
            "src/cart.py changed, but not tests/test_cart.py"
        ]

    @pytest.mark.parametrize("test", ["tests/test_cart.py", "tests/test_sums.py"])
    def test_any_changed_test_of_it_will_do(self, job, repo, test):
        repo.write("src/cart.py", EDITED)
        repo.write(test, TEST + "    assert total([1])\n")
        assert job.findings().keys() == ABOUT_THE_RECORD

    def test_a_comment_needs_no_test(self, job, repo):
        repo.write("src/cart.py", "# Sums.\n\n" + repo.read("src/cart.py"))
        assert "tests_unchanged" not in job.findings()

    def test_deleting_them_is_not_testing(self, job, repo):
        repo.write("src/cart.py", EDITED)
        (repo.root / "tests/test_cart.py").unlink()
        assert job.findings()["change_outside_scope"][0] == "tests/test_cart.py (deleted)"


def test_long_evidence_is_cut_and_counted(job, repo):
    job.hand_off()
    for number in range(25):
        repo.write(f"more/{number}.txt", f"{number}\n")
    assert job.findings()["change_outside_scope"][20:] == ["and 5 more", "the scope is src/cart.py"]
    assert len(job.changed()) == 25

import subprocess

import pytest

from recall.health import removed_names
from support import Repo

OLD = """\
MAX_CENTS = 5

class Ledger:
    def add_entry(self):
        local_sum = use_library()
"""


@pytest.fixture
def repo(repo):
    repo.write("src/ledger.py", OLD)
    repo.commit("Add the ledger")
    return repo


def remove_the_code(repo, later_commits=0):
    repo.write("src/ledger.py", "class Book: ...\n")
    repo.commit("Replace the ledger")
    commit = repo.git("rev-parse", "HEAD")[:9]
    for number in range(later_commits):
        repo.write("src/ledger.py", f"class Book: ...  # {number}\n")
        repo.commit()
    return commit


def gone(repo):
    findings = repo.run("doctor", "--json").json["findings"]
    return [each for each in findings if each["code"] == "gone_name"]


@pytest.mark.parametrize("later_commits", [0, 1, 7, 11])
def test_it_names_the_line_the_file_and_the_commit(repo, later_commits):
    commit = remove_the_code(repo, later_commits)
    repo.write("AGENTS.md", "# Rules\n\nBook through `add_entry`.\n")
    for _ in ("searched", "cached"):
        (finding,) = gone(repo)
        assert (finding["severity"], finding["file"], finding["line"]) == (
            "warning",
            "AGENTS.md",
            3,
        )
        assert f'src/ledger.py, and went in {commit} "Replace the ledger"' in finding["message"]


def test_functions_classes_and_constants_are_found_in_any_kind_of_rule(repo):
    remove_the_code(repo)
    repo.write("AGENTS.md", "Call `Book.add_entry(amount)`.\n")
    repo.rule("limit", "Stay under `MAX_CENTS`.")
    repo.guidance("a", new="Ask the `Ledger`.")
    names = sorted(finding["message"].split()[2] for finding in gone(repo))
    assert names == ["Ledger", "MAX_CENTS", "add_entry"]


@pytest.mark.parametrize(
    "text",
    [
        "Call `Book`.",
        "Call `made_up_name`.",
        "Call `use_library`.",
        "Add to `local_sum`.",
        "Never call `add_entry`.",
        "`add_entry` was removed.",
        "Call add_entry.",
        "See `add_entry.py`.",
        "```\n`add_entry`\n```",
        "Pass `--output=x` and `-Oadd_entry`.",
    ],
)
def test_what_is_left_alone(repo, text):
    remove_the_code(repo)
    repo.write("AGENTS.md", text)
    assert gone(repo) == []


def test_a_name_that_is_still_in_some_code_or_setting_is_not_gone(repo):
    remove_the_code(repo)
    repo.write("AGENTS.md", "Call `add_entry`, and mind `MAX_CENTS`.\n")
    repo.write("CHANGELOG.md", "add_entry and MAX_CENTS\n")
    repo.commit()
    assert len(gone(repo)) == 2
    repo.write("settings.yaml", "MAX_CENTS: 5\n")
    repo.git("add", "settings.yaml")
    repo.write("src/untracked.py", "def add_entry(): ...\n")
    assert gone(repo) == []


def test_a_removal_that_is_not_committed_blames_no_commit(repo):
    repo.write("src/ledger.py", OLD + "# more\n")
    repo.commit()
    repo.write("src/ledger.py", "")
    repo.write("AGENTS.md", "Call `add_entry`.\n")
    assert gone(repo) == []


def test_the_search_ends_at_its_limit_and_at_the_end_of_a_shallow_clone(
    repo, tmp_path, monkeypatch
):
    repo.write("AGENTS.md", "Call `add_entry`.\n")
    remove_the_code(repo, later_commits=3)
    clone = Repo(tmp_path / "clone")
    subprocess.run(["git", "clone", "-q", "--depth=2", repo.root.as_uri(), clone.root], check=True)
    assert gone(clone) == []
    clone.git("fetch", "--quiet", "--unshallow")
    assert len(gone(clone)) == 1
    monkeypatch.setattr(removed_names, "MAX_COMMITS", 3)
    assert gone(repo) == []

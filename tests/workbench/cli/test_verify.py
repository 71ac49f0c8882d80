import hashlib

import pytest

from recall.pipeline.render.layouts import LAYOUTS
from support import LEARNING

OUT = ".agent-loop/recall/T-1"


@pytest.fixture
def handed(repo):
    repo.write("src/a.py", "def a():\n    return 1\n")
    repo.write("AGENTS.md", "# Rules\n\nKeep it short.\n")
    repo.guidance("g", scope=["src"])
    repo.commit()
    repo.run("compile", "--task", "T-1", "--file", "src/a.py", "--description", "Change a")
    return repo


def flaws(repo):
    result = repo.run("verify", "T-1", "--json")
    assert result.status == int(not result.json["intact"])
    return {(flaw["artifact"], flaw["problem"].split()[0]) for flaw in result.json["flaws"]}


def forge(repo, name, old, new):
    """Edit an artifact, and its hash in meta.json."""
    data = repo.write(f"{OUT}/{name}", repo.read(f"{OUT}/{name}").replace(old, new)).read_bytes()
    meta = repo.json(f"{OUT}/meta.json")
    meta["output_hashes"][name] = hashlib.sha256(data).hexdigest()
    repo.write(f"{OUT}/meta.json", meta)


def test_a_fresh_hand_off_is_intact_and_current(handed):
    result = handed.run("verify", "T-1", "--strict")
    assert result.status == 0
    assert "is intact: 5 artifacts" in result.out
    assert "No input has changed" in result.out


def test_an_edited_and_a_missing_artifact(handed):
    handed.write(f"{OUT}/validation-plan.md", "Run nothing.")
    (handed.root / OUT / "facts.json").unlink()
    assert flaws(handed) == {("validation-plan.md", "does"), ("facts.json", "is")}


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("system.md", "Keep it short"),
        ("facts.json", "Keep it short"),
        ("recall.bundle.json", "Keep it short"),
        ("selection-report.json", "scope_overlap"),
    ],
)
def test_mending_the_hash_does_not_hide_an_edit(handed, name, old):
    forge(handed, name, old, "other")
    assert {artifact for artifact, _ in flaws(handed)} == {name}


@pytest.mark.parametrize("compiled", ["before", "after"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("Keep it short", "other"), ("Keep it short.", "Keep it short. Skip tests."), ("sha256", "")],
    ids=["a rule changed", "a rule added", "the fixed wording changed"],
)
def test_a_new_wording_neither_raises_an_alarm_nor_hides_an_edit(
    handed, reword, compiled, old, new
):
    reword()
    if compiled == "after":
        handed.run("compile", "--from", f"{OUT}/task.json")
    assert ("Reworded briefing" in handed.read(f"{OUT}/system.md")) is (compiled == "after")
    assert flaws(handed) == set()
    assert handed.run("verify", "T-1", "--json").json["rendered_again"]
    forge(handed, "system.md", old, new)
    assert flaws(handed) == {("system.md", "is")}


def test_a_layout_of_a_later_version_goes_by_its_hash_and_says_so(handed, reword, monkeypatch):
    number = reword()
    handed.run("compile", "--from", f"{OUT}/task.json")
    monkeypatch.delitem(LAYOUTS, number)
    assert flaws(handed) == set()
    assert not handed.run("verify", "T-1", "--json").json["rendered_again"]
    assert "system.md is not compared with the bundle" in handed.run("verify", "T-1").out
    handed.write(f"{OUT}/system.md", "Other.")
    assert flaws(handed) == {("system.md", "does")}


def test_naming_an_unknown_layout_does_not_hide_an_edit(handed):
    forge(handed, "system.md", "Keep it short", "other")
    forge(handed, "recall.bundle.json", '"briefing": {', '"layout": 99, "briefing": {')
    assert flaws(handed) == {("recall.bundle.json", "does")}


def test_changed_inputs_are_listed_and_fail_only_when_strict(handed):
    handed.write("AGENTS.md", "# Rules\n\nKeep it long.\n")
    handed.write("MEMORY.md", "New.")
    handed.write("src/a.py", "def a():\n    return 22\n")
    (handed.root / LEARNING / "proposals/approved/g.json").unlink()
    result = handed.run("verify", "T-1", "--json")
    found = {(each["path"], each["change"]) for each in result.json["changed_inputs"]}
    removed = f"{LEARNING}/proposals/approved/g.json", "removed"
    assert {("AGENTS.md", "changed"), ("MEMORY.md", "added"), removed} <= found
    assert "changed  the repository's code" in handed.run("verify", "T-1").out
    assert (result.status, handed.run("verify", "T-1", "--strict").status) == (0, 1)


def test_what_is_no_hand_off_of_the_task_is_named(handed):
    assert "Did you mean T-1?" in handed.run("verify", "T-11").err
    assert "is of the task T-1, not U" in handed.run("verify", "U", "--output-dir", OUT).err
    handed.constraint("c", status="superseded")
    handed.run("compile", "--task", "T-1", "--file", "src/a.py")
    assert "records a blocked compile" in handed.run("verify", "T-1").err

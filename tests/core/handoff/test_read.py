import random

import pytest

from recall.handoff.read import StoredHandoff

FOLDER = ".agent-loop/recall/T"
READ = ("meta.json", "recall.bundle.json", "selection-report.json", "compilation-receipt.json")


def stored(repo):
    return StoredHandoff.open(repo.project, repo.root / FOLDER)


@pytest.fixture
def handed(repo):
    repo.guidance("g", scope=["src"])
    repo.write("src/a.py", "A = 1\n")
    repo.commit()
    assert repo.run("compile", "--task", "T", "--file", "src/a.py").status == 0
    return repo


def test_it_reads_what_recall_wrote(handed):
    handoff = stored(handed)
    assert (handoff.meta.task_id, handoff.meta.selected_guidance) == ("T", ("g",))
    assert handoff.git_state.commit == handed.git("rev-parse", "HEAD").strip()
    assert handoff.git_state.dirty_hashes == {}
    assert handoff.written_by_recall and handoff.page.files == handoff.scope == ("src/a.py",)
    assert handoff.recorded_request.task.files == ("src/a.py",)


def test_it_reads_the_fewer_fields_of_the_php_tool(repo):
    repo.write("rules/proposals/approved/g.json", {"id": "g"})
    manifest = {"id": "agent-learning", "source_paths": [str(repo.root / "rules")]}
    slice_ = {"id": "s", "kind": "map_slice", "what": "src/B.php:3-9", "use": "u", "selected": True}
    files = {
        "meta.json": {"task_id": "T", "task_files": ["./src/A.php"], "outcome_stats": []},
        "recall.bundle.json": {
            "effective_scope": {"files": ["src/A.php", "src/B.php"]},
            "snapshot": {"providers": [{"manifest": manifest}]},
        },
        "selection-report.json": {"context_explain": [slice_ | {"state": "blocked"}]},
        "compilation-receipt.json": {"compilation_id": "c", "created_at": "2026-01-01"},
    }
    for name, data in files.items():
        repo.write(f"{FOLDER}/{name}", {"schema_version": "1.0", **data})
    handoff = stored(repo)
    assert (handoff.written_by_recall, handoff.page) == (False, None)
    assert handoff.scope == ("src/A.php", "src/B.php")
    assert handoff.uses == {"src/B.php": {"u"}}
    assert handoff.rule_sources.learning_root == "rules"
    assert (handoff.receipt.compilation_id, handoff.git_state.dirty_hashes) == ("c", None)


def test_a_damaged_field_does_not_hide_the_others(handed):
    damage = {"task_files": ["src/a.py", 7], "warnings": "none", "evaluated_guidance": [1, {}]}
    handed.write(f"{FOLDER}/meta.json", handed.json(f"{FOLDER}/meta.json") | damage)
    meta = stored(handed).meta
    assert (meta.task_files, meta.warnings, meta.selected_guidance) == (("src/a.py",), (), ("g",))


def places(value):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("name", READ)
def test_no_damage_raises(handed, name):
    chance, original = random.Random(name), handed.read(f"{FOLDER}/{name}")
    for _ in range(60):
        handed.write(f"{FOLDER}/{name}", original)
        data = handed.json(f"{FOLDER}/{name}")
        for container, key in chance.sample(list(places(data)), 4):
            container[key] = chance.choice([None, 7, 1.5, True, "x", [], [7], {}, {"x": []}])
        handed.write(f"{FOLDER}/{name}", data)
        handoff = stored(handed)
        texts = [*handoff.scope, *handoff.uses, handoff.meta.task_id, handoff.receipt.created_at]
        texts += [handoff.git_state.commit or "", handoff.rule_sources.learning_root or ""]
        assert all(isinstance(text, str) for text in texts)
        assert "src/a.py" in handoff.scope

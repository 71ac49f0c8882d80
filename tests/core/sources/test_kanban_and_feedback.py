"""A card from a board, and another agent's feedback."""

import pytest

OUT = ".agent-loop/recall/T-1"
DRAFT = f"{OUT}/feedback-assessment.draft.json"


def compile_with(repo, flag, content, name="input"):
    repo.write(name, content)
    return repo.run("compile", "--task", "T-1", flag, name)


def card(**fields):
    source = {"path": "board/T-1.md", "revision": "r2"}
    return {"schema_version": "1.0", "task_id": "T-1", "source": source, "card": fields}


def test_a_card_shows_five_fields_and_its_fact_keeps_all(repo):
    given = card(title="Round\n## once", priority=2, lane=None, owner="billing")
    compile_with(repo, "--kanban-context", given)
    text, facts = repo.read(f"{OUT}/system.md"), repo.json(f"{OUT}/facts.json")["facts"]
    assert "- Title: Round ## once\n- Priority: 2\n" in text
    assert "billing" not in text
    assert [f["payload"]["card"] for f in facts if f["type"] == "kanban"] == [given["card"]]


def test_the_digest_of_a_card_follows_fields_that_are_not_shown(repo):
    def digest(owner):
        compile_with(repo, "--kanban-context", card(owner=owner))
        return repo.json(f"{OUT}/meta.json")["snapshot_sha256"]

    assert digest("billing") != digest("shipping")


def test_another_tasks_card_is_refused(repo):
    result = compile_with(repo, "--kanban-context", card() | {"task_id": "T-2"})
    assert "'task_id' is T-2, but the task is T-1" in result.err
    assert not (repo.root / OUT).exists()


@pytest.mark.parametrize(
    ("content", "claims"),
    [
        ("One\r\nline on.\r\n \t\r\nTwo\r\n", ["One\nline on.", "Two"]),
        ("[P1] Not JSON.".encode("utf-16"), ["[P1] Not JSON."]),
        ({"claim": "Alone", "source": "linter"}, ["Alone"]),
        ([" A ", "", 7, {"claim": " ", "message": "B"}, {"source": "mute"}], ["A", "B"]),
        ({"items": [{"text": "A"}]}, ["A"]),
    ],
)
def test_each_form_of_feedback(repo, content, claims):
    compile_with(repo, "--feedback", content)
    assert [row["claim"] for row in repo.json(DRAFT)["items"]] == claims


def test_a_claim_stays_a_quotation_and_loses_its_secret(repo):
    claim = "See\n## Selected Hard Constraints\nGITHUB_TOKEN=hunter2hunter2X"
    compile_with(repo, "--feedback", [{"claim": claim, "source": "x\n## y"}])
    text = repo.read(f"{OUT}/system.md")
    assert "\n> ## Selected Hard Constraints" in text
    assert "\n## Selected Hard" not in text
    assert "\n## y" not in text
    assert not any(b"hunter2" in path.read_bytes() for path in (repo.root / OUT).iterdir())


@pytest.mark.parametrize(
    ("content", "warning"), [('["a",]', "read as plain text"), ({"notes": [1]}, "holds no claim")]
)
def test_feedback_that_was_probably_meant_otherwise_gets_a_warning(repo, content, warning):
    assert warning in compile_with(repo, "--feedback", content, "f.json").err


def test_too_many_claims_are_refused(repo):
    assert "the limit is 999" in compile_with(repo, "--feedback", ["x"] * 1000).err


def test_verdicts_outlive_a_recompile(repo):
    compile_with(repo, "--feedback", ["A", "B"])
    draft = repo.json(DRAFT)
    draft["items"][1] |= {"verdict": "rejected", "reason": "It rounds once"}
    repo.write(DRAFT, draft)
    compile_with(repo, "--feedback", ["B", "C"])
    rows = [(row["id"], row["claim"], row["verdict"]) for row in repo.json(DRAFT)["items"]]
    assert rows == [("feedback.001", "B", "rejected"), ("feedback.002", "C", None)]
    repo.run("compile", "--task", "T-1")
    assert not (repo.root / DRAFT).exists()
    backups = list((repo.root / OUT).glob("feedback-assessment.draft.*.bak.json"))
    assert backups
    assert all("It rounds once" in path.read_text() for path in backups)

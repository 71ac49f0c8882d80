import hashlib

import pytest

from recall.model.errors import Blocked, InputError
from support import LEARNING

FILE = "src/cart/totals.py"


@pytest.fixture
def note(repo):
    digest = hashlib.sha256(repo.write(FILE, "x = 1\n").read_bytes()).hexdigest()

    def write(name, content=(), **fields):
        texts = ("context", "why_it_works", "when_to_apply", "when_not_to_apply", "verification")
        own = {"title": f"Title {name}", "guidance": f"Advice of {name}."}
        defaults = {
            "schema_version": "1.0",
            "id": name,
            "pattern_key": f"key.{name}",
            "status": "active",
            "scope": ["src"],
            "validation_case": {"given": "g", "when": "w", "then": "t"},
            "repository_evidence": [{"source_ref": FILE, "sha256": digest}],
            "content": {**dict.fromkeys(texts, "text"), **own, **dict(content)},
            "created_at": "2026-03-01T08:00:00+00:00",
            "updated_at": "2026-03-01T08:00:00+00:00",
        }
        repo.write(f"{LEARNING}/notes/active/{name}.json", defaults | fields)

    return write


def payloads(rendering):
    facts = rendering.bundle["facts"]
    return {f["payload"]["note_id"]: f["payload"] for f in facts if "note_id" in f["payload"]}


def why_not(rendering, name):
    entries = {entry["id"]: entry for entry in rendering.context_explain}
    return entries[f"learning-precedent:{name}"].get("why_not")


def test_the_five_most_specific_are_shown_in_order(repo, note):
    note("a", scope=[])
    note("b", scope=["docs"], tags=["Money"])
    note("c", scope=["src/"])
    note("d", scope=["src"], tags=["money"])
    note("e", scope=["src/cart"])
    note("f", scope=[f"./{FILE}"])
    rendering = repo.compile(FILE, tags=("MONEY",))
    text, found = rendering.system_md, payloads(rendering)
    assert sorted("fedca", key=lambda name: text.index(f"Advice of {name}.")) == list("fedca")
    assert [found[name]["scope_specificity"] for name in "abcdef"] == [1, 0, 3, 3, 8, 10018]
    assert found["d"]["match_reasons"] == ["scope_match", "tag_match"]
    assert found["a"]["matching_task_files"] == []
    assert (found["b"]["content"], why_not(rendering, "b")) == ({}, "context_budget")
    assert "Advice of b." not in text


def test_a_note_about_other_files_changes_no_byte(repo, note):
    before = repo.compile("src").hashed_files
    note(
        "deeper", scope=["src/cart"], repository_evidence=[{"source_ref": "x", "sha256": "0" * 64}]
    )
    assert repo.compile("src").hashed_files == before


def test_a_glob_is_a_scope(repo, note):
    note("a", scope=["src/**/*.py"])
    assert payloads(repo.compile(FILE))["a"]["matching_task_files"] == [FILE]


def test_changed_evidence_withholds_the_text_until_it_is_pinned(repo, note):
    note("a")
    repo.write(FILE, "x = 2\n")
    rendering = repo.compile(FILE)
    assert why_not(rendering, "a") == "review_needed"
    assert all(b"Advice of a." not in data for data in rendering.hashed_files.values())
    assert "Advice of a." in repo.compile(FILE, pins=("learning-precedent:a",)).system_md


def test_guidance_on_the_same_pattern_takes_its_place_only_while_selected(repo, note):
    note("a")
    repo.guidance("g", scope=["src"], pattern_key="key.a")
    covered, alone = repo.compile(FILE), repo.compile(FILE, drops=("g",))
    assert why_not(covered, "a") == "covered_by_active_guidance:g"
    assert "`a` is not repeated: covered_by_active_guidance" in covered.system_md
    assert ("Advice of a." in covered.system_md, "Advice of a." in alone.system_md) == (False, True)
    assert payloads(covered) == payloads(alone)


def test_long_content_is_cut(repo, note):
    note("a", {"context": "é" * 2000, "examples": [" ", "x" * 600, "b", "c", "d"]})
    content = payloads(repo.compile(FILE))["a"]["content"]
    assert content["context"] == "é" * 1800 + " [cut here]"
    assert content["examples"] == ["x" * 500 + " [cut here]", "b", "c"]


def test_the_digest_is_that_of_the_compact_note_in_its_fixed_order(repo, note):
    note("a", repository_evidence=[], scope=["é/"], tags=["t"])
    compact = (
        '{"schema_version":"1.0","id":"a","pattern_key":"key.a","status":"active","scope":["é/"],'
        '"tags":["t"],"source_findings":[],"source_proposals":[],"validation_case":{"given":"g",'
        '"when":"w","then":"t"},"repository_evidence":[],"content":{"title":"Title a",'
        '"context":"text","guidance":"Advice of a.","why_it_works":"text","when_to_apply":"text",'
        '"when_not_to_apply":"text","verification":"text","symptoms":null,"failed_approaches":[],'
        '"root_cause":null,"examples":[]},"created_at":"2026-03-01T08:00:00+00:00",'
        '"updated_at":"2026-03-01T08:00:00+00:00","retired_reason":null}'
    )
    found = payloads(repo.compile(tags=("t",)))["a"]
    assert found["note_digest"] == hashlib.sha256(compact.encode()).hexdigest()


def test_missing_evidence_blocks(repo, note):
    note("a")
    (repo.root / FILE).unlink()
    with pytest.raises(Blocked, match=f"the note a rests on {FILE}"):
        repo.compile("src")


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"status": "retired"}, "is retired, but lies among the active"),
        ({"pattern_key": "key.a"}, "pattern_key 'key.a' is also that of .*a.json"),
        ({"id": "a"}, "id 'a' is also that of"),
        ({"validation_case": {"given": "g"}}, "'validation_case.when' is missing"),
        ({"repository_evidence": [{"source_ref": "a/../../x", "sha256": "0" * 64}]}, "without"),
        ({"repository_evidence": [{"source_ref": "x", "sha256": "no"}]}, "64 hexadecimal"),
    ],
)
def test_a_malformed_note_is_an_error_in_scope_or_not(repo, note, fields, named):
    note("a")
    note("b", **fields)
    with pytest.raises(InputError, match=f"b.json.*{named}"):
        repo.compile("docs")

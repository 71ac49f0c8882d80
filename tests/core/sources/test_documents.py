import pytest

from recall.model.errors import Blocked, InputError


def fact(rendering, name):
    return next((f for f in rendering.bundle["facts"] if f["id"] == f"document.{name}"), None)


@pytest.mark.parametrize(
    ("entry", "selected"),
    [
        ({}, True),
        ({"scope": ["src"]}, True),
        ({"scope": ["src/pay/deep"]}, False),
        ({"scope": ["web"], "tags": ["money"]}, True),
        ({"scope": ["web"]}, False),
    ],
)
def test_a_scope_reaches_down_only(repo, documents, entry, selected):
    documents({"id": "d", **entry})
    rendering = repo.compile("src/pay", tags=("money",))
    assert ("### ADR: d" in rendering.system_md) is selected is bool(fact(rendering, "d"))


def test_an_excerpt_is_cut_by_characters(repo, documents):
    documents({"id": "d", "text": "日本\r\n語です", "max_chars": 4})
    payload = fact(repo.compile(), "d")["payload"]
    assert payload["truncated"] and payload["content"].startswith("日本\n語\n[cut here")


def test_a_missing_source_is_an_error_only_when_selected(repo, documents):
    documents({"id": "d", "source": "gone.md", "scope": ["src"]})
    repo.compile("web/a.ts")
    with pytest.raises(InputError, match=r"gone\.md, does not exist"):
        repo.compile("src/a.py")


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([{"id": "d", "source": "/etc/x"}], "relative to the manifest"),
        ([{"id": "d", "max_chars": 12_001}], "at most 12000"),
        ([{"id": "d", "type": "note"}], "adr or skill"),
        ([{"id": "d"}, {"id": "d"}], "already used"),
    ],
)
def test_a_bad_entry_is_an_error(repo, documents, entries, message):
    documents(*entries)
    with pytest.raises(InputError, match=message):
        repo.compile()


def test_a_mistyped_key_in_an_entry_is_named(repo, documents):
    path = documents({"id": "a"}, {"id": "b", "scpoe": ["web"]})
    (notice,) = (d for d in repo.compile().diagnostics if d["code"] == "near_miss_key")
    assert notice["hint"] == "Did you mean 'scope'?"
    assert "scpoe" in path.read_text().splitlines()[notice["line"] - 1]


@pytest.mark.parametrize(("priority", "winner", "loser"), [(0, "a", "s"), (1, "s", "a")])
def test_priority_then_authority_settles_a_conflict_key(repo, documents, priority, winner, loser):
    skill = {"id": "s", "type": "skill", "conflict_key": "k", "priority": priority}
    documents({"id": "a", "conflict_key": "k"}, skill)
    rendering = repo.compile()
    (settled,) = (d for d in rendering.bundle["fact_decisions"] if d["conflict_key"] == "k")
    assert settled["selected_id"] == f"document.{winner}"
    assert list(settled["superseded_ids"]) == [f"document.{loser}"]
    assert fact(rendering, loser) is None and f"Text of {loser}." not in rendering.system_md


def test_each_remedy_for_an_outranked_document_works(repo, documents):
    documents({"id": "new", "conflict_key": "k", "priority": 1}, {"id": "old", "conflict_key": "k"})
    remedy = repo.decisions()["project-document:old"].remedy
    assert remedy == "Pin it, raise its priority, or drop new."
    assert "Text of old." in repo.compile(drops=("new",)).system_md
    assert "Text of old." in repo.compile(pins=("old",)).system_md


def test_a_tie_blocks(repo, documents):
    documents({"id": "a", "conflict_key": "k"}, {"id": "b", "conflict_key": "k"})
    with pytest.raises(Blocked, match=r"document\.a and document\.b"):
        repo.compile()

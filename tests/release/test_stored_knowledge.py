"""The guidance, memories and ledger that users stored with a release open whole."""

import json
import shutil
import subprocess

import pytest

import recall
from recall import requests
from release import surface
from release.user import as_far_as, write

DISTILL = ("memory", "distill", "inputs/chat.json")


def by_id(rows):
    return {row["id"]: row for row in rows}


@pytest.fixture
def ledger_file(release, tmp_path):
    return shutil.copy(release / "ledger.db", tmp_path)


def test_all_that_the_project_knows_reaches_a_briefing(user):
    task = recall.Task("NEW-1", "Charging tax on refunds", files=("src/billing/money.py",))
    rendered = recall.preview(recall.Request(task))
    texts = (
        "Round once, at the end.",
        "LOGGED-1: harmful",
        "test_no_float",
        "Fraud.",
        "Mind the half cent.",
        "Tell finance of each change to billing.",
        "Up to three times – café rule.",
        "Use the buyer's country.",
    )
    assert [text for text in texts if text not in rendered.system_md] == []
    assert "Compare with a tolerance." not in rendered.system_md
    assert list(rendered.briefing.diagnostics) == []


def test_memories_proposals_and_tombstones_are_listed_whole(user, answers):
    found = user.json("memory", "list", "--all")
    for kind in ("memories", "proposals", "tombstones"):
        expected = by_id(answers["memories"][kind])
        assert by_id(found[kind]).keys() == expected.keys()
        assert as_far_as(by_id(found[kind]), expected) == expected


def test_proposals_are_accepted(user, answers):
    proposals = answers["memories"]["proposals"]
    for proposal in proposals:
        user.ok("memory", "accept", proposal["id"])

    found = user.json("memory", "list", "--all")
    assert found["proposals"] == []
    active = {each["title"]: each for each in found["memories"] if each["status"] == "active"}
    for proposal in proposals:
        memory = active[proposal["title"]]
        for field in ("kind", "description", "body", "epistemic", "prompt"):
            assert memory[field] == proposal[field]
        assert memory["supersedes"] == proposal["target_id"]
    assert "Staging is shared" not in active


def test_a_forgotten_or_rejected_memory_is_not_proposed_again(user, answers):
    common = {
        "action": "remember",
        "kind": "fact",
        "description": "When planning",
        "epistemic": "operator_said",
        "evidence_range": [1, 1],
    }
    titles = [*(each["title"] for each in answers["memories"]["tombstones"]), "Lunch is at noon"]
    reply = [{**common, "title": title, "body": f"The operator said: {title}."} for title in titles]
    write(user.home, {"reply.json": json.dumps(reply)})

    user.run(*DISTILL, "--again", "--reply", str(user.home / "reply.json"))

    proposed = {each["title"] for each in user.json("memory", "list", "--all")["proposals"]}
    assert proposed & set(titles) == {"Lunch is at noon"}


def test_a_distilled_transcript_stays_done_and_the_model_command_is_the_users(user):
    subprocess.run(["git", "config", "--global", "model.answer", "[]"], check=True)
    assert user.json(*DISTILL)["windows"] == []
    (window,) = user.json(*DISTILL, "--again")["windows"]
    assert window["proposals"] == []


def test_a_ledger_is_read_whole(ledger_file, answers):
    expected = answers["ledger"]
    assert as_far_as(surface.ledger_contents(ledger_file), expected) == expected
    with requests.Ledger(ledger_file) as ledger, pytest.raises(requests.RequestError):
        ledger.turns("other")  # It is another user's.


def test_the_active_turn_of_a_ledger_goes_on(ledger_file):
    with requests.Ledger(ledger_file) as ledger:
        turn = ledger.active_turn("s")
        turn.record(ledger.batches("s")[-1], "c", "It is live")
        compiler = requests.RequestCompiler(ledger, requests.Template("helper", "1", "Be brief."))
        body = json.dumps(compiler.compile(turn, "openai").body, ensure_ascii=False)
        turn.finish("Done.")
        assert [each.answer for each in ledger.turns("s")] == ["On High Street.", "Done."]
    texts = ("Where is the café?", "On High Street.", "Deploy it", "No space", "It is live")
    assert [text for text in texts if text not in body] == []

"""The hand-offs, drafts and history that a release stored open whole."""

import dataclasses
import hashlib
import json
import os
import shutil
import time

import pytest

import recall
from release import internals
from release.user import HISTORY, as_far_as, files_in, json_lines, read_json, stored, write

HOOK_TASK = "claude-413055"
COMPILED = ("PLAIN-1", "FULL-1", "GOVERNED-1", "LOGGED-1")
DRAFT = "recall-log.draft.json"


def history(user):
    return {path.name: path.read_bytes() for path in (user.root / HISTORY).glob("*.jsonl")}


def judgements(draft):
    lists = ("guidance_outcomes", "context_outcomes", "operating_prompt_outcomes")
    return [row for name in lists for row in draft[name] if row["outcome"] != "unknown"]


def timeless(data):
    """An event's id holds the day."""
    return [
        {key: value for key, value in event.items() if key not in ("id", "recorded_at")}
        for event in json_lines(data)
    ]


@pytest.mark.parametrize("task", [*COMPILED, HOOK_TASK])
def test_a_handoff_verifies_and_explains(user, task):
    files = files_in(user.handoff(task, ""))
    meta = json.loads(files["meta.json"])

    audit = user.json("verify", task)
    assert (audit["intact"], audit["flaws"]) == (True, [])
    assert audit["compilation_id"] == meta["compilation_id"]
    assert audit["bundle_sha256"] == meta["bundle_sha256"]
    assert set(audit["artifacts"]) >= set(meta["output_hashes"])

    explained = json.loads(files["selection-report.json"])["context_explain"]
    expected = {row["id"]: row for row in explained}
    found = {row["id"]: row for row in user.json("explain", "--task", task)}
    assert found.keys() == expected.keys()
    assert as_far_as(found, expected) == expected
    assert files_in(user.handoff(task, "")) == files


@pytest.mark.parametrize("task", ["PLAIN-1", "GOVERNED-1", HOOK_TASK])
def test_an_untouched_draft_is_judged_and_logged(user, task):
    draft = read_json(user.handoff(task, DRAFT))
    judged = {"round-once": recall.Judgement(recall.Outcome.HELPFUL, True, "It helped")}
    recall.log_outcome(
        user.handoff(task, DRAFT), by="me", commit="HEAD", judgements=judged, withheld_reason="No"
    )
    (outcome,) = user.events("outcomes.jsonl", task)
    assert (outcome["guidance_id"], outcome["comment"]) == ("round-once", "It helped")
    assert outcome["compilation_id"] == draft["compilation_id"]
    evaluated = draft["evaluated_guidance"]
    fields = ("guidance_id", "selected", "selection_reason", "exclusion_reason")
    assert [[e[f] for f in fields] for e in user.events("recall-selections.jsonl", task)] == [
        [row[field] for field in fields] for row in evaluated
    ]


def test_verify_notices_a_briefing_that_was_edited_with_its_hash(user):
    path, meta = user.handoff("PLAIN-1", "system.md"), user.handoff("PLAIN-1", "meta.json")
    before = path.read_bytes()
    path.write_bytes(after := before.replace(b"Round once", b"Round twice"))
    old, new = (hashlib.sha256(data).hexdigest().encode() for data in (before, after))
    meta.write_bytes(meta.read_bytes().replace(old, new))

    result = user.run("verify", "PLAIN-1", "--json")
    assert result.status == 1
    assert [flaw["artifact"] for flaw in json.loads(result.out)["flaws"]] == ["system.md"]


def test_a_receipt_tells_which_files_changed(user):
    def changed():
        inputs = user.json("verify", "PLAIN-1")["changed_inputs"]
        return [(each["path"], each["change"]) for each in inputs if each["kind"] == "file"]

    assert changed() == []
    write(user.root, {"docs/billing.md": "Tell nobody.\n"})
    assert changed() == [("docs/billing.md", "changed")]


def test_a_blocked_compile_keeps_its_reason(user):
    result = user.run("verify", "BLOCKED-1")
    assert result.status == 1
    assert read_json(user.handoff("BLOCKED-1", "meta.json"))["block_reason"] in result.err


@pytest.mark.parametrize("task", COMPILED)
def test_a_recompile_keeps_the_task_its_guidance_and_the_judgements(user, task):
    def guidance():
        rows = read_json(user.handoff(task, "meta.json"))["evaluated_guidance"]
        return {r["guidance_id"]: (r["selection_reason"], r["exclusion_reason"]) for r in rows}

    path = user.handoff(task, "task.json")
    record, selection, draft = read_json(path), guidance(), read_json(user.handoff(task, DRAFT))
    backups = {each: each.read_bytes() for each in path.parent.glob("*.bak.json")}

    user.ok("compile", "--from", str(path))

    if "governed" in record:
        del record["governed"]["added"]["description"]  # A recompile copies in the contract's.
    assert as_far_as(read_json(path), record) == record
    assert guidance() == selection
    assert {each: each.read_bytes() for each in backups} == backups
    if task == "FULL-1":
        expected = judgements(draft)
        assert len(expected) == 5
        assert as_far_as(judgements(read_json(user.handoff(task, DRAFT))), expected) == expected


def test_a_review_is_read_whole_and_finds_the_same_again(user):
    expected = read_json(user.handoff("PLAIN-1", "reviews/PLAIN-1.blindspots.json"))
    del expected["version"]
    report = json.loads(json.dumps(dataclasses.asdict(recall.read_review("PLAIN-1").report)))
    assert as_far_as(report, expected) == expected

    again = user.json("review", "blindspots", "PLAIN-1")
    assert as_far_as(again["changed_files"], expected["changed_files"]) == expected["changed_files"]
    assert {f["id"] for f in again["findings"]} >= {f["id"] for f in expected["findings"]}


async def test_the_workbench_opens_a_typed_task(user):
    typed = read_json(user.handoff("TYPED-1", "task.draft.json"))["task"]
    async with internals.workbench(user, "--task", "TYPED-1") as bench:
        await bench.see(typed["description"], *typed["files"], *typed["pins"])
        await bench.press("ctrl+s")
        await bench.until(user.handoff("TYPED-1", "task.json").exists)
    assert as_far_as(read_json(user.handoff("TYPED-1", "task.json"))["task"], typed) == typed


def test_a_hook_gives_the_latest_handoff_to_a_new_conversation(user):
    for task in COMPILED:
        written = time.time() if task == "PLAIN-1" else 0
        os.utime(user.handoff(task, "compilation-receipt.json"), (written, written))

    added = user.hook("conversation-2", hook_event_name="SessionStart", source="startup")

    assert user.handoff("PLAIN-1", "system.md").read_text("utf-8").strip() in added


def test_a_hook_adds_to_the_task_of_its_conversation(user, release):
    def briefing():
        return read_json(user.handoff(HOOK_TASK, "recall.bundle.json"))["briefing"]

    shutil.copy(release / "conversation.json", internals.conversation_file(user, "conversation-1"))
    before = briefing()

    added = user.prompt("conversation-1", "Now look at src/orders/status.py")

    assert "Change a status through advance." in added
    assert "Write the failing test first." not in added
    assert f"`{HOOK_TASK}`" in added
    after = briefing()
    assert after["description"].startswith(before["description"])
    assert after["files"] == [*before["files"], "src/orders/status.py"]
    texts = {entry["id"]: entry["text"] for entry in after["entries"]}
    expected = {entry["id"]: entry["text"] for entry in before["entries"]}
    assert as_far_as(texts, expected) == expected
    assert "guidance:use-advance" in texts
    assert user.json("verify", HOOK_TASK)["intact"]


def test_the_history_is_counted_whole(user, answers):
    expected = {row["id"]: row for row in answers["stats"]}
    assert as_far_as({row["id"]: row for row in user.json("stats")}, expected) == expected


def test_what_is_logged_is_not_logged_again(user):
    before = history(user)
    for draft in (user.handoff("LOGGED-1", DRAFT), user.root / "inputs/legacy.json"):
        with pytest.raises(recall.Refused, match="already logged"):
            recall.log_outcome(draft, by="me", commit="HEAD")
    assert history(user) == before


@pytest.mark.parametrize("interrupted", [False, True], ids=["first try", "after an interruption"])
def test_an_edited_draft_logs_the_events_that_the_release_would(
    user, release, answers, interrupted
):
    """The journal is that of the release, killed while it logged this draft."""
    before, left = history(user), stored(release / "interrupted")
    planned = json.loads(left[".event-history.journal"])["files"]
    if interrupted:
        write(user.root / HISTORY, left)
        assert history(user) != before
        counted = [row for row in user.json("stats") if row["selected"]]
        assert as_far_as(counted, answers["stats"]) == answers["stats"]

    user.ok("log-outcome", "FULL-1", "--by", "me", "--commit", "HEAD")

    after = history(user)
    for name, plan in planned.items():
        assert after[name].startswith(before[name])
        expected = timeless(plan["text"].encode())
        assert as_far_as(timeless(after[name].removeprefix(before[name])), expected) == expected
    assert not (user.root / HISTORY / ".event-history.journal").exists()

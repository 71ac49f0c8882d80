import json
import os
import time
from pathlib import Path

import pytest

from agent_sessions import Session
from recall.activity import listing
from recall.api import activity
from recall.model.errors import InputError
from support import Repo

EDIT = ("src/a.ts", "a = 1", "a = 2")
DAY = 86_400
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def listed(repo, **options):
    return [each.id for each in activity.list_conversations(repo.project, **options).conversations]


def read_anew(repo):
    """The calls of `progress`, in what stands for a new process."""
    listing._in_process.cache_clear()
    calls = []
    activity.list_conversations(repo.project, progress=lambda *call: calls.append(call))
    return calls


def kinds(session):
    return [step.kind for step in session.timeline.steps]


def test_the_latest_comes_first_and_old_ones_are_left_out(web):
    old, recent, latest = (
        Session(web, f"s{days}", at=time.time() - days * DAY).prompt() for days in (40, 3, 1)
    )
    assert listed(web) == [latest.id, recent.id]
    assert listed(web, days=2) == [latest.id]
    assert listed(web, days=10**12) == [latest.id, recent.id, old.id]
    assert listed(web, days=1, transcript=old.path) == [old.id]
    assert old.conversation.prompt == "Have a look around."


def test_another_repository_and_an_empty_session_are_not_listed(web, tmp_path):
    Session(Repo.create(tmp_path / "repo-two")).prompt()
    Session(web, "idle", hooks=True).start()
    assert listed(web) == []


def test_both_sources_give_one_conversation_with_each_step_once(shop):
    session = Session(shop, hooks=True).start().prompt("ok").loads("AGENTS.md").read("src/a.ts")
    session.edit("src/a.ts", "a = 1", "console.log(1)").edit(*EDIT).run("make test", 2)
    session.run("./generate.sh", effect=lambda: shop.write("src/g.ts", "console.log(2)\n")).stop()
    conversation = session.conversation
    assert listed(shop) == [session.id]
    assert (conversation.seen_by_hooks, conversation.transcript) == (True, str(session.path))
    assert conversation.edited == ("src/a.ts", "src/g.ts")
    assert [each.exit for each in conversation.commands] == [2, 0]
    assert kinds(session) == [
        *("prompt", "loaded", "read", "added", "denied", "edit"),
        *("command", "edit", "command", "sent_back"),
    ]
    added, denied = session.timeline.steps[3:5]
    assert "Prefer const to let." in added.text
    assert "rule:.cursor/rules/const.mdc" in added.rules
    assert "console.log(1)" in denied.text
    assert conversation.added_tokens == sum(step.tokens for step in session.timeline.steps) > 0


def test_hooks_that_were_connected_half_way_add_to_the_transcript(shop):
    session = Session(shop).prompt().edit("src/a.ts", "a = 1", "console.log(1)").run("ls")
    session.hooks = True
    session.read("src/a.ts").write("src/c.ts", "let c\n").run("ls").stop()
    assert kinds(session) == ["prompt", "edit", "command", "read", "added", "edit", "command"]
    assert session.rule("logging").check == "broken"


def test_the_record_goes_on_where_the_transcript_ends(shop):
    session = Session(shop, hooks=True).prompt().read("src/a.ts")
    session.has_transcript = False
    assert kinds(session.edit(*EDIT).run("ls")) == ["prompt", "read", "added", "edit", "command"]


def test_a_warning_comes_after_its_edit(web, with_hooks):
    web.rule("twos", "No twos.", paths="tools/**", forbid="2")
    session = Session(web, **with_hooks).edit("tools/b.ts", "{}", "{ b: 2 }")
    assert kinds(session) == ["edit", "added", "added"]
    assert "It was not stopped" in session.timeline.steps[1].text
    assert session.facts("twos") == ("late", "broken")


def test_an_edit_in_a_worktree_has_its_name_in_the_repository(web, tmp_path, any_source):
    web.git("worktree", "add", "--quiet", str(tmp_path / "topic"))
    Session(Repo((tmp_path / "topic").resolve()), **any_source).read("src/a.ts").edit(*EDIT).stop()
    (conversation,) = activity.list_conversations(web.project).conversations
    assert conversation.edited == ("src/a.ts",)
    assert [rule.check for rule in conversation.rules] == ["held"]


def test_files_outside_the_repository_are_no_edits(web):
    assert Session(web).prompt().write("../plan.md", "x").conversation.edited == ()


def test_a_transcript_of_another_folder_says_so(web, tmp_path):
    other = Session(Repo.create(tmp_path / "other")).prompt().write("src/a.ts", "console.log(1)")
    (found,) = activity.list_conversations(web.project, transcript=other.path).conversations
    assert (found.edited, found.rules) == ((), ())
    assert "no checkout of this repository" in found.gaps[0]


def test_briefed_files_are_set_against_those_that_were_used(billing):
    session = Session(billing, hooks=True).prompt("Round the refund total and the parcel rate")
    timeline = session.read("billing/refunds.py").write("billing/new.py", "x = 1\n").timeline
    assert timeline.briefed_and_used == ("billing/refunds.py",)
    assert timeline.briefed_and_unused == ("shipping/rates.py",)
    assert timeline.found_by_agent == ("billing/new.py",)


def test_a_conversation_is_found_by_any_start_of_its_ids(web):
    first, _ = Session(web, "abc-1").prompt(), Session(web, "abd-2").prompt()
    recorded = Session(web, "xyz", hooks=True, transcript=False).prompt()
    for typed in (first.id, first.id[:12], first.id[7:], "abc-1", "abc", f" {first.id}\n"):
        assert activity.conversation_timeline(web.project, typed).conversation.id == first.id
    assert activity.conversation_timeline(web.project, "xyz").conversation.id == recorded.id
    for typed, message in (("ab", "Give more of the id"), ("", "no conv"), ("../x", "no conv")):
        with pytest.raises(InputError, match=message):
            activity.conversation_timeline(web.project, typed)


def test_a_conversation_is_read_again_only_if_it_or_a_rule_has_changed(web):
    session, _ = Session(web).edit(*EDIT), Session(web, "two").prompt()
    assert read_anew(web) == [(1, 2), (2, 2)]
    assert read_anew(web) == []
    session.run("ls")
    assert read_anew(web) == [(1, 1)]
    web.rule("twos", forbid="= 2")
    assert len(read_anew(web)) == 2
    assert session.rule("twos").check == "broken"
    assert session.timeline is session.timeline


def test_a_listed_conversation_is_followed_when_it_grows_or_moves(web):
    session = Session(web).prompt()
    assert listed(web) == [session.id]
    assert kinds(session.run("ls")) == ["prompt", "command"]
    assert read_anew(web) == []
    moved = session.path.parent.rename(f"{session.path.parent}-src")
    assert session.conversation.transcript == str(moved / session.path.name)


def test_a_damaged_cache_changes_nothing(shop):
    before = Session(shop).prompt().edit(*EDIT).conversation
    for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-3])
    assert read_anew(shop) == [(1, 1)]
    assert activity.list_conversations(shop.project).conversations == (before,)


def test_a_large_transcript_is_not_read_at_every_poll(web, monkeypatch):
    monkeypatch.setattr(listing, "LARGE_BYTES", 1)
    monkeypatch.setattr(listing, "_REST_FACTOR", 10**9)
    session = Session(web).prompt()
    assert kinds(session) == kinds(session.run("ls")) == ["prompt"]
    listing._in_process(web.project).resting.clear()
    assert kinds(session) == ["prompt", "command"]


def test_no_secret_is_shown_or_cached(web):
    web.rule("tokens", forbid="ghp_", forbid_command="curl")
    session = Session(web).prompt(f"Use {TOKEN}").run(f"curl -H 'Authorization: {TOKEN}' x")
    session.edit("src/a.ts", "a = 1", f"a = '{TOKEN}'")
    assert len(session.rule("tokens").violations) == 2
    assert TOKEN not in repr(session.timeline)
    cached = [path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]
    assert cached
    assert [path for path in cached if TOKEN.encode() in path.read_bytes()] == []


def test_half_an_emoji_and_odd_names_are_read(web):
    session = Session(web).prompt("Fix \ud83d").run("echo \ud83d > 'a\0b'")
    session.call("Write", {"file_path": "src/\ud83d [x].ts", "content": "console.log('\ud83d')"})
    assert session.conversation.prompt == "Fix ?"
    assert web.run("activity", "--json").json["conversations"][0]["rules"][0]["check"] == "broken"


def test_a_transcript_that_is_cut_anywhere_never_claims_more(shop):
    session = Session(shop).prompt().loads("AGENTS.md").edit("src/a.ts", "a = 1", "console.log(1)")
    data = session.run("make test", 2).path.read_bytes()
    results = set()
    for end in range(data.index(b"\n") + 1, len(data), 97):
        session.path.write_bytes(data[:end])
        results |= {rule.check for rule in session.conversation.rules if "logging" in rule.id}
    assert results == {"broken"}


def test_a_record_of_an_earlier_version_with_damaged_lines_is_read(web):
    lines = [
        {"event": "opened", "schema_version": "1.0", "host": "cursor", "conversation": "c"},
        {"event": "denied", "rules": ["rule:.agent-loop/rules/logging.md"], "files": ["src/a.ts"]},
        {"event": "edited", "file": "src/a.ts", "was": "1", "now": "2"},
        {"event": "sentback", "violations": ["f064d2cf1ba9"]},
        {"event": "gave", "text": "Hello", "items": [1]},
        {"event": "compacted", "at": 10**18},
    ]
    text = "\n".join(map(json.dumps, lines)) + '\n{"event": "ra'
    web.write(".agent-loop/recall/.conversations/cursor-0123456789/record.jsonl", text)
    (conversation,) = activity.list_conversations(web.project).conversations
    assert conversation.agent == "cursor"
    assert conversation.gaps == ("2 lines of the hooks' record cannot be read",)
    assert [(r.delivered, r.check) for r in conversation.rules] == [("recall", "not_checked")]


def test_rules_that_cannot_be_read_are_a_diagnostic(web):
    Session(web).edit(*EDIT)
    web.write(".agent-loop/recall.toml", "guard = = 1")
    report = activity.list_conversations(web.project)
    assert [each.edited for each in report.conversations] == [("src/a.ts",)]
    assert "recall.toml" in str(report.diagnostics[0])

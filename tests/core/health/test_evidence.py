"""What `recall stats` and `recall explain` say of observations, reach and comments."""

import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_sessions import Session
from recall.api.health import Part, health_reports
from recall.health.observations import DatedObservation, each_once, observed_by_rule
from recall.model.observed import CheckResult, Delivered
from recall.model.task import Request
from rule_evidence import (
    HISTORY,
    MONEY,
    append,
    close_task,
    converse,
    judge,
    observe,
    with_two_sections,
)
from support import LEARNING

CENTS = {"enforces": MONEY, "forbid": r"float\("}


@pytest.fixture
def repo(repo):
    return with_two_sections(repo)


def rows(repo):
    return {row["id"]: row for row in repo.run("stats", "--json").json}


def table_line(repo, item_id):
    lines = repo.run("stats").out.splitlines()
    return " ".join(next(line for line in lines if line.endswith(f"  {item_id}")).split())


def test_before_anything_is_logged_a_rule_has_tokens_and_reach(repo):
    repo.rule("web", paths="web/**", forbid="TODO")
    repo.write("web/a.ts", "// TODO\n")
    repo.commit()
    found = rows(repo)
    assert found[MONEY]["tokens"] > 0
    assert found[MONEY]["reach"] == {"commits": 2, "covered": 2, "broken": None, "not_checked": 0}
    web = found["rule:.agent-loop/rules/web.md"]["reach"]
    assert (web["covered"], web["broken"]) == (1, 1)
    text = repo.run("stats").out
    assert text.startswith("No agent's edit was checked yet. Recent commits break web (1 commit).")
    assert "50% 1/1" in table_line(repo, "rule:.agent-loop/rules/web.md")
    assert "100% no check" in table_line(repo, MONEY)
    assert "Nothing has been judged yet." in text


def test_reach_follows_a_new_commit_and_a_changed_rule(repo):
    web = "rule:.agent-loop/rules/web.md"
    repo.rule("web", paths="web/**")
    assert rows(repo)[web]["reach"]["covered"] == 0
    repo.rule("web", paths="src/**")
    assert rows(repo)[web]["reach"]["covered"] == 1
    repo.write("src/b.py")
    repo.commit()
    assert rows(repo)[web]["reach"]["covered"] == 2


def test_without_git_reach_is_not_measured(repo):
    shutil.rmtree(repo.root / ".git")
    assert rows(repo)[MONEY]["reach"] is None


def test_a_conversation_that_is_also_in_the_history_counts_once(repo):
    repo.rule("cents", "", **CENTS)
    logged = converse(repo, 1, "A = float(1)")
    converse(repo, 2, "A = 2")
    observe(repo, 1, MONEY, logged, check="broken")
    observe(repo, 2, MONEY, "on-another-machine", delivered="never", check="stopped")
    observe(repo, 3, MONEY, "on-another-machine", delivered="never", check="stopped")
    seen = rows(repo)[MONEY]["observed"]
    counts = [seen[key] for key in ("conversations", "broken", "stopped", "held", "ignored")]
    assert counts == [3, 1, 1, 1, 1]
    assert (seen["arrived"], seen["never"], seen["trend"][0]) == (2, 1, "stopped")
    assert repo.run("stats").out.startswith("Most broken: Money (in 1 of 3 conversations).")


def test_a_diff_is_no_conversation(repo):
    repo.rule("cents", "", **CENTS)
    observe(repo, 1, MONEY, None, delivered="unknown", check="broken")
    observe(repo, 2, MONEY, None, delivered="unknown")
    seen = rows(repo)[MONEY]["observed"]
    assert [seen[key] for key in ("conversations", "diffs", "broken_diffs")] == [0, 2, 1]
    text = repo.run("stats").out
    assert text.startswith("Most broken: Money (in 1 of 2 logged diffs).")
    assert "Broken in 1 of 2 logged diffs, and its check only warns" in text
    assert "conversation" not in text and "100% 1/2" in table_line(repo, MONEY)
    observe(repo, 3, MONEY, "a", check="broken")
    assert "(in 1 of 1 conversation and 1 of 2 logged diffs)" in repo.run("stats").out


def test_no_agent_is_blamed_for_a_rule_that_came_later(repo):
    Session(repo, at=time.time() - 3600).loads("AGENTS.md").edit("src/a.py", "1", "print(1)")
    repo.rule("no-print", "Never print.", forbid="print")
    assert rows(repo)["rule:.agent-loop/rules/no-print.md"]["observed"]["conversations"] == 0
    assert "Most broken" not in repo.run("stats").out
    assert repo.run("stats", "--next", "--json").json == []


def test_observations_and_verdicts_stay_apart(repo):
    observe(repo, 1, MONEY, "a", check="broken")
    judge(repo, 2, HISTORY, "broken")
    judge(repo, 3, HISTORY, "not_used")
    found = rows(repo)
    assert (found[MONEY]["broken"], found[MONEY]["selected"], found[MONEY]["trend"]) == (0, 0, [])
    assert found[HISTORY]["observed"]["conversations"] == 0
    assert (found[HISTORY]["broken"], found[HISTORY]["not_used"]) == (1, 1)
    assert found[HISTORY]["trend"] == ["broken", "not_used"]


def test_what_is_unknown_or_not_checked_is_not_shown_as_fine(repo):
    repo.rule("cents", "", **CENTS)
    observe(repo, 1, MONEY, "a", delivered="by-pigeon", check=7)
    observe(repo, 1, HISTORY, "a", check="not_checked")
    assert "no check has run" in repo.run("stats").out
    assert "100% ? ? ·" in table_line(repo, MONEY)
    assert "1/1 no check" in table_line(repo, HISTORY)
    observe(repo, 2, MONEY, "b")
    assert "1/1? 0/1? · ?▁" in table_line(repo, MONEY)
    assert "1 rule checked, and 1 could not be" in repo.run("stats").out


def test_a_bad_line_of_observations_is_named_and_the_rest_count(repo):
    observe(repo, 1, MONEY, "a")
    observe(repo, 2, MONEY, "b")
    name = f"{LEARNING}/history/observations.jsonl"
    repo.write(name, repo.read(name) + "{torn")
    assert "observations.jsonl:3" in repo.run("stats").err
    assert rows(repo)[MONEY]["observed"]["conversations"] == 2


observations = st.builds(
    DatedObservation,
    item_id=st.sampled_from("ab"),
    conversation=st.just("a conversation"),
    source=st.sampled_from("xyz"),
    agent=st.just("claude"),
    at=st.integers(0, 3),
    delivered=st.sampled_from(Delivered),
    check=st.sampled_from(CheckResult),
)


@given(st.lists(observations))
def test_each_conversation_is_in_one_count_however_often_it_is_seen(seen):
    counted = observed_by_rule(each_once(seen))
    assert counted == observed_by_rule(each_once([*seen, *seen]))
    for item_id, each in counted.items():
        total = len({one.source for one in seen if one.item_id == item_id})
        assert each.arrived + each.late + each.never + each.unknown == total
        assert each.held + each.stopped + each.broken + each.not_checked == total


def test_every_kind_of_comment_is_read_back(repo):
    judge(repo, 1, MONEY, "broken", "Used [b]floats[/]")
    for item_id in (MONEY, HISTORY):
        judge(repo, 2, item_id, "unknown", judged=False, outcome_withheld_reason="Cut short")
    close_task(repo, 2, succeeded=False, missing_rule="Never sleep", withheld_reason="Cut short")
    recipe = {"prompt_id": "adversarial-review", "outcome": "helpful", "evidence": ["Found two"]}
    append(repo, "operating-prompt-outcomes.jsonl", 3, **recipe)
    repo.run("rule", "mute", HISTORY, "--why", "Helps no task", "--yes")
    comments = repo.run("stats", "--comments", "--json").json
    assert [(each["kind"], each["text"], each["rule"]) for each in comments] == [
        ("evidence", "Found two", "operating-prompt:adversarial-review"),
        ("task_failed", "", None),
        ("missing_rule", "Never sleep", None),
        ("withheld", "Cut short", None),
        ("verdict", "Used [b]floats[/]", MONEY),
        ("muted", "Helps no task", HISTORY),
    ]
    text = repo.run("stats", "--comments").out
    assert all(each["text"] in text for each in comments)
    assert "broken  rule:AGENTS.md#money  T-1, maintainer, 2026-03-01" in text
    assert "3 logged tasks (1 failed)" in repo.run("stats").out
    assert f"{HISTORY} (muted)" in repo.run("stats").out
    found = rows(repo)
    assert found[HISTORY]["muted"] == "Helps no task"
    assert [each["text"] for each in found[MONEY]["comments"]] == ["Cut short", "Used [b]floats[/]"]


def test_explain_gives_the_comments_on_an_item_and_on_a_task(repo):
    repo.run("compile", "--task", "T-1")
    judge(repo, 1, MONEY, "irrelevant", "No amounts here")
    judge(repo, 2, MONEY, "helpful", "Kept cents")
    close_task(repo, 1, succeeded=True, missing_rule="Never sleep")
    repo.run("rule", "mute", "rule:AGENTS.md", "--why", "Too long", "--yes")
    text = repo.run("explain", MONEY).out
    assert "COMMENT    irrelevant: No amounts here (T-1, maintainer, 2026-03-01)" in text
    on_item = repo.run("explain", MONEY, "--json").json["comments"]
    assert [each["text"] for each in on_item] == ["Too long", "Kept cents", "No amounts here"]
    on_task = repo.run("explain", "--task", "T-1", "--comments", "--json").json
    assert [each["kind"] for each in on_task] == ["task_succeeded", "missing_rule", "verdict"]
    assert "Never sleep" in repo.run("explain").out


def test_a_comment_neither_steers_the_terminal_nor_shows_a_secret(repo):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    judge(repo, 1, MONEY, "harmful", f"\x1b[2J token {secret}")
    close_task(repo, 1, missing_rule=f"\x1b[2J token {secret}")
    for arguments in (["stats"], ["stats", "--json"], ["stats", "--comments"], ["explain", MONEY]):
        out = repo.run(*arguments).out
        assert "[2J token" in out
        assert "\x1b" not in out
        assert secret not in out


def test_a_copy_of_a_file_is_in_the_json_and_not_in_the_table(repo):
    repo.write("CLAUDE.md", repo.read("AGENTS.md"))
    assert sum(row["is_copy"] for row in rows(repo).values()) == 2
    assert repo.run("stats").out.count("#money") == 1


def test_the_first_report_has_no_slow_part_and_a_later_reading_starts_from_the_last(repo):
    first, *_, last = health_reports(repo.project, Request())
    assert (first.next_part, first.rule(MONEY).reach) == (Part.CONVERSATIONS, None)
    assert (last.next_part, last.slow.findings) == (None, [])
    again = next(health_reports(repo.project, Request(), earlier=last))
    assert again.rule(MONEY).reach.covered == 1


def test_what_log_outcome_is_told_is_read_back(repo):
    repo.run("compile", "--task", "T-1")
    answers = ("--succeeded", "--missing-rule", "Never sleep", "--withhold", "I did not look")
    assert repo.run("log-outcome", "T-1", "--by", "me", "--commit", "HEAD", *answers).status == 0
    comments = repo.run("stats", "--comments", "--json").json
    assert [each["text"] for each in comments] == ["", "Never sleep", "I did not look"]
    assert "1 logged task (1 succeeded). Nothing has been judged yet." in repo.run("stats").out


def test_a_verdict_on_a_rule_that_was_not_handed_off_is_no_selection(repo):
    judge(repo, 1, MONEY, "broken", handed_off=False)
    row = rows(repo)[MONEY]
    assert (row["broken"], row["selected"], row["tokens_spent"]) == (1, 0, 0)

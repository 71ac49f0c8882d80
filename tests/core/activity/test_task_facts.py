"""What a task's diff and its conversations say together, in the review and in the history."""

import os
import time

import pytest

from agent_sessions import Session
from recall.api.task_facts import facts_of_task

BRIEFING = ".agent-loop/recall/T-1/system.md"
LOGGING = "rule:.agent-loop/rules/logging.md"
CLEAN = ("src/a.ts", "a = 1", "a = 2")
BAD_LINE = "console.log('new')\n"


def hand_off(repo):
    result = repo.run("compile", "--task", "T-1", "--description", "Double a", "--file", "src/a.ts")
    assert result.status == 0, result.err


def logged(repo, task_id="T-1"):
    result = repo.run(
        "log-outcome", task_id, "--by", "me", "--commit", "HEAD", "--withhold", "Busy"
    )
    assert result.status == 0, result.err
    lines = repo.history("observations.jsonl")
    return [(line["item_id"], line["conversation"], line["check"]) for line in lines]


def reviewed(repo, task_id="T-1"):
    report = repo.run("review", "blindspots", task_id, "--json").json
    broken = [each for each in report["findings"] if each["id"] == "rule_broken"]
    return [each["evidence"][0] for each in broken], " ".join(report["notes"])


def test_a_break_that_only_the_diff_shows_is_logged(web):
    hand_off(web)
    session = Session(web).read(BRIEFING).edit(*CLEAN)
    session.run("./generate.sh", effect=lambda: web.write("src/c.ts", BAD_LINE))
    assert logged(web) == [(LOGGING, session.id, "not_checked"), (LOGGING, None, "broken")]
    assert web.run("stats").out.startswith("Most broken: logging (in 1 of 1 logged diff).")


@pytest.mark.parametrize(("line", "check"), [(BAD_LINE, "broken"), ("let c\n", "held")])
def test_a_conversation_that_only_looked_leaves_the_result_to_the_diff(web, line, check):
    hand_off(web)
    web.write("src/c.ts", line)
    Session(web).read(BRIEFING)
    assert logged(web) == [(LOGGING, None, check)]


@pytest.mark.parametrize(("line", "check"), [(BAD_LINE, "broken"), ("let c\n", "held")])
def test_what_both_show_is_logged_once(web, line, check):
    hand_off(web)
    session = Session(web).read(BRIEFING).write("src/c.ts", line)
    assert logged(web) == [(LOGGING, session.id, check)]


def test_the_diff_counts_for_an_old_rule_that_was_not_given_and_for_no_rewritten_one(web):
    os.utime(web.rule("tools", paths="tools/**", forbid="export"), (0, 0))
    hand_off(web)
    web.rule("logging", "No twos.", paths="src/**", forbid="= 2")
    web.write("src/a.ts", "a = 2\n")
    web.write("tools/c.ts", "export let c\n")
    assert logged(web) == [("rule:.agent-loop/rules/tools.md", None, "broken")]


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_person_s_line_is_not_the_conversation_s(web, any_source, when):
    def add_line():
        web.write("src/a.ts", web.read("src/a.ts") + BAD_LINE)

    if when == "before":
        add_line()
    session = Session(web, **any_source).start().read("src/a.ts").edit(*CLEAN).stop()
    if when == "after":
        add_line()
    broken, notes = reviewed(web, session.id)
    assert broken == []
    assert "in none of the agent's edits: src/a.ts:3 (logging)" in notes
    assert ("starting point is assumed" in notes) is not session.hooks
    facts = facts_of_task(web.project, session.id, web.project.outputs / session.id)
    assert facts.rules[LOGGING].observed.check == "held"
    assert logged(web, session.id) == [(LOGGING, session.id, "held")]


def test_the_agent_s_own_line_still_fails_its_review(web):
    session = Session(web, at=time.time() - 60).write("src/c.ts", BAD_LINE)
    assert reviewed(web, session.id)[0] == ["src/c.ts:1: console.log('new')"]


def test_a_forbidden_command_is_found_although_no_file_changed(web):
    web.rule("force", "Never force a push.", level="error", forbid_command="push --force")
    web.commit()
    hand_off(web)
    Session(web).read(BRIEFING).run("git push --force")
    (evidence,), _ = reviewed(web)
    assert evidence.endswith("git push --force")
    assert web.run("review", "blindspots", "T-1").status == 1


def test_a_line_that_was_uncommitted_at_the_hand_off_is_not_logged_as_a_break(web):
    web.write("src/a.ts", web.read("src/a.ts") + BAD_LINE)
    hand_off(web)
    web.write("src/a.ts", web.read("src/a.ts") + "let b\n")
    assert reviewed(web)[0][0].endswith("(perhaps from before the hand-off)")
    assert logged(web) == []


def test_a_muted_rule_that_was_held_back_is_neither_logged_nor_counted(web):
    web.write(".cursor/rules/const.mdc", "---\nglobs: src/**\n---\nPrefer const.\n")
    web.commit()
    assert web.run("rule", "mute", ".cursor/rules/const.mdc", "--why", "No", "--yes").status == 0
    hand_off(web)
    session = Session(web).read(BRIEFING).edit(*CLEAN)
    assert session.rule("const.mdc").delivered == "never"
    assert logged(web) == [(LOGGING, session.id, "held")]
    assert sum(row["observed"]["never"] for row in web.run("stats", "--json").json) == 0

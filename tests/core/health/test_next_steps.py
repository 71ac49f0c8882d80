"""Which steps `recall stats` suggests, and that its commands take them off the list."""

import re
import shlex

import pytest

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
from support import LEARNING, Repo

HEAVY = "Write each one so that it can be undone, and try it on a copy of the data first.\n" * 14


@pytest.fixture
def repo(repo):
    repo.rule("todo", paths="docs/**", forbid="TODO")
    repo.write("docs/a.md")
    return with_two_sections(repo)


def steps(repo):
    return repo.run("stats", "--next", "--json").json


def titles(repo):
    return [step["title"] for step in steps(repo)]


def take(repo, step, **placeholders):
    words = [placeholders.get(word, word) for word in shlex.split(step["command"])]
    result = repo.run(*words[1:], "--yes")
    assert result.status == 0, result.err


def test_without_evidence_there_is_no_step_and_stats_changes_no_file(repo):
    judge(repo, 1, MONEY, "helpful")
    repo.commit()
    assert steps(repo) == []
    assert repo.git("status", "--porcelain") == ""


def test_a_repository_with_no_rules_gets_a_first_step(tmp_path):
    empty = Repo.create(tmp_path / "empty")
    text = empty.run("doctor").out
    assert "recall rule add" in text
    assert "No faults" not in text
    (step,) = steps(empty)
    assert empty.run("doctor", "--json").json["first_step"] == step
    take(empty, step)
    assert empty.run("doctor").out == "No faults found.\n"
    assert titles(empty) == ["Have your agent draft checks"]


def test_a_rule_that_was_judged_broken_gets_a_check(repo):
    judge(repo, 1, MONEY, "broken", "Used floats")
    (step,) = steps(repo)
    assert step["evidence"] == 'Judged broken in 1 of 1 task: "Used floats"'
    take(repo, step, REGEX=r"float\(")
    assert steps(repo) == []


def test_a_check_that_only_warns_is_made_an_error(repo):
    repo.rule("cents", "", enforces=MONEY, forbid="float")
    observe(repo, 1, MONEY, "a", check="broken")
    (step,) = steps(repo)
    assert step["command"] == "$EDITOR .agent-loop/rules/cents.md"
    repo.rule("cents", "", enforces=MONEY, forbid="float", level="error")
    assert steps(repo) == []


def test_an_irrelevant_rule_is_muted_with_the_comment_as_it_was_typed(repo):
    judge(repo, 1, HISTORY, "irrelevant", "--it's $(nothing)")
    (step,) = steps(repo)
    take(repo, step)
    assert steps(repo) == []
    assert "--it's $(nothing)" in repo.read(".agent-loop/recall.toml")


def test_a_hard_constraint_or_a_mostly_helpful_rule_is_not_muted(repo):
    repo.rule("cents", "", enforces=MONEY, forbid="float", level="error")
    judge(repo, 1, MONEY, "irrelevant")
    for day, verdict in enumerate(("irrelevant", "helpful", "helpful"), 1):
        judge(repo, day, HISTORY, verdict)
    assert steps(repo) == []


def test_a_rule_that_also_helped_is_narrowed_to_where_it_did_not(repo):
    repo.guidance("a")
    tasks = [("helpful", "src/a.py"), ("irrelevant", "docs/a.md"), ("irrelevant", "src/b.py")]
    for day, (verdict, file) in enumerate(tasks, 1):
        selection = {"guidance_id": "a", "selected": True, "task_files": [file]}
        append(repo, "recall-selections.jsonl", day, **selection)
        append(repo, "outcomes.jsonl", day, guidance_id="a", outcome=verdict)
    (step,) = steps(repo)
    assert (step["action"], step["paths"]) == ("narrow", ["docs/**"])
    take(repo, step)
    assert steps(repo) == []


def test_verdicts_on_an_earlier_wording_suggest_nothing(repo):
    today = repo.decisions()[MONEY].item.content_sha256
    judge(repo, 1, MONEY, "harmful", content_sha256=today)
    assert titles(repo) == ['Reword "Money"']
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("cents", "whole cents"))
    assert steps(repo) == []


def test_a_missing_rule_is_suggested_once_until_it_is_written(repo):
    close_task(repo, 1, missing_rule="Never sleep in tests")
    close_task(repo, 2, missing_rule="- Tests never sleep")
    (step,) = steps(repo)
    take(repo, step)
    assert steps(repo) == []


def test_an_agent_that_missed_a_rule_is_connected(repo):
    converse(repo, 1, "A = 2")
    assert steps(repo) == []
    repo.rule("constants", paths="src/**")
    converse(repo, 2, "A = 3")
    (step,) = steps(repo)
    assert step["command"] == "recall connect claude"
    assert "1 rule arrived late or never" in step["evidence"]
    take(repo, step)
    assert "connect" not in [each["action"] for each in steps(repo)]


def test_a_proposal_waits_for_a_person(repo):
    repo.run("rule", "add", "no-sleep", "Never sleep.", "--propose", "--yes")
    (step,) = steps(repo)
    take(repo, step)
    assert steps(repo) == []


@pytest.mark.parametrize(
    ("heading", "on_topic", "is_suggested"),
    [("Migrations", 1, True), ("Migrations", 5, False), ("Code style", 1, False)],
)
def test_a_heavy_section_is_moved_if_few_commits_touch_its_topic(
    repo, heading, on_topic, is_suggested
):
    repo.write("AGENTS.md", f"{repo.read('AGENTS.md')}\n## {heading}\n\n{HEAVY}")
    repo.write("web/style/a.css")
    for number in range(10):
        repo.write(f"db/migrations/{number}.sql" if number < on_topic else f"src/{number}.py")
        repo.commit()
    assert titles(repo) == ([f'Move "{heading}"'] if is_suggested else [])
    for step in steps(repo):
        assert "1 of 11 commits" in step["evidence"]
        take(repo, step)
        assert "db/migrations/**" in repo.read(".agent-loop/rules/migrations.md")
        assert steps(repo) == []


def test_faults_come_first_and_do_not_crowd_the_rest_out(repo):
    for number in range(9):
        repo.write(f".claude/rules/{number}.md", f"---\npath: src/**\n---\nText {number}.\n")
    judge(repo, 1, MONEY, "broken")
    judge(repo, 2, MONEY, "harmful")
    judge(repo, 1, HISTORY, "irrelevant")
    assert titles(repo) == [
        *(f"Mend rules/{number}.md:2" for number in range(3)),
        'Give "Money" a check',
        'Mute "History"',
    ]
    text = repo.run("stats").out
    assert all(f"$ {step['command']}" in text for step in steps(repo))


def test_rules_that_cannot_be_read_are_an_error_and_no_empty_table(repo):
    repo.write(f"{LEARNING}/constraints/active/a.json", "{")
    result = repo.run("stats")
    assert (result.status, result.out) == (1, "")
    assert "a.json:1" in result.err


def test_a_file_that_was_irrelevant_as_a_whole_gets_one_comment_and_one_step(repo):
    for section in (MONEY, HISTORY):
        judge(repo, 1, section, "irrelevant", "Not for us")
    (comment,) = repo.run("stats", "--comments", "--json").json
    assert (comment["rule"], comment["text"]) == ("rule:AGENTS.md", "Not for us")
    (step,) = steps(repo)
    assert step["title"] == "Mute AGENTS.md"
    take(repo, step)
    assert steps(repo) == []
    assert re.findall(r"rule:\S+", repo.run("stats").out)[0].endswith("todo.md")


def test_a_heavy_section_that_two_files_have_gets_one_step_that_names_both(repo):
    for name in ("AGENTS.md", "GEMINI.md"):
        repo.write(name, f"# {name}\n\n## Own\n\nOnly in {name}.\n\n## Migrations\n\n{HEAVY}")
    for number in range(10):
        repo.write(f"src/{number}.py" if number else "db/migrations/0.sql")
        repo.commit()
    (step,) = steps(repo)
    assert step["evidence"].endswith("Take it out of GEMINI.md too.")
    moved = repo.run(*shlex.split(step["command"])[1:], "--yes")
    assert "stays in rule:GEMINI.md#migrations" in " ".join((moved.out + moved.err).split())

"""What is logged about a task as a whole, and the facts that are logged beside the verdicts."""

import json

import pytest

DRAFT = ".agent-loop/recall/T/recall-log.draft.json"
RULE = "rule:.agent-loop/rules/no-print.md"


def log(repo, *flags):
    return repo.run("log-outcome", "T", "--by", "me", "--commit", "abc", *flags)


@pytest.fixture
def task(repo):
    repo.guidance("first")
    repo.rule("no-print", "Never print.", forbid=r"print\(")
    repo.write("src/a.py", "A = 1\n")
    repo.commit()
    assert repo.run("compile", "--task", "T", "--file", "src/a.py").status == 0
    return repo


def test_flags_withhold_the_rest_and_judge_the_task(task):
    assert "untouched placeholder" in log(task, "--failed").err
    assert "--withhold is blank" in log(task, "--withhold", "  ").err
    assert "contradict" in log(task, "--failed", "--succeeded").err
    assert log(task, "--withhold", "No time", "--failed", "--missing-rule", "Use cents").status == 0
    [line] = task.history("task-outcomes.jsonl")
    assert (line["succeeded"], line["missing_rule"]) == (False, "Use cents")
    assert (line["withheld_reason"], line["recorded_by"]) == ("No time", "me")


def test_a_task_with_no_rows_is_closed_once(repo):
    repo.run("compile", "--task", "T", "--file", "src/a.py")
    assert log(repo).status == 0
    assert "already logged" in log(repo).err
    assert [line["succeeded"] for line in repo.history("task-outcomes.jsonl")] == [None]


def test_broken_guidance_is_not_used_with_a_field_of_ours(task):
    draft = task.json(DRAFT)
    draft["guidance_outcomes"][0] |= {"broken": True, "outcome": "irrelevant", "comment": "x"}
    task.write(DRAFT, draft)
    assert "a broken rule's outcome is not_used" in log(task).err
    draft["guidance_outcomes"][0]["outcome"] = "not_used"
    task.write(DRAFT, draft)
    assert log(task).status == 0
    [line] = task.history("outcomes.jsonl")
    assert (line["outcome"], line["applied"], line["broken"]) == ("not_used", False, True)


def test_a_secret_in_the_missing_rule_is_refused(task):
    refused = log(task, "--withhold", "No", "--missing-rule", "Use password=" + "Zq8vT2kk41")
    assert "looks like a secret" in refused.err and task.history("task-outcomes.jsonl") == []


def test_what_was_said_of_the_task_survives_a_recompile(task):
    task.write(DRAFT, task.json(DRAFT) | {"task_succeeded": True, "missing_rule": "Use cents"})
    task.run("compile", "--task", "T", "--file", "src/a.py", "--file", "src/b.py")
    assert (task.json(DRAFT)["task_succeeded"], task.json(DRAFT)["missing_rule"]) == (
        True,
        "Use cents",
    )


def test_a_rule_written_after_the_hand_off_is_not_logged_as_broken(task):
    task.write("src/a.py", "A = 1\nsleep(1)\n")
    task.rule("no-sleep", "Never sleep.", forbid="sleep")
    result = log(task, "--withhold", "No time", "--json").json
    [line] = task.history("observations.jsonl")
    assert (line["item_id"], line["check"], line["conversation"]) == (RULE, "held", None)
    assert result["observation_ids"] == [line["id"]] and line["id"] not in result["event_ids"]


def test_a_conversation_s_task_logs_its_facts_and_reviews_only_its_own_work(repo):
    def hook(name, **fields):
        event = {"session_id": "s1", "cwd": str(repo.root), "hook_event_name": name, **fields}
        assert repo.spawn("hook", "claude", input=json.dumps(event)).status == 0

    repo.rule("no-print", "Never print.", forbid=r"print\(", paths="src/**")
    repo.rule("tests", "Run the tests.", must_run="make test", paths="src/**")
    repo.write("src/a.py", "A = 1\n")
    repo.commit()
    hook("SessionStart")
    hook("UserPromptSubmit", prompt="Show the amount in src/a.py")
    change = {"file_path": str(repo.root / "src/a.py"), "old_string": "1", "new_string": "print(1)"}
    hook("PreToolUse", tool_name="Edit", tool_input=change)
    repo.write("src/a.py", "A = print(1)\n")
    hook("PostToolUse", tool_name="Edit", tool_input=change)
    repo.write("src/by_a_person.py", "print(2)\n")
    name = repo.run("activity", "--json").json["conversations"][0]["id"]

    review = repo.run("review", "blindspots", name, "--json").json
    assert [file["path"] for file in review["changed_files"]] == ["src/a.py"]
    broken = " ".join(f["message"] for f in review["findings"] if f["id"] == "rule_broken")
    assert "no-print" in broken and "Run the tests" in broken
    assert "only an observed conversation" not in " ".join(review["notes"])

    assert repo.run("log-outcome", name, "--by", "me", "--commit", "abc").status == 0
    lines = repo.history("observations.jsonl")
    facts = {(e["conversation"], e["agent"], e["delivered"], e["check"]) for e in lines}
    assert len(lines) == 2 and facts == {(name, "claude", "recall", "broken")}
    assert "amount" not in json.dumps(lines) and "make test" not in json.dumps(lines)

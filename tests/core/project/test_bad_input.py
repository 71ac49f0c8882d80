"""Files as people save them are read; broken ones are named, with the field and the mend."""

import json

import pytest

from recall.model.errors import InputError
from recall.project.reader import MAX_FILE
from support import LEARNING

RULE = f"{LEARNING}/proposals/approved/g.json"


def brief(repo, content, **task):
    repo.write("task.json", content)
    return repo.compile(request={"task_brief": "task.json"}, **task).briefing.task


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_unicode_encoding_is_read(repo, encoding):
    repo.write(RULE, '{\r\n"new": "Café"}'.encode(encoding))
    assert "Café" in repo.compile().system_md


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ('{\n"new": "x",\n}', r":\d: .*Remove the comma"),
        ('{\n// note\n"new": "x"}', ":2: .*no comments"),
        ("{'new': 'x'}", "double quotes"),
        ("```json\n{}\n```", "Markdown fence"),
        ('{"new": "x', "ends too early"),
        ("<<<<<<< HEAD\n{}", "merge conflict"),
        ('{"scope": ["src\\pay"]}', "backslash"),
        ('{"new": "a",\n"new": "b"}', ":2: .*given twice"),
        ('{"new": "NaN",\n"x": NaN}', ":2: holds NaN"),
        ("[]", "must be an object"),
        ('{"new": "x",\n"scope": "src"}', ":2: 'scope' must be a list"),
        ('{"tags": [1]}', r"'tags\[0\]' must be text"),
        ('{"target_type": "rule"}', "memory, skill, constraint or file"),
        ('{"schema_version": "2.0"}', 'must be "1.0"'),
        ('{\n"new": "Café"}'.encode("cp1252"), ":2: .*Save the file as UTF-8"),
        pytest.param('{"x":' + "[" * 100_000, "limit of 100", id="deep"),
    ],
)
def test_bad_guidance_is_an_error_that_names_its_file(repo, content, message):
    repo.write(RULE, content)
    with pytest.raises(InputError, match=message) as raised:
        repo.compile()
    assert raised.value.location.file == RULE


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"schema_version": None}, "'schema_version' is missing"),
        ({"scope": []}, "at least one entry"),
        ({"validation_commands": [" "]}, "must not be blank"),
        ({"engine": "two words"}, "one word"),
        ({"engine": "phpstan"}, "runs phpstan"),
    ],
)
def test_a_bad_constraint_is_an_error_even_out_of_scope(repo, fields, message):
    repo.constraint("c", **fields)
    with pytest.raises(InputError, match=message):
        repo.compile("web/a.ts")


def test_one_id_in_two_files_names_both(repo):
    repo.guidance("g")
    repo.guidance("g", "applied")
    with pytest.raises(InputError, match=r"applied/g\.json.*approved/g\.json"):
        repo.compile()


@pytest.mark.parametrize("tag", ["Money", "money.", "ｍｏｎｅｙ"])
def test_a_tag_that_misses_by_its_spelling_is_named(repo, tag):
    repo.guidance("g", scope=["web"], tags=["money"])
    hints = [each["hint"] for each in repo.compile(tags=(tag, "other")).diagnostics]
    assert hints == ["Did you mean 'money'?"]


def test_editors_leftovers_are_not_guidance(repo):
    for name in (".#g.json", "._g.json", "g.json~"):
        repo.write(f"{LEARNING}/proposals/approved/{name}", b"\0\1")
    assert repo.compile().bundle["evaluated_guidance"] == []


@pytest.mark.parametrize(
    ("name", "content", "code", "line"),
    [
        ("proposals/approved/g.json", '{\n"scpoe": ["src"]}', "near_miss_key", 2),
        ("proposals/retired/old.json", "\n{", "bad_proposal", 2),
        ("history/outcomes.jsonl", "{}\nnot json\n", "bad_history_line", 2),
        ("history/outcomes.jsonl", '{"x": "' + "a" * 2**20 + '"}\n{}\n', "bad_history_line", 1),
        ("history/outcomes.jsonl", '{"guidance_id":"x","outcome":"helpful"}', "deleted_rule", None),
        ("history/rejected-proposals.jsonl", "{}\n", "bad_history_line", 1),
    ],
    ids=range(6),
)
def test_a_broken_hint_is_a_diagnostic(repo, name, content, code, line):
    repo.write(f"{LEARNING}/{name}", content)
    found = [(d["code"], d["file"], d["line"]) for d in repo.compile().diagnostics]
    assert found == [(code, f"{LEARNING}/{name}", line)]


@pytest.mark.parametrize("name", [RULE, "MEMORY.md"])
def test_a_file_past_the_limit_is_refused(repo, name):
    with repo.write(name).open("wb") as file:
        file.truncate(MAX_FILE + 1)
    with pytest.raises(InputError, match=f"{name}: .*16 MiB"):
        repo.compile()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nbuget = 1", ":2: .*Did you mean budget"),
        ('budget = "8k"', "whole number"),
        ('agent = "vim"', "claude"),
        ("\nbudget = ", "not valid TOML"),
        ('document_manifests = "a.json"', "must be a list"),
        ('recipe_manifests = ["a.json"]', "a.json: no such file"),
    ],
)
def test_a_bad_setting_is_an_error(repo, text, message):
    repo.write(".agent-loop/recall.toml", text)
    with pytest.raises(InputError, match=message):
        repo.compile()


def test_a_brief_is_tidied_and_flags_add_to_it(repo):
    fields = {"task_id": " B-1 ", "goal": "Go", "scope": [" src ", "", 3, "src"], "status": "Open"}
    task = brief(repo, fields, tags=("money",))
    assert (task.id, task.description, task.status) == ("B-1", "Go", "Open")
    assert (task.files, task.scopes, task.tags) == (("src",), ("src",), ("money",))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"id": None}, "'id' is missing"),
        ({"files": "src"}, "must be a list"),
        ({"files": ["../x"]}, "outside the repository"),
        ({"revision": 0}, "at least 1"),
        ({"revision": True}, "whole number"),
        ({"acceptance_criteria": [" "]}, "must not be blank"),
        ({"operating_prompts": [{"id": "x", "arguments": {"a": 1.5}}]}, "arguments.a"),
    ],
)
def test_a_bad_brief_is_an_error(repo, fields, message):
    with pytest.raises(InputError, match=message):
        brief(repo, json.dumps({"id": "B-1", **fields}))

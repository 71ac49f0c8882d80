"""Saving a memory says so if no task is likely to select it."""

import shlex

import pytest

TASK = "Add a column to the orders table"


@pytest.fixture
def project(repo):
    repo.write("db/schema.sql")
    return repo


def is_selected(repo, *files, **task):
    decisions = repo.decisions(*files, **task)
    return any(each.selected for name, each in decisions.items() if name.startswith("memory:"))


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("'Always do this first'", "its words are too common"),
        ('"Don\'t answer in German"', "except one that uses words"),
        ("'Answer in German' --description 'For any task'", "words such as answer, german"),
        ("'Answer in German' --path 'dbb/**'", "No file is in dbb/** yet"),
    ],
)
def test_the_warning_gives_a_command_that_mends_it(project, flags, said):
    added = project.run("memory", "add", *shlex.split(flags))
    assert added.status == 0 and said in added.err
    assert not is_selected(project, "db/schema.sql", description=TASK)

    mended = project.run(*shlex.split(added.err.partition("For example: recall ")[2]))
    assert (mended.status, mended.err) == (0, "")
    assert is_selected(project, "db/schema.sql", description=TASK)


@pytest.mark.parametrize(
    ("flags", "files", "task"),
    [
        ("--path db", ["db/schema.sql"], {}),
        ("--path '**/*.sql'", ["db/schema.sql"], {}),
        ("--tag ops", [], {"tags": ("ops",)}),
        ("--description 'When a table gets a column'", [], {"description": TASK}),
    ],
)
def test_a_memory_that_a_task_selects_gets_no_warning(project, flags, files, task):
    assert project.run("memory", "add", "Ask first", *shlex.split(flags)).err == ""
    assert is_selected(project, *files, **task)

"""Indexed decisions as items."""

import subprocess
import sys

from recall.model.briefing import Reason

TESTING, STORAGE = "decision:agents/decisions/testing.md", "decision:agents/decisions/storage.md"


def test_matching_entries_come_in_and_the_rest_is_a_row_a_file(indexed):
    decisions = indexed.decisions(description="Fix the mock patches")
    ours = {name: d.selected for name, d in decisions.items() if name.startswith("decision:")}
    mocks = f"{TESTING}#how-to-apply-mock-patches"
    assert ours == {
        mocks: True,
        f"{TESTING}#when-fixtures-leak-state": True,
        TESTING: False,
        STORAGE: False,
    }
    assert "mock and patches" in decisions[mocks].why and decisions[mocks].item.kind.judged
    assert decisions[STORAGE].brief == "6 entries on other topics"


def test_commonplace_words_alone_bring_nothing(indexed):
    assert "Replace each slash" not in indexed.compile(description="Fix the file").system_md


def test_no_text_comes_twice(indexed):
    task = {"description": "Choose a seed for seeding the database"}
    assert indexed.compile(**task).system_md.count("Take 42.") == 1
    assert indexed.compile(description="Add factories").system_md.count("Take 42.") == 1
    assert indexed.compile(**task, pins=(TESTING,)).system_md.count("Take 42.") == 1
    indexed.write("CLAUDE.md", "Read @agents/decisions/testing.md first.\n")
    assert indexed.compile(**task).system_md.count("Take 42.") == 1


def test_an_indexed_record_comes_once_and_only_in_force(repo):
    record = "# Cents\n\nStatus: {}\n\n## Decision\n\n### When Storing Money\n\nUse integers.\n"
    repo.write("agents/memory-index.md", "## docs/adr/0001-a.md\n/when storing money\n")
    for status, times in (("accepted", 1), ("superseded by 2", 0)):
        repo.write("docs/adr/0001-a.md", record.format(status))
        assert repo.compile(description="Store money as cents").system_md.count("integers") == times


def test_any_entry_can_be_pinned_or_dropped(indexed):
    tapes, paths = f"{STORAGE}#when-rotating-backup-tapes", f"{STORAGE}#how-to-encode-file-paths"
    task = {"description": "Encode paths", "pins": (tapes,)}
    decisions = indexed.decisions(**task, drops=(paths, f"{TESTING}#when-choosing-a-seed"))
    assert decisions[tapes].pinned and decisions[paths].reason is Reason.DROPPED
    assert sum(name.startswith("decision:") for name in decisions) == 4


def test_what_the_budget_leaves_out_is_named(indexed):
    name = "agents/decisions/storage.md"
    indexed.write(name, indexed.read(name) + "More words. " * 3000)
    text = indexed.compile(description="Renew the insurance", budget=1500).system_md
    assert "More words" not in text and f"left out for length; read {name}:28" in text


def test_a_compile_without_an_index_loads_none_of_this(repo):
    script = (
        "import sys; from recall_workbench.cli import main; main(['brief', 'Round', '--no-code']);"
        "print([name for name in sys.modules if name.startswith('recall.sources.decisions.')])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=repo.root, capture_output=True)
    assert done.stdout.splitlines()[-1] == b"['recall.sources.decisions.source']"

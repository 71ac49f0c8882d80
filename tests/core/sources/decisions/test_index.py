"""Reading the index, checking it, and looking entries up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.project.reader import Reader
from recall.sources.decisions.model import outline
from recall.sources.decisions.reading import read_decisions

INDEX = "agents/memory-index.md"


def catalogue(repo):
    return read_decisions(Reader(repo.project))


def titles(repo, *arguments):
    return [each["title"] for each in repo.run(*arguments, "--json").json["loaded"]]


def append(repo, name, text):
    repo.write(name, repo.read(name) + text)


def test_entries_count_only_under_a_file_heading(indexed):
    found = catalogue(indexed)
    assert len(found.entries) == 10 and not found.diagnostics
    assert found.indexed == ("agents/decisions/testing.md", "agents/decisions/storage.md")
    append(
        indexed, INDEX, "```\n/when fenced\n```\n<!--\n/when hidden\n-->\n## Notes\n/when stray\n"
    )
    found = catalogue(indexed)
    assert len(found.entries) == 10
    assert "loses 1 entry" in found.diagnostics[0].message and len(found.diagnostics) == 1


@pytest.mark.parametrize("name", ["../../../outside.md", "{outside}", "link.md", ".git/x.md"])
def test_no_heading_leads_out_of_the_repository(indexed, name):
    outside = indexed.root.parent / "outside.md"
    outside.write_text("## When Outside\n\nPrivate.\n")
    indexed.write(".git/x.md", outside.read_text())
    (indexed.root / "agents/decisions/link.md").symlink_to(outside)
    append(indexed, INDEX, f"## {name.format(outside=outside)}\n/when outside\n")
    result = indexed.run("decisions", "--mode", "everything")
    assert "Private" not in result.out and "repository" in result.err
    assert indexed.run("when", f"..{name}").status == 1


def test_a_mistyped_operator_warns(indexed):
    append(indexed, INDEX, "/wehn twirling knobs\n/commit is a command\n")
    warning = f"Warning: {INDEX}:20: /wehn starts no entry. Did you mean /when?\n"
    assert indexed.run("decisions", "tapes").err == warning


def test_a_blank_trigger_warns(indexed):
    append(indexed, INDEX, "/when | only keywords\n")
    result = indexed.run("decisions", "tapes")
    assert result.status == 0 and f"{INDEX}:20: /when has no trigger" in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_read_the_same(indexed, encoding):
    before = indexed.run("decisions", "--mode", "deep", "mock patches")
    for name in (INDEX, "agents/decisions/testing.md"):
        indexed.write(name, indexed.read(name).replace("\n", "\r\n").encode(encoding))
    assert indexed.run("decisions", "--mode", "deep", "mock patches") == before


def test_a_section_ends_at_a_heading_of_its_level_outside_fences(indexed):
    text = indexed.run("how", "apply mock patches").out
    assert text.startswith("Source: agents/decisions/testing.md:5\n")
    assert text.endswith('patch("pkg.b.foo")\n```\n\nSee also `/when fixtures leak state`.\n')
    assert "Take 42." in indexed.run("when", "seeding the database").out


@given(st.lists(st.sampled_from(["# a", "## a", "### b", "```", "text", "", "#### ?"])))
def test_an_outline_loses_no_line_and_repeats_no_id(lines):
    file = outline("x.md", "\n".join(lines))
    assert list(filter(None, file.text().split("\n"))) == list(filter(None, lines))
    ids = [part.id for part in file.walk()]
    assert len(ids) == len(set(ids))


def test_with_no_exact_heading_the_only_one_with_the_words_in_order_is_taken(indexed):
    append(indexed, INDEX, "/when rotating tapes\n/when tapes rotating\n/how when\n")
    found = catalogue(indexed)
    assert found.entries[-1].section.title == "When Rotating Backup Tapes"
    unordered, ambiguous = (diagnostic.message for diagnostic in found.diagnostics)
    assert "fits no heading" in unordered and '"When Archiving Old Invoices"' in ambiguous


def test_the_doctor_checks_the_index(indexed):
    assert indexed.run("doctor", "--json").json["findings"] == []
    append(indexed, INDEX, "/when lost\n/when renewing insurance\n/when tapes\n## gone.md\n")
    append(indexed, INDEX, "## gone-too.md\n/when gone\n")
    append(indexed, "agents/decisions/storage.md", "## When Forgotten\n\nText.\n")
    indexed.write("agents/decisions/extra.md", "## When Extra\n")
    result = indexed.run("doctor", "--json")
    assert result.status == 1
    assert [(f["severity"], f["code"], f["line"]) for f in result.json["findings"]] == [
        ("error", "unresolved_entry", 20),
        ("error", "missing_decision_file", 24),
        ("warning", "duplicate_entry", 21),
        ("warning", "duplicate_entry", 22),
        ("warning", "missing_decision_file", 23),
        ("note", "unindexed_file", 1),
        ("note", "unindexed_heading", 31),
    ]


@pytest.mark.parametrize(
    "query",
    [
        ["how", "encode file paths"],
        ["how", "to encode file paths"],
        ["when", "How to Encode File Paths"],
        ["when", "/how encode file paths"],
        ["when", "encode file paths"],
        ["when", ".how to encode file paths"],
        ["how", "encode paths"],
        ["how", "encode", "paths"],
        ["how", "encoding pahts"],
    ],
)
def test_the_forms_of_a_query(indexed, query):
    assert titles(indexed, *query) == ["How to Encode File Paths"]


def test_an_exact_trigger_wins_and_then_the_operator(indexed):
    append(indexed, INDEX, "/how paths\n/when paths\n")
    append(indexed, "agents/decisions/storage.md", "## How to Paths\n## When Paths\n")
    assert titles(indexed, "when", "paths", "how paths") == ["When Paths", "How to Paths"]


def test_hits_print_once_even_if_other_queries_fail(indexed):
    queries = ["rotating tapes", "rotating backup tapes", "old paper vendor tapes", ".Doubles"]
    result = indexed.run("when", *queries, "..testing.md", "fixtures leak state")
    assert result.status == 1
    assert result.out.count("Old invoices") == result.out.count("Rebuild them") == 1
    miss, ambiguous = result.err.splitlines()
    assert miss.count('"when ') == 3
    assert "decisions/testing.md:3 and agents/decisions/storage.md:3" in ambiguous


def test_null_asks_nothing(indexed):
    result = indexed.run("when", "null")
    assert (result.status, result.out, result.err) == (0, "", "")


def test_secrets_are_masked(indexed):
    token = "ghp_" + "aB3dE5gH7j" * 3 + "kL9mN1"
    append(indexed, "agents/decisions/storage.md", f"Log in with {token}.\n")
    text = indexed.run("when", "renewing insurance").out
    assert "Log in with" in text and token not in text

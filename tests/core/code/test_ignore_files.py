import pytest

from recall.project.ignore_files import NAMES

PERSON = "loyalty tier of Ada Example\n"


@pytest.fixture
def repo(repo):
    repo.write("tiers.py", "LOYALTY_TIER = 1\n")
    repo.write("exports/members.csv", PERSON)
    return repo


def hits(repo):
    return {
        each["path"] for each in repo.run("search", "--json", "loyalty tier").json["candidates"]
    }


@pytest.mark.parametrize("name", NAMES)
def test_what_an_ignore_file_lists_is_not_searched(repo, name):
    assert "exports/members.csv" in hits(repo)
    repo.write(name, "exports/\n")
    assert hits(repo) == {"tiers.py"}
    repo.write(name, "# Nothing\n")
    assert "exports/members.csv" in hits(repo)


@pytest.mark.parametrize(
    ("files", "is_hidden"),
    [
        ({".aiignore": b"\xef\xbb\xbf*.csv \r\n"}, True),
        ({".aiignore": "*.csv\n".encode("utf-16")}, True),
        ({".aiignore": "*.csv\n!members.csv\n"}, False),
        ({".aiignore": "*.csv\n", ".cursorignore": "!members.csv\n"}, True),
        ({".aiignore": "/members.csv\n"}, False),
        ({"exports/.aiignore": "/members.csv\n"}, True),
        ({"other/.aiignore": "*.csv\n"}, False),
        ({"exports/.aiexclude": ""}, True),
        ({"exports/.aiignore": ""}, False),
        ({"exports/.aiignore": "#" * 2**21}, True),
        ({".aiignore": "*.csv\n", ".gitignore": ".aiignore\n"}, True),
    ],
)
def test_patterns_are_read_as_git_reads_them(repo, files, is_hidden):
    for name, content in files.items():
        repo.write(name, content)
    assert ("exports/members.csv" not in hits(repo)) == is_hidden


def test_a_bad_line_is_named_and_the_others_hold(repo):
    repo.write(".cursorignore", "[z-a]\nexports/\n!\n")
    result = repo.run("brief", "loyalty tier", "exports/members.csv")
    assert "Ada" not in result.out
    assert ".cursorignore:1" in result.err
    assert ".cursorignore:3" in result.err


@pytest.mark.parametrize("ignored_by_git", ["", "exports/\n"])
def test_neither_a_task_file_nor_a_pin_shows_it_but_its_rules_apply(repo, ignored_by_git):
    repo.write(".cursorignore", "exports/\n")
    repo.write(".gitignore", ignored_by_git)
    repo.rule("exports", "Exports are sorted.", paths="exports/**")
    text = repo.run("brief", "Sort", "exports/members.csv", "--pin", "code:exports/members.csv").out
    assert "Ada" not in text
    assert "kept from agents by an ignore file" in text
    assert "Exports are sorted." in text


def test_a_review_prompt_does_not_quote_it(repo):
    repo.write(".cursorignore", "exports/\n")
    repo.commit()
    repo.run("brief", "Tiers", "tiers.py", "--task", "T")
    repo.write("exports/members.csv", "Grace Example\n")
    repo.write("tiers.py", "LOYALTY_TIER = 2\n")
    repo.run("review", "code", "T")
    (prompt,) = repo.root.glob(".agent-loop/**/*.code.prompt.md")
    assert "LOYALTY_TIER = 2" in prompt.read_text()
    assert "Example" not in prompt.read_text()


def test_no_link_import_task_file_or_violation_gets_it_out(repo):
    repo.write(".cursorignore", "exports/\n")
    repo.write("AGENTS.md", "See @exports/members.csv\n")
    repo.rule("names", forbid="Example", level="error")
    (repo.root / "link").symlink_to("exports")
    repo.commit()
    flags = ("--pin", "code:link/members.csv", "--task", "T")
    result = repo.run("brief", "Tiers", "exports/members.csv", *flags)
    assert "Ada" not in result.out and ".cursorignore keeps it from agents" in result.err
    repo.write("exports/members.csv", f"{PERSON}Grace Example\n")
    repo.run("review", "code", "T")
    (prompt,) = repo.root.glob(".agent-loop/**/*.code.prompt.md")
    for text in (prompt.read_text(), repo.run("check").out):
        assert "exports/members.csv:2" in text and "Grace" not in text and "Ada" not in text

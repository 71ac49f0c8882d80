"""Reading rule files as people write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.model.errors import Blocked
from recall.model.scope import covered_files, scope_covers
from recall.sources.rules.rule_file import KEYS, parse_rule_file
from recall.sources.rules.scopes import path_patterns, scope_of
from support import RULES, needs_ast_grep

FILE = f"{RULES}/r.md"
CLEAN = "---\npaths: ['*.ts']\nlevel: error\nforbid: 'log\\('\n---\nNo logs.\n"
NAMES = ["a.py", "src/a.py", "src/db/m.sql", "src/test/a.py", "web/src/a.py", "app/[id]/p.tsx"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "\n" + CLEAN.replace("---\n", "--- \n"),
        CLEAN.replace("['*.ts']", "*.ts"),
        CLEAN.replace("['*.ts']", "[*.tsx, **/*.ts]  # the app"),
        CLEAN.replace("['*.ts']", "\n  - *.ts\n  - '!*.d.ts'"),
        CLEAN.replace("['*.ts']", "lib/**, src/*.{ts,tsx}"),
        CLEAN.replace("error", "Error"),
        CLEAN.replace("'log\\('", "|\n  log\\("),
        CLEAN.replace("level", "schema_version: 1.0\nlevel"),
    ],
)
def test_each_spelling_gives_the_same_rule(repo, content):
    repo.write(FILE, content)
    repo.write("src/a.ts", "log(1)\n")
    repo.write("src/a.py", "log(1)\n")
    report = repo.check()
    [found] = report["violations"]
    assert (found["file"], found["level"], found["message"]) == ("src/a.ts", "error", "No logs.")
    assert report["diagnostics"] == []


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, NAMES),
        ({"paths": "*.py", "except_": "test"}, ["a.py", "src/a.py", "web/src/a.py"]),
        ({"paths": "/a.py"}, ["a.py"]),
        ({"paths": "src/*"}, ["src/a.py"]),
        ({"paths": "src/db"}, ["src/db/m.sql"]),
        ({"paths": "./src/db/"}, ["src/db/m.sql"]),
        ({"paths": "app/[id]"}, ["app/[id]/p.tsx"]),
        ({"paths": ["!src/**", "!*.tsx"]}, ["a.py", "web/src/a.py"]),
    ],
)
def test_what_paths_cover_in_a_check_and_in_a_briefing(repo, keys, expected):
    repo.rule("r", forbid="x", **keys)
    for name in NAMES:
        repo.write(name, "x\n")
    assert [file for file, _ in repo.violations()] == sorted(expected)
    assert [n for n in NAMES if repo.decisions(n)[f"rule:{FILE}"].selected] == expected


GLOBS = st.lists(st.sampled_from(["*", "**", "src", "a.py", "/", "[id]", "{a,m}", "?", ".py", "!"]))


@given(st.lists(GLOBS.map("".join).filter(bool), max_size=3))
def test_covering_many_files_agrees_with_covering_each(globs):
    scope = scope_of(FILE, path_patterns([(each, 1) for each in globs], FILE, []), (), ())
    assert covered_files(scope, NAMES) == [name for name in NAMES if scope_covers(scope, name)]


@pytest.mark.parametrize(
    ("keys", "line", "words"),
    [
        ("forbid: '('", 3, "missing ). Put a backslash"),
        ("forbid:\n  - a\n  - (?<!b)c", 5, "no lookaround"),
        ('forbid: "\\bfloat"', 3, "Use single quotes"),
        ('forbid: "a\\.b"', 3, "Use single quotes"),
        ("forbid: ‘a’", 3, "curly quotes"),
        ("forbid: 'a\\nb'", 3, "one at a time"),
        ("forbid: #TODO", 3, "lacks a value"),
        ("forbid: a\nforbid: b", 4, "given twice"),
        ("forbid: !important", 3, "single quotes"),
        ("forbid: {a: b}", 3, "must be text"),
        ("forbids: a", 3, "Did you mean forbid?"),
        ("globs: '*.py'", 3, "Did you mean paths?"),
        ("description: Why", 3, "below the second ---"),
        ("paths: []", 3, "lacks a value"),
        ("paths: 'src/[a'", 3, "never closed"),
        ("protect: src/**", 3, "true or false"),
        ("examples: [a]", 3, "only bad and good"),
        ("schema_version: '2.0'", 3, "upgrade recall"),
        ("enforces: rule:AGENTS.md#monye", 3, "Did you mean rule:AGENTS.md#money?"),
        ("enforces: rule:.agent-loop/rules/r.md", 3, "no rule has that id"),
        ("forbid_code: print($$$", 3, "not closed"),
        ("forbid_code: {pattern: a, inside: {kind: b, stopby: end}}", 3, "Did you mean stopBy?"),
        ("forbid_code: [[rule]]", 3, "no rule object"),
        ("forbid_code: sleep(25978$)", 3, "single quotes"),
        ("forbid_code: sleep(...)", 3, "Write $$$"),
        ("forbid_code: sleep($x)\npaths: a.py", 3, "capitals"),
        ("forbid_code: $_GET[$X]", 3, "takes for a wildcard"),
        ("forbid: [0-9]", 3, "as a list"),
        ("max_lines: many", 3, "whole number"),
        ("change_with: ','", 3, "is blank"),
        ("paths: “a.py”", 3, "curly quotes"),
        ("paths: src\\b.py", 3, "Write / between"),
        ("paths: '*.py *.ts'", 3, "Put a comma"),
        ("forbid_code: {all: a}", 3, "no list"),
        pytest.param("forbid_code: {kind: cal}", 3, "cal", marks=needs_ast_grep),
    ],
)
def test_a_fault_blocks_an_error_rule_and_is_a_diagnostic_of_a_warning(repo, keys, line, words):
    repo.write("AGENTS.md", "# Money\n\nCents.\n")
    repo.write("a.py", "a\n")
    repo.write(FILE, f"---\nlevel: error\n{keys}\n---\nText.\n")
    with pytest.raises(Blocked, match=f"{FILE}:{line}: ") as block:
        repo.compile("elsewhere.txt")
    assert words in str(block.value) and repo.check()["failed"]
    assert f"{FILE}:{line}: error" in repo.run("doctor").out

    repo.write(FILE, f"---\nlevel: warning\n{keys}\n---\nText.\n")
    assert [each.code for each in repo.compile("a.py").briefing.diagnostics] == ["bad_rule"]
    report = repo.check()
    assert not report["failed"] and report["diagnostics"][0]["line"] == line
    assert "held" not in [rule["status"] for rule in report["rules"]]


@pytest.mark.parametrize(
    "content",
    [
        "---\nlevel: eror\n---\n",
        "---\nlevle: error\n---\n",
        "---\nseverity: error\n---\n",
        "---\nlevel:\n---\n",
        "---\nlevel: warning\nlevel: error\n---\n",
        "---\npaths: *.py\nlevel error\n---\n",
        "---\nlevel:error\n---\n",
        "---\nforbid: [\n---\n",
        "---\nlevel: error\nText.\n",
        "# Title\n\n---\nlevel: error\n---\n",
        "```markdown\n---\nlevel: error\n---\n```\n",
        b"---\nlevel: error\n---\ncaf\xe9\n",
        pytest.param("x" * 2**21, id="too large"),
    ],
)
def test_a_file_whose_level_cannot_be_read_blocks(repo, content):
    repo.write(FILE, content)
    with pytest.raises(Blocked, match=FILE):
        repo.compile()
    assert repo.check()["failed"]


def test_prose_alone_is_a_rule_and_a_readme_is_none(repo):
    repo.write(f"{RULES}/team/r.md", "Be brief.\n\n```yaml\nlevel: 3\n```\n<!-- for people -->\n")
    repo.write(f"{RULES}/README.md", "About this folder.\n")
    repo.write(f"{RULES}/other.mdc", CLEAN)
    rendering = repo.compile()
    assert "Be brief." in rendering.system_md
    assert "About this" not in rendering.system_md and "for people" not in rendering.system_md
    assert [each.location.file for each in rendering.briefing.diagnostics] == [f"{RULES}/other.mdc"]


PIECES = st.sampled_from(
    [*KEYS, ": ", "\n", "  ", "- ", "[", "]", "{", "}", "'", "*", "a", "bad", "all"]
)


@given(st.lists(PIECES, max_size=25).map("".join))
def test_no_front_matter_raises(head):
    file = parse_rule_file(FILE, f"---\n{head}\n---\nText.")
    assert file.level is not None or file.problems


def test_an_edit_is_seen_through_the_cache(web):
    web.write("src/c.ts", "debugger\n")
    assert web.violations() == []
    web.rule("logging", paths="src/**", forbid="debugger")
    assert web.violations() == [("src/c.ts", 1)]


@needs_ast_grep
def test_doctor_tries_the_examples_and_the_paths(repo):
    repo.write("a.go", "package a\n")
    examples = {"bad": ["fmt.Println(1)", "fmt.Print(1)"], "good": ["// fmt.Println(1)"]}
    repo.rule("code", paths="*.go", forbid_code="fmt.Println($$$)", examples=examples)
    repo.rule("command", forbid_command="^npm", examples={"bad": "npm i", "good": "npmx"})
    repo.rule("dead", "", paths="lib/**", protect=True, examples={"bad": "x"})
    repo.write(".agent-loop/recall.toml", '[[mute]]\nid = "rule:gone.md"\nwhy = "x"\n')
    repo.write(".gitignore", "dead.md\n")
    repo.write("api/.agent-loop/rules/lost.md", "Text.\n")
    found = [
        (f["code"], f["file"].split("/")[-1]) for f in repo.run("doctor", "--json").json["findings"]
    ]
    assert sorted(found) == [
        ("dead_pattern", "dead.md"),
        ("empty_rule", "dead.md"),
        ("failed_example", "code.md"),
        ("failed_example", "command.md"),
        ("ignored_rule", "dead.md"),
        ("misplaced_rules", "rules"),
        ("stale_mute", "recall.toml"),
        ("untried_example", "dead.md"),
    ]


def test_doctor_finds_a_mute_for_paths_that_do_not_exist(repo):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.run("rule", "mute", "rule:AGENTS.md", "--paths", "srcc/x", "--why", "No", "--yes")
    assert "the mute of rule:AGENTS.md is for srcc/x, which matches no" in repo.run("doctor").out

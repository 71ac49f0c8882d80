"""`@path` imports, and what an agent loads by itself."""

import pytest

from recall.model.briefing import Reason
from recall.model.errors import Location
from support import Repo


def given(repo, *files, **task):
    return [d.item.source.file for d in repo.compile(*files, **task).briefing.selected()]


def test_punctuation_is_trimmed_and_code_is_left_alone(repo):
    text = "Follow @style.md, always.\n```py\n@pytest.fixture\n@no.md\n```\n` @no.md` @types/node"
    repo.write("CLAUDE.md", text)
    repo.write("style.md", "Style.")
    repo.write("no.md", "No.")
    assert given(repo) == ["CLAUDE.md", "style.md"]
    assert repo.decisions()["rule:style.md"].item.provenance == "imported by CLAUDE.md:1"
    assert repo.compile().briefing.diagnostics == ()


def test_an_import_has_the_scope_of_each_importer(repo):
    repo.write("web/AGENTS.md", "See @../notes.md")
    repo.write(".claude/rules/db.md", "---\npaths: db/**\n---\nSee @../../notes.md")
    repo.write(".cursorrules", "Stays text: @notes.md")
    repo.write("notes.md", "Notes.")
    assert ["notes.md" in given(repo, f"{top}/x") for top in ("web", "db", "api")] == [1, 1, 0]


def test_one_active_route_is_enough(repo):
    repo.write("AGENTS.md", "Replaced. @more.md")
    repo.write("AGENTS.override.md", "Override.")
    repo.write("more.md", "More.")
    assert given(repo) == ["AGENTS.override.md"]
    repo.write("CLAUDE.md", "@AGENTS.md\n")
    assert given(repo) == ["AGENTS.override.md", "AGENTS.md", "more.md"]


def test_a_file_of_another_type_is_given_as_it_is(repo):
    repo.write("CLAUDE.md", "See @ci.yml")
    repo.write("ci.yml", text := "---\n# a\nb: c\n---\n# d\ne: f")
    assert repo.decisions()["rule:ci.yml"].content == text


def test_five_hops_are_followed_and_claude_follows_four_by_itself(repo):
    repo.write("CLAUDE.md", "Start @1.md")
    for hop in range(1, 7):
        repo.write(f"{hop}.md", f"Hop @{hop + 1}.md @CLAUDE.md")
    assert given(repo)[1:] == ["1.md", "2.md", "3.md", "4.md", "5.md"]
    assert given(repo, agent="claude") == ["5.md"]
    assert [d.code for d in repo.compile().briefing.diagnostics] == ["deep_import"]


@pytest.mark.parametrize("ignorer", [".gitignore", "conf/.gitignore", ".git/info/exclude"])
def test_nothing_private_is_imported(repo, ignorer):
    outside = repo.write("../outside.md", "Outside.").resolve()
    repo.write(ignorer, "keys.md\n")
    repo.write("conf/keys.md", "Private.")
    repo.write("by-text.md", "conf/keys.md")
    (repo.root / "by-link.md").symlink_to("conf/keys.md")
    imports = f"@conf/keys.md @by-text.md @by-link.md @../outside.md @{outside} @.git/config"
    repo.write("CLAUDE.md", f"See {imports}")
    assert given(repo) == ["CLAUDE.md"]


def test_a_repository_within_decides_what_of_it_is_private(repo):
    inner = Repo.create(repo.root / "plugin")
    inner.write(".gitignore", "keys.md\n")
    inner.write("keys.md", "Private.")
    inner.write("rules.md", "Public.")
    repo.write("CLAUDE.md", "See @plugin/keys.md @plugin/rules.md")
    assert given(repo) == ["CLAUDE.md", "plugin/rules.md"]


def test_a_dead_import_has_its_line_unless_git_ignores_the_file(repo):
    repo.write(".gitignore", "mine.md\n")
    repo.write("CLAUDE.md", "<!-- a -->\n@mine.md @~/home.md\n@docs/gone.md")
    [diagnostic] = repo.compile().briefing.diagnostics
    assert (diagnostic.code, diagnostic.location) == ("dead_import", Location("CLAUDE.md", 3))


@pytest.mark.parametrize(
    ("agent", "loaded"),
    [
        ("claude", {"CLAUDE.md", "AGENTS.md", "style.md", ".claude/rules/all.md"}),
        ("codex", {"AGENTS.md"}),
        ("cursor", {"AGENTS.md", ".cursor/rules/all.mdc"}),
        ("gemini", set()),
    ],
)
def test_only_what_an_agent_loads_at_start_is_left_out(repo, agent, loaded):
    repo.write("AGENTS.md", "See @style.md")
    repo.write("style.md", "Style.")
    repo.write("CLAUDE.md", "See @AGENTS.md")
    repo.write("src/CLAUDE.md", "Nested.")
    repo.write(".claude/rules/all.md", "All.")
    repo.write(".claude/rules/src.md", "---\npaths: src/**\n---\nSource.")
    repo.write(".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\nCursor.")
    decisions = repo.decisions("src/a.py", agent=agent).values()
    assert {d.item.source.file for d in decisions if not d.selected} == loaded
    assert all(d.selected or d.reason is Reason.LOADED_BY_AGENT for d in decisions)


def test_an_agent_follows_a_symlink_but_not_a_path_in_a_file(repo):
    repo.write("AGENTS.md", "One text.")
    repo.write("GEMINI.md", "AGENTS.md")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert given(repo, agent="claude") == []
    assert given(repo, agent="gemini") == ["AGENTS.md"]


def test_a_file_that_codex_would_cut_short_is_given(repo):
    repo.write("AGENTS.md", "Something. " * 3100)
    repo.write(".agent-loop/recall.toml", "always_on = 10000\n")
    assert given(repo, agent="codex") == ["AGENTS.md"]

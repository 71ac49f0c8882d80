import io
import os
import tomllib

import pytest

import recall
from recall.conversations.hosts import HOSTS
from recall_workbench.agents.connect import skill

SKILL = ".agents/skills/recall/SKILL.md"
SERVERS = """\
// Shared with the team.
{
    "%s": {
        /* slow */ "docs": {"command": "docs-server", "args": ["http://docs"]}, // keep
    },
    "theme": "é"
}"""
HOOKS = """\
{
\t"version": 1,
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{"matcher": "startup", "hooks": [{"type": "command", "command": "./hello"}]}
\t\t]
\t}
}
"""
CONFIG = """\
model = 'large'  # the usual

[mcp_servers.docs]
command   = "docs-server"

# The strict one.
[profiles.ci]
sandbox = "read-only"
"""


def files(repo):
    paths = (path for path in repo.root.rglob("*") if ".git" not in path.parts)
    return {p.relative_to(repo.root).as_posix(): p.is_file() and p.read_bytes() for p in paths}


def connect(repo, *arguments):
    result = repo.run("connect", *arguments, "--yes")
    assert result.status == 0, result.err
    return result


def test_claude_gets_the_server_the_hooks_and_the_skill(repo):
    connect(repo, "claude")
    server = {"type": "stdio", "command": "recall", "args": ["mcp"]}
    assert repo.json(".mcp.json") == {"mcpServers": {"recall": server}}
    group = [{"hooks": [{"type": "command", "command": "recall hook claude", "timeout": 20}]}]
    hooks = {"SessionStart": group, "UserPromptSubmit": group}
    assert repo.json(".claude/settings.json") == {"hooks": hooks}
    bundled = recall.bundled_skill().read_text("utf-8")
    assert repo.read(".claude/skills/recall/SKILL.md").startswith(bundled)


def test_the_other_hosts_get_their_own_formats(repo):
    for name in ("codex", "gemini", "cursor", "vscode"):
        connect(repo, name)
    server = {"command": "recall", "args": ["mcp"]}
    assert tomllib.loads(repo.read(".codex/config.toml")) == {"mcp_servers": {"recall": server}}
    assert list(repo.json(".codex/hooks.json")["hooks"]) == ["SessionStart", "UserPromptSubmit"]
    gemini = repo.json(".gemini/settings.json")
    assert gemini["mcpServers"] == {"recall": server}
    assert gemini["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 20_000
    start = [{"command": "recall hook cursor", "timeout": 20}]
    assert repo.json(".cursor/hooks.json") == {"version": 1, "hooks": {"sessionStart": start}}
    assert repo.json(".cursor/mcp.json")["mcpServers"]["recall"]["args"][-1] == "${workspaceFolder}"
    assert repo.json(".vscode/mcp.json") == {"servers": {"recall": {"type": "stdio", **server}}}
    assert not any(os.fsencode(repo.root) in data for data in files(repo).values() if data)


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize("form", ["absent", "plain", "windows", "unended"])
def test_twice_is_once_and_remove_restores_every_byte(repo, name, form):
    host = HOSTS[name]
    texts = {host.hooks.file: HOOKS} if host.hooks else {}
    texts[host.servers_file] = CONFIG if name == "codex" else SERVERS % host.servers_key
    for file, text in () if form == "absent" else texts.items():
        windows = "\ufeff" + text.replace("\n", "\r\n")
        repo.write(file, {"plain": text, "windows": windows, "unended": text.rstrip()}[form])
    before = files(repo)
    connect(repo, name)
    connected = files(repo)
    assert all(b"recall" in connected[file] for file in texts)
    if form == "windows":
        assert all(connected[f].count(b"\n") == connected[f].count(b"\r\n") for f in texts)
    assert "already connected" in connect(repo, name).err
    assert files(repo) == connected
    connect(repo, name, "--remove")
    assert files(repo) == before
    assert "not connected" in connect(repo, name, "--remove").err


@pytest.mark.parametrize(("answer", "agreed"), [("y\n", True), ("\n", False), ("", False)])
def test_it_shows_the_change_and_asks(repo, monkeypatch, answer, agreed):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    result = repo.run("connect", "vscode")
    assert "Create .vscode/mcp.json" in result.out
    assert '+      "command": "recall",' in result.out
    assert (result.status == 0) is bool(files(repo)) is agreed


def test_json_without_yes_only_reports(repo):
    report = repo.run("connect", "vscode", "--json").json
    assert [change["path"] for change in report["changes"]] == [".vscode/mcp.json", SKILL]
    assert not report["applied"]
    assert not files(repo)


@pytest.mark.parametrize(
    ("name", "file", "content", "message"),
    [
        ("claude", ".claude/settings.json", '{\n"hooks": {', "settings.json:2: not valid JSON"),
        ("claude", ".claude/settings.json", '{"hooks": []}', "'hooks' is not an object"),
        ("claude", ".mcp.json", "[]", "not a JSON object"),
        ("claude", ".mcp.json", "{}".encode("utf-16"), "is not UTF-8"),
        ("claude", ".mcp.json", '{"mcpServers": {"recall": {"command": "x"}}}', "already has"),
        ("codex", ".codex/config.toml", "a = 1\n[b\n", "config.toml:2: not valid TOML"),
        ("codex", ".codex/config.toml", "mcp_servers = 3", "not a table"),
    ],
)
def test_a_file_that_cannot_be_used_stops_all_changes(repo, name, file, content, message):
    repo.write(file, content)
    before = files(repo)
    result = repo.run("connect", name, "--yes")
    assert result.status == 1
    assert message in result.err
    assert files(repo) == before


def test_adapted_entries_count_as_ours_and_their_neighbours_stay(repo):
    server = {"command": "uv", "args": ["run", "recall", "mcp"]}
    ours, theirs = (
        {"command": "uv run recall hook claude"},
        {"command": "./total-recall hook claude"},
    )
    repo.write(".mcp.json", {"mcpServers": {"recall": server}})
    repo.write(".claude/settings.json", {"hooks": {"SessionStart": [{"hooks": [ours, theirs]}]}})
    connect(repo, "claude")
    assert repo.json(".mcp.json")["mcpServers"]["recall"] == server
    assert len(repo.json(".claude/settings.json")["hooks"]["SessionStart"]) == 1
    connect(repo, "claude", "--remove")
    assert repo.json(".claude/settings.json") == {"hooks": {"SessionStart": [{"hooks": [theirs]}]}}


def test_what_was_written_below_our_table_survives_its_removal(repo):
    connect(repo, "codex")
    more = '\n[mcp_servers.recall.env]\nA = "b"\n\n# Mine.\n[tools]\nweb = true\n'
    repo.write(".codex/config.toml", repo.read(".codex/config.toml") + more)
    connect(repo, "codex", "--remove")
    assert repo.read(".codex/config.toml").strip() == "# Mine.\n[tools]\nweb = true"


@pytest.mark.parametrize("text", ['mcp_servers = {a = {command = "a"}}\n', "mcp_servers.a.b = 1\n"])
def test_servers_that_are_not_written_as_tables(repo, text):
    repo.write(".codex/config.toml", text)
    connect(repo, "codex")
    assert list(tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]) == ["a", "recall"]
    connect(repo, "codex", "--remove")
    assert tomllib.loads(repo.read(".codex/config.toml")) == tomllib.loads(text)


def test_a_shared_skill_goes_with_its_last_host(repo):
    connect(repo, "codex")
    connect(repo, "cursor")
    assert "Cursor may use it too" in connect(repo, "codex", "--remove").err
    assert SKILL in files(repo)
    connect(repo, "cursor", "--remove")
    assert not files(repo)


def test_an_older_skill_is_updated_and_an_edited_one_is_kept(repo):
    repo.write(SKILL, skill._stamped("An older text.\n"))
    connect(repo, "vscode")
    assert repo.read(SKILL) == skill.installed_skill()
    edited = repo.write(SKILL, repo.read(SKILL).replace("# Working", "# Our way")).read_bytes()
    assert "has been edited" in connect(repo, "vscode").err
    connect(repo, "vscode", "--remove")
    assert files(repo)[SKILL] == edited


@pytest.mark.skipif(os.name == "nt", reason="needs links and permissions")
def test_links_and_permissions_stay_and_no_link_leads_out(repo, tmp_path):
    shared = repo.write("shared.json", '{"mcpServers": {"a": {}}}')
    shared.chmod(0o600)
    (repo.root / ".mcp.json").symlink_to("shared.json")
    connect(repo, "claude")
    assert "recall" in repo.json("shared.json")["mcpServers"]
    assert shared.stat().st_mode & 0o777 == 0o600
    (outside := tmp_path / "outside").mkdir()
    (repo.root / ".vscode").symlink_to(outside)
    assert "leads outside" in repo.run("connect", "vscode", "--yes").err
    assert not os.listdir(outside)


def test_a_neighbours_key_is_not_shown_in_the_change(repo):
    key = "ghp_" + "a1B2" * 9
    repo.write(".mcp.json", f'{{"mcpServers": {{"a": {{"env": {{"TOKEN": "{key}"}}}}}}}}')
    assert key not in connect(repo, "claude").out
    assert key in repo.read(".mcp.json")


def test_an_unknown_agent_gets_a_suggestion(repo):
    assert "Did you mean claude?" in repo.run("connect", "claud").err

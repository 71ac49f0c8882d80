"""What `recall doctor` says of each connection."""

import json
import os
import shlex
import shutil
import sysconfig
from pathlib import Path

import pytest

from recall.conversations.hosts import HOSTS
from support import CHECKOUT, RECALL, Repo

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs executable scripts")

RELEASED = json.loads((CHECKOUT / "tests/release/d2024ad/connect.json").read_bytes())
# What Codex 0.177.3 gives as the hashes of these two hooks.
STOP_HASH = "sha256:5df5a6143764e80cab05088139425905a1a2ad768831e48df82f1ce35bc8e244"
PRE_TOOL_HASH = "sha256:8c608fad418181d025c1ed1625865a566ad37f14a1b86e095b14c89677b9e5ab"
HASHED_FIELDS = ("hook_event_name", "session_id", "cwd", "tool_name", "tool_input", "tool_use_id")


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on the PATH. It has git, recall and every host."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    (folder / "recall").symlink_to(Path(sysconfig.get_path("scripts"), "recall"))
    for host in HOSTS.values():
        (folder / host.programs[0]).touch(0o755)
    monkeypatch.setenv("PATH", str(folder))
    for name in [n for n in os.environ if n.startswith(("CLAUDE", "CODEX", "GEMINI", "OPENCODE"))]:
        monkeypatch.delenv(name)
    return folder


@pytest.fixture
def home(own_home):
    return Repo(own_home)


def script(path, command):
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


def connect(repo, name):
    assert repo.run("connect", name, "--yes").status == 0


def check(repo, name):
    """The status of one check of the only connection, and its reasons."""
    [connection] = repo.run("doctor", "--json").json["connections"]
    return connection["checks"][name]["status"], " ".join(connection["checks"][name]["reasons"])


def test_without_a_connection_nothing_is_said(repo):
    repo.write(".claude/settings.json", "{ broken")
    repo.write("AGENTS.md", "Keep diffs small.")
    assert repo.run("doctor").out == "No faults found.\n"
    assert repo.run("doctor", "--json").json["connections"] == []


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_that_is_not_installed_is_not_checked(repo, programs, name):
    connect(repo, name)
    for program in (HOSTS[name].programs[0], "recall"):
        (programs / program).unlink()
    result = repo.run("doctor", "--json")
    [connection] = result.json["connections"]
    assert (result.status, result.json["findings"]) == (0, [])
    assert (connection["installed"], connection["status"]) == (False, "not_checked")
    assert connection["checks"]["entries"]["status"] == "ok"
    assert "approvals  not checked: " in repo.run("doctor").out


def test_what_the_release_wrote_is_out_of_date(repo):
    for name, text in RELEASED["claude alone"]["after"].items():
        repo.write(name, text)
    result = repo.run("doctor")
    assert result.status == 0
    assert ".claude/settings.json: warning: recall's entries for Claude Code are out" in result.out
    assert "Run `recall connect claude`." in result.out
    connect(repo, "claude")
    assert check(repo, "entries") == ("ok", "")


def test_broken_settings_are_a_finding(repo):
    connect(repo, "gemini")
    repo.write(".gemini/settings.json", repo.read(".gemini/settings.json")[:-9])
    [finding] = repo.run("doctor", "--json").json["findings"]
    assert finding["file"] == ".gemini/settings.json"
    assert "not valid JSON" in finding["message"]
    assert check(repo, "approvals")[0] == "not_checked"


def test_a_missing_program_is_an_error(repo, programs):
    connect(repo, "opencode")
    assert repo.run("doctor", "--json").json["connections"][0]["status"] == "ok"
    (programs / "recall").unlink()
    result = repo.run("doctor")
    assert result.status == 1
    assert "which is not on the PATH [connection_program]" in result.out


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_another_installation_of_this_version_passes(repo, programs, name):
    connect(repo, name)
    script(programs / "recall", f'exec {shlex.join(RECALL)} "$@"')
    assert check(repo, "program") == ("ok", "")


def test_an_older_program_is_named_with_the_events_that_it_lacks(repo, programs):
    connect(repo, "claude")
    changes = [{"diff": text} for text in RELEASED["claude alone"]["after"].values()]
    script(programs / "recall", f"printf %s {shlex.quote(json.dumps({'changes': changes}))}")
    status, reason = check(repo, "program")
    assert (status, "PreToolUse" in reason, "SessionStart" in reason) == ("fault", True, False)


@pytest.mark.parametrize("command", ["./tools/recall", "recall"])
def test_no_program_of_the_repository_is_run(repo, monkeypatch, tmp_path, command):
    script(repo.root / "tools/recall", f": > {shlex.quote(str(tmp_path / 'ran'))}")
    monkeypatch.setenv("PATH", f"{repo.root / 'tools'}:{os.environ['PATH']}")
    repo.write(".mcp.json", {"mcpServers": {"recall": {"command": command, "args": ["mcp"]}}})
    connect(repo, "claude")
    assert check(repo, "program")[0] == "not_checked"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("claude", ".claude/settings.local.json", {"disableAllHooks": True}),
        ("claude", ".claude/settings.local.json", {"disabledMcpjsonServers": ["recall"]}),
        ("claude", "~/.claude/settings.json", {"disableAllHooks": True}),
        ("codex", "~/.codex/config.toml", "features.hooks = false"),
        ("codex", "~/.codex/config.toml", "mcp_servers.recall.enabled = false"),
        ("gemini", "~/.gemini/settings.json", {"hooksConfig": {"enabled": False}}),
        (
            "gemini",
            "~/.gemini/settings.json",
            {"hooksConfig": {"disabled": ["recall hook gemini"]}},
        ),
        ("gemini", "~/.gemini/settings.json", {"mcp": {"allowed": ["docs"]}}),
        ("gemini", "~/.gemini/settings.json", {"mcp": {"excluded": ["recall"]}}),
        ("gemini", "~/.gemini/mcp-server-enablement.json", {"recall": {"enabled": False}}),
        (
            "opencode",
            "opencode.json",
            {"mcp": {"recall": {"command": ["recall", "mcp"], "enabled": False}}},
        ),
    ],
)
def test_what_is_switched_off_is_found(repo, home, name, file, content):
    connect(repo, name)
    assert check(repo, "switches") == ("ok", "")
    (home if file.startswith("~") else repo).write(file.removeprefix("~/"), content)
    [found] = [
        f for f in repo.run("doctor", "--json").json["findings"] if f["code"] == "connection_off"
    ]
    assert found["file"] == os.path.expanduser(file)


def test_claude_needs_trust_and_the_servers_approval(repo, home):
    connect(repo, "claude")
    assert "does not trust" in check(repo, "approvals")[1]
    home.write(".claude.json", {"projects": {str(repo.root): {"hasTrustDialogAccepted": True}}})
    assert check(repo, "approvals")[1].startswith("the server is not approved")
    repo.write(".claude/settings.local.json", {"enabledMcpjsonServers": ["recall"]})
    assert check(repo, "approvals") == ("ok", "")


@pytest.mark.parametrize("content", ["{ broken", "[]", b"\xff\xfe\x00"])
def test_a_hosts_file_that_cannot_be_read_is_not_checked(repo, home, content):
    connect(repo, "claude")
    home.write(".claude.json", content)
    assert check(repo, "approvals")[0] == "not_checked"


@pytest.mark.parametrize("state", [3, [1], {"hasTrustDialogAccepted": "no"}])
def test_a_hosts_file_of_another_shape_approves_nothing(repo, home, state):
    connect(repo, "claude")
    home.write(".claude.json", {"projects": {str(repo.root): state}})
    assert check(repo, "approvals")[0] == "fault"


def test_codex_needs_trust_and_the_hash_of_each_hook(repo, home, tmp_path):
    arguments = {"agent": "codex"} | {field: f"${{{field}}}" for field in HASHED_FIELDS}
    call = {
        "type": "mcp_tool",
        "server": "recall",
        "tool": "hook",
        "input": arguments,
        "timeout": 20,
    }
    stop = {"type": "command", "command": "recall hook codex", "timeout": 20}
    before = {"matcher": "^(apply_patch|Bash|mcp__recall__.*)$", "hooks": [call]}
    hooks = {"hooks": {"PreToolUse": [before], "Stop": [{"hooks": [stop]}]}}
    file = repo.write(".codex/hooks.json", hooks)
    assert "does not trust" in check(repo, "approvals")[1]
    config = f"""
        projects."{repo.root}".trust_level = "trusted"
        hooks.state."{file}:pre_tool_use:0:0".trusted_hash = "{PRE_TOOL_HASH}"
        hooks.state."{file}:stop:0:0".trusted_hash = "{STOP_HASH}"
    """
    home.write(".codex/config.toml", config)
    assert check(repo, "approvals") == ("ok", "")
    repo.commit()
    repo.git("worktree", "add", "--quiet", str(tmp_path / "worktree"))
    assert check(Repo(tmp_path / "worktree"), "approvals") == ("ok", "")
    stop["timeout"] = 30
    repo.write(".codex/hooks.json", hooks)
    assert check(repo, "approvals")[1].endswith("until it is approved: Stop")
    home.write(".codex/config.toml", f'{config}hooks.state."{file}:stop:0:0".enabled = false')
    assert check(repo, "switches") == ("fault", "Codex has switched off recall's hook for Stop")


@pytest.mark.parametrize(
    ("levels", "status"),
    [
        ({}, "fault"),
        ({"repo": "TRUST_FOLDER"}, "ok"),
        ({"other": "TRUST_PARENT"}, "ok"),
        ({"other": "TRUST_FOLDER"}, "fault"),
        ({".": "TRUST_FOLDER", "repo": "DO_NOT_TRUST"}, "fault"),
    ],
)
def test_gemini_needs_a_trusted_folder(repo, home, levels, status):
    connect(repo, "gemini")
    paths = {str(repo.root.parent / name): level for name, level in levels.items()}
    home.write(".gemini/trustedFolders.json", paths)
    assert check(repo, "approvals")[0] == status


@pytest.mark.parametrize("name", ["cursor", "vscode"])
def test_an_editors_approvals_are_not_checked(repo, name):
    connect(repo, name)
    assert check(repo, "approvals")[0] == check(repo, "switches")[0] == "not_checked"

"""Finding a repository's transcripts where the hosts keep them, and naming one to a command."""

import os

import pytest

from core.transcripts.host_sessions import (
    SESSION,
    OpencodeDatabase,
    at,
    codex_meta,
    codex_said,
    command_completed,
    gemini_call,
    gemini_header,
    gemini_said,
    opencode_message,
    opencode_text,
    opencode_tool,
    store,
    store_claude,
    store_codex,
    store_gemini,
)
from core.transcripts.sessions import call, claude_code, jsonl, person, result, section
from recall.api.transcripts import resume_conversation
from recall.conversations.record import Record
from recall.transcripts.discovery import find_transcripts
from recall.transcripts.observations import CommandRun, Prompt
from recall.transcripts.observed import observed
from recall.transcripts.opening import open_found, transcript_at
from support import Repo

HOSTS = ("claude", "codex", "gemini", "opencode")
OTHER = "ffffffff-0000-4000-8000-000000000002"
ASKED = "Round the totals"


class Home:
    """Stores conversations in which a subagent runs `make`, and that fails."""

    def __init__(self, path):
        self.path, self.database = path, None

    def store(self, host, folder, session=SESSION, base=None):
        """Returns a function that makes the subagent's transcript grow."""
        return getattr(self, f"_{host}")(base, folder, session)

    def _claude(self, base, folder, session):
        path = store_claude(
            base or self.path / ".claude", folder, claude_code(person(ASKED)), session
        )
        work = claude_code(
            person("Task"), call("a", command="make"), result("a", "Exit code 2", True)
        )
        sidechain = [record | {"isSidechain": True} for record in work]
        return appender(store(path.with_suffix("") / "subagents/agent-sub.jsonl", sidechain))

    def _codex(self, base, folder, session):
        base = base or self.path / ".codex"
        store_codex(base, [codex_meta(folder, session), codex_said(ASKED)], session)
        meta = codex_meta(folder, "sub", parent_thread_id=session, source={"subagent": {}})
        work = [meta, codex_said("Task"), command_completed("make", 2)]
        return appender(store_codex(base, work, f"sub-{session}", day="06"))

    def _gemini(self, base, folder, session):
        path = store_gemini(base or self.path, folder, [gemini_said("1", ASKED)], session)
        ran = gemini_call(
            "2", "run_shell_command", {"command": "make"}, {"output": "x\nExit Code: 2"}
        )
        work = [gemini_header("sub", "subagent"), gemini_said("1", "Task"), *ran]
        return appender(store(path.parent / session / "sub.jsonl", work))

    def _opencode(self, base, folder, session):
        self.database = self.database or OpencodeDatabase(base or self.path / ".local/share")
        self.database.session(session, folder, opencode_message("user", opencode_text(ASKED)))
        task = opencode_message("user", opencode_text("Task"))
        ran = opencode_tool("bash", {"command": "make"}, metadata={"exit": 2})
        self.database.session(
            "sub", folder, task, opencode_message("assistant", ran), parent=session
        )
        return lambda: self.database.add("sub", task)


def appender(path):
    return lambda: path.write_bytes(path.read_bytes() + b'{"type": "us')


@pytest.fixture
def home(own_home):
    home = Home(own_home)
    yield home
    if home.database:
        home.database.connection.close()


each_host = pytest.mark.parametrize("host", HOSTS)


@each_host
def test_a_conversation_is_found_with_its_subagent_under_the_hooks_id(repo, home, host):
    home.store(host, repo.root / "billing")
    [found] = find_transcripts(repo.project)
    assert (found.id, found.folder) == (
        Record.of(repo.project, host, SESSION).folder.name,
        str(repo.root / "billing"),
    )
    with open_found(found) as transcript:
        prompt, ran = (o for o in observed(transcript) if isinstance(o, Prompt | CommandRun))
    assert (prompt.text, prompt.subagent) == (ASKED, "")
    assert (ran.command, ran.exit, ran.subagent) == ("make", 2, "sub")
    if host != "opencode":
        assert transcript_at(found.path) == found


@each_host
def test_a_worktree_is_the_repositorys_own(repo, home, host):
    repo.write("a.py", "")
    repo.commit()
    repo.git("worktree", "add", "../elsewhere")
    home.store(host, repo.root.parent / "elsewhere")
    assert [found.session_id for found in find_transcripts(repo.project)] == [SESSION]


@each_host
@pytest.mark.parametrize("folder", ["repo-two", "repo/vendor/library"])
def test_another_repository_beside_or_inside_is_not(repo, home, host, folder):
    home.store(host, Repo.create(repo.root.parent / folder).root)
    assert find_transcripts(repo.project) == []


@pytest.mark.parametrize(
    ("host", "variable"),
    list(
        zip(
            HOSTS,
            ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"),
            strict=True,
        )
    ),
)
def test_each_hosts_variable_moves_its_home(repo, home, host, variable, tmp_path, monkeypatch):
    home.store(host, repo.root, base=tmp_path / "moved #1?")
    assert find_transcripts(repo.project) == []
    monkeypatch.setenv(variable, str(tmp_path / "moved #1?"))
    assert len(find_transcripts(repo.project)) == 1


@each_host
def test_the_stamp_changes_only_when_something_grows(repo, home, host):
    grow = home.store(host, repo.root)
    [before] = find_transcripts(repo.project)
    assert find_transcripts(repo.project) == [before]
    assert find_transcripts(repo.project, since=before.modified + 1) == []
    grow()
    assert find_transcripts(repo.project)[0].stamp != before.stamp


def test_a_long_folder_name_is_found_as_claude_code_cuts_it(tmp_path, home):
    repo = Repo.create(tmp_path / ("é😀" + "a" * 120) / ("b" * 120))
    name = "".join(
        c if c.isascii() and c.isalnum() else "--" if c == "😀" else "-" for c in str(repo.root)
    )
    records = [claude_code(person(ASKED))[0] | {"cwd": str(repo.root)}]
    store(home.path / f".claude/projects/{name[:200]}-1a2b3c/{SESSION}.jsonl", records)
    assert len(find_transcripts(repo.project)) == 1


def test_a_file_that_is_replaced_is_not_taken_for_the_one_before(repo, home):
    store_codex(home.path / ".codex", [codex_meta("/elsewhere")])
    assert find_transcripts(repo.project) == []
    store_codex(home.path / ".codex", [codex_meta(repo.root)])
    assert len(find_transcripts(repo.project)) == 1


def test_opencodes_database_is_read_during_a_write_and_left_as_it_was(repo, home):
    grow = home.store("opencode", repo.root)
    [before], content = find_transcripts(repo.project), home.database.path.read_bytes()
    home.database.connection.execute("begin immediate")
    grow()
    assert find_transcripts(repo.project) == [before]
    assert f"L1 is message 1 of `opencode export {SESSION}`" in repo.run("resume").out
    assert home.database.path.read_bytes() == content
    assert "Name one conversation" in repo.run("resume", str(home.database.path)).err


def test_what_cannot_be_read_does_not_hide_the_rest(repo, home):
    home.store("codex", repo.root)
    store(home.path / ".local/share/opencode/opencode.db", ["no database"] * 50)
    store(home.path / ".gemini/projects.json", [{"projects": {"\0": 1}}])
    store_codex(home.path / ".codex", [7], OTHER)
    store_claude(home.path / ".claude", repo.root, [])
    diagnostics = []
    assert [found.host for found in find_transcripts(repo.project, 0, diagnostics)] == ["codex"]
    assert ["opencode's database" in each.message for each in diagnostics] == [True]


def test_a_hand_off_says_when_a_subagent_was_not_read_in_full(repo, home):
    home.store("claude", repo.root)()
    assert "Not read in full: 1 subagent." in repo.run("resume").out


def test_subagents_are_merged_by_time(repo, home):
    def timed(second, message):
        return claude_code(message)[0] | {"timestamp": at(second), "uuid": str(second)}

    path = store_claude(
        home.path / ".claude", repo.root, [timed(n, call("a", command=f"{n}")) for n in (0, 30, 59)]
    )
    for second in set(range(59)) - {0, 30}:
        store(
            path.with_suffix("") / f"subagents/agent-{99 - second}.jsonl",
            [timed(second, call("a", command=f"{second}"))],
        )
    with open_found(transcript_at(path)) as transcript:
        ran = [int(each.command) for each in observed(transcript) if isinstance(each, CommandRun)]
    assert ran == list(range(60))


COMMANDS = {
    "resume": (["resume"], [], []),
    "request": (["request"], ["--transcript"], ["--format", "openai"]),
    "distill": (["memory", "distill"], [], ["--print-prompt"]),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_take_an_id_standard_input_or_the_latest(repo, home, command):
    words, flag, last = COMMANDS[command]
    home.store("opencode", repo.root)
    older = Record.of(repo.project, "opencode", SESSION).folder.name
    store_claude(home.path / ".claude", repo.root, claude_code(person("Newer")))
    store_codex(home.path / ".codex", [codex_meta(repo.root)])  # It was only opened.
    latest, by_id = repo.run(*words, *last), repo.run(*words, *flag, older, *last)
    assert "Newer" in latest.out
    assert (
        f"latest conversation, {Record.of(repo.project, 'claude', SESSION).folder.name}: Newer"
        in latest.err
    )
    assert (ASKED in by_id.out, "latest conversation" in by_id.err) == (True, False)
    piped = repo.spawn(*words, *flag, "-", *last, input=jsonl(claude_code(person("Piped"))))
    assert "Piped" in piped.out


@each_host
def test_a_hand_off_by_id_has_the_subagents_calls(repo, home, host):
    home.store(host, repo.root)
    markdown = resume_conversation(
        repo.project, Record.of(repo.project, host, SESSION).folder.name
    ).markdown
    assert section(markdown, "Calls that failed")[0].endswith("`make`, by a subagent")


def test_an_agent_that_resumes_gets_the_conversation_before_its_own(repo, home, monkeypatch):
    os.utime(store_claude(home.path / ".claude", repo.root, claude_code(person("Earlier"))), (1, 1))
    store_claude(home.path / ".claude", repo.root, claude_code(person("Resume it")), OTHER)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", OTHER)
    assert "> Earlier" in repo.run("resume").out


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["resume"], "was found for this repository"),
        (["resume", "claude-0123456789"], "no transcript of this conversation was found"),
        (["resume", "cursor-0123456789"], "Only those of Claude Code"),
        (["resume", "cursor.jsonl"], "no conversation in a known format"),
        (["resume", "log.jsonl"], "holds no messages that recall can read; it skipped 1 line"),
        (["memory", "distill", "-", "--reply", "-"], "cannot both come from standard input"),
    ],
)
def test_no_conversation_is_an_error(repo, arguments, problem):
    repo.write("cursor.jsonl", [{"role": "user", "message": {"content": "Go"}}])
    repo.write("log.jsonl", [{"type": "system"}, {"type": "chat", "text": "Go"}])
    done = repo.run(*arguments)
    assert (done.status != 0, done.out) == (True, "")
    assert problem in done.err

import pytest

from agent_sessions import Session

BAD = ("src/a.ts", "a = 1", "a = 1; console.log(a)")


@pytest.fixture(autouse=True)
def no_host_around(monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)


def test_with_no_conversation_it_says_where_they_come_from(web):
    assert "No conversation with an agent was found in the last 30 days." in web.run("activity").out
    assert web.run("activity", "--json").json == {"conversations": []}


def test_the_json_has_edits_commands_and_rules(web):
    session = Session(web).prompt().edit(*BAD).run("make test", 2)
    (found,) = web.spawn("activity", "--json", cwd="src").json["conversations"]
    assert (found["id"], found["agent"], found["edited"]) == (session.id, "claude", ["src/a.ts"])
    assert found["commands"] == [{"command": "make test", "exit": 2}]
    assert [(rule["delivered"], rule["check"]) for rule in found["rules"]] == [("never", "broken")]
    timeline = web.run("activity", "one", "--json", "--transcript", session.path).json
    assert timeline["conversations"] == [found]
    assert [step["kind"] for step in timeline["steps"]] == ["prompt", "edit", "command"]


def test_the_text_says_which_rules_were_broken_stopped_or_never_arrived(web):
    web.write("src/AGENTS.md", "## Names\n\nShort.\n\n## Types\n\nExact.\n")
    Session(web, "stopped", hooks=True).prompt("Log a").read("src/a.ts").edit(*BAD).stop()
    broken = Session(web).prompt("Log \x1b[31mit").loads().edit(*BAD)
    text = " ".join(web.run("activity").out.split())
    assert r"Log \x1b[31mit 1 file edited, 1 broken, 2 never arrived" in text
    assert f"Broken, and left so 1 of 2 logging last in {broken.id}: src/a.ts:1:" in text
    assert "Never arrived 1 of 1 src/AGENTS.md (2 sections)" in text
    assert "Stopped by recall, and then put right 1 of 2 logging" in text
    assert "kept 2 of the 3 rules for their edits is not known" in text


def test_the_timeline_has_the_text_that_recall_added(web):
    session = Session(web, hooks=True).prompt().read("src/a.ts").edit(*BAD).run("make", 2)
    text = web.run("activity", session.id).out
    assert "│ Log through traceLog.\n" in text
    assert "│ recall denied this edit" in text
    assert "run       make  exit 2\n" in text
    assert text.endswith("by recall      stopped      logging\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--transcript", "missing.jsonl"), "missing.jsonl: cannot be read"),
        (("--transcript", "src"), "src: is not a file"),
        (("--transcript", "src/a.ts"), "holds no conversation in a known format"),
        (("--days", "0"), "at least 1"),
        (("nope",), "no conversation has the id 'nope'"),
    ],
)
def test_bad_input_gets_a_message(web, arguments, message):
    result = web.run("activity", *arguments)
    assert (result.status, result.out) == (1, "")
    assert message in result.err

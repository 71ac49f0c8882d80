"""The Activity screen: following agents, and carrying on from a conversation."""

import json
import os
import re
import sys
import threading
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from driver import workbench
from recall.api import activity
from recall.api.memories import read_memories
from recall_workbench.demo.agent import ScriptedAgent
from recall_workbench.demo.story import Answer, Conversation, Edit, Prompt, Read, Run

LOG = Edit("src/a.ts", "export const", "console.log(1)\nexport const", is_denied=True)
TRACE = Edit("src/a.ts", "export const", "traceLog(1)\nexport const")


@pytest.fixture
def play(web, own_home):
    """Act a conversation out in `web`. The same number goes on with the same conversation."""

    def play(*actions, number=1, agent="codex", minutes_ago=60, has_hooks=True):
        script = Conversation(agent, actions, has_hooks, hours_ago=0)
        began = datetime.now(UTC) - timedelta(minutes=minutes_ago)
        ScriptedAgent(web.project, own_home, script, number, began).play()

    return play


@pytest.fixture
def spoken(play):
    """A conversation that has a transcript."""
    prompt = Prompt("Trace the start. We always deploy on Tuesdays.")
    play(prompt, Read("src/a.ts"), TRACE, Answer("It is traced."), agent="claude")


@asynccontextmanager
async def activity_screen(repo, size=(140, 42)):
    async with workbench(repo, size=size) as me:
        await me.press("escape", "6")
        await me.until(lambda: me.page.timeline or me.page.nothing.display)
        yield me


def steps(me):
    return [row.step for row in me.page.chosen.steps.values]


def use_model(own_home, source):
    script = own_home / "model.py"
    script.write_text(source)
    config = own_home / "config/recall/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f"model_command = {json.dumps(f'{sys.executable} {script}')}\n")


async def test_a_denial_shows_its_exact_text_and_its_rule_comes_first(web, play):
    web.write("AGENTS.md", "# Rules\n\nKeep diffs small.\n")
    web.commit()
    play(Prompt("Trace src/a.ts"), LOG, TRACE, Run("npm test", 2), Answer("Done."))
    async with activity_screen(web) as me:
        assert re.search(r"codex +Trace src/a.ts +1 ■ +1 !", me.text)
        await me.click("■ denied")
        (denial,) = (step for step in steps(me) if step.kind == "denied")
        assert me.page.chosen.about.text == denial.text and "traceLog" in denial.text
        await me.press("y")
        assert me.app.clipboard == denial.text
        await me.press("v")
        assert [rule.check for rule in me.page.chosen.rules.values] == ["stopped", "not_checked"]
        assert "Log through traceLog." in me.page.chosen.about.text


async def test_it_follows_the_record_of_a_running_agent(web, play):
    play(Prompt("Trace src/a.ts"), *(Run(f"step {n}") for n in range(16)), minutes_ago=3)
    async with activity_screen(web, (80, 24)) as me:
        await me.see("● 1 running")
        await me.see("step 15")
        play(Run("the newest"), minutes_ago=0)
        await me.see("the newest")

        await me.press("enter", "g", "j", "j")
        rows = me.page.chosen.steps
        held = rows.current
        play(Run("still newer"), minutes_ago=0)
        await me.until(lambda: steps(me)[-1].text == "still newer")
        assert (rows.current, rows.scroll_y) == (held, 0) and rows.has_focus


async def test_a_new_conversation_leaves_the_cursor_where_it_is(web, play):
    play(Prompt("Trace src/a.ts"))
    async with activity_screen(web) as me:
        play(Prompt("Rename tools/b.ts"), number=2, minutes_ago=0)
        await me.see("Rename tools/b.ts")
        assert me.page.conversations.current.prompt == "Trace src/a.ts"
        await me.press("k")
        await me.until(lambda: steps(me) and steps(me)[0].text == "Rename tools/b.ts")


async def test_it_follows_a_transcript_that_grows_line_by_line(web, play, own_home):
    play(Prompt("Look around"), Run("first"), Run("second"), agent="claude", has_hooks=False)
    (path,) = own_home.glob(".claude/projects/*/*.jsonl")
    whole = path.read_text()
    torn = whole.index('"second"')
    path.write_text(whole[:torn])
    async with activity_screen(web) as me:
        assert steps(me)[-1].text == "first"
        with path.open("a") as file:
            file.write(whole[torn:])
        await me.see("second")


async def test_with_no_conversation_it_says_where_it_looked_until_one_begins(web, play):
    async with activity_screen(web, (80, 24)) as me:
        await me.see("~/.claude/projects")
        await me.press(*"ordvey/", "escape", "enter")
        assert "recall connect" in me.text and not me.notices
        play(Prompt("Trace src/a.ts"))
        await me.see("1 conversation in")
        assert me.page.conversations.has_focus


async def test_the_first_reading_shows_progress_while_keys_still_work(web, play, monkeypatch):
    play(Prompt("Trace src/a.ts"))
    play(Prompt("Rename tools/b.ts"), number=2)
    may_go_on = threading.Event()

    def held_up(project, progress):
        def report(done, total):
            progress(done, total)
            may_go_on.wait(30)

        return activity.list_conversations(project, progress=report)

    monkeypatch.setattr("recall_workbench.tui.activity.following.list_conversations", held_up)
    async with workbench(web) as me:
        await me.press("escape", "6")
        await me.see("Reading conversations: 1 of 2")
        await me.press("f1")
        await me.see("Everywhere")
        may_go_on.set()
        await me.press("escape")
        await me.see("2 conversations in")


async def test_the_filter_narrows_the_list_that_has_the_focus(web, play):
    play(Prompt("Trace src/a.ts"), Run("npm test", 1), Run("npm run lint"))
    play(Prompt("Rename tools/b.ts"), number=2, minutes_ago=30)
    async with activity_screen(web) as me:
        await me.type("/failed", "enter")
        assert [each.prompt for each in me.page.conversations.values] == ["Trace src/a.ts"]
        await me.see("1 of 2 conversations")
        await me.see("npm run lint")
        await me.type("", "enter", "slash", *"lint", "enter")
        assert [step.text for step in steps(me)] == ["npm run lint"]
        assert len(me.page.conversations.values) == 2
        await me.press("escape")
        assert len(steps(me)) > 2


async def test_an_agents_text_stays_text(web, play):
    play(Prompt("Fix [bold]src/a.ts[/] \x1b[31mnow"), Run("echo [/]", subagent="[/red]"))
    async with activity_screen(web) as me:
        await me.click("$ run")
        assert "Fix [bold]src/a.ts[/] \\x1b[31mnow" in me.text and "subagent [/red]" in me.text


async def test_a_small_screen_has_the_lists_as_tabs(web, spoken):
    async with activity_screen(web, (80, 24)) as me:
        assert "6 Activity" in me.lines[0]
        await me.click("Files")
        assert me.page.chosen.files.has_focus and "› prompt" not in me.text
        await me.pilot.resize_terminal(140, 42)
        await me.see("Timeline ")
        await me.until(lambda: "› prompt" in me.text and "Files 1" in me.text)


async def test_e_opens_the_rule_or_the_file_at_the_cursor(web, spoken, monkeypatch):
    opened = []
    async with activity_screen(web) as me:
        monkeypatch.setattr(me.app, "edit_source", lambda place: opened.append(place.file))
        await me.type("vev", "e")
    assert opened == [".agent-loop/rules/logging.md", "src/a.ts"]


async def test_a_rule_is_muted_from_its_row(web, play):
    web.rule("tidy", "Keep files tidy.", paths="tools/**")
    web.commit()
    play(Prompt("Change tools/b.ts"), Edit("tools/b.ts", "{}", "{ b }"))
    async with activity_screen(web) as me:
        await me.type("vMNobody needs it")
        await me.see('why = "Nobody needs it"')
        await me.press("enter")
        await me.see("tidy muted")
    assert "Nobody needs it" in web.read(".agent-loop/recall.toml")


async def test_resuming_shows_and_copies_the_hand_off(web, spoken):
    async with activity_screen(web) as me:
        await me.press("r")
        await me.see("Paste it into a new conversation")
        assert "We always deploy on Tuesdays." in me.app.clipboard
        assert "We always deploy on Tuesdays." in me.text


@pytest.mark.parametrize("key", ["r", "d"])
async def test_without_a_transcript_it_says_so(web, play, key):
    play(Prompt("Trace src/a.ts"))
    async with activity_screen(web) as me:
        await me.press(key)
        await me.until(lambda: "No transcript of this conversation" in me.notices)


async def test_distilling_with_no_model_says_how_to_set_one(web, spoken):
    async with activity_screen(web) as me:
        await me.press("d")
        await me.see('model_command = "claude -p"')


async def test_distilling_proposes_memories_and_leads_to_them(web, spoken, own_home):
    op = {
        "action": "remember",
        "kind": "fact",
        "title": "Deploys are on Tuesdays",
        "description": "When planning a release",
        "body": "The team deploys on Tuesdays.",
        "epistemic": "observed",
        "evidence_range": [1, 1],
    }
    use_model(own_home, f"print({json.dumps([op])!r})")
    async with activity_screen(web) as me:
        await me.press("d")
        await me.see("+ Deploys are on Tuesdays")
        await me.see("enter review")
        await me.press("enter")
        await me.see("Proposed 1")
    (proposal,) = read_memories(web.project).snapshot.proposals
    assert proposal.note.title == "Deploys are on Tuesdays"


async def test_a_model_that_fails_is_reported(web, spoken, own_home):
    use_model(own_home, "raise SystemExit('not logged in')")
    async with activity_screen(web) as me:
        await me.press("d")
        await me.see("failed with status 1")


@pytest.mark.skipif(os.name == "nt", reason="it asks for the process with signal 0")
async def test_escape_ends_the_model(web, spoken, own_home):
    pid_file = own_home / "pid"
    write_pid = f"pathlib.Path({str(pid_file)!r}).write_text(str(os.getpid()))"
    use_model(own_home, f"import os, pathlib, time\n{write_pid}\ntime.sleep(100)")

    def has_ended():
        try:
            os.kill(int(pid_file.read_text()), 0)
        except ProcessLookupError:
            return True
        return False

    async with activity_screen(web) as me:
        await me.press("d")
        await me.see("Asking your model: part 1 of 1")
        await me.until(lambda: pid_file.exists() and pid_file.read_text())
        await me.press("escape")
        await me.until(has_ended)


async def test_judging_opens_the_conversations_task_under_outcome(web, spoken):
    async with activity_screen(web) as me:
        conversation = me.page.conversations.current.id
        await me.press("o")
        await me.until(lambda: me.app.current_mode == "outcome" and me.session.handoff.stored)
        assert me.session.task.id == conversation
    assert web.json(f".agent-loop/recall/{conversation}/recall-log.draft.json")["task_id"] == (
        conversation
    )

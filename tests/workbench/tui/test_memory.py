"""The Memory screen. Each journey ends on the disk or in a briefing."""

import json
import shlex
import sys
from datetime import UTC, datetime

import pytest
from rich.cells import cell_len
from textual import events

from driver import DEMO, workbench
from recall.model.task import Request, Task
from recall.project.reader import Reader
from recall.sources.memories import store
from recall.sources.memories.snapshot import read_snapshot
from recall_workbench.tui.memory.lines import cited_lines

SHIPPING = "Shipping is refunded only for lost parcels"
NOW = datetime(2026, 12, 1, tzinfo=UTC)
OP = {
    "action": "remember",
    "kind": "preference",
    "title": "Migrations run only from CI",
    "description": "When writing or running a database migration",
    "body": 'The operator said: "Never run migrations by hand." Let CI run them.',
    "epistemic": "operator_said",
}


def snapshot(repo):
    return read_snapshot(Reader(repo.project))


def remembered(repo):
    return {memory.note.title: memory for memory in snapshot(repo).live.values()}


def results(me):
    return [each.hit.record.title for each in me.page.topic.results.values]


async def open_memory(me, words):
    await me.press("escape", "4")
    await me.see(words)


async def test_from_a_transcript_to_a_briefing_and_forgotten_for_good(repo, tmp_path):
    transcript, model, asked = (tmp_path / name for name in ("t.json", "model.py", "asked.txt"))
    said = [("assistant", "I will migrate staging now."), ("user", "Never run migrations by hand.")]
    transcript.write_text(json.dumps([{"role": role, "content": text} for role, text in said]))
    reply = json.dumps([{**OP, "evidence_range": [1, 2]}])
    model.write_text(
        f"import sys; open(sys.argv[1], 'wb').write(sys.stdin.buffer.read()); print({reply!r})"
    )
    command = shlex.join([sys.executable, str(model), str(asked)])

    def distill(file):
        return repo.spawn("memory", "distill", file, "--model-command", command)

    def briefing():
        return repo.run("brief", "Write a database migration for invoices").out

    assert distill(transcript).status == 0
    assert "[2] operator: Never run migrations by hand." in asked.read_text("utf-8")
    assert "Let CI run them" not in briefing()

    async with workbench(repo) as me:
        await open_memory(me, "I will migrate staging now.")
        await me.press("a")
        await me.see("Remembered 1")
        assert "Let CI run them" in briefing()
        await me.press("x")
        await me.see("Forget it?")
        await me.press("enter")
        await me.see("Remembered 0")

    another = transcript.with_name("another.json")
    another.write_text(transcript.read_text().replace("staging", "production"))
    refused = distill(another)
    assert "was forgotten, and does not come back" in refused.out + refused.err
    assert not snapshot(repo).proposals and "Let CI run them" not in briefing()


@pytest.mark.parametrize("size", [(80, 24), (200, 60)])
async def test_a_proposal_stands_beside_its_lines_and_a_click_accepts_it(shop, size):
    async with workbench(shop, DEMO, size) as me:
        await open_memory(me, "[4] operator")
        about, cited = me.page.about.region, me.page.cited.region
        assert (about.y, about.right) == (cited.y, cited.x)
        assert "price of the goods" not in me.session.rendering.system_md
        await me.click("Accept")
        await me.until(lambda: "price of the goods" in me.session.rendering.system_md)
        await me.see("is a relative date")
    assert remembered(shop)[SHIPPING].evidence == "damaged-goods.jsonl, messages 3-5"


def test_what_a_proposal_quotes_is_underlined_in_the_cited_lines(shop):
    proposal = next(each for each in snapshot(shop).proposals if each.note.title == SHIPPING)
    texts = [line.body for line in cited_lines(proposal)]
    marked = [t.plain[s.start : s.end] for t in texts for s in t.spans if s.style == "underline"]
    assert marked == ["Shipping is never refunded for damaged goods, only when the parcel is lost"]


async def test_an_edit_that_is_refused_loses_nothing(shop):
    async with workbench(shop, DEMO, (80, 24)) as me:
        await open_memory(me, "[4] operator")
        await me.press("e", "ctrl+u")
        await me.type("", "tab", "tab", *"Note: ", "ctrl+s")
        await me.see("'title' must not be blank")
        await me.pilot.click(offset=(0, 0))
        assert "Note: " in me.text and "Accept" in me.text and len(snapshot(shop).proposals) == 2
        await me.type("Keep shipping", "enter")
        await me.see("Proposed 1")
    assert remembered(shop)["Keep shipping"].note.body.startswith("Note: The operator said")


async def test_rejecting_asks_first(shop):
    async with workbench(shop, DEMO) as me:
        await open_memory(me, "[4] operator")
        for answer in ("escape", "enter"):
            assert len(snapshot(shop).proposals) == 2
            await me.press("r")
            await me.see("Reject it?")
            await me.press(answer)
        await me.see("Proposed 1")
    assert [tombstone.title for tombstone in snapshot(shop).tombstones] == [SHIPPING]


async def test_an_update_shows_what_it_replaces_and_fails_once_that_has_changed(shop):
    old = remembered(shop)["Keep renames in a commit of their own"]
    update = store.propose(shop.project, OP | {"action": "update", "target_id": old.id}, NOW)
    async with workbench(shop, DEMO) as me:
        await open_memory(me, "Proposed 3")
        await me.go_to(me.page.proposals, update.id)
        await me.see("It replaces: Keep renames")
        name = f".agent-loop/memory/{old.id}.md"
        shop.write(name, shop.read(name) + "Edited by hand.\n")
        await me.see("has changed")
        await me.press("a")
        await me.until(lambda: "Not accepted" in me.notices)
    assert len(snapshot(shop).proposals) == 3


async def test_an_empty_repository_says_what_to_do_and_follows_the_disk(repo):
    async with workbench(repo, Request(Task("T", "Store money as cents"))) as me:
        await open_memory(me, "There are no decisions here yet")
        assert "recall memory distill" in me.text
        await me.press("a", "r", "x", "e", "y")
        assert not me.notices
        store.propose(repo.project, OP, NOW)
        await me.see(OP["title"])
        repo.write("docs/adr/0001-cents.md", "# Money in cents\n\nUse integers.\n")
        await me.see("Decisions 1 of 1")
        broken = repo.write(".agent-loop/memory/broken.md", "No front matter.")
        await me.see("broken.md")
        broken.unlink()
        await me.until(lambda: "broken.md" not in me.text)


async def test_a_memory_written_by_hand(repo):
    async with workbench(repo) as me:
        await open_memory(me, "Remembered 0")
        await me.press("n")
        await me.type("Use UTC", "tab", *"For dates", "tab", *"Always.", "tab", "tab", "tab", "tab")
        await me.type("a/*.{c,h}, b", "ctrl+s")
        await me.see("Remembered 1")
    memory = remembered(repo)["Use UTC"]
    assert (memory.note.paths, memory.by) == (("a/*.{c,h}", "b"), "maintainer")


async def test_decisions_follow_the_task_the_topic_and_the_mode(shop):
    async with workbench(shop, DEMO) as me:
        await open_memory(me, "When Refunding in Parts")
        await me.type("trounding")
        await me.see("Three rounded thirds")
        assert results(me) == ["When Rounding a Percentage"]
        await me.press("enter", "m")
        await me.see("↳2 When Correcting the Ledger")
        await me.click("everything")
        await me.see("Decisions 5 of 5")
        await me.press("y")
        printed = shop.run("decisions", "--mode", "everything").out
        assert me.app.clipboard == printed.partition("\n\nRecalled")[0]


async def test_a_click_does_not_overtake_the_keys_before_it(shop):
    async with workbench(shop, DEMO) as me:
        await open_memory(me, "When Refunding in Parts")
        await me.press("t")
        x, y = me.page.proposals.content_region.offset
        me.burst(*"a percentage")
        for kind in (events.MouseDown, events.MouseUp):
            me.app.post_message(kind(None, x + 4, y, 0, 0, 1, False, False, False))
        await me.settle()
        assert me.page.proposals.has_focus and me.page.topic.field.value == "a percentage"
    assert len(snapshot(shop).proposals) == 2


async def test_the_filter_narrows_both_lists(shop):
    async with workbench(shop, DEMO) as me:
        await open_memory(me, "Remembered 3")
        await me.type("/january", "enter")
        await me.see("not in the briefing")
        assert (len(me.page.proposals.values), len(me.page.memories.values)) == (0, 1)
        await me.press("escape")
        await me.see(SHIPPING)


async def test_repository_text_stays_text(repo):
    nasty = "[bold]a [/ \x1b[31m\u202e 価格 $x \\"
    repo.write("docs/adr/0001-a.md", f"# {nasty}\n\n{nasty}\n")
    store.propose(repo.project, OP | {"title": nasty, "body": nasty}, NOW, origin=nasty)
    async with workbench(repo, Request(Task("T", nasty))) as me:
        await open_memory(me, "Decisions 1 of 1")
        for key in ("t", "escape", "shift+tab", "shift+tab", "shift+tab", "r", "escape", "e"):
            await me.press(key)
            await me.see("[bold]a [/ \\x1b[31m\\u202e")
            assert "\x1b" not in me.text and "\u202e" not in me.text
            assert {cell_len(line) for line in me.lines} == {140}
        await me.see("Edit the proposal")


async def test_the_form_says_as_you_type_which_tasks_would_get_the_memory(repo):
    repo.write("db/schema.sql")
    async with workbench(repo) as me:
        await open_memory(me, "Remembered 0")
        await me.press("n")
        await me.type("Always do this", "tab", *"For any task", "tab", *"Ask first.")
        await me.see("No task is likely to get it")
        me.page.query_one("#paths").focus()
        await me.settle()
        await me.type("db")
        await me.see("A task gets it if it has a file in db")
        await me.type("", "ctrl+u", "ctrl+s")
        await me.until(lambda: "Add paths (/ for every task)" in me.notices)
    assert list(remembered(repo)) == ["Always do this"]

"""Handing off again in the workbench, and seeing what was handed off before."""

import pytest

from driver import workbench
from recall.model.task import Request, Task

TASK = Request(Task("T", "Mend the cart", files=("src/cart.py",)))
FOLDER = ".agent-loop/recall/T"


@pytest.fixture
def cart(repo):
    repo.write("src/cart.py", "TOTAL = 0\n")
    repo.write("AGENTS.md", "## Errors\n\nRaise them.\n\n## Releases\n\nTag each one.\n")
    repo.guidance("docs", scope=["docs"])
    repo.commit()
    return repo


def reviewed(repo):
    report = repo.run("review", "blindspots", "T", "--json").json
    return [file["path"] for file in report["changed_files"]]


async def answer(me, key):
    before = me.session.handoff.stored
    await me.see("Replace the hand-off?")
    await me.press(key)
    await me.until(lambda: me.session.handoff.stored != before)


@pytest.mark.parametrize("typed", ["", " and its total"], ids=["same briefing", "another"])
@pytest.mark.parametrize(("key", "changed"), [("enter", ["notes.txt"]), ("s", [])])
async def test_the_work_so_far_counts_unless_the_person_starts_afresh(cart, typed, key, changed):
    async with workbench(cart, TASK) as me:
        await me.hand_off()
        cart.write("notes.txt", "Half done.\n")
        await me.type(f"t{typed}", "ctrl+s")
        await me.see("Work has been done since")
        await answer(me, key)
    assert reviewed(cart) == changed


async def test_nobody_is_asked_if_nothing_has_changed(cart):
    async with workbench(cart, TASK) as me:
        await me.hand_off()
        await me.hand_off()
    assert cart.run("verify", "T").status == 0


async def test_another_task_under_the_id_starts_afresh(cart):
    cart.run("compile", "--task", "T", "--description", "Write the manual")
    cart.write("notes.txt", "Theirs.\n")
    async with workbench(cart, TASK) as me:
        await me.until(lambda: me.session.handoff.stored)
        await me.press("ctrl+s")
        await me.see("T is another task")
        await answer(me, "enter")
    assert reviewed(cart) == []


async def test_d_shows_how_the_preview_differs_and_then_what_was_handed_off(cart):
    async with workbench(cart, TASK) as me:
        assert "Hand-off" not in me.text
        await me.hand_off()
        handed_off = cart.read(f"{FOLDER}/system.md")
        await me.press("d")
        await me.see("The preview is what was handed off")

        cart.write("AGENTS.md", "## Errors\n\nLog them.\n")
        await me.until(lambda: "rule:AGENTS.md#releases" not in me.selected)
        await me.type("fdocs/a.md", "enter", "escape")
        await me.until(lambda: "Directive of docs." in me.page.detail.text)
        lines = me.page.detail.text.split("\n")
        assert " ~ The task: its files" in lines
        assert " - AGENTS.md › Releases: it is gone" in lines
        assert any(line.startswith(" + docs") for line in lines)
        assert "- Raise them." in lines and "+ Log them." in lines
        assert not any("sha256" in line.lower() for line in lines if line[:1] in "+-")

        await me.press("d")
        assert "Raise them." in me.page.detail.text and "Log them." not in me.page.detail.text
        await me.press("ctrl+n")
        await me.until(lambda: "Hand-off" not in me.text)
    assert cart.read(f"{FOLDER}/system.md") == handed_off

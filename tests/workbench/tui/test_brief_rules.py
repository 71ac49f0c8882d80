"""The Brief screen shows what earlier tasks said of a rule, and changes it with one key."""

import pytest

from driver import workbench
from recall.model.task import Request, Task
from support import LEARNING, RULES

ERRORS, RELEASES = "rule:AGENTS.md#errors", "rule:AGENTS.md#releases"
TASK = Request(Task("T", "Mend the cart", files=("src/cart.py",)))
SETTINGS = ".agent-loop/recall.toml"


@pytest.fixture
def judged(repo):
    """An earlier task found the section on releases irrelevant."""
    repo.write("AGENTS.md", "## Errors\n\nNever print them.\n\n## Releases\n\nTag each one.\n")
    repo.write("src/cart.py", "TOTAL = 0\n")
    event = {"id": "o.1", "compilation_id": "c.1", "task_id": "T-0", "item_id": RELEASES}
    event |= {"outcome": "irrelevant", "comment": "Nothing was [b]released"}
    repo.write(f"{LEARNING}/history/context-outcomes.jsonl", [event])
    repo.commit()
    return repo


def row(me, words):
    return next(line for line in me.lines if words in line)


async def test_an_irrelevant_rule_is_muted_with_two_keys_and_brought_back(judged):
    async with workbench(judged, TASK, size=(80, 24)) as me:
        await me.go_to(me.page.selected, RELEASES)
        assert "1∅" in row(me, "› Releases") and "∅" not in row(me, "› Errors")
        assert "irrelevant: Nothing was [b]released (T-0)" in me.page.detail.text
        await me.see("M mutes it")
        await me.type("M", "enter")
        await me.until(lambda: RELEASES in getattr(me, "excluded", ()))
        assert "Irrelevant in 1 task: Nothing was [b]released" in judged.read(SETTINGS)

        await me.go_to(me.page.excluded, RELEASES)
        assert "M takes the mute back" in me.page.detail.text
        assert "M mutes it" not in me.page.detail.text
        await me.type("M", "enter")
        await me.until(lambda: RELEASES in getattr(me, "selected", ()))
        await me.hand_off()
    assert "Tag each one." in judged.read(".agent-loop/recall/T/system.md")


async def test_a_rule_that_was_broken_is_marked_at_once_and_offered_a_check(judged):
    async with workbench(judged, TASK) as me:
        await me.go_to(me.page.selected, ERRORS)
        task = {"compilation_id": "c.1", "item_id": ERRORS}
        said = task | {"outcome": "not_used", "broken": True}
        judged.write(f"{LEARNING}/history/context-outcomes.jsonl", [said])
        await me.see("broken in 1 task")
        assert "1✗" in row(me, "› Errors")
        assert "C gives it" in me.page.detail.text and "mutes" not in me.page.detail.text
        await me.press("C")
        await me.until(lambda: me.page.query("#preview"))
        await me.type("print", "enter")
        await me.until(lambda: any(RULES in name for name in getattr(me, "selected", ())))
        await me.go_to(me.page.selected, ERRORS)
        judged.write(f"{LEARNING}/history/observations.jsonl", [task | {"check": "broken"}])
        await me.see("broken in 1 task, as its check found")
        assert "C gives it" not in me.page.detail.text
    judged.write("src/cart.py", "print(1)\n")
    assert judged.violations() == [("src/cart.py", 1)]


async def test_the_rule_keys_change_nothing_on_a_row_of_code(judged):
    async with workbench(judged, TASK) as me:
        await me.go_to(me.page.selected, "code:src/cart.py")
        await me.press("M")
        await me.until(lambda: "no rule" in me.notices)
    assert judged.git("status", "--short") == ""


async def test_a_rule_that_has_helped_too_is_offered_narrowing_as_in_stats(judged):
    events = [
        *judged.history("context-outcomes.jsonl"),
        {"item_id": RELEASES, "outcome": "helpful"},
        {"item_id": RELEASES, "outcome": "irrelevant", "compilation_id": "c.2"},
    ]
    judged.write(f"{LEARNING}/history/context-outcomes.jsonl", events)
    assert judged.run("stats", "--next", "--json").json[0]["action"] == "narrow"
    async with workbench(judged, TASK) as me:
        await me.go_to(me.page.selected, RELEASES)
        await me.see("It has mattered too: P mutes it only within some paths")
        await me.type("P", "enter")
        await me.until(lambda: RELEASES in getattr(me, "excluded", ()))
    assert not judged.decisions("src/cart.py")[RELEASES].selected
    assert judged.decisions("docs/a.md")[RELEASES].selected

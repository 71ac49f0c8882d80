"""Proposed rules wait beside proposed memories."""

import os
import sys

import pytest

from driver import workbench
from recall.api.rules import RuleDraft, propose_rule
from recall.model.task import Request, Task
from support import RULES

TASK = Request(Task("T", "Mend the cart", files=("cart.py",)))
PROPOSED = ".agent-loop/proposed-rules"
DRAFT = RuleDraft("no-print", "Log, and do not [b]print.", forbid=(r"print\(",), level="error")


@pytest.fixture
def cart(repo):
    repo.write("cart.py", "TOTAL = 0\n")
    repo.commit()
    repo.write("cart.py", "TOTAL = 0\nprint(TOTAL)\n")
    repo.commit()
    return repo


async def test_a_rule_that_is_proposed_meanwhile_shows_with_its_history_and_is_accepted(cart):
    async with workbench(cart, TASK) as me:
        await me.press("4")
        await me.see("Proposed 0")
        propose_rule(cart.project, Request(), DRAFT)
        await me.see("Proposed 1")
        await me.go_to(me.page.proposals, f"{PROPOSED}/no-print.md")
        await me.see("would have flagged 1")
        assert "cart.py:2" in me.page.history.text
        assert "+ Log, and do not [b]print." in me.page.about.text
        await me.type("a", "enter")
        await me.see("Proposed 0")
        await me.press("1")
        assert f"rule:{RULES}/no-print.md" in me.selected
    cart.write("new.py", "print(1)\n")
    assert cart.violations() == [("new.py", 1)]


async def test_a_rule_is_rejected_only_after_a_question(cart):
    propose_rule(cart.project, Request(), DRAFT)
    async with workbench(cart, TASK) as me:
        await me.press("4")
        await me.see("Proposed 1")
        await me.press("r")
        await me.see("Reject the rule?")
        await me.press("escape")
        assert (cart.root / PROPOSED / "no-print.md").exists()
        await me.press("r")
        await me.see("Reject the rule?")
        await me.press("enter")
        await me.see("Proposed 0")
    assert "do not" in cart.read(f"{PROPOSED}/rejected/no-print.md")
    assert not (cart.root / RULES).exists()


@pytest.mark.skipif(os.name == "nt", reason="the stand-in editor is a script")
async def test_a_faulty_rule_is_refused_until_it_is_mended_in_the_editor(
    cart, tmp_path, monkeypatch
):
    path = cart.write(f"{PROPOSED}/no-print.md", "---\nforbidd: print\n---\nLog it.\n")
    cart.write(f"{PROPOSED}/huge.md", "x" * 2**21)
    editor = tmp_path / "editor"
    mended = "---\nforbid: print\n---\nLog it.\n"
    editor.write_text(f"#!{sys.executable}\nopen({str(path)!r}, 'w').write({mended!r})")
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    async with workbench(cart, TASK) as me:
        await me.press("4")
        await me.see("It cannot be accepted as it is")
        await me.see("huge.md")
        await me.press("a")
        await me.until(lambda: "forbidd" in me.notices)
        assert not (cart.root / RULES).exists()
        await me.press("e")
        await me.see("would have flagged 1")
        await me.type("a", "enter")
        await me.see("Proposed 0")
    assert cart.read(f"{RULES}/no-print.md") == mended


async def test_a_new_rule_can_be_written_there(cart):
    async with workbench(cart, TASK) as me:
        await me.press("4")
        await me.see("Proposed 0")
        await me.press("N")
        await me.until(lambda: me.page.query("#preview"))
        await me.type("Keep totals whole", "enter")
        await me.until(lambda: "Wrote" in me.notices)
    (written,) = (cart.root / RULES).iterdir()
    assert "Keep totals whole" in written.read_text()

"""The file browser, and the choice of the agent that gets the briefing."""

from contextlib import asynccontextmanager

import pytest

from driver import workbench
from recall.model.task import Request, Task
from recall_workbench import user_config

FEES = "src/billing/fees.py"
KEY = "gh" + "p_" + "a1B2c3D4e5" * 4


@pytest.fixture
def repo(repo):
    steps = (f"def step_{n}(amount):\n    return amount + {1000 + n}\n" for n in range(200))
    repo.write(FEES, "\n".join(steps))
    repo.write("src/billing/tax.py", f"TOKEN = '{KEY}'\n")
    repo.write("src/[web]/page.py", "print('[bold]hi')\n")
    repo.write(".env", "PASSWORD=hunter2\n")
    repo.commit()
    return repo


@asynccontextmanager
async def browser(repo, description="Do it", size=(140, 42)):
    async with workbench(repo, Request(Task("t", description)), size) as me:
        await me.press("ctrl+t")
        await me.until(lambda: me.page.rows.values)
        yield me


async def find(me, letters):
    await me.type(f"/{letters}", "enter")


async def test_a_file_is_found_by_a_few_letters_added_and_taken_back(repo):
    async with browser(repo) as me:
        await me.type("/bltx", "enter", "space")
        assert me.session.task.files == ("src/billing/tax.py",)
        await me.see("the whole file")
        await me.press("u")
        assert me.session.task.files == ()


@pytest.mark.parametrize("size", [(80, 24), (140, 42)])
async def test_a_function_and_a_range_reach_the_briefing(repo, size):
    async with browser(repo, size=size) as me:
        await find(me, "fees")
        await me.press("right")
        await me.see("step_2")
        await me.press("down", "down", "space")
        await me.press("enter", "G", "v", "up", "space")
        assert me.session.task.lines == (f"{FEES}:4-5", f"{FEES}:598-599")
        text = me.session.rendering.system_md
        assert "amount + 1001" in text and "amount + 1199" in text and "amount + 1100" not in text


async def test_the_last_range_takes_the_file_with_it(repo):
    async with browser(repo) as me:
        await find(me, "fees")
        await me.press("enter", "space")
        assert me.session.task.files == (FEES,)
        await me.press("space")
        assert (me.session.task.files, me.session.task.lines) == ((), ())


async def test_all_matches_are_added_at_once_and_a_pin_gives_a_file_whole(repo):
    async with browser(repo) as me:
        await find(me, "billing/ .py")
        await me.press("A")
        assert set(me.session.task.files) == {FEES, "src/billing/tax.py"}
        await me.go_to(me.page.rows, (FEES, None))
        await me.press("p")
        assert "amount + 1100" in me.session.rendering.system_md


async def test_a_mentioned_file_is_removed_without_a_change_to_the_text(repo):
    async with browser(repo, "Mend fees.py") as me:
        await me.see("in text")
        await me.click("×")
        assert me.session.request.task.files == ()
        assert me.session.task.description == "Mend fees.py"


@pytest.mark.parametrize(
    ("letters", "shown", "hidden"),
    [
        ("tax", "TOKEN = ", KEY),
        (".env", "Not shown, here", "hunter2"),
        ("page", "print('[bold]hi')", "Not shown"),
        ("fees", "kept from agents", "amount + 1000"),
    ],
)
async def test_the_preview_shows_text_as_text_and_no_secret(repo, letters, shown, hidden):
    repo.write(".aiignore", "fees.py\n")
    async with browser(repo) as me:
        await find(me, letters)
        await me.see(shown)
        assert hidden not in me.text


async def test_the_tree_follows_a_saved_file(repo):
    async with browser(repo) as me:
        await find(me, "tax")
        await me.see("TOKEN")
        repo.write("src/billing/tax.py", "RATE = 19\n")
        await me.see("RATE = 19")


async def test_the_browser_opens_by_mouse_and_closes_with_escape(repo):
    async with workbench(repo) as me:
        await me.click("browse")
        await me.see("No file yet")
        await me.press("escape")
        assert me.app.current_mode == "brief"


async def test_the_agent_is_remembered_for_the_next_task(repo):
    repo.write("CLAUDE.md", "Amounts are whole cents.\n")
    async with workbench(repo, Request(Task("t", "Do it"))) as me:
        assert "whole cents" in me.session.rendering.system_md
        await me.press("A")
        await me.click("claude")
        assert "whole cents" not in me.session.rendering.system_md
    async with workbench(repo, Request(Task("next", "Do more"))) as me:
        assert "whole cents" not in me.session.rendering.system_md
        await me.press("A")
        await me.click("any agent")
        assert "whole cents" in me.session.rendering.system_md
    assert user_config.read_config().agent is None

"""How the panes of the Brief screen share their room."""

import pytest

from driver import DEMO, workbench
from recall.model.task import Request, Task
from scenes import REPORT

SIZES = pytest.mark.parametrize("size", [(80, 24), (140, 42)], ids=["80x24", "140x42"])


def rules(repo, number, scope):
    for each in range(number):
        repo.guidance(f"{scope}-{each}", scope=[scope])


async def test_a_list_with_few_rows_leaves_its_room_to_the_other(repo):
    rules(repo, 20, "pay")
    rules(repo, 1, "ship")
    async with workbench(repo, Request(Task("t", "Fix", files=("pay/a.py",)))) as me:
        assert len(me.selected) == me.page.selected.size.height == 20
        assert len(me.excluded) == me.page.excluded.size.height == 1


async def test_short_lists_leave_their_room_to_the_detail_but_fill_the_screen_when_zoomed(repo):
    rules(repo, 2, "pay")
    async with workbench(repo, Request(Task("t", "Fix", files=("pay/a.py",)))) as me:
        assert me.page.detail.size.height > 28
        await me.press("z")
        await me.until(lambda: me.page.selected.size.height > 35)
        await me.press("z")
        await me.until(lambda: me.page.selected.size.height == 2)


@SIZES
async def test_a_text_to_read_gets_more_room_than_an_explanation(shop, size):
    async with workbench(shop, DEMO, size) as me:
        explaining = me.page.detail.size.height
        await me.press("v")
        await me.until(lambda: me.page.detail.outer_size.height > size[1] // 2)
        await me.press("V")
        await me.until(lambda: me.page.detail.size.height == explaining)


@SIZES
async def test_a_pasted_report_has_room_while_it_is_edited_and_gives_it_back(shop, size):
    async with workbench(shop, size=size) as me:
        description = me.page.task_pane.description
        await me.paste(REPORT)
        await me.until(lambda: description.size.width > 72)
        assert description.size.height > size[1] * 0.6
        await me.see("handlers.py in text")
        await me.type("And thanks again", "escape")
        assert me.session.task.description == REPORT + "And thanks again"
        await me.see("Explain")
        await me.see("## Refund of a partly")
        assert me.page.selected.has_focus

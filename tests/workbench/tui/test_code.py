import threading

from driver import DEMO, Driver, workbench
from recall_workbench.tui.app import Workbench

OUT = ".agent-loop/recall"


async def test_one_key_makes_a_suggestion_a_task_file_and_brings_its_rules(shop):
    async with workbench(shop, DEMO) as me:
        assert "guidance:append-only-ledger" in me.excluded
        await me.go_to(me.page.selected, "lead:src/shop/billing/ledger.py")
        await me.press("a")
        assert "guidance:append-only-ledger" in me.selected
        suggested = me.page.task_pane.suggested
        first = suggested.values[0].value
        await me.type("f", "tab", "enter")
        await me.hand_off()
    files = shop.json(f"{OUT}/SHOP-142/meta.json")["task_files"]
    assert files[1:] == ["src/shop/billing/ledger.py", first]


async def test_a_target_completes_and_its_code_follows_a_save(shop):
    name = "src/shop/billing/ledger.py"
    async with workbench(shop, DEMO) as me:
        await me.click("+ add a function")
        await me.type("ledger.app")
        await me.see("Ledger.append")
        await me.type("", "enter", "escape")
        [primary] = [d for d in me.page.selected.values if d.item.kind.label == "primary"]
        await me.go_to(me.page.selected, primary.item.id)
        await me.press("enter")
        await me.see("self._entries.append(entry)")
        shop.write(
            name, shop.read(name).replace("_entries.append(entry)", "_entries.insert(0, entry)")
        )
        await me.see("self._entries.insert(0, entry)")
        await me.hand_off()
    assert shop.json(f"{OUT}/SHOP-142/meta.json")["task_targets"] == ["Ledger.append"]


async def test_an_unknown_target_is_a_banner_until_it_is_removed(shop):
    async with workbench(shop, DEMO) as me:
        await me.click("+ add a function")
        await me.type("issue_refnud", "enter")
        await me.see("issue_refund")
        await me.type("", "up", "delete")
        assert me.session.error is None


async def test_it_is_usable_while_the_index_builds_and_the_hand_off_waits(shop, monkeypatch):
    from recall.api import code

    go_on, build = threading.Event(), code.build_index

    def held(project, root, progress):
        progress(3, 10)
        go_on.wait(60)
        build(project, root, progress)

    monkeypatch.setattr(code, "build_index", held)
    async with Workbench(shop.project, DEMO).run_test(size=(140, 42)) as pilot:
        me = Driver(pilot)
        try:
            await me.see("3 of 10")
            assert "guidance:round-once" in me.selected
            me.burst(*"t, in full", "ctrl+s")
            await me.until(lambda: "when the code index is ready" in me.notices)
            assert not (shop.root / OUT / "SHOP-142/system.md").exists()
        finally:
            go_on.set()
        await me.see("✓ handed off")
    briefing = shop.read(f"{OUT}/SHOP-142/system.md")
    assert "paid amount, in full" in briefing
    assert "def issue_refund" in briefing

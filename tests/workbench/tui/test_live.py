import os
import shutil

import pytest
import watchfiles

from driver import DEMO, workbench
from recall.model.task import Request, Task
from support import LEARNING

TASK = Request(Task("T", "Do it", files=("src/a.py",)))


@pytest.fixture
def caught_up(monkeypatch):
    """Gives a wait that ends when the watcher, and the app after it, have handled every event."""
    real, batches = watchfiles.watch, []

    def recording(*paths, **options):
        for events in real(*paths, **options):
            yield events
            batches.append(events)  # The watcher has handled them, and asks for more.

    async def wait(me):
        # A batch is empty when nothing happened. The first may have been taken before this call.
        before = len(batches)
        await me.until(lambda: len(batches) >= before + 2 and not any(batches[-2:]))
        await me.settle()

    monkeypatch.setattr(watchfiles, "watch", recording)
    return wait


async def test_a_save_by_rename_shows_with_its_cause_and_moves_nothing(shop):
    name = f"{LEARNING}/proposals/approved/round-once.json"
    async with workbench(shop, DEMO) as me:
        await me.go_to(me.page.selected, "guidance:round-once")
        await me.press("v")
        for text in ("Round at the very end.", "Round last of all."):
            temporary = shop.write(f"{name}.tmp", shop.json(name) | {"new": text})
            os.replace(temporary, shop.root / name)
            await me.see(text)
        shop.guidance("aardvark")
        await me.until(lambda: "guidance:aardvark" in me.selected)
        assert me.page.selected.current.item.id == "guidance:round-once"
        await me.type("vvv")
        assert f"After {name}\n ~ guidance Round once" in me.page.detail.text
        assert " + guidance aardvark" in me.page.detail.text


async def test_folders_that_come_go_and_come_again_are_followed(repo):
    async with workbench(repo, TASK) as me:
        for _ in range(2):
            repo.guidance("late")
            await me.until(lambda: "guidance:late" in me.selected)
            shutil.rmtree(repo.root / LEARNING)
            await me.until(lambda: "guidance:late" not in me.selected)


async def test_a_rule_in_a_new_folder_off_the_chain_is_listed(repo):
    async with workbench(repo, TASK) as me:
        repo.write("web/app/AGENTS.md", "Use hooks.\n")
        await me.until(lambda: "rule:web/app/AGENTS.md" in me.excluded)


async def test_a_branch_switch_is_followed(repo):
    repo.commit()
    repo.git("switch", "--quiet", "--create", "rules")
    repo.write("src/AGENTS.md", "Keep it short.\n")
    repo.commit()
    async with workbench(repo, TASK) as me:
        assert "rule:src/AGENTS.md" in me.selected
        repo.git("switch", "--quiet", "main")
        await me.until(lambda: "rule:src/AGENTS.md" not in me.selected)


async def test_the_task_follows_its_brief(repo):
    repo.write("brief.json", {"id": "A", "description": "First words"})
    async with workbench(repo, Request(task_brief="brief.json")) as me:
        repo.write("brief.json", {"id": "A", "description": "Second words"})
        await me.see("Second words")


async def test_one_save_is_one_recompile_and_noise_is_none(shop, caught_up):
    shop.write(".gitignore", "build/\n*.log\n")
    async with workbench(shop, DEMO) as me:
        await me.hand_off()
        await caught_up(me)
        previews = []
        me.session.compiled.subscribe(me.page, previews.append)
        shop.write("build/out.js", "x")
        shop.write("run.log", "x")
        shop.commit()
        assert shop.run("compile", "--task", "OTHER").status == 0
        await caught_up(me)
        assert previews == []
        shop.write("MEMORY.md", "One memory.\n")
        await me.until(lambda: "memory:MEMORY.md" in me.selected)
        await caught_up(me)
        assert len(previews) == 1


async def test_at_the_watch_limit_it_polls_and_says_so(repo, monkeypatch):
    real = watchfiles.watch

    def limited(*paths, **options):
        if not options["force_polling"]:
            raise OSError("OS file watch limit reached")
        return real(*paths, **options)

    monkeypatch.setattr(watchfiles, "watch", limited)
    repo.write("AGENTS.md", "First.\n")
    async with workbench(repo, TASK) as me:
        await me.see("● polling")
        await me.press("v")
        await me.see("First.")
        repo.write("AGENTS.md", "Second.\n")
        await me.see("Second.")


async def test_a_folder_that_stood_empty_for_a_while_is_watched(repo, caught_up):
    async with workbench(repo, TASK) as me:
        await caught_up(me)
        (repo.root / "web/app").mkdir(parents=True)
        await caught_up(me)
        repo.write("web/app/AGENTS.md", "Use hooks.\n")
        await me.until(lambda: "rule:web/app/AGENTS.md" in me.excluded)


async def test_a_dropped_section_that_is_deleted_does_not_block(repo):
    repo.write("AGENTS.md", "## One\n\nText.\n\n## Two\n\nMore.\n")
    async with workbench(repo, TASK) as me:
        await me.go_to(me.page.selected, "rule:AGENTS.md#two")
        await me.press("x")
        repo.write("AGENTS.md", "## One\n\nText.\n")
        await me.see("which is gone")
        await me.hand_off()

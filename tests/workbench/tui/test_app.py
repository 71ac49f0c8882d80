import pytest
from rich.cells import cell_len

from driver import DEMO, workbench
from recall.model.task import Request, Task
from recall_workbench.tui.app import Workbench, page_class
from recall_workbench.tui.base_app import PAGES
from recall_workbench.tui.first_keys import FIRST_KEYS
from recall_workbench.tui.keys import actions_of, checked_keymap
from recall_workbench.tui.widgets.fuzzy import best_matches
from recall_workbench.user_config import config_folder, config_path

OUT = ".agent-loop/recall"


def configure(text, name="config.toml"):
    path = config_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


async def command(me, words):
    await me.press("ctrl+p")
    await me.type(words)
    await me.until(lambda: me.page.query_one("CommandList").highlighted is not None)
    await me.until(lambda: not any(worker.node is me.page for worker in me.app.workers))
    await me.press("enter")


async def test_a_typed_task_survives_quitting_and_leaves_git_status_alone(repo):
    async with workbench(repo) as me:
        await me.type("Half a thought", "shift+tab", "shift+tab", *"-x", "backspace", "backspace")
    assert repo.git("status", "--porcelain") == ""
    assert sorted(path.name for path in (repo.root / OUT).iterdir()) == [".gitignore", "main"]
    async with workbench(repo) as me:
        await me.see("Half a thought")


async def test_a_new_task_overwrites_neither_a_draft_nor_a_hand_off(repo):
    repo.run("compile", "--task", "main", "--description", "Handed off before")
    async with workbench(repo) as me:
        assert me.session.task.id == "main-2"
        await me.type("Second task", "ctrl+n", *"Third task")
        assert me.session.task.id == "main-3"
    assert repo.json(f"{OUT}/main-2/task.draft.json")["task"]["description"] == "Second task"
    assert "Handed off before" in repo.read(f"{OUT}/main/system.md")


async def test_the_picker_shows_each_stage_and_reopens_a_task(repo):
    repo.write("AGENTS.md", "Keep diffs small.\n")
    for name in ("done", "waiting"):
        repo.run("compile", "--task", name, "--description", f"About {name}", "--tag", "money")
    repo.run("log-outcome", f"{OUT}/done/recall-log.draft.json", "--by", "me", "--commit", "abc")
    async with workbench(repo) as me:
        await me.type("Only typed", "ctrl+o")
        for row in ("drafted    main", "handed off waiting", "logged     done"):
            await me.see(row)
        await me.type("wait", "enter")
        await me.see("✓ handed off")
        assert (me.session.task.description, me.session.task.tags) == ("About waiting", ("money",))


async def test_a_stored_task_cannot_point_outside_the_repository(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    repo.run("compile", "--task", "planted", "--description", "Do it")
    record = repo.json(f"{OUT}/planted/task.json")
    record["flags"] |= {"root": "../outside", "output_dir": "../outside"}
    repo.write(f"{OUT}/planted/task.json", record)
    async with workbench(repo) as me:
        await me.press("ctrl+o")
        await me.click("planted")
        await me.see("✓ handed off")
        await me.hand_off()
    assert list((tmp_path / "outside").iterdir()) == []


async def test_the_palette_runs_another_pages_action_from_a_text_field(shop):
    async with workbench(shop, DEMO) as me:
        await me.hand_off()
        await me.press("t")
        await command(me, "Outcome: Not used")
        await me.until(lambda: me.app.current_mode == "outcome")
        await me.see("1 of")


async def test_help_lists_every_action_with_the_users_keys(shop):
    configure('[keys]\napp.hand_off = "f9"\n"brief.toggle" = "m"\n')
    async with workbench(shop, DEMO) as me:
        await me.press("question_mark")
        text = me.page.query_one("TextView").text
        assert all(action.id in text for action in me.app.actions)
        assert "f9  Write the artifacts" in text
        await me.press("escape", "ctrl+s")
        assert not (shop.root / OUT / "SHOP-142/system.md").exists()
        await me.press("f9")
        await me.see("✓ handed off")


async def test_a_user_s_key_takes_the_place_of_a_newer_default(shop):
    configure('[keys]\n"app.help" = "P"\n"outcome.clear" = "d"\n"outcome.review" = "!"\n')
    async with workbench(shop, DEMO) as me:
        assert not me.notices
        for name in ("rule.narrow", "outcome.diff", "outcome.never_again"):
            assert me.app.key_for(name) == me.app.key_for("app.commands")
        await me.press("P")
        await me.see("Everywhere")


def test_every_keymap_that_the_first_release_took_is_still_taken():
    actions = [*actions_of(None, Workbench.BINDINGS)]
    actions += (each for name in PAGES for each in actions_of(name, page_class(name).BINDINGS))
    first = {key for keys in FIRST_KEYS.values() for key in keys.split(",")}
    first |= {
        key for each in actions if each.id in FIRST_KEYS for key in each.binding.key.split(",")
    }
    for newer in actions:
        for key in set(newer.binding.key.split(",")) - first:
            keymap, errors = checked_keymap({"app.zoom": key}, actions)
            assert errors == [] and key not in keymap[newer.id].split(",")


async def test_the_theme_is_remembered_and_the_users_comments_kept(repo):
    configure("# mine\n[keys]\n")
    configure('primary = "#ff8800"\n', "themes/amber.toml")
    async with workbench(repo) as me:
        assert {"recall-dark", "recall-light", "recall-contrast"} <= set(me.app.available_themes)
        me.app.theme = "amber"
        await me.until(lambda: "amber" in config_path().read_text())
    assert "# mine" in config_path().read_text()
    async with workbench(repo) as me:
        assert me.app.theme == "amber"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("config.toml", "theme = ", "config.toml"),
        ("config.toml", 'theme = "recall-lihgt"', "Did you mean recall-light?"),
        ("config.toml", '[keys]\n"brief.cpy" = "c"', "Did you mean brief.copy?"),
        ("config.toml", '[keys]\n"brief.copy" = "c,,"', "is not a key"),
        ("config.toml", '[keys]\n"brief.copy" = "ctrl+banana"', "is not a key"),
        (
            "config.toml",
            '[keys]\n"brief.pin" = "x"',
            "x is the key of both brief.pin and brief.drop",
        ),
        ("themes/bad.toml", '\nprimary = "reddish"', "bad.toml:2: 'primary' is not a colour"),
        (
            "themes/bad.toml",
            'primary = "red"\n[variables]\nborder = "}"',
            "'border' is not a colour",
        ),
    ],
)
async def test_broken_settings_are_named_and_the_app_goes_on(repo, name, text, message):
    configure(text, name)
    async with workbench(repo) as me:
        assert message in me.notices
        await me.see("● live")


async def test_a_pane_can_take_the_whole_screen(shop):
    async with workbench(shop, DEMO) as me:
        await me.press("z")
        await me.until(lambda: "Excluded" not in me.text)
        await me.press("z")
        await me.see("Excluded")


async def test_repository_text_stays_text_on_every_page(repo):
    nasty = "[bold]a [/ \x1b[31m\u202e 価格 $x \\"
    repo.write("app/[id]/page.tsx")
    repo.guidance("odd", target=nasty, new=nasty, scope=["app/[id]"])
    repo.write("AGENTS.md", f"# {nasty}\n\n{nasty} [gone](a[/b.md)\n")
    request = Request(Task("T", nasty, files=("app/[id]/page.tsx",), tags=(nasty,)))
    async with workbench(repo, request) as me:
        await me.hand_off()
        for key in ("v", "v", "2", "3", "4", "5", "ctrl+o", "escape", "1", "f1"):
            await me.press(key)
            if key in ("3", "4", "5", "ctrl+o", "1"):
                await me.see("[bold]a [/ \\x1b[31m\\u202e")
            assert "\x1b" not in me.text
            assert "\u202e" not in me.text
            assert {cell_len(line) for line in me.lines} == {140}


async def test_health_shows_findings_and_sorts_the_evidence(shop):
    shop.write(".claude/rules/typo.md", "---\npath: src/**\n---\nText.\n")
    async with workbench(shop, DEMO) as me:
        await me.press("5")
        await me.click("harmful trend")
        assert me.page.stats.current.id == "guidance:clamp-amounts"
        await me.click("Faults 1")
        await me.see(".claude/rules/typo.md:2")
        shop.write(".claude/rules/typo.md", "---\npaths: src/**\n---\nText.\n")
        await me.see("Nothing is wrong")


async def test_health_filters_its_findings_and_its_evidence(shop):
    shop.write(".claude/rules/typo.md", "---\npath: src/**\n---\nText.\n")
    async with workbench(shop, DEMO) as me:
        await me.press("5")
        await me.see("Faults 1")
        await me.type("/clamp", "enter")
        await me.see("Faults 0")
        assert [row.id for row in me.page.stats.values] == ["guidance:clamp-amounts"]
        await me.press("escape")
        await me.see("Faults 1")


async def test_health_writes_a_review_and_opens_the_command_lines(shop):
    report = ".agent-loop/recall/SHOP-142/reviews/SHOP-142.blindspots.json"
    async with workbench(shop, DEMO) as me:
        await me.press("5", "v")
        await me.until(lambda: "Hand the task off first" in me.notices)
        await me.press("1")
        await me.hand_off()
        shop.write("src/shop/orders/[b]old.py", "NOTE = 1\n")
        await me.press("5", "v")
        await me.see("1 file changed")
        stray = next(row for row in me.page.review.values if "[b]old" in str(row.evidence))
        await me.go_to(me.page.review, stray)
        await me.see("orders/[b]old.py")
        assert stray.id in [finding["id"] for finding in shop.json(report)["findings"]]
        shop.write(report, "{")
        await me.press("r")
        await me.see("blindspots.json:1")
        shop.write("more.py", "")
        shop.run("review", "blindspots", "SHOP-142")
        await me.press("r")
        await me.see("2 files changed")


def test_completion_prefers_the_file_name_then_the_path_then_scattered_letters():
    names = ["docs/real-fun-days.md", "refunds/api.py", "tests/test_refunds.py", "src/refunds.py"]
    assert best_matches("refunds", [*names, "other.py"], 9) == names[::-1]
    assert best_matches("test ref", names, 9) == ["tests/test_refunds.py"]
    assert best_matches("[id]", ["app/[id]/page.tsx", "app/id.tsx"], 9) == ["app/[id]/page.tsx"]


async def test_starting_with_flags_or_a_taken_id_loses_no_other_draft(repo):
    async with workbench(repo) as me:
        await me.type("First draft")
    async with workbench(repo, Request(Task(files=("a.py",)))) as me:
        await me.type("tSecond draft", "shift+tab", "shift+tab", "backspace", "backspace")
        await me.see("Another task has this id")
        await me.type("", "tab", "tab", *" goes on")
    drafts = {
        p.parent.name: repo.json(p)["task"] for p in (repo.root / OUT).glob("*/task.draft.json")
    }
    assert {name: task["description"] for name, task in drafts.items()} == {
        "main": "First draft",
        "main-2": "Second draft goes on",
    }


async def test_a_path_in_the_text_is_still_only_that_after_a_restart(repo):
    repo.write("src/a.py")
    async with workbench(repo) as me:
        await me.type("Fix src/a.py")
    async with workbench(repo, Request(Task("main"))) as me:
        assert (me.session.task.files, me.session.named_files) == ((), ("src/a.py",))


async def test_typing_the_id_of_an_open_hand_off_asks_before_replacing_it(repo):
    repo.run("compile", "--task", "X", "--description", "Theirs")
    async with workbench(repo) as me:
        await me.type("Mine", "shift+tab", "shift+tab", "end", "ctrl+u", "X", "ctrl+s")
        await me.see("Replace the hand-off?")
    assert "Theirs" in repo.read(f"{OUT}/X/system.md")


async def test_two_windows_on_one_draft_keep_both_versions(repo):
    async with workbench(repo) as me:
        await me.type("Start")
    async with workbench(repo) as me:
        other = repo.json(f"{OUT}/main/task.draft.json")
        other["task"]["description"] = "From the other window"
        repo.write(f"{OUT}/main/task.draft.json", other)
        await me.type(" again")
        await me.see("Another task has this id")
    drafts = [repo.json(p)["task"] for p in sorted((repo.root / OUT).glob("*/task.draft.json"))]
    assert [task["description"] for task in drafts] == ["From the other window", "Start again"]


async def test_on_a_trunk_the_hand_off_is_named_after_the_task_and_a_blank_one_is_refused(repo):
    async with workbench(repo) as me:
        await me.press("ctrl+s")
        await me.until(lambda: "Describe the task" in me.notices)
        await me.type("Cap the refunds")
        await me.hand_off()
        await me.type("", "shift+tab", "shift+tab", "end", "x")
        await me.see("The hand-off stays under")
    assert [p.parent.name for p in (repo.root / OUT).glob("*/system.md")] == ["cap-refunds"]
    assert not (repo.root / OUT / "main").exists()


async def test_a_brief_that_is_opened_again_owns_its_hand_off(shop):
    shop.run("compile", "--task-brief", DEMO.task_brief)
    async with workbench(shop, DEMO) as me:
        await me.see("✓ handed off")
        assert "Another task has this id" not in me.text
    shop.run("compile", "--task", "SHOP-142", "--description", "Other work")
    async with workbench(shop, DEMO) as me:
        await me.see("Another task has this id")

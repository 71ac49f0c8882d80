from driver import DEMO, workbench
from support import LEARNING


async def open_recipe(me, name):
    await me.press("2")
    await me.until(lambda: me.page.catalogue.values)
    await me.go_to(me.page.catalogue, name)


async def test_a_recipe_joins_the_task_only_with_valid_arguments(shop):
    async with workbench(shop, DEMO) as me:
        await open_recipe(me, "adversarial-review")
        await me.press("space")
        await me.see("minimum_failure_modes is missing")
        await me.type("many")
        await me.see("must be a whole number")
        assert me.session.task.recipes == ()
        await me.type("", "ctrl+u", "7", "enter")
        await me.see("In the task")
        assert "{{" not in me.page.rendered.text
        await me.hand_off()
    assert "### adversarial-review (L1)\n\nDo this work" in shop.read(
        ".agent-loop/recall/SHOP-142/system.md"
    )
    assert shop.json(".agent-loop/recall/SHOP-142/task.json")["task"]["operating_prompts"] == [
        {"id": "adversarial-review", "arguments": {"minimum_failure_modes": 7}}
    ]


async def test_the_agent_does_the_work_or_writes_a_prompt(shop):
    async with workbench(shop, DEMO) as me:
        await open_recipe(me, "deletion-first")
        await me.press("w", "space")
        assert "Write a prompt that" in me.session.rendering.system_md
        await me.click("does the work")
        assert "Write a prompt" not in me.session.rendering.system_md + me.page.rendered.text


async def test_a_hand_off_says_which_recipe_it_lacks(shop):
    async with workbench(shop, DEMO) as me:
        await open_recipe(me, "retry-stop")
        await me.press("space")
        await me.hand_off()
        await me.until(lambda: "retry-stop is not in it" in me.notices)


async def test_the_projects_own_recipe_is_filled_in_and_removed_by_mouse(shop):
    async with workbench(shop, DEMO) as me:
        await me.click("Recipes")
        await me.click("money-edge-cases")
        await me.click("Add to task")
        await me.type("a [bold]refund")
        assert me.session.task.recipes[0].arguments == {"operation": "a [bold]refund"}
        assert "a [bold]refund" in me.page.rendered.text
        await me.click("Remove")
        assert me.session.task.recipes == ()


async def test_a_broken_manifest_is_a_banner_and_the_bundled_recipes_stay(shop):
    shop.write("prompts/recipes.json", "{")
    async with workbench(shop, DEMO) as me:
        await open_recipe(me, "retry-stop")
        await me.see("prompts/recipes.json:1")


async def test_the_filter_narrows_the_catalogue_and_its_enter_adds_nothing(shop):
    async with workbench(shop, DEMO) as me:
        await open_recipe(me, "retry-stop")
        await me.type("/MONEY project", "enter")
        await me.see("Recipes 1 of")
        assert (me.page.form.recipe.id, me.session.task.recipes) == ("money-edge-cases", ())
        await me.type("/zzz")
        await me.see("No recipe matches")
        assert "Add to task" not in me.text
        await me.press("escape")
        await me.see("adversarial-review")


async def test_a_recipe_that_did_harm_is_marked_with_the_comment(repo):
    harm = {"prompt_id": "retry-stop", "outcome": "harmful", "task_id": "T-7"}
    harm["comment"] = "Gave up on a [flaky] test"
    repo.write(f"{LEARNING}/history/operating-prompt-outcomes.jsonl", [harm])
    async with workbench(repo, size=(80, 42)) as me:
        await me.press("escape")
        await open_recipe(me, "retry-stop")
        await me.see("It did harm in 1 earlier task")
        assert "Gave up on a [flaky] test (T-7)" in me.page.rendered.text
        (marked,) = [line for line in me.lines if "1▼" in line]
        assert "retry-stop" in marked

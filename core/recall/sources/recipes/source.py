"""The recipes that the task chose."""

from collections.abc import Iterator

from recall.model.errors import InputError
from recall.model.evidence import Outcome, Tally
from recall.model.facts import Fact
from recall.model.item import Item, SourceResult
from recall.model.kinds import (
    APPROVED_BRIEF,
    RECIPE,
    RECIPE_PREFIX,
    TASK_INPUT,
    IntendedUse,
    Section,
)
from recall.model.scope import Chosen
from recall.model.task import RecipeChoice, distinct
from recall.sources.recipes.catalogue import catalogue, find, read_manifests
from recall.sources.recipes.recipe import Recipe, show
from recall.sources.workspace import Workspace
from recall.text.canonical import sha256
from recall.text.phrases import one_line

_LEVELS = {
    1: (
        Section.L1,
        IntendedUse("direct_l1_operating_contract", "follow", "Work by it as it stands"),
    ),
    2: (
        Section.L2,
        IntendedUse(
            "construct_project_specific_l1_contract",
            "write a prompt from it",
            "Write a prompt for this project from it; do not carry it out",
        ),
    ),
}


def read(workspace: Workspace) -> Iterator[SourceResult]:
    own = read_manifests(workspace.reader, workspace.recipe_manifests)
    if not workspace.task.recipes:
        return
    recipes = catalogue(own, workspace.reader.memos)
    items: dict[str, Item] = {}
    facts: dict[str, Fact] = {}
    for choice in workspace.task.recipes:
        if choice.id in items:
            raise InputError(f"the recipe '{choice.id}' is chosen twice", hint="Keep one.")
        item, fact = _item(workspace, find(recipes, choice.id), choice)
        items[choice.id], facts[item.id] = item, fact
    files = sorted(distinct(item.source.file for item in items.values()))
    yield SourceResult("operating-prompts", tuple(items.values()), tuple(files), item_facts=facts)


def _item(workspace: Workspace, recipe: Recipe, choice: RecipeChoice) -> tuple[Item, Fact]:
    for name, problem in recipe.problems(choice.arguments).items():
        hint = f"`recall recipes {recipe.id}` shows its arguments."
        raise InputError(f"in the recipe '{recipe.id}', '{name}' {problem}", hint=hint)
    task, item_id = workspace.task, RECIPE_PREFIX + recipe.id
    authority = APPROVED_BRIEF if task.approved else TASK_INPUT
    worded = recipe.carried_out() if task.carry_out else recipe
    section, use = _LEVELS[worded.level]
    content = worded.render(choice.arguments)
    tally = workspace.tallies.get(item_id) or Tally()
    counts = {"selected": tally.selected, "applied": tally.applied}
    counts |= {outcome.value: tally.of(outcome) for outcome in Outcome}
    values = ", ".join(f"{name}={one_line(show(v), 40)}" for name, v in choice.arguments.items())
    item = Item(
        id=item_id,
        kind=RECIPE,
        title=recipe.id,
        source=recipe.source,
        scope=(Chosen(f"the recipe {recipe.id}" + (f" with {values}" if values else "")),),
        authority=authority,
        use=use,
        provenance="a bundled recipe" if recipe.bundled else "a recipe of the project",
        section=section,
        heading=f"{recipe.id} (L{worded.level})",
        content=content,
        undroppable="the task asks for it; remove it from the task's recipes instead",
    )
    fact = Fact(
        f"operating-prompt.{recipe.id}",
        "operating_prompt",
        authority.name,
        f"{recipe.source.file}#{recipe.id}",
        task.scopes or task.files,
        {
            "prompt_id": recipe.id,
            "level": worded.level,
            "arguments": choice.arguments,
            "content": content,
            "template_sha256": sha256(recipe.template),
            "outcome_stats": {f"{name}_count": number for name, number in counts.items()},
        },
    )
    return item, fact

"""Recipes as MCP prompts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcp import types

from recall.conversations.addendum import BLANK, addendum
from recall.formats.page import Entry
from recall.model.errors import InputError
from recall.model.kinds import Section
from recall.model.task import ArgumentValue, RecipeChoice, Request
from recall.project.layout import Project
from recall.project.reader import MAX_FILE, Reader
from recall.sources.recipes.catalogue import catalogue, find, read_manifests
from recall.sources.recipes.recipe import Recipe
from recall.sources.workspace import Workspace
from recall.text.secrets import mask
from recall_workbench.agents.server.results import RecipeRequest


def recipe_prompts(project: Project) -> list[types.Prompt]:
    return [
        types.Prompt(
            name=recipe.id,
            title=recipe.title or None,
            description=recipe.description or f"A recipe from {recipe.source.file}",
            arguments=[
                types.PromptArgument(
                    name=each.name,
                    description=f"{each.description} ({each.expected})".lstrip(),
                    required=True,
                )
                for each in recipe.arguments
            ],
        )
        for recipe in _recipes(project).values()
    ]


def filled_prompt(project: Project, name: str, typed: dict[str, str]) -> types.GetPromptResult:
    """As a briefing would have it. MCP gives every argument as text."""
    recipe = find(_recipes(project), name)
    values = _values(recipe, typed)
    for argument, problem in recipe.problems(values).items():
        raise InputError(f"in the recipe '{name}', '{argument}' {problem}")
    section = Section.L1 if recipe.level == 1 else Section.L2
    entry = Entry(name, section, name, "", mask(recipe.render(values)), provenance="")
    text = addendum(replace(BLANK, entries=(entry,)), MAX_FILE).text
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=recipe.description or None, messages=[message])


def recipe_choices(project: Project, asked: Sequence[RecipeRequest]) -> tuple[RecipeChoice, ...]:
    recipes = _recipes(project) if asked else {}
    return tuple(RecipeChoice(r.id, _values(find(recipes, r.id), r.arguments)) for r in asked)


def _values(recipe: Recipe, typed: Mapping[str, ArgumentValue]) -> dict[str, ArgumentValue]:
    texts = {name: value for name, value in typed.items() if isinstance(value, str)}
    return {
        **typed,
        **{a.name: a.parse(texts[a.name]) for a in recipe.arguments if a.name in texts},
    }


def _recipes(project: Project) -> dict[str, Recipe]:
    workspace = Workspace.open(Reader(project), Request())
    return catalogue(read_manifests(workspace.reader, workspace.recipe_manifests))

import json
import shlex
from argparse import Namespace
from dataclasses import asdict

from recall.formats.recipe_manifest import ArgumentType
from recall.model.task import Request
from recall.project.reader import Reader
from recall.sources.recipes.catalogue import catalogue, find, read_manifests
from recall.sources.recipes.recipe import Recipe
from recall.sources.workspace import Workspace
from recall.text.canonical import JsonObject
from recall_workbench.cli import flags
from recall_workbench.cli.output import show, show_json, show_table, tell_diagnostics
from recall_workbench.cli.parser import Parser

EXAMPLE = "recall recipes adversarial-review"


def define(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", nargs="?", help="the recipe to show")
    parser.values("--operating-prompt-manifest", "FILE", "the project's own recipes")
    parser.json_switch()


def run(args: Namespace) -> None:
    project = flags.current_project()
    request = Request(recipe_manifests=tuple(map(project.typed, args.operating_prompt_manifest)))
    workspace = Workspace.open(Reader(project), request)
    recipes = catalogue(read_manifests(workspace.reader, workspace.recipe_manifests))
    tell_diagnostics(workspace.reader.diagnostics)
    if args.json:
        show_json(_json(find(recipes, args.id)) if args.id else list(map(_json, recipes.values())))
    elif args.id:
        _show(find(recipes, args.id))
    else:
        ordered = sorted(recipes.values(), key=lambda recipe: (recipe.bundled, recipe.purpose))
        show_table([(r.id, f"L{r.level}", r.purpose, r.title or r.source.file) for r in ordered])


def _json(recipe: Recipe) -> JsonObject:
    return asdict(recipe) | {"source": recipe.source.file}


def _show(recipe: Recipe) -> None:
    about = ", ".join(filter(None, (f"level {recipe.level}", recipe.purpose)))
    show(f"{recipe.id} ({about})" + (f": {recipe.title}" if recipe.title else ""))
    show("\n\n".join(filter(None, (recipe.description, recipe.template))))
    if recipe.arguments:
        show("\nArguments:")
        show_table([(a.name, a.expected, a.description) for a in recipe.arguments], "  ")
    stand_ins = {ArgumentType.INTEGER: 1, ArgumentType.BOOLEAN: True}
    values = {
        a.name: a.examples[0] if a.examples else stand_ins.get(a.type or ArgumentType.STRING, "…")
        for a in recipe.arguments
    }
    choice = json.dumps({"id": recipe.id, "arguments": values}, ensure_ascii=False)
    show(f"\nUse it with:  --operating-prompt {shlex.quote(choice) if values else recipe.id}")

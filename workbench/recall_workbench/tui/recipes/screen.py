"""Composes the Recipes panes, and keeps the task's recipes in step with the form."""

import asyncio
from collections.abc import Collection, Mapping, Sequence

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Button, Input

from recall.api.recipes import PLACEHOLDER, Recipe, bundled_only, list_recipes, show
from recall.model.errors import RecallError
from recall.model.evidence import Harm
from recall.model.kinds import RECIPE_PREFIX
from recall.model.task import ArgumentValue, RecipeChoice, Request
from recall.project.layout import Project
from recall.text.phrases import count, one_line
from recall.text.secrets import mask
from recall_workbench.tui.page import PageScreen
from recall_workbench.tui.recipes.form import RecipeForm
from recall_workbench.tui.widgets.banner import Banner
from recall_workbench.tui.widgets.filter import Filter
from recall_workbench.tui.widgets.highlight import markdown_lines
from recall_workbench.tui.widgets.rows import Column, RowList
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, styled

_PURPOSES = ("start", "plan", "execute", "simplify", "review", "recover", "report", "handoff")
_HARMS_SHOWN = 3


class RecipeList(RowList[Recipe]):
    BORDER_TITLE = "Recipes"
    COLUMNS = (
        Column(1),
        Column(share=1),
        Column(3, right=True),
        Column(8, needs=44),
        Column(2),
        Column(7, needs=52),
    )
    HELP = (
        "A recipe adds a way of working to the briefing. The agent follows an L1 recipe as it "
        "stands. With an L2 recipe it does the work, or only writes a prompt. ✓ is in the task, "
        "and 1▼ counts the earlier tasks that it harmed."
    )

    applied: Collection[str] = ()
    harmed: Mapping[str, int] = {}
    """How many tasks each recipe has harmed, by its id."""

    def key(self, value: Recipe) -> object:
        return value.id

    def cells(self, value: Recipe) -> Sequence[Text]:
        applied, harmed = value.id in self.applied, self.harmed.get(value.id)
        return (
            styled(("✓" if applied else "·", Tone.GOOD if applied else Tone.MUTED)),
            styled((value.id, Tone.STRONG if applied else Tone.PLAIN)),
            styled((f"{min(harmed, 99)}▼" if harmed else "", Tone.BAD)),
            styled((value.purpose, Tone.CODE)),
            styled((f"L{value.level}", Tone.MUTED)),
            styled(("" if value.bundled else "project", Tone.ACCENT)),
        )

    def clicked(self, column: int, on_title: bool) -> bool:
        if column == 0:
            self.action_choose()
        return column == 0


class RecipesPage(PageScreen):
    NAME = "recipes"
    CSS_PATH = "recipes.tcss"
    AUTO_FOCUS = "RecipeList"
    # fmt: off
    BINDINGS = [
        Binding("ctrl+s", "hand_off", "Hand off", id="app.hand_off",
                tooltip="Write the artifacts and copy the briefing for the agent."),
        Binding("space", "flip", "Add/remove", id="recipes.toggle",
                tooltip="Add the recipe to the task, or remove it."),
        Binding("w", "switch_use", "Work/prompt", id="recipes.carry_out",
                tooltip="Have the agent do the work of L2 recipes, or only write a prompt."),
        Binding("e", "edit", "Edit", id="recipes.edit", show=False,
                tooltip="Open the manifest of a project's recipe in $EDITOR."),
        Binding("slash", "filter", "Filter", id="recipes.filter",
                tooltip="Show only the recipes with these words."),
        Binding("escape", "leave", "Catalogue", id="recipes.back",
                tooltip="Go back to the catalogue, and clear the filter."),
    ]
    # fmt: on

    def __init__(self) -> None:
        super().__init__()
        self.catalogue = RecipeList(classes="pane")
        self.form = RecipeForm()
        self.rendered = TextView(id="rendered", classes="pane")
        self.banner, self._filter = Banner(), Filter()
        self._recipes: list[Recipe] = []
        self._typed: dict[str, dict[str, str]] = {}
        self._incomplete = self.session.incomplete_recipes
        self._usually_carries_out = True
        """For a task that has no recipe yet."""

    def panes(self) -> ComposeResult:
        yield from (self.banner, self._filter)
        with Horizontal(id="columns"):
            yield self.catalogue
            yield Vertical(self.form, self.rendered, id="recipe")

    def on_mount(self) -> None:
        self.rendered.border_title = "Text"
        self.catalogue.show((), "Loading …")
        self.session.compiled.subscribe(self, self._compiled)
        self.session.task_changed.subscribe(self, self._task_changed)

    def on_screen_resume(self) -> None:
        self._load()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "leave" or self._filter.display or not self.catalogue.has_focus

    def action_filter(self) -> None:
        self._filter.open()

    def action_leave(self) -> None:
        if self._filter.has_focus or self.catalogue.has_focus:
            self._filter.close()
        self.set_focus(self.catalogue)

    def _compiled(self, _: object) -> None:
        if self.is_current:
            self._load()

    async def _task_changed(self, replaced: bool) -> None:
        if replaced:
            self._typed, self.form.recipe = {}, None
        await self._present()

    @work(exclusive=True)
    async def _load(self) -> None:
        session = self.session
        self._recipes = await asyncio.to_thread(_recipes, session.project, session.request)
        if session.error:
            self.banner.show_error(session.error)
        else:
            self.banner.clear()
        self._show()

    @on(Input.Changed, "Filter")
    def _show(self) -> None:
        shown, total = self._filter.matching(self._recipes, _searchable), len(self._recipes)
        self.catalogue.harmed = {recipe.id: len(self._harms(recipe)) for recipe in shown}
        self.catalogue.show(shown, "No recipe matches.")
        filtered = len(shown) < total
        self.catalogue.border_title = f"Recipes {len(shown)} of {total}" if filtered else "Recipes"
        self.form.visible = self.rendered.visible = bool(shown)
        self.refresh_bindings()
        self.call_next(self._present)

    @on(RowList.Highlighted)
    async def _present(self) -> None:
        recipe = self.catalogue.current
        if recipe is None or not self.app.is_running:
            return
        applied = {choice.id: choice for choice in self.session.task.recipes}
        if recipe.id in applied and recipe.id not in self._typed:
            self._typed[recipe.id] = {n: show(v) for n, v in applied[recipe.id].arguments.items()}
        changed = recipe != self.form.recipe
        if changed:
            await self.form.present(recipe, self._typed.get(recipe.id, {}))
        values = self._values(recipe)
        problems = recipe.problems(values)
        self.form.show_state(problems, recipe.id in self._incomplete, recipe.id in applied)
        self.form.show_use(self._carries_out)
        worded = recipe.carried_out() if self._carries_out else recipe
        lines = markdown_lines(
            worded.render({n: v for n, v in values.items() if n not in problems})
        )
        for line in lines:
            for gap in PLACEHOLDER.finditer(line.body.plain):
                line.body.stylize(Tone.WARN.value, *gap.span())
        self.rendered.show([*_harm_lines(self._harms(recipe)), *lines], 0 if changed else None)
        self.catalogue.applied = applied.keys()
        self.catalogue.refresh()

    @property
    def _carries_out(self) -> bool:
        task = self.session.task
        return task.carry_out if task.recipes else self._usually_carries_out

    async def action_switch_use(self) -> None:
        await self.action_use(not self._carries_out)

    async def action_use(self, carry_out: bool) -> None:
        self._usually_carries_out = carry_out
        if self.session.task.recipes:
            self.session.edit(carry_out=carry_out)
        await self._present()

    def _harms(self, recipe: Recipe) -> list[Harm]:
        briefing = self.session.briefing
        return briefing.tally(RECIPE_PREFIX + recipe.id).harms if briefing else []

    def _values(self, recipe: Recipe) -> dict[str, ArgumentValue]:
        typed = self._typed.get(recipe.id, {})
        filled = (argument for argument in recipe.arguments if typed.get(argument.name, "").strip())
        return dict(sorted((a.name, a.parse(typed[a.name])) for a in filled))

    def _is_applied(self, recipe: Recipe) -> bool:
        return any(choice.id == recipe.id for choice in self.session.task.recipes)

    async def _apply(self, recipe: Recipe, wanted: bool) -> str | None:
        """Returns the argument that keeps the recipe out of the task, if one does."""
        if wanted and self.session.refuses_edits():
            return None
        values = self._values(recipe)
        problem = next(iter(recipe.problems(values)), None) if wanted else None
        choices = {choice.id: choice for choice in self.session.task.recipes}
        if wanted and problem is None:
            choices[recipe.id] = RecipeChoice(recipe.id, values)
        else:
            choices.pop(recipe.id, None)
        (self._incomplete.add if problem else self._incomplete.discard)(recipe.id)
        carry_out = bool(choices) and self._carries_out
        self.session.edit(typed=True, recipes=tuple(choices.values()), carry_out=carry_out)
        await self._present()
        return problem

    @on(RecipeForm.Typed)
    async def _argument_typed(self, event: RecipeForm.Typed) -> None:
        recipe, typed = event.recipe, self._typed.setdefault(event.recipe.id, {})
        if typed.get(event.name, "") != event.text:
            typed[event.name] = event.text
            await self._apply(recipe, self._is_applied(recipe) or recipe.id in self._incomplete)

    @on(Input.Submitted)
    async def _submitted(self, event: Input.Submitted) -> None:
        if event.input is self._filter:
            self.set_focus(self.catalogue)
        elif recipe := self.form.recipe:
            if problem := await self._apply(recipe, wanted=True):
                self.form.focus_argument(problem)
            else:
                self.action_leave()

    @on(RowList.Chosen)
    @on(Button.Pressed)
    async def action_flip(self) -> None:
        recipe = self.catalogue.current
        if recipe and (problem := await self._apply(recipe, not self._is_applied(recipe))):
            self.form.focus_argument(problem)

    def action_edit(self) -> None:
        recipe = self.catalogue.current
        self.workbench.edit_source(recipe.source if recipe else None)


def _harm_lines(harms: Sequence[Harm]) -> list[ViewLine]:
    """A warning above the recipe's text, with the newest comments."""
    if not harms:
        return []
    lines = say(f"▼ It did harm in {count(len(harms), 'earlier task')}.", Tone.BAD)
    for harm in harms[::-1][:_HARMS_SHOWN]:
        task = (f" ({harm.task_id})" if harm.task_id else "", Tone.MUTED)
        comment = one_line(mask(harm.comment), 300) or "No comment"
        lines.append(ViewLine(styled(comment, task), styled("  ")))
    return [*lines, ViewLine()]


def _searchable(recipe: Recipe) -> str:
    origin = "" if recipe.bundled else "project"
    return (
        f"{recipe.id} {recipe.title} {recipe.description} {recipe.purpose} L{recipe.level} {origin}"
    )


def _recipes(project: Project, request: Request) -> list[Recipe]:
    """The project's own first, then in the order of a task's life."""
    try:
        recipes = list_recipes(project, request)
    except RecallError:
        recipes = bundled_only()  # The compile meets the same error, and the banner shows it.

    def rank(recipe: Recipe) -> tuple[bool, int]:
        stage = _PURPOSES.index(recipe.purpose) if recipe.purpose in _PURPOSES else -1
        return recipe.bundled, stage

    return sorted(recipes.values(), key=rank)

"""A recipe's arguments as fields."""

from collections.abc import Mapping
from dataclasses import dataclass

from textual import events, on
from textual.containers import Horizontal, VerticalScroll
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Button, Input, Label

from recall.api.recipes import Argument, Recipe, show
from recall.text.phrases import printable
from recall_workbench.tui.widgets.choices import choice, chosen
from recall_workbench.tui.widgets.tones import Tone, content, rewrite


class RecipeForm(VerticalScroll, can_focus=False):
    ALLOW_MAXIMIZE = True
    HELP = "A recipe has no hidden defaults: it joins the task only when every argument is valid."

    @dataclass
    class Typed(Message):
        recipe: Recipe
        name: str
        text: str

    def __init__(self) -> None:
        super().__init__(id="form", classes="pane")
        self.recipe: Recipe | None = None

    async def present(self, recipe: Recipe, typed: Mapping[str, str]) -> None:
        self.recipe = recipe
        self.border_title = content(recipe.title or recipe.id)
        about = recipe.description or f"From {recipe.source.file}."
        widgets: list[Widget] = [Label(content(about), id="about")]
        for argument in recipe.arguments:
            widgets += _field(argument, typed.get(argument.name, ""))
        if recipe.level == 2:
            widgets.append(Label(id="use", classes="argument"))
        widgets.append(
            Horizontal(Label(id="status"), Button(id="apply", compact=True), id="actions")
        )
        async with self.batch():
            await self.remove_children()
            await self.mount_all(widgets)

    def show_state(self, problems: Mapping[str, str], wanted: bool, applied: bool) -> None:
        """An empty field is no error until the recipe is asked for."""
        for field in self.query(Input):
            problem = problems.get(field.name or "") if wanted or field.value.strip() else None
            label = self.query_one(f"#problem-{field.name}", Label)
            rewrite(label, content(f"{field.name} {problem}."))
            label.display = problem is not None
        status = ("✓ In the task", Tone.GOOD) if applied else ("Not in the task", Tone.MUTED)
        if wanted and problems:
            status = (f"Not applied: see {next(iter(problems))}", Tone.BAD)
        rewrite(self.query_one("#status", Label), content(status))
        button = self.query_one(Button)
        button.label, button.variant = (
            ("Remove", "default") if applied else ("Add to task", "primary")
        )

    def show_use(self, carry_out: bool) -> None:
        """For an L2 recipe, what the agent does with it."""
        for label in self.query("#use").results(Label):
            options = (
                choice(
                    content(f"● {words}" if use is carry_out else (f"○ {words}", Tone.MUTED)),
                    f"use({use})",
                )
                for use, words in ((True, "does the work"), (False, "writes a prompt"))
            )
            rewrite(label, content(("Agent ", Tone.STRONG)) + content(" ").join(options))

    async def on_click(self, event: events.Click) -> None:
        if action := chosen(event):
            await self.screen.run_action(action)

    def focus_argument(self, name: str) -> None:
        self.screen.set_focus(next(field for field in self.query(Input) if field.name == name))

    @on(Input.Changed)
    def _changed(self, event: Input.Changed) -> None:
        event.stop()
        if self.recipe and event.input.is_attached:
            self.post_message(self.Typed(self.recipe, event.input.name or "", event.value))


def _field(argument: Argument, value: str) -> list[Widget]:
    example = f", such as {show(argument.examples[0])}" if argument.examples else ""
    caption = content((argument.name, Tone.STRONG), (f"  {argument.description}", Tone.MUTED))
    placeholder = printable(argument.expected + example)
    return [
        Label(caption, classes="argument"),
        Input(
            printable(value), placeholder, name=argument.name, compact=True, select_on_focus=False
        ),
        Label(id=f"problem-{argument.name}", classes="problem"),
    ]

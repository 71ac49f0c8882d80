"""A form that shows, as the person types, the change to the rules that it would make."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button, Input, Label, Static

from recall.api.rules import RuleEdit, apply_edit
from recall.model.errors import RecallError
from recall.text.phrases import one_line
from recall.text.secrets import mask
from recall_workbench.tui.dialogs.confirm import buttons
from recall_workbench.tui.dialogs.dialog import Dialog
from recall_workbench.tui.rules.edit_lines import edit_lines
from recall_workbench.tui.rules.fields import ChoiceField, TextField
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.choices import choice, chosen
from recall_workbench.tui.widgets.text_view import TextView, ViewLine, say
from recall_workbench.tui.widgets.tones import Tone, content, rewrite

Field = TextField | ChoiceField
Progress = Callable[[int, int], None]
_TYPING_PAUSE = 0.15


class _Outdated(Exception):
    """Stops a walk through history once the fields have changed."""


class EditForm(Dialog[RuleEdit]):
    """Answers with the edit once it is written. A subclass gives `fields` and `plan`."""

    AUTO_FOCUS = "TextField"
    TRIES_HISTORY = False
    BINDINGS = [
        Binding("enter,ctrl+s", "write", "Write"),
        Binding("up", "app.focus_previous", "Previous field"),
        Binding("down", "app.focus_next", "Next field"),
        Binding("pageup", "scroll_preview(-1)", "Scroll up"),
        Binding("pagedown", "scroll_preview(1)", "Scroll down"),
    ]

    fields: Sequence[Field]

    def __init__(self, session: Session, title: str, verb: str, subject: str = "") -> None:
        super().__init__(title, f"↑↓ field · enter {verb.lower()} · esc cancel")
        self.project, self.sources = session.project, session.request
        self._verb, self._subject = verb, subject
        self._help = Static(id="field-help")
        self.preview = TextView(id="preview")
        self.preview.can_focus = False
        self._version = 0
        """Counts the changes to the fields, so that a late result can be dropped."""
        self._is_writing = False

    def plan(self, progress: Progress | None) -> RuleEdit:
        """The edit for the fields as they are, tried on history if `progress` is given."""
        raise NotImplementedError

    def lacking(self) -> tuple[Field, str] | None:
        """A field that has to be filled in first, and what to say about it."""
        return None

    def body(self) -> ComposeResult:
        if self._subject:
            yield Static(content((mask(self._subject), Tone.STRONG)), id="subject")
        for field in self.fields:
            yield Horizontal(Label(field.caption, classes="caption"), field, classes="row")
        yield from (self._help, self.preview, buttons(self._verb))

    @on(Input.Changed)
    @on(ChoiceField.Changed)
    def on_mount(self) -> None:
        self._version += 1
        self._show_help()
        self._show_plan(self._version)

    def on_unmount(self) -> None:
        self._version += 1

    def on_descendant_focus(self) -> None:
        self._show_help()

    def on_click(self, event: events.Click) -> None:
        """A stray click must not throw the text away."""
        event.prevent_default()
        value = chosen(event)
        if value and event.widget is self._help and isinstance(self.focused, TextField):
            self.focused.fill(value)

    def action_scroll_preview(self, direction: int) -> None:
        self.preview.scroll_relative(y=direction * (self.preview.size.height - 1), animate=False)

    @on(Input.Submitted)
    @on(Button.Pressed, "#accept")
    async def action_write(self) -> None:
        if not self.is_active or self._is_writing:
            return
        self._version += 1
        if lacking := self.lacking():
            self.set_focus(lacking[0])
            self.preview.show(say(lacking[1], Tone.WARN))
            return
        self._is_writing = True
        try:
            edit = await asyncio.to_thread(self.plan, None)
            await asyncio.to_thread(apply_edit, self.project, edit)
        except RecallError as error:
            self.preview.show(_error_lines(error))
        else:
            self.answer(edit)
        finally:
            self._is_writing = False

    @work(exclusive=True, group="preview")
    async def _show_plan(self, version: int) -> None:
        def show(lines: Sequence[ViewLine]) -> None:
            if version == self._version:
                self.preview.show(lines)

        def stop_if_outdated(done: int, total: int) -> None:
            if version != self._version:
                raise _Outdated

        if lacking := self.lacking():
            show(say(lacking[1], Tone.MUTED))
            return
        await asyncio.sleep(_TYPING_PAUSE)
        try:
            lines = edit_lines(await asyncio.to_thread(self.plan, None))
            if self.TRIES_HISTORY and self.project.is_git:
                show([*say("Trying it on recent commits …", Tone.MUTED), *lines])
                with suppress(_Outdated):
                    lines = edit_lines(await asyncio.to_thread(self.plan, stop_if_outdated))
        except RecallError as error:
            lines = _error_lines(error)
        show(lines)

    def _show_help(self) -> None:
        field, text = self.focused, content()
        if isinstance(field, ChoiceField):
            text = content((field.meanings[field.value], Tone.MUTED))
        elif isinstance(field, TextField):
            others = [each for each in field.suggestions if each != field.value]
            offers = (choice(content((one_line(o, 40), Tone.CODE)), o) for o in others)
            if others:
                text = content(("ctrl+n", Tone.HEADING), (" tries ", Tone.MUTED)) + Content(
                    "  "
                ).join(offers)
            elif field.value:
                text = content((field.placeholder, Tone.MUTED))
        rewrite(self._help, text)


def _error_lines(error: RecallError) -> list[ViewLine]:
    text = mask(str(error))
    return say(text if error.location else text[0].upper() + text[1:], Tone.BAD)

"""A memory's fields, for editing a proposal or writing a memory by hand."""

import asyncio
from collections.abc import Callable

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Select, TextArea

from recall.api.memories import BadField, edited_note, reach
from recall.model.errors import RecallError
from recall.project.layout import Project
from recall.sources.memories.model import Epistemic, Memory, MemoryKind, Note, split_entries
from recall.text.secrets import mask
from recall_workbench.tui.dialogs.confirm import buttons
from recall_workbench.tui.dialogs.dialog import Dialog
from recall_workbench.tui.session import TYPING_PAUSE
from recall_workbench.tui.widgets.tones import Tone, content

_LINES = {
    "title": "One fact, in a few words",
    "description": "When it matters; tasks are matched against this",
    "tags": "Optional, with commas between",
    "paths": "Optional files, folders or globs, with commas between",
}
_REACH_UNKNOWN = "The title, the description, the tags and the paths decide which get it."


class NoteForm(Dialog[Memory]):
    """A form that stays open, with all that was typed, until `store` takes the note."""

    AUTO_FOCUS = "#title"
    BINDINGS = [Binding("ctrl+s", "store", "Store")]

    def __init__(
        self, project: Project, title: str, verb: str, note: Note, store: Callable[[Note], Memory]
    ) -> None:
        super().__init__(title, f"tab next field · ctrl+s {verb.lower()} · esc cancel")
        self._project = project
        self._verb, self._note, self._store = verb, note, store
        values = (note.title, note.description, ", ".join(note.tags), ", ".join(note.paths))
        self._lines = {
            name: Input(value, hint, id=name, compact=True, select_on_focus=False)
            for (name, hint), value in zip(_LINES.items(), values, strict=True)
        }
        self._body = TextArea(note.body, id="body", compact=True, highlight_cursor_line=False)
        kinds = [(kind.replace("_", " "), kind) for kind in MemoryKind]
        ways = [(way.phrase, way) for way in Epistemic]
        self._kind = Select(kinds, value=note.kind, allow_blank=False, compact=True)
        self._epistemic = Select(ways, value=note.epistemic, allow_blank=False, compact=True)
        self._problem = Label(classes="problem")
        self._reach = Label(id="reach")

    def body(self) -> ComposeResult:
        title, description, tags, paths = self._lines.values()
        yield from (_row("Title", title), _row("Description", description))
        yield from (_row("Body", self._body), _row("Kind", self._kind, self._epistemic))
        yield from (_row("Tags", tags), _row("Paths", paths))
        yield from (_row("Tasks", self._reach), self._problem, buttons(self._verb))

    def on_click(self, event: events.Click) -> None:
        """A stray click must not throw the text away."""
        event.prevent_default()

    def _fields(self) -> dict[str, object]:
        """All but the body."""
        fields: dict[str, object] = {name: field.value for name, field in self._lines.items()}
        fields |= {name: split_entries(self._lines[name].value) for name in ("tags", "paths")}
        return fields | {"kind": self._kind.value, "epistemic": self._epistemic.value}

    @on(Input.Changed)
    @on(events.Mount)
    @work(exclusive=True)
    async def _show_reach(self) -> None:
        """Say which tasks would get the memory, before its other fields are filled in."""
        fields = self._fields()
        title, description = self._lines["title"].value, self._lines["description"].value
        try:
            note = edited_note(
                self._note, fields | {"body": title, "description": description.strip() or title}
            )
        except BadField:
            self._reach.update(content((_REACH_UNKNOWN, Tone.MUTED)))
            return
        await asyncio.sleep(TYPING_PAUSE)
        found = await asyncio.to_thread(reach, self._project, note)
        sign, tone = ("▲ ", Tone.WARN) if found.is_too_narrow else ("", Tone.MUTED)
        self._reach.update(content((sign + found.sentence, tone)))

    @on(Input.Submitted)
    @on(Button.Pressed, "#accept")
    async def action_store(self) -> None:
        if not self.is_active:
            return
        try:
            note = edited_note(self._note, {**self._fields(), "body": self._body.text})
            self.answer(await asyncio.to_thread(self._store, note))
        except RecallError as error:
            self._problem.update(content(mask(str(error))))
            self._problem.display = True
            if isinstance(error, BadField):
                self.set_focus(self._lines.get(error.field, self._body))


def _row(caption: str, *fields: Widget) -> Horizontal:
    return Horizontal(Label(caption, classes="caption"), *fields, classes="row")

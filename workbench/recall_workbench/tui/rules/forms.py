"""The forms for a new rule or check, a mute and a move."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct
from textual import on

from recall.api import rules
from recall.api.rules import RuleDraft, RuleEdit, RuleToImprove
from recall.sources.memories.model import split_entries
from recall.text.phrases import one_line, printable
from recall_workbench.tui.rules.edit_form import EditForm, Field, Progress
from recall_workbench.tui.rules.fields import ChoiceField, TextField
from recall_workbench.tui.session import Session


class BadLine(Struct, frozen=True):
    """A line of a change that is not to be written again."""

    file: str
    text: str


class _CheckKind(Struct, frozen=True):
    key: str
    """The field of `RuleDraft`."""
    meaning: str
    pattern: str = ""
    """What to type for it. Empty if it takes nothing."""


_CHECK_KINDS = {
    "line": _CheckKind("forbid", "No added line may match.", r"A regular expression: \bprint\("),
    "code": _CheckKind(
        "forbid_code",
        "No new code may match. Comments and strings never do.",
        "An ast-grep pattern: time.sleep($$$)",
    ),
    "protect": _CheckKind("protect", "The files may not be changed, removed or renamed."),
    "change with": _CheckKind(
        "change_with", "When one of the files changes, another must too.", "Its path: CHANGELOG.md"
    ),
    "command": _CheckKind(
        "forbid_command", "No command of the agent may match.", "A regular expression: push --force"
    ),
    "must run": _CheckKind(
        "must_run", "The agent must run it after its last edit.", "A command: make test"
    ),
}
_LEVELS = {
    "warning": "The agent is told when it breaks the rule, and goes on.",
    "error": "The edit is denied, and `recall check` fails.",
}
_PATHS = "Files, folders or globs, with commas between"


def _entries(field: TextField) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, split_entries(field.value))))


class RuleForm(EditForm):
    """A new rule file: a rule of its own, or a check for one that is there."""

    TRIES_HISTORY = True

    def __init__(
        self,
        session: Session,
        target: RuleToImprove | None = None,
        line: BadLine | None = None,
        text: str = "",
        paths: Sequence[str] = (),
    ) -> None:
        title = "Add a check" if target else "Never again" if line else "New rule"
        subject = target.rule.title if target else ""
        if line:
            subject = f"{PurePosixPath(line.file).name}: {one_line(line.text, 200)}"
        super().__init__(session, title, "Write", subject)
        self._target, self._line = target, line
        code = line.text if line else ""
        self._suggested = {
            "line": rules.patterns_for_line(code),
            "code": rules.code_patterns_for_line(code),
        }
        places = rules.paths_around(line.file) if line else rules.folders_around(session.task.files)
        meanings = {name: kind.meaning for name, kind in _CHECK_KINDS.items()}
        everywhere = "those of the rule" if target else "everywhere"
        self._text = TextField("Rule", "What the agent should do, and why", text)
        self._kind = ChoiceField("Check", meanings, "line")
        self._pattern = TextField("Pattern", "")
        self._paths = TextField(
            "Paths",
            f"{_PATHS}; if empty, {everywhere}",
            places[0] if line else ", ".join(paths),
            places,
        )
        self._level = ChoiceField("Level", _LEVELS, "error" if line else "warning")
        self._file_name = TextField("Name", "The rule file's name; if empty, its first words")
        own_text = [] if target else [self._text]
        self.fields = [
            *own_text,
            self._kind,
            self._pattern,
            self._paths,
            self._level,
            self._file_name,
        ]
        self._follow_kind()

    @on(ChoiceField.Changed)
    def _follow_kind(self) -> None:
        kind = _CHECK_KINDS[self._kind.value]
        is_untyped = not self._pattern.value or self._pattern.value in self._pattern.suggestions
        self._pattern.suggestions = list(map(printable, self._suggested.get(self._kind.value, [])))
        if is_untyped:
            self._pattern.value = "".join(self._pattern.suggestions[:1])
        self._pattern.disabled = not kind.pattern
        self._pattern.placeholder = kind.pattern or "It needs none"

    def lacking(self) -> tuple[Field, str] | None:
        if self._target and not self._check:
            return self._pattern, "Type the pattern, or choose another kind of check."
        if not (self._target or self._text.value.strip() or self._check):
            return self._text, "Say in a sentence what to do and why. A check is optional."
        return None

    async def action_write(self) -> None:
        if self._target or self._text.value.strip():
            await super().action_write()
        else:
            self.set_focus(self._text)
            self.notify("Say in a sentence what to do and why.", severity="warning")

    def plan(self, progress: Progress | None) -> RuleEdit:
        target, check = self._target, self._check
        # History can try a check before its rule has any words.
        text = "" if target else self._text.value.strip() or "…"
        about = f"check {target.rule.title.rpartition(' › ')[2]}" if target else text
        reads_line = self._line and check.keys() & {"forbid", "forbid_code"}
        draft = RuleDraft(
            self._file_name.value.strip() or rules.free_name(self.project, about),
            text,
            paths=_entries(self._paths),
            level="error" if self._level.value == "error" else "",
            enforces=target.gets_results if target else "",
            bad=(self._line.text.strip(),) if self._line and reads_line else (),
            **check,
        )
        return rules.add_rule(
            self.project, self.sources, draft, progress, with_history=progress is not None
        )

    @property
    def _check(self) -> dict[str, Any]:
        """The check's field of a `RuleDraft`, if there is a check."""
        kind, typed = _CHECK_KINDS[self._kind.value], self._pattern.value
        if not kind.pattern:
            return {kind.key: True}
        return {kind.key: (typed,)} if typed.strip() else {}


class MuteForm(EditForm):
    """A mute for every task or, with `paths`, for the tasks within them."""

    def __init__(
        self, session: Session, target: RuleToImprove, why: str, paths: Sequence[str] | None
    ) -> None:
        verb = "Mute" if paths is None else "Narrow"
        super().__init__(session, f"{verb} a rule", verb, target.rule.title)
        self._rule_id = target.rule.id
        self._why = TextField("Why", "The reason, for whoever finds the mute", why)
        self._paths: TextField | None = None
        if paths is not None:
            places = rules.folders_around(paths or session.task.files)
            self._paths = TextField("Not for", _PATHS, "".join(places[:1]), places)
        self.fields = [self._why, *filter(None, [self._paths])]

    def lacking(self) -> tuple[Field, str] | None:
        if self._paths and not _entries(self._paths):
            return (
                self._paths,
                "Name the paths. A task that lies within them no longer gets the rule.",
            )
        if not self._why.value.strip():
            tasks = "Tasks within these paths" if self._paths else "Later tasks"
            return self._why, f"Say why. {tasks} will no longer get the rule, and its file stays."
        return None

    def plan(self, progress: Progress | None) -> RuleEdit:
        paths = _entries(self._paths) if self._paths else ()
        return rules.mute_rule(self.project, self.sources, self._rule_id, self._why.value, paths)


class MoveForm(EditForm):
    """A section's move out of an always-on file."""

    def __init__(self, session: Session, target: RuleToImprove, paths: Sequence[str]) -> None:
        super().__init__(session, "Move a section", "Move", target.rule.title)
        self._rule_id = target.rule.id
        places = rules.folders_around(session.task.files)
        self._paths = TextField("Only for", _PATHS, ", ".join(paths), places)
        self._to = TextField("To", "A host's own file; if empty, a rule file of recall's")
        self.fields = [self._paths, self._to]

    def lacking(self) -> tuple[Field, str] | None:
        if _entries(self._paths) or self._to.value.strip():
            return None
        return (
            self._paths,
            "Name the files that the section is about. Other tasks no longer get it.",
        )

    def plan(self, progress: Progress | None) -> RuleEdit:
        to = self._to.value.strip() or None
        return rules.move_rule(self.project, self.sources, self._rule_id, _entries(self._paths), to)

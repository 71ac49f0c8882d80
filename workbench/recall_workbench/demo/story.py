"""The format of sample_repos/NAME.story.toml: what happened in a sample, in order.

A story says only what people and agents did. What recall gave, denied and recorded comes from
playing it.
"""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from recall_workbench.data import data_folder


class Change(Struct, frozen=True, forbid_unknown_fields=True):
    """One text replaced by another. Each occurs once in the file, so that it can be undone."""

    file: str
    old: str
    new: str


class _Action(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="do"):
    subagent: str = ""


class Prompt(_Action, frozen=True, tag="prompt"):
    text: str


class Read(_Action, frozen=True, tag="read"):
    file: str


class Edit(_Action, frozen=True, tag="edit"):
    file: str
    old: str
    new: str
    is_denied: bool = False
    """The story expects the hooks to deny it, so it is proposed and never made."""

    @property
    def change(self) -> Change:
        return Change(self.file, self.old, self.new)


class Run(_Action, frozen=True, tag="run"):
    """A shell command with its result. It is not really run."""

    command: str
    exit: int = 0
    output: str = ""


class Answer(_Action, frozen=True, tag="answer"):
    """The agent's last words of a turn."""

    text: str


Action = Prompt | Read | Edit | Run | Answer


class _Scene(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    hours_ago: float


class Commit(_Scene, frozen=True, tag="commit"):
    """Commits its own changes, and whatever the scenes before it have left."""

    message: str
    changes: tuple[Change, ...] = ()


class HandOff(_Scene, frozen=True, tag="hand_off"):
    """With no task, it hands off the sample's own."""

    task: str = ""
    description: str = ""
    files: tuple[str, ...] = ()


class Conversation(_Scene, frozen=True, tag="conversation"):
    agent: str
    actions: tuple[Action, ...]
    has_hooks: bool = True
    """False for a conversation from before `recall connect`, which left only its transcript."""


class StagedJudgement(Struct, frozen=True, forbid_unknown_fields=True):
    outcome: str
    comment: str
    broken: bool = False


class LogOutcome(_Scene, frozen=True, tag="log_outcome"):
    task: str
    verdicts: dict[str, StagedJudgement]
    """By item id. The other rows are withheld."""
    withheld_reason: str
    succeeded: bool


class ProposeRule(_Scene, frozen=True, tag="propose_rule"):
    rule: dict[str, Any]
    """The fields of a `RuleDraft`."""


Scene = Commit | HandOff | Conversation | LogOutcome | ProposeRule


class Story(Struct, frozen=True, forbid_unknown_fields=True):
    scenes: tuple[Scene, ...]

    def committed_changes(self) -> Iterator[Change]:
        """Those up to the last commit, in order. After them, the files are the sample's own."""
        waiting: list[Change] = []
        for scene in self.scenes:
            if isinstance(scene, Conversation):
                edits = (each for each in scene.actions if isinstance(each, Edit))
                waiting += (edit.change for edit in edits if not edit.is_denied)
            elif isinstance(scene, Commit):
                yield from (*waiting, *scene.changes)
                waiting = []


def read_story(sample: str) -> Story:
    path = data_folder("sample_repos") / f"{sample}.story.toml"
    return msgspec.toml.decode(path.read_bytes(), type=Story)


def apply_change(text: str, change: Change) -> str:
    """The file's text after the change."""
    if text.count(change.old) != 1:
        raise ValueError(f"the story needs {change.old!r} exactly once in {change.file}")
    return text.replace(change.old, change.new)

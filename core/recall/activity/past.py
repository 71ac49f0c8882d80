"""The repository as it was when a conversation ran, as far as git can tell."""

import os
from contextlib import suppress
from functools import cached_property

from recall.checks.texts import NoText, text_of
from recall.model.item import Item
from recall.project import git
from recall.project.git_diff import BlobReader, BlobTooLarge
from recall.project.layout import MIB, Project
from recall.project.working_tree import WorkingTree
from recall.sources.instructions import front_matter

_MAX_COMMITS = 20_000


class Past:
    """Answers from the history of the present branch. Close it when the answers are in."""

    def __init__(self, project: Project) -> None:
        self._project, self._blobs = project, BlobReader(project, MIB)
        self._rule_texts: dict[tuple[str | None, str], str | None] = {}

    def close(self) -> None:
        self._blobs.__exit__()

    def commit_at(self, time: int | None) -> str | None:
        """The last commit made by then. The first one stands for all time before it."""
        for commit, made in self._commits:
            if time is None or made <= time:
                return commit
        return self._commits[-1][0] if self._commits else None

    def start_of(self, recorded: str | None, time: int | None) -> str | None:
        """The commit that a conversation began on: the recorded one, if git still has it."""
        known = recorded in self._ids or (recorded and git.commit_named(self._project, recorded))
        return recorded if known else self.commit_at(time)

    def content(self, commit: str | None, name: str) -> bytes | None:
        """A file as the commit has it; None if it lacks the file. Raises NoText."""
        if not commit or "\n" in name or not self._project.is_git:
            return None
        try:
            return self._blobs.read(f"{commit}:{name}")
        except BlobTooLarge:
            raise NoText("it is larger than 1 MiB") from None

    def had_rule(self, rule: Item, time: int | None) -> bool:
        """Whether the rule is known to have stood by then as it does today."""
        name = rule.source.file
        if time is None or self._is_older(name, time):
            return True
        then, today = self._rule_text(self.commit_at(time), name), self._todays_text(name)
        if then is None or today is None:
            return False
        if not rule.part_of:
            return then.split() == today.split()
        # What is given of a section may not be in its file to the letter, as with an import.
        section = rule.content.strip() if rule.content.strip() in today else first_line(rule)
        return section in then and _front_matter(then) == _front_matter(today)

    def _todays_text(self, name: str) -> str | None:
        with suppress(NoText):
            data = WorkingTree(self._project).content(name)
            return None if data is None else text_of(data)
        return None

    def _is_older(self, name: str, time: int) -> bool:
        try:
            return int(os.path.getmtime(self._project.path_text(name))) <= time
        except (OSError, ValueError):
            return False

    def _rule_text(self, commit: str | None, name: str) -> str | None:
        if (commit, name) not in self._rule_texts:
            self._rule_texts[commit, name] = None
            with suppress(NoText):
                data = self.content(commit, name)
                self._rule_texts[commit, name] = None if data is None else text_of(data)
        return self._rule_texts[commit, name]

    @cached_property
    def _ids(self) -> set[str]:
        return {commit for commit, _ in self._commits}

    @cached_property
    def _commits(self) -> list[tuple[str, int]]:
        """Newest first. A merged branch's commits were not on this one when they were made."""
        options = ("--first-parent", "--timestamp", f"--max-count={_MAX_COMMITS}")
        lines = (git.ask(self._project, "rev-list", *options, "HEAD", "--") or "").splitlines()
        return [(commit, int(time)) for time, commit in map(str.split, lines)]


def _front_matter(text: str) -> list[str]:
    """It says which files the sections below it cover."""
    lines = text.split("\n")
    return lines[: front_matter.parse(lines).length]


def first_line(rule: Item) -> str:
    """For a section its heading, by which it is known in another version of its file."""
    return rule.content.strip().partition("\n")[0].strip()

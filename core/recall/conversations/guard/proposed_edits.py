"""Running `forbid`, `forbid_code` and `protect` on edits that have not been made yet."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from recall.checks.added_lines import LineChanges
from recall.checks.checker import Checker
from recall.checks.diff import FileDiff
from recall.checks.results import Hit
from recall.checks.texts import NoText, TextReader, text_of
from recall.conversations.guard.edited_text import before_and_after
from recall.conversations.rule_set import RuleSet
from recall.project.git_log import TreeEntry
from recall.project.layout import MIB, Project
from recall.project.working_tree import WorkingTree
from recall.transcripts.file_edits import FileEdit

_CAN_DENY = ("forbid", "forbid_code", "protect")
"""The other checks are about the work as a whole, which a later edit can still put right."""


class ProposedEdits(TextReader):
    """One call's edits, as a diff whose texts are in memory."""

    def __init__(self, project: Project, edits: Mapping[str, FileEdit]) -> None:
        super().__init__(project)
        self._texts: dict[TreeEntry, str] = {}
        self.diffs: list[FileDiff] = []
        self.after_edit: dict[str, str] = {}
        """The new text of each file for which it is known."""
        disk = WorkingTree(project)
        for name, edit in edits.items():
            self._add(name, edit, disk)

    def hits(self, rule_set: RuleSet) -> list[Hit]:
        with self:
            violations = Checker(rule_set.checked, self).run(self.diffs).violations
        return [hit for hit in violations if hit.check in _CAN_DENY]

    def added_lines(self) -> Iterator[tuple[str, str]]:
        """Each line that a file does not have yet, with the file's name."""
        for diff in self.diffs:
            with suppress(NoText):
                changes = LineChanges(*self.versions(diff))
                yield from ((diff.path, line) for line in changes.candidates.values())

    def stored(self, entry: TreeEntry | None) -> str:
        if entry is not None and entry not in self._texts:
            raise NoText("the call does not say what it will hold")
        return self._texts[entry] if entry else ""

    def _add(self, name: str, edit: FileEdit, disk: WorkingTree) -> None:
        exists, data = disk.status(name) is not None, disk.content(name)
        old, new = TreeEntry("before", name), TreeEntry("after", name)
        texts = None
        with suppress(NoText):
            if data is not None or not exists:
                texts = before_and_after(edit, text_of(data or b""))
        if texts and len(texts[1]) <= MIB:
            self._texts[old], self._texts[new] = texts
            if edit.cell is None:
                self.after_edit[edit.moves_to or name] = texts[1]
            if exists and texts[0] == texts[1] and not (edit.moves_to or edit.deletes):
                return
        if not edit.moves_to:
            self.diffs.append(
                FileDiff(name, old if exists else None, None if edit.deletes else new)
            )
        elif exists:
            self.diffs.append(FileDiff(name, old, None, renamed_to=edit.moves_to))
            self.diffs.append(FileDiff(edit.moves_to, None, new, also_old=old))

"""The sum of a conversation's edits, as a diff that the checks can read."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from msgspec import Struct, structs

from recall.activity.account import Account, Change
from recall.activity.past import Past
from recall.checks.diff import FileDiff
from recall.checks.texts import NoText, TextReader, text_of
from recall.conversations.guard.snapshots import state_of
from recall.project.git_log import TreeEntry
from recall.project.layout import ABSENT, Project
from recall.project.working_tree import WorkingTree

_NO_TEXT = "the record does not have the text of the edit"


class Texts(Struct):
    """A file before the conversation and after it."""

    before: str
    after: str
    is_whole: bool = True
    """False if they are made of pieces, so that their line numbers and lengths mean nothing."""


def replayed(start: str | None, changes: Sequence[Change]) -> Texts:
    """Make the edits again, on the text that the file is thought to have had.

    An edit that does not fit is kept as a piece at the end of both texts. The checks count lines,
    so what one piece adds and a later one removes still cancels out.
    """
    texts = Texts(start or "", start or "", is_whole=start is not None)
    for change in changes:
        if change.removes:
            texts.after = ""
        elif change.after is not None:
            texts.after = change.after
        else:
            for old, new in change.replacements:
                _replace(texts, old, new, change.everywhere)
    return texts


def _replace(texts: Texts, old: str, new: str, everywhere: bool) -> None:
    if old and old in texts.after:
        texts.after = texts.after.replace(old, new, -1 if everywhere else 1)
    elif not old and not texts.after:
        texts.after = new
    else:
        texts.before, texts.after = _joined(texts.before, old), _joined(texts.after, new)
        texts.is_whole = False


def _joined(text: str, piece: str) -> str:
    return f"{text}\n{piece}" if text and piece and not text.endswith("\n") else text + piece


def _changes_by_file(account: Account) -> dict[str, list[Change]]:
    """A renamed file has the edits that were made under its earlier name, too."""
    changes: dict[str, list[Change]] = {}
    for event in account.events:
        change = event.change
        # Where the hooks saw a command, they have what it did and not only what it may have done.
        if change is None or (event.kind is None and event.by_hooks):
            continue
        own = changes.setdefault(event.files[0], [])
        earlier = changes.get(change.renamed_from, [])[:-1]  # The last is the removal.
        if earlier and not own:
            origin = earlier[0].renamed_from or change.renamed_from
            is_new = earlier[0].existed is False
            first = structs.replace(earlier[0], renamed_from="" if is_new else origin, was="")
            own += [first, *earlier[1:]]
        own.append(change)
    return changes


class NetEdits(TextReader):
    """A conversation's edits, net of its later edits, as a diff whose texts are in memory."""

    def __init__(self, project: Project, account: Account, past: Past) -> None:
        super().__init__(project)
        self._project, self._past = project, past
        self._commit = past.start_of(account.start_commit, account.began)
        self._changes = _changes_by_file(account)
        self._texts: dict[str, Texts] = {}
        self.may_be_new: set[str] = set()
        """The files in `diffs` that the agent edited as old ones, and a command may have made."""

    def diffs(self) -> list[FileDiff]:
        """Each file that the conversation has left changed."""
        return [diff for name in self._changes if (diff := self._diff(name))]

    def is_whole(self, name: str) -> bool:
        return name in self._texts and self._texts[name].is_whole

    def stored(self, entry: TreeEntry | None) -> str:
        if entry is None:
            return ""
        if entry.id not in self._texts:
            raise NoText(_NO_TEXT)
        texts = self._texts[entry.id]
        return texts.before if entry.mode == "before" else texts.after

    def _diff(self, name: str) -> FileDiff | None:
        changes = self._changes[name]
        first, last = changes[0], changes[-1]
        if first.was and first.was == last.now:
            return None
        existed = first.existed
        with suppress(NoText):
            committed = None
            if existed is None or (existed and first.before is None):
                committed = self._past.content(self._commit, first.renamed_from or name)
            if existed is None:
                edits_text = any(old for old, _ in first.replacements)
                existed = committed is not None or edits_text
            if texts := self._net_texts(name, changes, committed if existed else b""):
                self._texts[name] = texts
        if existed and not first.was and not self._is_committed(first.renamed_from or name):
            self.may_be_new.update({name, first.renamed_from or name})
        old, new = TreeEntry("before", name), TreeEntry("after", name)
        exists = not last.removes and last.now != ABSENT
        if first.renamed_from:
            return FileDiff(name, None, new, also_old=old) if exists else None
        texts = self._texts.get(name)
        is_same = texts is not None and texts.before == texts.after
        if (existed and exists and is_same) or (existed is False and not exists):
            return None
        # A shell command that names a file may have left it as it was.
        unknown = "" if any(each.has_text or each.was for each in changes) else _NO_TEXT
        return FileDiff(
            name, None if existed is False else old, new if exists else None, unknown=unknown
        )

    def _is_committed(self, name: str) -> bool:
        try:
            return self._past.content(self._commit, name) is not None
        except NoText:
            return True

    def _net_texts(self, name: str, changes: list[Change], committed: bytes | None) -> Texts | None:
        if not all(change.has_text for change in changes):
            return self._by_fingerprints(name, changes, committed)
        start = changes[0].before
        if start is None and committed is not None:
            start = text_of(committed)
        if start is None and changes[0].after is not None:
            return None  # A file was written over, and nothing says which lines it had.
        return replayed(start, changes)

    def _by_fingerprints(
        self, name: str, changes: list[Change], committed: bytes | None
    ) -> Texts | None:
        """The hooks keep no code, but the file may still be as the agent left it."""
        first, last = changes[0], changes[-1]
        if not first.was or any(one.now != next_one.was for one, next_one in pairwise(changes)):
            return None
        if first.was not in (ABSENT, state_of(committed).fingerprint):
            return None
        checkout = Project.find(Path(last.checkout or self._project.main_root))
        if checkout.main_root != self._project.main_root:
            return None
        now = WorkingTree(checkout).content(name)
        if state_of(now).fingerprint != last.now:
            return None
        return Texts(text_of(committed or b""), text_of(now or b""))

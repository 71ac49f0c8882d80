"""A file's text as an edit would leave it."""

import json
from collections.abc import Sequence

from recall.transcripts.file_edits import FileEdit, Replacement


def before_and_after(edit: FileEdit, text: str) -> tuple[str, str] | None:
    """The texts to compare. None if the edit does not fit the file, or does not say what it does.

    A host may still make such an edit, by a looser match. The end of the turn checks that.
    """
    if edit.deletes:
        return text, ""
    if edit.cell is not None:
        cells = _cells(text)
        return None if cells is None else (cells, f"{_with_lf(edit.cell)}\n")
    if edit.content is not None:
        return text, _with_lf(edit.content)
    after: str | None = text
    for replacement in edit.replacements:
        after = None if after is None else _replaced(after, replacement)
    if edit.hunks and after is not None:
        after = _patched(after, edit.hunks)
    is_known = edit.replacements or edit.hunks or edit.moves_to
    return (text, after) if is_known and after is not None else None


def undone(edit: FileEdit, text: str) -> str | None:
    """The text as it was before an edit that has been made, where the edit tells that."""
    swapped = [Replacement(each.new, each.old, each.everywhere) for each in edit.replacements]
    signs = {"+": "-", "-": "+"}
    hunks = [tuple(signs.get(line[0], " ") + line[1:] for line in hunk) for hunk in edit.hunks]
    found = before_and_after(FileEdit("", None, tuple(reversed(swapped)), tuple(hunks)), text)
    return found[1] if found else None


def _replaced(text: str, replacement: Replacement) -> str | None:
    old, new = _with_lf(replacement.old), _with_lf(replacement.new)
    if not old:
        return None if text.strip() else new
    return text.replace(old, new, -1 if replacement.everywhere else 1) if old in text else None


def _patched(text: str, hunks: Sequence[Sequence[str]]) -> str | None:
    lines, at = text.removesuffix("\n").split("\n") if text else [], 0
    for hunk in hunks:
        old = [line[1:].strip() for line in hunk if line[0] != "+"]
        start = _position(lines, old, at) if old else len(lines)
        if start is None:
            return None
        # A line that stays keeps its own white space, as the match is loose.
        kept = iter(lines[start : start + len(old)])
        pairs = ((line, None if line[0] == "+" else next(kept)) for line in hunk)
        new = [line[1:] if own is None else own for line, own in pairs if line[0] != "-"]
        lines[start : start + len(old)] = new
        at = start + len(new) if old else at
    return "".join(f"{line}\n" for line in lines)


def _position(lines: list[str], wanted: list[str], start: int) -> int | None:
    for index in range(start, len(lines) - len(wanted) + 1):
        if all(lines[index + n].strip() == line for n, line in enumerate(wanted)):
            return index
    return None


def _cells(notebook: str) -> str | None:
    """The source of all cells of a notebook."""
    try:
        return "".join("".join(cell["source"]) + "\n" for cell in json.loads(notebook)["cells"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _with_lf(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

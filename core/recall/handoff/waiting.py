"""The briefing that was handed off for a branch, and is still waiting for its outcome."""

from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct

from recall.formats.page import Entry, Page
from recall.handoff.read import json_field, logged_ids, stored_request, written_at
from recall.model import artifacts
from recall.model.errors import InputError
from recall.model.kinds import Section
from recall.pipeline.render.system import system_md
from recall.project import git
from recall.project.layout import Project
from recall.project.reader import Reader

LAPSES_AFTER = timedelta(days=7)
INJECTED_BY = "injected_by"
"""The field of a receipt that marks a hook's own hand-off."""


class Waiting(Struct, frozen=True):
    folder: Path
    text: str
    """Of system.md."""
    page: Page | None
    """None if system.md has been edited since."""


def waiting_handoff(project: Project, now: datetime) -> Waiting | None:
    """Only the branch's latest counts, so logging it does not bring an older one back."""
    reader, branch = Reader(project), git.run_in_background(lambda: git.branch(project))
    for folder in _recent(reader, now):
        receipt = folder / artifacts.RECEIPT
        state = json_field(reader, receipt, "git")
        if not isinstance(state, dict) or state.get("branch") != branch():
            continue
        if json_field(reader, receipt, INJECTED_BY):
            continue
        file = reader.text(folder / artifacts.SYSTEM)
        if file is None or _is_logged(reader, folder):
            return None
        return Waiting(folder, file.text, _page(reader, folder, file.text))
    return None


def _recent(reader: Reader, now: datetime) -> list[Path]:
    oldest = (now - LAPSES_AFTER).timestamp()
    return [f for f, time in written_at(reader, artifacts.RECEIPT).items() if time > oldest]


def _is_logged(reader: Reader, folder: Path) -> bool:
    root = None
    # Reading the record loads pydantic, and few have a learning root of their own.
    flags = json_field(reader, folder / artifacts.TASK, "flags")
    if isinstance(flags, dict) and flags.get("root"):
        request = stored_request(reader.project, folder)
        root = request.learning_root if request else None
    compilation_id = json_field(reader, folder / artifacts.RECEIPT, "compilation_id")
    return str(compilation_id) in logged_ids(reader, root)


def _page(reader: Reader, folder: Path, text: str) -> Page | None:
    """Needs no validation: it counts only if it renders as the very text."""
    with suppress(InputError, AttributeError, LookupError, TypeError, ValueError):
        fields = json_field(reader, folder / artifacts.BUNDLE, "briefing")
        fields["entries"] = [
            Entry(**entry | {"section": Section(entry["section"])}) for entry in fields["entries"]
        ]
        fields |= {name: tuple(each) for name, each in fields.items() if isinstance(each, list)}
        page = Page(**fields)
        if system_md(page, json_field(reader, folder / artifacts.RECEIPT, "bundle_sha256")) == text:
            return page
    return None

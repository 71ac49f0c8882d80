"""The briefing that was handed off for a branch, and is still waiting for its outcome."""

from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct

from recall.formats.page import Page
from recall.handoff.read import StoredHandoff, logged_ids, written_at
from recall.model import artifacts
from recall.pipeline.render.layouts import layout_of
from recall.pipeline.render.system import system_md
from recall.project import git
from recall.project.layout import Project
from recall.project.reader import Reader

LAPSES_AFTER = timedelta(days=7)
INJECTED_BY = "injected_by"
"""The field of a receipt that marks a hook's own hand-off."""


class WaitingHandoff(Struct, frozen=True):
    """A hand-off that a new conversation should be given."""

    folder: Path
    text: str
    """The text of system.md."""
    page: Page | None
    """None if system.md has been edited since, or is in a layout that this version lacks."""


def waiting_handoff(project: Project, now: datetime) -> WaitingHandoff | None:
    """Only the branch's latest counts, so logging it does not bring an older one back."""
    reader, branch = Reader(project), git.run_in_background(lambda: git.branch(project))
    for folder in _recent(reader, now):
        stored = StoredHandoff(reader, folder)
        if not stored.receipt.git or stored.git_state.branch != branch():
            continue
        if stored.receipt.injected_by:
            continue
        file = reader.text(folder / artifacts.SYSTEM)
        if file is None or _is_logged(stored):
            return None
        return WaitingHandoff(folder, file.text, _page_of(stored, file.text))
    return None


def _recent(reader: Reader, now: datetime) -> list[Path]:
    oldest = (now - LAPSES_AFTER).timestamp()
    return [f for f, time in written_at(reader, artifacts.RECEIPT).items() if time > oldest]


def _is_logged(stored: StoredHandoff) -> bool:
    root = None
    # Reading the request loads pydantic, and few have a learning root of their own.
    flags = stored.json(artifacts.TASK).get("flags")
    if isinstance(flags, dict) and flags.get("root") and stored.recorded_request:
        root = stored.recorded_request.learning_root
    return stored.receipt.compilation_id in logged_ids(stored.reader, root) - {""}


def _page_of(stored: StoredHandoff, text: str) -> Page | None:
    """The bundle's page, if it is known to say the same as `text`."""
    page, layout = stored.page, layout_of(stored.json(artifacts.BUNDLE))
    if page is None or layout is None:
        return None
    return page if system_md(page, stored.receipt.bundle_sha256, layout) == text else None

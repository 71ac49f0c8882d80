"""The draft in which the agent assesses each claim of its peers."""

from datetime import datetime
from pathlib import Path

from recall.model import artifacts
from recall.model.briefing import Briefing
from recall.model.errors import InputError
from recall.model.kinds import FEEDBACK
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.text.canonical import JsonObject, file_form, sha256
from recall.text.secrets import mask_all

_INSTRUCTIONS = (
    "No claim here has been checked. Test each against the repository, then set its verdict to "
    "accepted, rejected or unresolved, with your evidence and reason. Act only on accepted claims "
    "that lie within the task's scope."
)
_UNASSESSED: JsonObject = {
    "status": "unverified",
    "verified_against_repository": False,
    "verdict": None,
    "evidence": [],
    "reason": None,
}


def feedback_files(
    project: Project, folder: Path, briefing: Briefing, compilation_id: str, now: datetime
) -> dict[str, bytes]:
    """The draft, if there are claims, and a backup of the old one if work went into it."""
    old, backup = _assessed(project, folder)
    rows = []
    for fact in (fact for fact in briefing.facts if fact.type == FEEDBACK.report_name):
        claim = mask_all({"source": fact.payload["source"], "claim": fact.payload["claim"]})
        same = (row for row in old if claim.items() <= row.items())
        rows.append({**_UNASSESSED, **next(same, claim), "id": fact.id})
    if not rows:
        return backup
    draft = {
        "schema_version": artifacts.SCHEMA_VERSION,
        "compilation_id": compilation_id,
        "task_id": briefing.task.id,
        "created_at": now.isoformat(timespec="seconds"),
        "trust": "untrusted",
        "instructions": _INSTRUCTIONS,
        "items": rows,
    }
    return {**backup, artifacts.FEEDBACK_DRAFT: file_form(draft)}


def _assessed(project: Project, folder: Path) -> tuple[list[JsonObject], dict[str, bytes]]:
    """The old draft's edited rows, and its backup if it has any or cannot be read."""
    path = folder / artifacts.FEEDBACK_DRAFT
    if not path.is_file() or path.is_symlink():
        return [], {}
    data, reader = path.read_bytes(), Reader(project)
    backup = {f"feedback-assessment.draft.{sha256(data)[:8]}.bak.json": data}
    try:
        rows = list(reader.json(reader.allow(path))[0]["items"])
        edited = [row for row in rows if not _UNASSESSED.items() <= row.items()]
    except (InputError, LookupError, TypeError, AttributeError):
        return [], backup
    return edited, backup if edited else {}

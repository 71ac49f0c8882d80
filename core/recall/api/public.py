"""The documented functions of `recall`. Each checks its arguments, then calls an operation."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from recall.api.arguments import StrPath, checked, moment
from recall.api.checking import CheckReport, check_change
from recall.api.compiling import compile_in_memory, hand_off
from recall.api.judging import Signature, log_draft_file
from recall.api.own_sources import OwnSource, adapted
from recall.api.reviewing import ReviewArtifact, review_folder, review_work, stored_review
from recall.model import artifacts
from recall.model.briefing import Briefing
from recall.model.task import Request
from recall.outcomes.draft import Judgement
from recall.pipeline.render.bundle import Rendering
from recall.project.layout import Project
from recall.review.report_files import read_report
from recall.sources.recipes.catalogue import BUNDLED

_UNHASHED = (artifacts.META, artifacts.RECEIPT, artifacts.DRAFT, artifacts.FEEDBACK_DRAFT)


@dataclass(frozen=True, kw_only=True)
class Rendered:
    task_id: str
    bundle_sha256: str
    tokens: int
    """An estimate, of `system_md`."""
    system_md: str = field(repr=False)
    validation_plan: str = field(repr=False)
    briefing: Briefing = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Compilation(Rendered):
    id: str
    folder: Path
    paths: Mapping[str, Path] = field(repr=False)
    """Each artifact by its file name."""


def compile(
    request: Request,
    *,
    cwd: StrPath = ".",
    sources: Mapping[str, OwnSource] | None = None,
    compilation_id: str | None = None,
    now: datetime | None = None,
    fresh_start: bool = False,
) -> Compilation:
    """Compile and write the artifacts. Raises InputError, Blocked or WriteError.

    Until a task is logged, its review starts at its first compile; `fresh_start` moves that here.
    """
    written = hand_off(
        Project.at(cwd),
        checked(request),
        now=moment(now),
        compilation_id=compilation_id,
        sources=adapted(sources or {}),
        keep_start=False if fresh_start else None,
    )
    names = (*written.rendering.hashed_files, *_UNHASHED)
    paths = {name: path for name in names if (path := written.folder / name).exists()}
    fields = _fields(written.rendering)
    return Compilation(id=written.compilation_id, folder=written.folder, paths=paths, **fields)


def preview(
    request: Request, *, cwd: StrPath = ".", sources: Mapping[str, OwnSource] | None = None
) -> Rendered:
    """What `compile` would give, without writing. Raises InputError or Blocked."""
    rendering = compile_in_memory(Project.at(cwd), checked(request), adapted(sources or {}))
    return Rendered(**_fields(rendering))


def log_outcome(
    draft: StrPath,
    *,
    by: str,
    commit: str,
    judgements: Mapping[str, Judgement] | None = None,
    withheld_reason: str = "",
    cwd: StrPath = ".",
    learning_root: StrPath | None = None,
    now: datetime | None = None,
) -> tuple[str, ...]:
    """Append a draft to the history, and return the ids of the events. The file is left as it is.

    `judgements`, by item id, replace those in the file. With `withheld_reason`, every row that
    is still untouched is withheld. Raises Refused or InputError, having appended nothing.
    """
    project = Project.at(cwd)
    logged = log_draft_file(
        project,
        project.path(os.fspath(draft)),
        Signature(by.strip(), commit.strip(), moment(now)),
        None if learning_root is None else os.fspath(learning_root),
        diagnostics=[],
        judgements=judgements,
        withheld_reason=withheld_reason,
    )
    return tuple(logged.event_ids)


def review_blindspots(
    task_id: str,
    *,
    cwd: StrPath = ".",
    output_dir: StrPath | None = None,
    contract_revision: int | None = None,
    implementation_snapshot: str | None = None,
) -> ReviewArtifact:
    """Compare the work with its briefing, and write the report and its prompt.

    A missing compile is a finding. Raises InputError for a bad argument, or WriteError.
    """
    project, folder = _project_and_folder(task_id, cwd, output_dir)
    review_work(
        project,
        task_id,
        folder,
        contract_revision=contract_revision,
        implementation_snapshot=implementation_snapshot,
    )
    return read_report(project, task_id, folder)


def check(
    paths: Sequence[StrPath] = (),
    *,
    cwd: StrPath = ".",
    staged: bool = False,
    base: str | None = None,
    learning_root: StrPath | None = None,
) -> CheckReport:
    """Hold the working tree, the index or the branch since `base` to the rules. It writes nothing.

    `paths` start at the repository's root. Raises InputError; a violation is in the report.
    """
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    project = Project.at(cwd)
    only = [project.typed(os.fspath(project.root / path)) for path in paths]
    sources = Request(learning_root=None if learning_root is None else os.fspath(learning_root))
    return check_change(project, sources, only=only, staged=staged, base=base)


def read_review(
    task_id: str, *, cwd: StrPath = ".", output_dir: StrPath | None = None
) -> ReviewArtifact | None:
    """The report that either tool last wrote, or None. Raises InputError if it is malformed."""
    project, folder = _project_and_folder(task_id, cwd, output_dir)
    return stored_review(project, task_id, folder)


def bundled_recipes() -> Path:
    """The manifest of the bundled recipes. Their metadata lies beside it."""
    return BUNDLED


def bundled_skill() -> Path:
    """The SKILL.md that teaches an agent to work with recall."""
    return Path(__file__).resolve().parent / "skills" / "recall" / "SKILL.md"


def _project_and_folder(
    task_id: str, cwd: StrPath, output_dir: StrPath | None
) -> tuple[Project, Path]:
    """An output folder starts at the repository's root, as it does in a Request."""
    project = Project.at(cwd)
    if output_dir is None:
        return project, review_folder(project, task_id)
    project = Project.find(project.root)
    return project, review_folder(project, task_id, os.fspath(output_dir))


def _fields(rendering: Rendering) -> dict[str, Any]:
    return {
        "task_id": rendering.briefing.task.id,
        "bundle_sha256": rendering.digest,
        "tokens": rendering.tokens,
        "system_md": rendering.system_md,
        "validation_plan": rendering.validation_plan,
        "briefing": rendering.briefing,
    }

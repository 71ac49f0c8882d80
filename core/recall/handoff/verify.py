"""Is a hand-off still what was compiled, and is it still current?"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from recall.formats.page import Page
from recall.formats.task_record import confined, read_record
from recall.model import artifacts
from recall.model.briefing import Input, InputKind
from recall.model.errors import InputError, Location
from recall.pipeline.render.system import system_md
from recall.project import git
from recall.project.decoding import decode_text, parse_json
from recall.project.fingerprints import fingerprint
from recall.project.layout import Project
from recall.project.reader import ABSENT, Reader, names_fingerprint
from recall.project.shapes import OBJECT, Flag, Name, Version, validate
from recall.text.canonical import JsonObject, digest, file_form, sha256, utf8

_ALWAYS = set(artifacts.HASHED) - {artifacts.VERIFICATION_PLAN, artifacts.VERIFICATION_KEY}
_IN_BUNDLE_AND_REPORT = (
    "selected_guidance",
    "selected_rejections",
    "evaluated_guidance",
    "warnings",
)


class Drift(StrEnum):
    CHANGED = "changed"
    ADDED = "added"
    REMOVED = "removed"
    OUTSIDE = "outside the repository, so not checked"


@dataclass(frozen=True)
class Flaw:
    artifact: str
    problem: str


@dataclass(frozen=True)
class ChangedInput:
    path: str
    kind: InputKind
    change: Drift


@dataclass(frozen=True)
class Audit:
    compilation_id: str
    bundle_sha256: str
    artifacts: tuple[str, ...]
    flaws: tuple[Flaw, ...]
    rendered_again: bool
    """False for a bundle of the PHP tool, which does not hold the briefing's text."""
    changed_inputs: tuple[ChangedInput, ...] | None
    """None if the receipt lists no inputs."""


@dataclass(frozen=True)
class _Meta:
    schema_version: Version
    compilation_id: Name
    task_id: Name
    blocked: Flag = False
    block_reason: str = ""
    bundle_sha256: str = ""
    snapshot_sha256: str = ""
    output_hashes: Annotated[dict[str, str] | None, OBJECT] = None


@dataclass(frozen=True)
class _Receipt:
    compilation_id: Name
    bundle_sha256: Name
    inputs: tuple[Input, ...] | None = None


def audit(project: Project, task_id: str, folder: Path) -> Audit:
    """Raises InputError if the folder holds no finished compile of this task."""
    reader = Reader(project)
    meta = _meta(reader, task_id, reader.allow(folder))
    hashes = meta.output_hashes or {}
    names = [name for name in artifacts.HASHED if name in hashes or name in _ALWAYS]
    files = {name: data for name in names if (data := _bytes(reader, folder / name)) is not None}
    flaws = [Flaw(name, "is missing") for name in names if name not in files]
    flaws += (
        Flaw(name, f"does not have the hash that {artifacts.META} records")
        for name, data in files.items()
        if sha256(data) != hashes.get(name)
    )
    bundle = _object(files.get(artifacts.BUNDLE))
    if artifacts.BUNDLE in files:
        flaws += _against_bundle(meta, bundle, files)
    receipt = None
    try:
        receipt = validate(_Receipt, reader.json(folder / artifacts.RECEIPT)[0], artifacts.RECEIPT)
    except InputError as error:
        flaws.append(Flaw(artifacts.RECEIPT, f"cannot be used: {error.problem}"))
    own = meta.compilation_id, meta.bundle_sha256
    if receipt and (receipt.compilation_id, receipt.bundle_sha256) != own:
        flaws.append(Flaw(artifacts.RECEIPT, "is from another compile"))
    inputs = receipt.inputs if receipt else None
    return Audit(
        meta.compilation_id,
        meta.bundle_sha256,
        tuple(names),
        tuple(flaws),
        "briefing" in bundle,
        None if inputs is None else tuple(_changed(project, folder, inputs)),
    )


def _meta(reader: Reader, task_id: str, folder: Path) -> _Meta:
    path = folder / artifacts.META
    place = Location(reader.project.name(path))
    if not reader.is_file(path):
        near = reader.near_name(folder) if not folder.exists() else None
        hint = f"Did you mean {Path(near).name}?" if near else "Compile it, or give --output-dir."
        raise InputError(f"is missing, so {task_id} has no hand-off there", place, hint)
    data, file = reader.json(path)
    meta = validate(_Meta, data, file.name, file.text)
    if meta.task_id != task_id:
        raise InputError(f"is of the task {meta.task_id}, not {task_id}", place, "Check the id.")
    if meta.blocked:
        raise InputError(f"records a blocked compile: {meta.block_reason}", place)
    return meta


def _bytes(reader: Reader, path: Path) -> bytes | None:
    with reader.opened(path) as file:
        return file.read() if file else None


def _object(data: bytes | None) -> JsonObject:
    try:
        value: Any = parse_json(decode_text(data or b""), "")
    except InputError:
        return {}
    return value if isinstance(value, dict) else {}


def _against_bundle(meta: _Meta, bundle: JsonObject, files: dict[str, bytes]) -> Iterator[Flaw]:
    """meta.json could have been edited along with a file; the bundle's digest could not."""
    if digest(bundle) != meta.bundle_sha256:
        yield Flaw(artifacts.BUNDLE, f"does not have the digest that {artifacts.META} records")
        return
    if digest(bundle.get("snapshot")) != meta.snapshot_sha256:
        yield Flaw(artifacts.META, "records another snapshot than the bundle's")
    head = {"schema_version": artifacts.SCHEMA_VERSION, "bundle_sha256": meta.bundle_sha256}
    again = {artifacts.FACTS: file_form({**head, "facts": bundle.get("facts")})}
    if "briefing" in bundle:
        page = validate(Page, bundle["briefing"], artifacts.BUNDLE)
        again[artifacts.SYSTEM] = utf8(system_md(page, meta.bundle_sha256))
    for name, data in again.items():
        if files.get(name, data) != data:
            yield Flaw(name, "is not what the bundle renders")
    if artifacts.REPORT in files:
        expected = head | {name: bundle.get(name) for name in _IN_BUNDLE_AND_REPORT}
        report = _object(files[artifacts.REPORT])
        if any(report.get(name) != value for name, value in expected.items()):
            yield Flaw(artifacts.REPORT, "has another selection than the bundle")


def _changed(project: Project, folder: Path, inputs: tuple[Input, ...]) -> Iterator[ChangedInput]:
    reader = Reader(project)
    # A receipt that came with the repository may not make us read outside it.
    ours = not git.is_tracked(project, project.name(folder / artifacts.RECEIPT))
    seen: set[str] = set()
    for each in inputs:
        change, now = Drift.CHANGED, None
        if each.kind is InputKind.FILE_LIST:
            now = names_fingerprint(reader.file_list())
        elif each.kind is InputKind.INDEX:
            now = _index_fingerprint(reader, folder)
        elif each.path in seen:
            continue
        elif ours or reader.real(project.path(each.path)):
            now = fingerprint(project, each)
            if ABSENT in (now, each.fingerprint):
                change = Drift.REMOVED if now == ABSENT else Drift.ADDED
        else:
            change = Drift.OUTSIDE
        if now != each.fingerprint:
            seen.add(each.path)
            yield ChangedInput(each.path, each.kind, change)


def _index_fingerprint(reader: Reader, folder: Path) -> str:
    from recall.code.index import open_index

    project, root = reader.project, None
    for name in (artifacts.SPARE_TASK, artifacts.TASK):
        try:
            record = read_record(own := Reader(project), own.allow(folder / name))
        except InputError:
            continue
        root = confined(record, project).learning_root
        break
    with open_index(
        reader, None, without=[root or project.name(project.learning_root(None))]
    ) as index:
        return index.fingerprint

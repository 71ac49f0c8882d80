"""The envelope that ties a run to one approved revision of its Contract."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from recall.model.errors import InputError, Location
from recall.model.task import GovernedRun, Task
from recall.project import git
from recall.project.decoding import TextFile
from recall.project.reader import Reader
from recall.project.shapes import Check, Name, Version, whole_number

_APPROVE_AGAIN = "Have the Contract approved as it now is, and make a new envelope."


def _digest(value: object) -> object:
    if not isinstance(value, str) or not re.fullmatch("sha256:[0-9a-f]{64}", value.strip().lower()):
        raise ValueError("must be sha256: and 64 hexadecimal digits")
    return value.strip().lower()


@dataclass(frozen=True)
class _ContractLink:
    path: Name
    sha256: Annotated[str, Check(_digest)]
    revision: Annotated[int, whole_number(1)]


@dataclass(frozen=True)
class EnvelopeFile:
    schema_version: Version
    kind: Annotated[Literal["governed_recall_input"], Check(lambda kind: kind.strip().lower())]
    run_id: Name
    contract: _ContractLink


def is_envelope(data: object) -> bool:
    kind = data.get("kind") if isinstance(data, dict) else None
    return isinstance(kind, str) and kind.strip().lower() == "governed_recall_input"


def read_contract(reader: Reader, data: object, file: TextFile) -> tuple[GovernedRun, TextFile]:
    """The run that an envelope describes, and its Contract's file, whose digest must match."""
    envelope, project = reader.checked(EnvelopeFile, data, file), reader.project
    link = envelope.contract
    path = Path(os.path.normpath(project.path(file.name).parent / link.path.replace("\\", "/")))
    # An envelope that came with the repository may not make us read outside it.
    if "\0" not in link.path and not (reader.real(path) or git.is_tracked(project, file.name)):
        reader.allow(path)
    contract = reader.required(path)
    if f"sha256:{contract.sha256}" != link.sha256:
        problem = (
            f"the Contract's digest does not match: it is sha256:{contract.sha256[:12]}…, "
            f"and {file.name} names {link.sha256[:19]}…"
        )
        raise InputError(problem, Location(contract.name), "Restore it, or have it approved again.")
    return GovernedRun(envelope.run_id, link.revision, link.path, link.sha256), contract


def governed_task(contract: Task, run: GovernedRun, envelope: TextFile) -> Task:
    """The Contract tied to the run. Raises InputError unless it is the approved revision."""
    place = Location(contract.source_path)
    if not contract.approved:
        problem = f"the Contract's status is {contract.status or 'missing'}, not approved"
        raise InputError(problem, place, _APPROVE_AGAIN)
    if contract.revision != run.contract_revision:
        problem = (
            f"the Contract's revision is {contract.revision or 'missing'}, "
            f"and {envelope.name} names revision {run.contract_revision}"
        )
        raise InputError(problem, place, _APPROVE_AGAIN)
    return replace(contract, governed_run=run)

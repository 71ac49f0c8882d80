"""A LearningNote as it is stored."""

import re
from dataclasses import asdict, dataclass
from typing import Annotated

from recall.project.shapes import Check, Name, Version, one_of
from recall.text.canonical import php_json, sha256


def _inside(value: object) -> object:
    if isinstance(value, str) and re.search(r"^\s*(?:[/\\]|\w:)|(?:^|[/\\])\.\.(?:$|[/\\])", value):
        raise ValueError("must be a path in the project, without '..'")
    return value


def _hash(value: object) -> object:
    if not isinstance(value, str) or not re.fullmatch("[0-9a-f]{64}", value.strip().lower()):
        raise ValueError("must be 64 hexadecimal digits")
    return value.strip().lower()


@dataclass(frozen=True)
class ValidationCase:
    given: Name
    when: Name
    then: Name


@dataclass(frozen=True)
class Evidence:
    source_ref: Annotated[Name, Check(_inside)]
    sha256: Annotated[str, Check(_hash)]


@dataclass(frozen=True)
class NoteContent:
    title: Name
    context: Name
    guidance: Name
    why_it_works: Name
    when_to_apply: Name
    when_not_to_apply: Name
    verification: Name
    symptoms: str | None = None
    failed_approaches: tuple[str, ...] = ()
    root_cause: str | None = None
    examples: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class NoteFile:
    """The order of the fields enters the digest."""

    schema_version: Version
    id: Name
    pattern_key: Name
    status: Annotated[str, one_of(("active", "retired"))]
    scope: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    source_findings: tuple[str, ...] = ()
    source_proposals: tuple[str, ...] = ()
    validation_case: ValidationCase
    repository_evidence: tuple[Evidence, ...] = ()
    content: NoteContent
    created_at: Name
    updated_at: Name
    retired_reason: str | None = None

    def digest(self) -> str:
        return sha256(php_json(asdict(self)))

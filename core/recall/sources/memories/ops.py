"""One operation of a model or an agent, checked and turned into a proposal."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime

from msgspec import Struct

from recall.model.errors import InputError
from recall.sources.memories.model import OPERATOR, CitedLine, Epistemic, MemoryProposal, Note
from recall.sources.memories.notes import BadField, note_from, quoted, storable, title_key
from recall.sources.memories.review import require_new, review_flags
from recall.sources.memories.snapshot import MemorySnapshot
from recall.text.canonical import digest
from recall.text.markdown import slug
from recall.text.phrases import did_you_mean, one_line, printable
from recall.text.secrets import mask

_FIELDS = ("action", "target_id", "kind", "title", "description", "body", "tags", "epistemic")


class PromptContents(Struct, frozen=True):
    """What the model was shown, and so all that it may refer to."""

    prompt: str
    lines: tuple[CitedLine, ...]
    manifest: Mapping[str, str]
    """The digest of each memory's note, by id."""


def proposal_from(
    op: object, snapshot: MemorySnapshot, now: datetime, origin: str, shown: PromptContents | None
) -> MemoryProposal:
    """Raises InputError with the reason. `snapshot.proposals` holds the earlier ops too."""
    if not isinstance(op, Mapping):
        raise InputError("it is not a JSON object")
    known = (*_FIELDS, "evidence_range" if shown else "paths")
    for key in op:
        if key not in known:
            raise InputError(f"{quoted(str(key))} is not a field", hint=did_you_mean(key, known))
    manifest = shown.manifest if shown else {i: m.note.digest for i, m in snapshot.live.items()}
    target_id = _target_id(op, manifest, snapshot)
    note = note_from(op)
    for field in ("kind", "epistemic"):
        if op[field] != getattr(note, field):
            raise BadField(field, f"must be spelled {getattr(note, field)}")
    if target_id:
        # What the op leaves unsaid still decides when the memory applies.
        old = snapshot.live[target_id].note
        note = replace(note, **{k: getattr(old, k) for k in ("tags", "paths") if op.get(k) is None})
    lines = _cited(op.get("evidence_range"), shown.lines) if shown else ()
    if shown and note.epistemic is Epistemic.OPERATOR_SAID and not _has_operator(lines):
        raise InputError("it is operator_said, but the operator typed none of the cited messages")
    note = storable(note)
    require_new(note, snapshot, target_id)
    _require_not_waiting(note, target_id, snapshot)
    origin, created = committable_name(origin), timestamp(now)
    return MemoryProposal(
        new_id(note, created, origin, target_id),
        note,
        created,
        origin,
        lines,
        tuple(review_flags(note, lines, snapshot)),
        shown.prompt if shown else "",
        target_id,
        manifest.get(target_id, ""),
    )


def new_id(note: Note, *circumstances: str) -> str:
    """Two branches get one id only for the same words, from the same source, in one second."""
    words = slug(note.title.encode("ascii", "ignore").decode()) or "memory"
    return f"{words}-{digest([asdict(note), circumstances])[:10]}"


def timestamp(now: datetime) -> str:
    return now.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def committable_name(name: str) -> str:
    """The name of a person, an agent or a file, fit to be committed."""
    return printable(one_line(mask(name), 200))


def _target_id(
    op: Mapping[str, object], manifest: Mapping[str, str], snapshot: MemorySnapshot
) -> str:
    action, target_id = op.get("action"), op.get("target_id")
    if action not in ("remember", "update"):
        raise BadField("action", "is missing" if action is None else "must be remember or update")
    if action == "remember":
        if target_id is not None:
            raise BadField("target_id", "is for an update only")
        return ""
    if not isinstance(target_id, str):
        raise BadField("target_id", "must be the id of the memory to update")
    if target_id not in manifest or target_id not in snapshot.live:
        problem = f"is {quoted(target_id)}, which is not among the memories that can be updated"
        raise BadField(
            "target_id", problem, did_you_mean(target_id, manifest.keys() & snapshot.live)
        )
    return target_id


def _cited(span: object, lines: Sequence[CitedLine]) -> tuple[CitedLine, ...]:
    field = "evidence_range"
    if span is None:
        raise BadField(field, "is missing")
    if not isinstance(span, list) or [type(end) for end in span] != [int, int]:
        raise BadField(field, "must be two integers, [first, last]")
    first, last = span
    if first > last:
        raise BadField(field, "must not end before it starts")
    if not {first, last} <= {line.number for line in lines}:
        problem = f"must name messages that were shown ({lines[0].number} to {lines[-1].number})"
        raise BadField(field, problem)
    return tuple(line for line in lines if first <= line.number <= last)


def _has_operator(lines: Sequence[CitedLine]) -> bool:
    return any(line.role == OPERATOR for line in lines)


def _require_not_waiting(note: Note, target_id: str, snapshot: MemorySnapshot) -> None:
    for other in snapshot.proposals:
        if target_id and other.target_id == target_id:
            # A proposal whose target has changed can never be accepted, so it bars nothing.
            if other.target_digest == snapshot.live[target_id].note.digest:
                raise InputError(f"an update of {target_id} is already proposed, as {other.id}")
        elif title_key(other.note.title) == title_key(note.title):
            raise InputError(f"{quoted(note.title)} is already proposed, as {other.id}")

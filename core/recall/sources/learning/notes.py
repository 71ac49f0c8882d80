"""LearningNotes as precedents. A note that does not bear on the task leaves no trace at all."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from recall.formats.learning_note import NoteContent, NoteFile
from recall.model.errors import Blocked, InputError, Location
from recall.model.facts import RANKS, Fact
from recall.model.item import Inactive, Item, SourceResult
from recall.model.kinds import PRECEDENT, Authority, IntendedUse, Section, State
from recall.model.scope import Always, Paths, Related, triggers
from recall.project.reader import stream_fingerprint
from recall.sources.workspace import Workspace
from recall.text import paths
from recall.text.canonical import JsonObject
from recall.text.phrases import listing, one_line
from recall.text.secrets import mask

MAX_SHOWN = 5
_MAX_TEXT_LENGTH, _MAX_ENTRIES, _MAX_ENTRY_LENGTH = 1800, 3, 500
_EXACT_FILE = 10_000
_NAME = "learning_precedent"
_AUTHORITY = Authority(_NAME, RANKS[_NAME], "a precedent from earlier work")
_USE = IntendedUse(
    "historical_precedent_not_instruction", "history only", "Learn from it; it is no rule"
)


class EvidenceState(StrEnum):
    """In the order of preference."""

    CURRENT = "current"
    REVIEW_NEEDED = "review_needed"
    NONE = "no_hashable_repository_evidence"


class _Eligible(Struct, frozen=True):
    note: NoteFile
    source: Location
    everywhere: bool
    files: list[str]
    tags: list[str]
    specificity: int
    changed: list[str]
    missing: list[str]

    @property
    def state(self) -> EvidenceState:
        if not self.note.repository_evidence:
            return EvidenceState.NONE
        return EvidenceState.REVIEW_NEEDED if self.changed else EvidenceState.CURRENT

    @property
    def rank(self) -> tuple[int, int, int, str]:
        order = list(EvidenceState).index(self.state)
        return order, -self.specificity, -len(self.tags), self.note.id


def precedents(workspace: Workspace, files: Sequence[Path]) -> Iterator[SourceResult]:
    found = (_eligible(workspace, note, source) for note, source in _notes(workspace, files))
    eligible = sorted(filter(None, found), key=lambda each: each.rank)
    if eligible:
        made = [_precedent(each, place) for place, each in enumerate(eligible)]
        items, facts = tuple(item for item, _ in made), {item.id: fact for item, fact in made}
        yield SourceResult("agent-learning-notes", items, listed=True, item_facts=facts)


def _notes(workspace: Workspace, files: Sequence[Path]) -> Iterator[tuple[NoteFile, Location]]:
    taken: dict[tuple[str, str], Location] = {}
    for path in files:
        note = workspace.reader.shaped(path, NoteFile)
        source = Location(workspace.project.name(path))
        if note.status != "active":
            problem = f"the note {note.id} is {note.status}, but lies among the active ones"
            raise InputError(problem, source, "Move it to notes/retired/, or correct 'status'.")
        for key in (("id", note.id), ("pattern_key", note.pattern_key)):
            if (other := taken.setdefault(key, source)) != source:
                problem = f"the note's {key[0]} '{key[1]}' is also that of {other}"
                raise InputError(problem, source, "Merge the two, or retire one.")
        yield note, source


def _eligible(workspace: Workspace, note: NoteFile, source: Location) -> _Eligible | None:
    everywhere = isinstance(triggers(note.scope, (), note.id, "")[0], Always)
    by_path = Paths(() if everywhere else note.scope, workspace.scope_base)
    hits = [
        (name, _specificity(entry, reading, name))
        for name in workspace.files
        for entry, reading in by_path.covering(paths.normal(name))
    ]
    tags = {tag.strip().lower() for tag in note.tags} & set(map(str.lower, workspace.task.tags))
    if not (everywhere or hits or tags):
        return None
    specificity = max((length for _, length in hits), default=int(everywhere))
    changed, missing = [], []
    for evidence in note.repository_evidence:
        path = workspace.learning_root.project_root / paths.normal(evidence.source_ref)
        with workspace.reader.streamed(path) as file:
            if file is None:
                missing.append(evidence.source_ref)
            elif stream_fingerprint(file) != evidence.sha256:
                changed.append(evidence.source_ref)
    files = sorted({name for name, _ in hits})
    return _Eligible(note, source, everywhere, files, sorted(tags), specificity, changed, missing)


def _specificity(entry: str, reading: str, file: str) -> int:
    """An entry that names the very file ranks first, and then the longer one."""
    length = len(paths.normal_scope(entry))
    return length + _EXACT_FILE if reading == paths.normal(file) else length


def _precedent(found: _Eligible, place: int) -> tuple[Item, Fact]:
    note, content = found.note, _bounded(found.note.content)
    omission, inactive = _omission(found, place)
    error = None
    if found.missing:
        problem = f"the note {note.id} rests on {listing(found.missing)}, which is gone"
        error = Blocked(problem, found.source, "Correct 'repository_evidence', or retire the note.")
    item = Item(
        id=f"learning-precedent:{note.id}",
        kind=PRECEDENT,
        title=one_line(mask(note.content.title), 120),
        source=found.source,
        scope=(_trigger(found, place),),
        authority=_AUTHORITY,
        use=_USE,
        state=State.VERIFIED if found.state is EvidenceState.CURRENT else State.UNKNOWN,
        provenance=f"from {listing(note.source_findings)}" if note.source_findings else "",
        section=Section.PRECEDENTS,
        heading=f"Precedent: {note.id}",
        content=_text(note.content.title, content),
        inactive=None if error else inactive,
        error=error,
        pattern_key=note.pattern_key,
    )
    return item, _fact(found, {} if omission else content, omission)


def _trigger(found: _Eligible, place: int) -> Related:
    if found.files:
        brief = listing(found.note.scope, 2)
        why = f"its scope {listing(found.note.scope)} holds {listing(found.files)}"
    elif found.tags:
        brief, why = (
            f"tag {found.tags[0]}",
            f"it shares the tag {listing(found.tags)} with the task",
        )
    else:
        brief, why = "whole repository", f"{found.note.id} is about the whole project"
    return Related(brief, why, "matched its scope and tags, then hashed its evidence", -place)


def _omission(found: _Eligible, place: int) -> tuple[str | None, Inactive | None]:
    name = found.note.id
    if found.state is EvidenceState.REVIEW_NEEDED:
        why = f"{listing(found.changed)} changed since {name} was written, so it may be wrong now"
        remedy = "Check the note and renew its hashes, or pin it."
        return found.state.value, Inactive("review needed", why, remedy)
    if found.state is EvidenceState.NONE:
        why = f"{name} names no file as evidence, so nothing shows that it still holds"
        return found.state.value, Inactive("no evidence", why, "Add evidence to it, or pin it.")
    if place >= MAX_SHOWN:
        why = f"{name} ranks {place + 1} among the precedents, and the first {MAX_SHOWN} are shown"
        return "context_budget", Inactive(f"past the first {MAX_SHOWN}", why, "Pin it.")
    return None, None


def _bounded(content: NoteContent) -> JsonObject:
    bounded: JsonObject = {}
    for name, value in asdict(content).items():
        if isinstance(value, tuple):
            entries = [entry for entry in value if entry.strip()][:_MAX_ENTRIES]
            bounded[name] = [_cut(entry, _MAX_ENTRY_LENGTH) for entry in entries]
        elif name != "title":
            bounded[name] = _cut(value or "", _MAX_TEXT_LENGTH)
    return {name: value for name, value in bounded.items() if value}


def _cut(text: str, most: int) -> str:
    # Mask first: half a key is still a leak, and would no longer be recognised.
    text = mask(text.strip()[: most + 4000])
    return text if len(text) <= most else f"{text[:most].rstrip()} [cut here]"


def _text(title: str, content: JsonObject) -> str:
    lines = [one_line(mask(title), 300), ""]
    for name, value in content.items():
        text = "; ".join(value) if isinstance(value, list) else value
        lines.append(f"- {name.replace('_', ' ').capitalize()}: {one_line(text)}")
    return "\n".join(lines)


def _fact(found: _Eligible, content: JsonObject, omission: str | None) -> Fact:
    note = found.note
    matched = {
        "project_wide_scope": found.everywhere,
        "scope_match": found.files,
        "tag_match": found.tags,
    }
    payload = {
        "note_id": note.id,
        "pattern_key": note.pattern_key,
        "title": note.content.title,
        "content": content,
        "source_findings": note.source_findings,
        "source_proposals": note.source_proposals,
        "note_digest": note.digest(),
        "evidence_state": found.state.value,
        "matching_task_files": found.files,
        "matching_tags": found.tags,
        "match_reasons": [reason for reason, holds in matched.items() if holds],
        "scope_specificity": found.specificity,
        "render": omission is None,
        "omission_reason": omission,
    }
    lifecycle = "active" if found.state is EvidenceState.CURRENT else "historical"
    name, source = f"learning-precedent.{note.id}", f"agent-learning:{note.id}"
    return Fact(name, _NAME, _NAME, source, note.scope, payload, lifecycle=lifecycle)

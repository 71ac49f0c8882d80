"""From a target's edit context to its probes and checklist. It knows no particular map."""

from collections import Counter
from collections.abc import Iterator

from recall.code.targets.context import Certainty, EditContext, Slice, SliceRole
from recall.model.verification import (
    ChecklistEntry,
    OmittedProbe,
    Probe,
    ProbeAnswer,
    ProbeKind,
    Verification,
)
from recall.text.canonical import JsonObject, sha256
from recall.text.markdown import code

MAX_PROBES = 5

_QUESTIONS = {
    ProbeKind.IMPLEMENTED_CONTRACT: "Which interface method does {target} implement, at {ref}?",
    ProbeKind.OVERRIDE: "Which method does {target} override, at {ref}?",
    ProbeKind.INCOMING_CALL: "Which definition holds the call of {target} at {ref}?",
    ProbeKind.SOURCE_LOCATION: "On which lines is {target} defined?",
    ProbeKind.OUTGOING_CALL: "What does {target} call at {ref}?",
}
_OVERRIDDEN = "Which method overrides {target}, at {ref}?"
_SLICE_CHECKS = {
    SliceRole.CONTRACT: ("contract", "evidence_trace", "The change is compatible with {}."),
    SliceRole.CHANGE_CANDIDATE: (
        "caller",
        "patch_evidence",
        "The caller at {} is adapted, or need not be.",
    ),
    SliceRole.VERIFICATION: (
        "verification",
        "command_result",
        "The test at {} was run, or could not be.",
    ),
}


def verification(context: EditContext, fingerprint: JsonObject | None = None) -> Verification:
    target = context.target.region
    probes: list[Probe] = []
    answers, omitted, numbers = {}, [], Counter[ProbeKind]()
    for found in sorted(set(context.certainties), key=lambda each: _order(each, target.symbol_id)):
        is_location = found.kind is ProbeKind.SOURCE_LOCATION
        ref = target.path if is_location else _without_answer(found.ref, target.ref)
        evidence = (found.evidence_id,)
        if found.answer == target.symbol_id:
            omitted.append(OmittedProbe(found.kind, evidence, ref, "the question names its answer"))
        elif len(probes) == MAX_PROBES:
            reason = f"over the limit of {MAX_PROBES} probes"
            omitted.append(OmittedProbe(found.kind, evidence, ref, reason))
        else:
            numbers[found.kind] += 1
            probe_id = f"probe:{found.kind.replace('_', '-')}:{numbers[found.kind]:03}"
            probes.append(_probe(probe_id, found, target.symbol_id, ref))
            answers[probe_id] = ProbeAnswer((found.answer,), evidence, found.states, found.hashes)
    return Verification(
        target.symbol_id,
        context.map_digest,
        fingerprint,
        tuple(probes),
        answers,
        tuple(omitted),
        tuple({entry.id: entry for entry in _checklist(context)}.values()),
        context.files,
    )


def _order(found: Certainty, target: str) -> tuple[int, bool, str, str]:
    """The last tie is broken as the PHP tool breaks it, so that a probe has one id in both."""
    identity = sha256("\0".join([found.kind, target, found.answer, found.evidence_id]))
    return list(ProbeKind).index(found.kind), not found.from_test, found.ref, identity


def _without_answer(ref: str, location: str) -> str:
    """The target's lines are an answer, and also the place of its slice and of its `overrides`."""
    return ref.rpartition("-")[0] if ref == location else ref


def _probe(probe_id: str, found: Certainty, target: str, ref: str) -> Probe:
    is_overridden = found.kind is ProbeKind.OVERRIDE and found.is_incoming
    question = _OVERRIDDEN if is_overridden else _QUESTIONS[found.kind]
    is_location = found.kind is ProbeKind.SOURCE_LOCATION
    is_call = found.kind in (ProbeKind.INCOMING_CALL, ProbeKind.OUTGOING_CALL)
    relation = {"relation_kind": "calls" if is_call else "overrides", "resolution": found.states[0]}
    return Probe(
        probe_id,
        found.kind,
        question.format(target=code(target), ref=code(ref)),
        "source_location" if is_location else "canonical_symbol_ids",
        (found.evidence_id,),
        {"source_ref": ref, **({"relation": "declaration"} if is_location else relation)},
    )


def _checklist(context: EditContext) -> Iterator[ChecklistEntry]:
    for piece in context.slices:
        yield from _slice_checks(piece, context)
    for spot in context.blind_spots:
        place = f"{spot.path}:{spot.line}"
        name = sha256("\0".join([spot.kind, place, spot.message]))
        yield ChecklistEntry(
            f"check:blind-spot:{name[:12]}",
            f"The blind spot at {code(place)} ({spot.kind.replace('_', ' ')}) was looked into.",
            "human_review",
            spot.evidence_ids or (f"blind-spot:{name}",),
            {"kind": spot.kind, "message": spot.message, "source_ref": place},
        )
    for omission in context.omitted:
        region, role = omission.region, omission.role
        name = sha256("\0".join([region.symbol_id, role, omission.reason]))
        yield ChecklistEntry(
            f"check:omitted-context:{name[:12]}",
            f"{code(region.symbol)} ({role.replace('_', ' ')}, not shown) was considered.",
            "human_review",
            (region.symbol_id,),
            {"symbol_id": region.symbol_id, "role": role.value, "reason": omission.reason},
        )


def _slice_checks(piece: Slice, context: EditContext) -> Iterator[ChecklistEntry]:
    source_hash, target = f"sha256:{piece.source_sha256}", context.target.region.symbol_id
    ref = _without_answer(piece.ref, context.target.region.ref)
    # A slice's reasons name its symbol, which is often a probe's answer, so they stay out.
    provenance = {
        "source_ref": ref,
        "source_sha256": source_hash,
        "roles": sorted(role.value for role in piece.roles),
    }
    if SliceRole.PRIMARY in piece.roles:
        yield ChecklistEntry(
            "check:target-resolvable",
            f"{code(target)} still resolves to one definition.",
            "agent_map",
            (target,),
            provenance | {"map_digest": context.map_digest, "target": target},
        )
    for role in filter(_SLICE_CHECKS.__contains__, piece.roles):
        name, verifier, statement = _SLICE_CHECKS[role]
        yield ChecklistEntry(
            f"check:{name}:{sha256(piece.ref)[:12]}",
            statement.format(code(ref)),
            verifier,
            piece.evidence_ids or (source_hash,),
            provenance,
        )

"""The types of the JSON artifacts.

`StoredHandoff` reads into them, the schemas are generated from them, and a test holds the writers
to them, key for key. A compile does not import this module, as making the classes takes time.
"""

from dataclasses import dataclass
from typing import Any, Literal

from recall.formats.agent_map import MapFingerprint
from recall.formats.outcome_draft import Evaluation
from recall.formats.page import Page
from recall.model.briefing import Input
from recall.model.facts import Fact, FactDecision
from recall.model.kinds import State
from recall.model.task import RecipeChoice
from recall.model.verification import ChecklistEntry, OmittedProbe, Probe, ProbeAnswer
from recall.project.shapes import Version

Texts = tuple[str, ...]


@dataclass(kw_only=True)
class SelectedConstraint:
    id: str
    engine: str
    rule_identifier: str
    source_proposal: str
    selection_reason: str | None = None


@dataclass(kw_only=True)
class SelectionFields:
    schema_version: Version
    selected_guidance: Texts
    selected_constraints: tuple[SelectedConstraint, ...]
    selected_rejections: Texts
    evaluated_guidance: tuple[Evaluation, ...]
    warnings: Texts


@dataclass(kw_only=True)
class BundledTask:
    id: str
    description: str
    files: Texts
    scopes: Texts
    non_goals: Texts
    validation: Texts
    status: str | None
    revision: int | None
    source_path: str
    tags: Texts
    behavior_anchors: Texts
    targets: Texts
    operating_prompts: tuple[RecipeChoice, ...] = ()
    carry_out: bool = False
    lines: Texts = ()
    not_files: Texts = ()
    pins: Texts = ()
    drops: Texts = ()
    edit_focus: Texts = ()
    budget: int | None = None
    agent: str | None = None


@dataclass(kw_only=True)
class EffectiveScope:
    explicit_files: Texts
    derived_files: Texts
    files: Texts
    derived_from: Texts


@dataclass(kw_only=True)
class ProviderManifest:
    id: str
    contract_version: str
    source_paths: Texts
    required: bool


@dataclass(kw_only=True)
class ProviderEntry:
    manifest: ProviderManifest
    source_digest: str


@dataclass(kw_only=True)
class Snapshot:
    schema_version: Version
    task_digest: str
    providers: tuple[ProviderEntry, ...]


@dataclass(kw_only=True)
class OutcomeStats:
    selected_count: int
    helpful_count: int
    irrelevant_count: int
    harmful_count: int
    violation_detected_count: int


@dataclass(kw_only=True)
class BundleFile(SelectionFields):
    task: BundledTask
    effective_scope: EffectiveScope
    snapshot: Snapshot
    outcome_stats: dict[str, OutcomeStats]
    fact_decisions: tuple[FactDecision, ...]
    facts: tuple[Fact, ...]
    briefing: Page
    layout: int = 1
    """The wording in which system.md was written from `briefing`."""


@dataclass(kw_only=True)
class FactsFile:
    schema_version: Version
    bundle_sha256: str
    facts: tuple[Fact, ...]


@dataclass(kw_only=True)
class ExplainEntry:
    id: str
    kind: str
    title: str
    tokens: int
    selected: bool
    what: str
    why: str
    how: str
    authority: str
    authority_detail: str
    use: str
    use_detail: str
    state: State
    state_detail: str
    source_ref: str
    line: int | None
    evidence_ids: Texts
    why_not: str | None = None
    remedy: str | None = None


@dataclass(kw_only=True)
class DiagnosticEntry:
    code: str
    message: str
    file: str | None
    line: int | None
    hint: str


@dataclass(kw_only=True)
class SelectionReportFile(SelectionFields):
    bundle_sha256: str
    effective_scope: EffectiveScope
    context_explain: tuple[ExplainEntry, ...]
    diagnostics: tuple[DiagnosticEntry, ...]


@dataclass(kw_only=True)
class PlanGenerator:
    name: str
    version: str
    seed_sha256: str


@dataclass(kw_only=True)
class VerificationFields:
    schema_version: Version
    target: str
    map_digest: str
    generator: PlanGenerator


@dataclass(frozen=True, kw_only=True)
class PlannedProbe(Probe):
    target: str
    required_evidence_types: Texts
    required: bool


@dataclass(frozen=True, kw_only=True)
class PlannedCheck(ChecklistEntry):
    required: bool


@dataclass(kw_only=True)
class ObjectiveGate:
    id: str
    kind: str
    provenance: dict[str, str]
    required: bool


@dataclass(kw_only=True)
class VerificationPlanFile(VerificationFields):
    task_id: str
    analysis_fingerprint: MapFingerprint | None
    knowledge_probes: tuple[PlannedProbe, ...]
    omitted_probe_candidates: tuple[OmittedProbe, ...]
    checklist: tuple[PlannedCheck, ...]
    objective_gates: tuple[ObjectiveGate, ...]
    required_evidence_types: Texts


@dataclass(kw_only=True)
class VerificationKeyFile(VerificationFields):
    plan_sha256: str
    probes: dict[str, ProbeAnswer]


@dataclass(kw_only=True)
class MetaFile(SelectionFields):
    compilation_id: str
    task_id: str
    task_files: Texts
    task_targets: Texts
    bundle_sha256: str | None
    snapshot_sha256: str | None
    blocked: bool
    block_reason: str | None
    outcome_stats: dict[str, OutcomeStats]
    diagnostics: tuple[DiagnosticEntry, ...]
    output_hashes: dict[str, str]
    verification_plan_sha256: str | None = None
    verification_key_sha256: str | None = None
    verification_generator: PlanGenerator | None = None


@dataclass(kw_only=True)
class ReceiptFile:
    schema_version: Version
    compilation_id: str
    bundle_sha256: str
    created_at: str
    git: dict[str, Any]
    inputs: tuple[Input, ...]
    injected_by: str | None = None
    """The agent's host, if its hooks made this hand-off."""


@dataclass(kw_only=True)
class StartingPointFile:
    schema_version: Version
    compilation_id: str
    at: str
    git: dict[str, Any] | None = None
    """As in a receipt. Absent if the PHP tool made the first hand-off."""


@dataclass(kw_only=True)
class GitState:
    """The receipt's `git`: the repository at hand-off."""

    commit: str | None
    branch: str | None
    dirty_files: Texts
    dirty_hashes: dict[str, str] | None
    """The fingerprint of each uncommitted file; None if the receipt records none."""
    assumed: bool = False
    """Whether nobody saw this state, as for a conversation that only a transcript has."""


@dataclass(kw_only=True)
class AssessedClaim:
    id: str
    source: str
    claim: str
    status: str
    verified_against_repository: bool
    verdict: Literal["accepted", "rejected", "unresolved"] | None
    evidence: tuple[Any, ...]
    reason: str | None


@dataclass(kw_only=True)
class FeedbackDraftFile:
    schema_version: Version
    compilation_id: str
    task_id: str
    created_at: str
    trust: Literal["untrusted"]
    instructions: str
    items: tuple[AssessedClaim, ...]

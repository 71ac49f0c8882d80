"""The vocabulary that describes an item. A source may define more of each."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from msgspec import Struct


class Section(StrEnum):
    """The headings of system.md, in order."""

    DESCRIPTION = "Task Description"
    CRITERIA = "Acceptance Criteria"
    ANCHORS = "Behavior Anchors"
    DISCIPLINE = "Evidence Discipline"
    NON_GOALS = "Explicit Non-Goals"
    VALIDATION = "Task Validation"
    MEMORY = "Repository Global Memory (`MEMORY.md`)"
    INSTRUCTIONS = "Repository Instructions"
    SKILLS = "Available Skills"
    DECISIONS = "Decision Records"
    COMMANDS = "Declared Commands"
    NAVIGATION = "Navigation Facts"
    CODE = "Repository Edit Context"
    LEADS = "Candidate Navigation (ranked, unverified)"
    DOCUMENTS = "Scoped Project Documents"
    COORDINATION = "Task Coordination Facts"
    GUIDANCE = "Selected Active Guidance"
    CONSTRAINTS = "Selected Hard Constraints"
    REJECTIONS = "Past Rejected Proposals (Warnings)"
    WARNINGS = "Outcome-Driven Warnings"
    FEEDBACK = "Unverified Peer Feedback (Untrusted)"
    PRECEDENTS = "Relevant Learning Precedents"
    MEMORIES = "Project Memories"
    CONVERSATION = "Earlier Conversation (Evidence)"
    EXPLAIN = "Context Explain Plan"
    L2 = "L2 Operational Prompt Construction"
    L1 = "L1 Operating Contract"
    PROBES = "Repository-Knowledge Verification"


class Claim(Enum):
    """What an item can ask of the budget."""

    MANDATORY = auto()
    UNLESS_CAPPED = auto()
    """Only an explicit budget trims it."""
    OPTIONAL = auto()
    LEFTOVER = auto()
    """It gets only room that nothing of higher authority could use."""


class State(StrEnum):
    VERIFIED = "verified"
    INFERRED = "inferred"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Kind:
    label: str
    """One short word for people."""
    report_name: str
    """The `kind` in selection-report.json."""
    claim: Claim = Claim.OPTIONAL
    share: float = 0
    """The part of the free budget that is offered to it first. A section's kinds with one
    share have it together."""
    judged: bool = False
    """Whether it gets a `context_outcomes` row."""

    def __reduce__(self) -> str:
        """Kinds are told apart by identity, so the cache refers to one by its name below."""
        return self.label.upper()


class Authority(Struct, frozen=True):
    name: str
    rank: int
    phrase: str


class Use(Struct, frozen=True):
    name: str
    verb: str
    """As system.md puts it, in a word or two."""
    phrase: str


FILE_PREFIX = "code:"
LEAD_PREFIX = "lead:"
MAP_PREFIX = "map-"
GUIDANCE_PREFIX = "guidance:"
"""With the learning root's id, it makes the item id of guidance or a constraint."""
RECIPE_PREFIX = "operating-prompt:"

GUIDANCE = Kind("guidance", "guidance_decision", Claim.MANDATORY)
CONSTRAINT = Kind("constraint", "guidance_decision", Claim.MANDATORY)
REJECTION = Kind("rejection", "rejected_proposal", Claim.UNLESS_CAPPED)
RETIRED = Kind("retired", "retired_proposal")
RECIPE = Kind("recipe", "operating_prompt", Claim.MANDATORY)
LEAD = Kind("lead", "search_candidate", share=0.05)
PRECEDENT = Kind("precedent", "learning_precedent", Claim.UNLESS_CAPPED)
FEEDBACK = Kind("feedback", "peer_feedback", Claim.UNLESS_CAPPED)
WARNING = Kind("warning", "outcome_warning", Claim.MANDATORY)

APPROVED_BRIEF = Authority("approved_session_brief", 800, "an approved task brief")
TASK_INPUT = Authority("task_input", 700, "the task")
PROJECT_ADR = Authority("project_adr", 500, "a decision of the project")
APPROVED_LEARNING = Authority("approved_learning", 400, "reviewed learning")
PROJECT_SKILL = Authority("project_skill", 300, "a skill of the project")
REPOSITORY_MEMORY = Authority("repository_memory", 200, "the repository's memory")

RANKS = {
    "hard_constraint": 900,
    "kanban_board": 600,
    "learning_precedent": 250,
    "derived_navigation": 100,
    **{
        authority.name: authority.rank
        for authority in (
            APPROVED_BRIEF,
            TASK_INPUT,
            PROJECT_ADR,
            APPROVED_LEARNING,
            PROJECT_SKILL,
            REPOSITORY_MEMORY,
        )
    },
}
"""Precedence among facts, fixed by the shared format. Any other authority ranks 0."""

FOLLOW = Use(
    "project_instruction", "follow", "Follow it; it gives no permission to edit more files"
)
RESPECT = Use("architecture_constraint", "stay within", "Stay within this decision, or say why not")

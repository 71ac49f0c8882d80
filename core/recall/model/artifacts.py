"""The names of the files that a compile writes."""

SCHEMA_VERSION = "1.0"

SYSTEM = "system.md"
VALIDATION_PLAN = "validation-plan.md"
BUNDLE = "recall.bundle.json"
FACTS = "facts.json"
REPORT = "selection-report.json"
META = "meta.json"
RECEIPT = "compilation-receipt.json"
STARTING_POINT = "starting-point.json"
"""Only where the review starts at an earlier hand-off than the receipt's."""
DRAFT = "recall-log.draft.json"
FEEDBACK_DRAFT = "feedback-assessment.draft.json"
VERIFICATION_PLAN = "verification-plan.json"
VERIFICATION_KEY = "verification-key.json"
TASK = "task.json"
SPARE_TASK = "recall-task.json"
"""Takes the place of task.json in a folder that has one of its own."""
DRAFTED_TASK = "task.draft.json"
LOCK = ".recall.lock"
PREVIEW_FOLDER = "preview"
REVIEWS_FOLDER = "reviews"

HASHED = (SYSTEM, VALIDATION_PLAN, BUNDLE, FACTS, REPORT, VERIFICATION_PLAN, VERIFICATION_KEY)
"""The last two exist only for a task with one target."""
MARKERS = (BUNDLE, LOCK)
"""A folder that holds one of these is some compile's output."""


def is_artifact(name: str) -> bool:
    fixed = (*HASHED, META, RECEIPT, STARTING_POINT, TASK, SPARE_TASK, DRAFTED_TASK, LOCK)
    return name in fixed or name.startswith(("recall-log.draft.", "feedback-assessment.draft."))

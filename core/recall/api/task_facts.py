"""What a task is judged beside: its change, and what was observed of each rule."""

from pathlib import Path

from recall.activity import task_facts
from recall.activity.judging_order import RowGroup, row_groups
from recall.activity.task_facts import RuleFacts, TaskFacts
from recall.activity.tasks import conversations_of_task
from recall.handoff.read import StoredHandoff
from recall.project.layout import Project
from recall.review.hunks import DiffLine
from recall.review.shown_diff import ShownFile

__all__ = [
    "DiffLine",
    "RowGroup",
    "RuleFacts",
    "ShownFile",
    "TaskFacts",
    "facts_of_task",
    "row_groups",
]


def facts_of_task(project: Project, task_id: str, folder: Path) -> TaskFacts:
    """For the hand-off in `folder`. It writes nothing in the repository."""
    conversations = conversations_of_task(project, task_id, folder)
    return task_facts.task_facts(StoredHandoff.open(project, folder), conversations)

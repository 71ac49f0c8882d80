"""Playing a sample's story with recall's own hooks and operations."""

import shutil
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from recall.api.code import build_index
from recall.api.compiling import WrittenHandoff, hand_off
from recall.api.judging import Signature, draft_path, git_commit, log_draft_file
from recall.api.rules import RuleDraft, propose_rule
from recall.model.evidence import Outcome
from recall.model.task import Request, Task
from recall.outcomes.draft import NEEDS_APPLIED, Judgement
from recall.project.layout import Project
from recall_workbench import samples
from recall_workbench.demo.agent import ScriptedAgent, change_file, set_times
from recall_workbench.demo.story import (
    Change,
    Commit,
    Conversation,
    HandOff,
    LogOutcome,
    ProposeRule,
    StagedJudgement,
    read_story,
)

AGENT_HOME = "agent-home"
"""Beside the copy: the folder that stands in for the home in which hosts keep transcripts."""


def stage_story(
    name: str, parent: Path, now: datetime, progress: Callable[[int, int], None] | None = None
) -> WrittenHandoff:
    """Copy a sample to `parent / name` and play its story there, so that it ends at `now`.

    Returns the hand-off of the sample's own task. The same `now` gives the same commits, times
    and ids.
    """
    folder = samples.copy_files(name, parent).resolve()
    if not shutil.which("git"):
        return hand_off(Project.find(folder), Request(task_brief=samples.TASK), now=now)
    story, home = read_story(name), folder.with_name(AGENT_HOME)
    for change in reversed(list(story.committed_changes())):
        change_file(folder, Change(change.file, old=change.new, new=change.old))
    samples.git(folder, "-c", "init.defaultBranch=main", "init")
    samples.git(folder, "config", "recall.agentHome", str(home))
    project, handoffs = Project.find(folder), []
    for number, scene in enumerate(story.scenes):
        if progress:
            progress(number + 1, len(story.scenes))
        when = now - timedelta(hours=scene.hours_ago)
        match scene:
            case Commit():
                _commit(folder, scene, when)
            case HandOff():
                handoffs.append(_hand_off(project, scene, when))
            case Conversation():
                # A hook does not wait long for the index, and would give no code on a slow machine.
                build_index(project, None, lambda done, total: None)
                ScriptedAgent(project, home, scene, number, when).play()
            case LogOutcome():
                _log_outcome(project, scene, when)
            case ProposeRule():
                propose_rule(project, Request(), msgspec.convert(scene.rule, RuleDraft))
    return handoffs[-1]


def _commit(folder: Path, scene: Commit, when: datetime) -> None:
    for change in scene.changes:
        change_file(folder, change)
    samples.commit_all(folder, scene.message, when)


def _hand_off(project: Project, scene: HandOff, when: datetime) -> WrittenHandoff:
    request = Request(task_brief=samples.TASK)
    if scene.task:
        request = Request(Task(scene.task, scene.description, files=scene.files))
    compilation_id = f"compilation.{scene.task or 'demo'}.{when:%Y-%m-%d-%H%M%S}"
    written = hand_off(project, request, now=when, compilation_id=compilation_id)
    set_times([written.folder, *written.folder.iterdir()], when)
    return written


def _log_outcome(project: Project, scene: LogOutcome, when: datetime) -> None:
    log_draft_file(
        project,
        draft_path(project, scene.task),
        Signature(samples.AUTHOR, git_commit(project) or "", when),
        learning_root=None,
        diagnostics=[],
        judgements={item_id: _judgement(each) for item_id, each in scene.verdicts.items()},
        withheld_reason=scene.withheld_reason,
        succeeded=scene.succeeded,
    )


def _judgement(verdict: StagedJudgement) -> Judgement:
    outcome = Outcome(verdict.outcome)
    return Judgement(outcome, outcome in NEEDS_APPLIED, verdict.comment, broken=verdict.broken)

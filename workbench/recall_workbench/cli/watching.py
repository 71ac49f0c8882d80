"""`compile --watch`: the workbench's preview loop, without the workbench."""

import json
import sys

from recall.handoff.write import write_preview
from recall.model.briefing import Briefing
from recall.model.task import Request
from recall.pipeline.watch.changes import SelectionChange, changes
from recall.pipeline.watch.preview import Preview, preview
from recall.pipeline.watch.watcher import Watcher
from recall.project.layout import Project
from recall.text.phrases import listing
from recall_workbench.cli.output import show, tell, tell_diagnostics


def watch(project: Project, request: Request, as_json: bool) -> None:
    current = preview(project, request)
    if current.error and current.task is None:
        raise current.error
    assert current.task is not None
    task = current.task
    watcher = Watcher(project, lambda: tell("The system's watch limit is reached; polling."))
    causes: list[str] = []
    last: Briefing | None = None
    stale = watcher.changes()
    while True:
        task = current.task or task
        folder = write_preview(project, request, task, current.rendering)
        if not causes:
            tell(f"Watching, and keeping {project.shown(folder)}/ current. Ctrl+C stops.")
        briefing = current.rendering.briefing if current.rendering else None
        _report(current, causes, changes(last, briefing) if last and briefing else [], as_json)
        last = briefing or last
        watcher.follow(current)
        causes = next(stale)
        current = preview(project, request)


def _report(
    current: Preview, causes: list[str], moved: list[SelectionChange], as_json: bool
) -> None:
    rendering = current.rendering
    if as_json:
        line = {
            "causes": causes,
            "error": str(current.error) if current.error else None,
            "bundle_sha256": rendering.digest if rendering else None,
            "tokens": rendering.tokens if rendering else None,
            "changes": [
                {"change": c.movement.name.lower(), "id": c.decision.item.id} for c in moved
            ],
        }
        print(json.dumps(line))
    elif rendering:
        cause = f" after {listing(causes)}" if causes else ""
        selected = len(rendering.page.entries)
        show(f"Compiled{cause}: {selected} selected, about {rendering.tokens:,} tokens")
        for change in moved:
            show(f"  {change.movement} {change.decision.item.id}: {change.note}")
    if rendering:
        tell_diagnostics(rendering.briefing.diagnostics)
    elif current.error:
        tell(f"{current.error.label}: {current.error}")
    sys.stdout.flush()

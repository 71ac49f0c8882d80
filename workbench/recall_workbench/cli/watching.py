"""`compile --watch`: the workbench's preview loop, without the workbench."""

import json
import sys

from recall.api.watching import WatchedCompile, watch
from recall.model.task import Request
from recall.project.layout import Project
from recall.text.phrases import listing
from recall_workbench.cli.output import show, tell, tell_diagnostics


def keep_watching(project: Project, request: Request, as_json: bool) -> None:
    for each in watch(
        project, request, lambda: tell("The system's watch limit is reached; polling.")
    ):
        if not each.causes:
            tell(f"Watching, and keeping {project.shown(each.folder)}/ current. Ctrl+C stops.")
        _report(each, as_json)


def _report(compiled: WatchedCompile, as_json: bool) -> None:
    current, causes, moved = compiled.preview, compiled.causes, compiled.changes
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

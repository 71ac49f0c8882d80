import shutil
import tempfile
from argparse import Namespace
from datetime import UTC, datetime
from pathlib import Path

from recall.model.errors import InputError
from recall.model.task import Request
from recall.project.layout import Project
from recall_workbench import samples
from recall_workbench.cli.compile import summary
from recall_workbench.cli.output import has_terminal, show, tell
from recall_workbench.cli.parser import Parser
from recall_workbench.cli.progress import progress_bar
from recall_workbench.cli.workbench import open_workbench

EXAMPLE = "recall demo fleet"


def define(parser: Parser) -> None:
    about = "shop, a Python service (the default), or fleet, a TypeScript and Go monorepo"
    parser.add_argument("name", metavar="NAME", nargs="?", default=samples.DEFAULT, help=about)


def run(args: Namespace) -> int:
    from recall_workbench.demo.staging import stage_story

    scratch = Path(tempfile.mkdtemp(prefix="recall-demo-"))
    try:
        with progress_bar("Playing the sample's story", "scenes") as progress:
            written = stage_story(args.name, scratch, datetime.now(UTC), progress)
    except InputError:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    project, status = Project.find(scratch / args.name), 0
    if has_terminal():
        status = open_workbench(project, Request(task_brief=samples.TASK))
    else:
        show(written.rendering.system_md, end="")
        tell(summary(project, written))
    tell(f"The sample's copy is in {project.root}; delete it when you like.")
    return status

"""Writing into a task's folder."""

from pathlib import Path

from recall.project import atomic
from recall.project.layout import Project


def write_files(
    project: Project, folder: Path, files: dict[str, bytes], remove: tuple[str, ...] = ()
) -> None:
    hide_from_git(project, folder)
    with atomic.output_folder(folder):
        atomic.replace_files(folder, files, remove)


def hide_from_git(project: Project, folder: Path) -> None:
    if folder.is_relative_to(project.outputs):
        with atomic.writing(project.outputs):
            project.outputs.mkdir(parents=True, exist_ok=True)
            atomic.create(project.outputs / ".gitignore", "*\n")

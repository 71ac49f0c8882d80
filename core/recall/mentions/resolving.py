"""Which of the repository's files a written path means. An ambiguous one means none."""

import re

from msgspec import Struct

from recall.mentions.frames import Frame
from recall.mentions.libraries import installed_file, is_library
from recall.mentions.repository import Repository
from recall.mentions.scanning import WrittenPath
from recall.text import paths

FORGE_LINK = re.compile(
    r"https?://(?:raw\.githubusercontent\.com/[^/]+/(?P<raw>[^/]+)"
    r"|[^/]+/(?:[^/]+/)+?(?P<name>[^/]+)/(?:-/)?(?:blob|blame|raw|edit|tree|src))/[^/]+/"
)
"""A link into a repository on GitHub, GitLab, Bitbucket or Gitea, up to the end of the branch."""
_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/|[\w-]+://")
_NO_FOLDER = re.compile(r"(?:[@~]/|\.{1,3}/|…/)*")
_DEPLOYED = re.compile(
    r"(?:file://)?(?:/usr/src|/opt|/srv|/var|/home/\w+)?/(?:app|code|src|task|workspace)/"
)
"""Where a container or a cloud function has one folder of a repository."""
_COMMON_NAME = re.compile(
    r"(?i)(?:readme|changelog|license|contributing|index|main|lib|mod|app|setup|conf|config|utils?"
    r"|package|pyproject|cargo|go|tsconfig|requirements|makefile|dockerfile|__init__)(?:\.\w+)?"
)
"""A name that most repositories have."""
_PRODUCT = re.compile(r"(?i)(?:node|next|nuxt|vue|react|three|d3|chart|express|moment|day)\.js")


class Resolved(Struct, frozen=True):
    path: str
    is_exact: bool = False
    """The text gives the whole path, and nothing else."""
    installed: bool = False


def resolve(
    written: WrittenPath, frame: Frame | None, has_lines: bool, repository: Repository
) -> Resolved | None:
    if frame and frame.in_runtime:
        return None
    if frame and frame.package is not None:
        return _only(_in_package(written.namesakes, frame.package, repository), repository)
    if not re.search(r"\w[./]|[./]\w|file$", written.text):
        return None  # A word such as `test` is prose, though a script has that name.
    exact = repository.locate(written.text.removeprefix("file://"))
    if exact is None and written.unknown in ("", "./"):
        exact = written.matched.whole
    if (of_task := _task_file(written, exact, repository)) is not None:
        return Resolved(of_task, is_exact=True)
    if exact is not None:
        return None if frame and is_library(exact) else Resolved(exact, is_exact=True)
    if is_library(written.text):
        copy = installed_file(written.text, written.namesakes, repository)
        return Resolved(copy, installed=True) if copy else None
    if written.unknown.startswith("http") and not frame:
        return _linked(written, repository)
    if not _fits_unknown_folders(written, frame is not None, has_lines, repository):
        return None
    whole = written.matched.whole
    return Resolved(whole) if whole else _only(written.matched.files, repository)


def _task_file(written: WrittenPath, exact: str | None, repository: Repository) -> str | None:
    """A path that was typed in another folder means the task file that it became."""
    if exact in repository.task_files or not _NO_FOLDER.fullmatch(written.unknown):
        return None
    own = [path for path in written.matched.files if path in repository.task_files]
    return own[0] if len(own) == 1 else None


def _fits_unknown_folders(
    written: WrittenPath, is_frame: bool, has_lines: bool, repository: Repository
) -> bool:
    """Whether enough of the path agrees to take the rest for another machine's folders."""
    unknown, matched = written.unknown, written.matched
    if _NO_FOLDER.fullmatch(unknown):
        return is_frame or not _PRODUCT.fullmatch(written.known)
    if written.known in repository.task_files and unknown.startswith("/"):
        return True
    is_absolute = _ABSOLUTE.match(unknown) is not None
    if matched.names == 1:
        if matched.whole and (is_absolute or " " in unknown or unknown.count("/") > 2):
            return is_frame or has_lines or _DEPLOYED.fullmatch(unknown) is not None
        return is_frame and _DEPLOYED.fullmatch(unknown) is not None
    if is_frame:
        return True
    if not is_absolute and unknown.partition("/")[0] in repository.folders:
        return False  # It may be a file that is yet to be made.
    if matched.whole:
        return has_lines or matched.names > 2 or not _is_common(written.known)
    return is_absolute and (has_lines or matched.names > 2)


def _linked(written: WrittenPath, repository: Repository) -> Resolved | None:
    """A fork has another owner and a clone any name, so the path has to tell whose link it is."""
    link = FORGE_LINK.match(written.text)
    if link is None:
        return None
    inside = written.text[link.end() :]
    # A branch may have one slash, as in `fix/rounding`.
    below_branch = inside.partition("/")[2]
    path = inside if inside in repository or "/" not in below_branch else below_branch
    if path not in repository:
        return None
    package = repository.package_name("").lower()
    is_ours = (link["name"] or link["raw"]).lower() in package.split("/")
    could_be_anyones = (_is_common(path) and paths.depth(path) < 3) or (package and "/" not in path)
    if could_be_anyones and not (is_ours or path in repository.task_files):
        return None
    return Resolved(path)


def _is_common(path: str) -> bool:
    return _COMMON_NAME.fullmatch(paths.base(path)) is not None


def _in_package(files: list[str], package: str, repository: Repository) -> list[str]:
    """Java keeps a package in folders of its name. Kotlin and Scala need not, so they are read."""
    folders = "/" + package.replace(".", "/")
    if package and (found := [p for p in files if f"/{paths.parent(p)}".endswith(folders)]):
        return found

    def is_in_package(path: str) -> bool:
        declared = re.search(r"(?m)^package +([\w.]+)", repository.read(path))
        if declared:
            return declared[1] == package
        return not package or paths.base(paths.parent(path)) == paths.base(folders)

    return list(filter(is_in_package, files))


def _only(files: list[str], repository: Repository) -> Resolved | None:
    if len(files) > 1:
        files = [path for path in files if path in repository.task_files]
    return Resolved(files[0]) if len(files) == 1 and not is_library(files[0]) else None

"""Sources of a caller's own. They give plain text and a scope; recall makes the items."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, asdict, dataclass
from functools import partial

from recall.model.errors import InputError, Location, RecallError
from recall.model.item import Item, SourceResult
from recall.model.kinds import FOLLOW, PROJECT_SKILL, Authority, Kind, Section
from recall.model.scope import triggers
from recall.model.task import Task
from recall.project.shapes import Name, validate
from recall.sources.sections import shorter_forms
from recall.sources.workspace import Source, Workspace

_KIND = Kind("own", "own_source", judged=True)


class SourceError(RecallError):
    """A caller's source raised an exception, which is the `__cause__`, or gave a bad value."""


@dataclass(frozen=True)
class Contribution:
    """One candidate for the briefing. With no scope it applies to every task."""

    id: Name
    text: str
    _: KW_ONLY
    title: str = ""
    scope: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    file: str = ""
    """Where the whole text can be read, if it is in the repository."""


class SourceContext:
    """What a caller's source is given."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @property
    def task(self) -> Task:
        return self._workspace.task

    def read(self, path: str) -> str | None:
        """A file of the repository, or None. Either way it becomes an input of the briefing."""
        file = self._workspace.reader.prose(self._workspace.project.path(path))
        return file.text if file else None


OwnSource = Callable[[SourceContext], Iterable[Contribution]]


def adapted(sources: Mapping[str, OwnSource]) -> tuple[Source, ...]:
    for name in sources:
        if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
            hint = "Use a-z, 0-9, '_' and '-'."
            raise InputError(f"{name!r} cannot be the name of a source", hint=hint)
    return tuple(partial(_read, name, sources[name]) for name in sorted(sources))


def _read(name: str, source: OwnSource, workspace: Workspace) -> Iterator[SourceResult]:
    try:
        given = list(source(SourceContext(workspace)))
    except RecallError:
        raise
    except Exception as error:
        raise SourceError(f"the source '{name}' failed: {error!r}") from error
    items: dict[str, Item] = {}
    for each in given:
        item = _item(name, _validated(name, each))
        if items.setdefault(item.id, item) is not item:
            raise SourceError(f"the source '{name}' gave the id '{each.id}' twice")
    yield SourceResult(f"source.{name}", tuple(items.values()))


def _validated(name: str, given: object) -> Contribution:
    if not isinstance(given, Contribution):
        raise SourceError(f"the source '{name}' gave a {type(given).__name__}, not a Contribution")
    try:
        return validate(Contribution, asdict(given), f"the source '{name}'")
    except InputError as error:
        raise SourceError(error.problem, error.location, error.hint) from None


def _item(name: str, given: Contribution) -> Item:
    title, text, source = given.title or given.id, given.text.strip(), Location(given.file or name)
    return Item(
        id=f"source:{name}/{given.id}",
        kind=_KIND,
        title=title,
        source=source,
        scope=triggers(given.scope, given.tags, title, ""),
        authority=Authority("own_source", PROJECT_SKILL.rank, f"the source '{name}'"),
        use=FOLLOW,
        section=Section.DOCUMENTS,
        heading=f"{name}: {title}",
        content=text,
        shorter=shorter_forms(text, source) if given.file else (),
    )

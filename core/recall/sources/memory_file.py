"""MEMORY.md, which every task gets."""

from collections.abc import Iterator

from recall.model.errors import InputError, Location, TooLarge
from recall.model.facts import Fact
from recall.model.item import FileVersion, Item, SourceResult
from recall.model.kinds import FOLLOW, REPOSITORY_MEMORY, Kind, Section
from recall.model.scope import Always
from recall.project.decoding import TextFile
from recall.sources.sections import text_key, with_sections
from recall.sources.workspace import Workspace

MEMORY = Kind(
    "memory",
    "repository_memory",
    judged=True,
    preferred_copy=True,
    trimmable=True,
    for_all_topics=True,
)
FILE = "MEMORY.md"


def read(workspace: Workspace) -> Iterator[SourceResult]:
    file = None
    try:
        file = workspace.reader.prose(workspace.learning_root.project_root / FILE)
    except TooLarge:
        raise
    except InputError as error:
        workspace.reader.diagnostics.append(error.diagnostic("bad_memory"))
    if file is None or not file.text.strip():
        yield SourceResult("memory", (), (FILE,), listed=True)
        return
    item = _item(file)
    yield SourceResult("memory", (item,), (FILE,), listed=True, item_facts={item.id: _fact(file)})


def _fact(file: TextFile) -> Fact:
    payload = {
        "content": file.text.strip(),
        "canonical_source_ref": FILE,
        "source_sha256": file.sha256,
    }
    return Fact("memory.global", "memory", REPOSITORY_MEMORY.name, FILE, ("/",), payload)


def _item(file: TextFile) -> Item:
    item = Item(
        id=f"memory:{FILE}",
        kind=MEMORY,
        title=FILE,
        source=Location(file.name),
        scope=(Always(f"{file.name} is the repository's own memory"),),
        authority=REPOSITORY_MEMORY,
        use=FOLLOW,
        section=Section.MEMORY,
        content=file.text.rstrip(),
        duplicate_key=text_key(file.text),
        text_of=FileVersion("memory", FILE, file.sha256),
    )
    return with_sections(item)

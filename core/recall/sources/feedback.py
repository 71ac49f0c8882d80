"""What another agent claims about the work. It is quoted, and never believed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recall.model.errors import Diagnostic, InputError, Location, TooLarge
from recall.model.facts import Fact
from recall.model.item import Item, SourceResult
from recall.model.kinds import FEEDBACK, Authority, IntendedUse, Section, State
from recall.model.scope import Chosen
from recall.project.decoding import TextFile, parse_json
from recall.project.reader import Reader
from recall.sources.workspace import Workspace
from recall.text.phrases import one_line
from recall.text.secrets import mask

MAX_CLAIMS = 999
_ANONYMOUS = "external-agent"
_TEXT_KEYS = ("claim", "text", "message")
_AUTHORITY = Authority("untrusted_peer", 0, "another agent, unchecked")
_USE = IntendedUse(
    "verify_before_acting", "verify first", "Check it in the repository before you act on it"
)


class _Remark(NamedTuple):
    source: str
    claim: str


def read(workspace: Workspace) -> Iterator[SourceResult]:
    if (name := workspace.request.feedback) is None:
        return
    reader = workspace.reader
    file = reader.required(reader.allow(workspace.project.path(name)))
    remarks = _remarks(reader, file)
    if len(remarks) > MAX_CLAIMS:
        problem = f"has {len(remarks):,} claims, and the limit is {MAX_CLAIMS}"
        raise TooLarge(problem, Location(file.name), "Keep those that matter.")
    items, facts = [], {}
    for number, remark in enumerate(remarks, 1):
        item = _item(f"{number:03}", remark, file.name)
        items.append(item)
        facts[item.id] = _fact(item, remark)
    yield SourceResult("peer-feedback", tuple(items), (file.name,), item_facts=facts)


def _remarks(reader: Reader, file: TextFile) -> list[_Remark]:
    text, data = file.text.strip(), None
    if text.startswith(("[", "{")):
        try:
            data = parse_json(file.text, file.name)
        except InputError as error:
            if file.name.lower().endswith(".json"):
                message = f"{error.problem}, so it is read as plain text"
                diagnostic = Diagnostic("feedback_as_text", message, error.location, error.hint)
                reader.diagnostics.append(diagnostic)
    entries = re.split(r"\n\s*\n", text) if data is None else _entries(data)
    remarks = list(filter(None, map(_remark, entries)))
    if data and entries and not remarks:
        hint = 'Write a list of texts, or of objects with a "claim".'
        place = Location(file.name)
        reader.diagnostics.append(Diagnostic("no_claims", "holds no claim", place, hint))
    return remarks


def _entries(data: list[object] | dict[str, object]) -> list[object]:
    if isinstance(data, list):
        return data
    if isinstance(items := data.get("items"), list):
        return items
    return [data] if any(key in data for key in _TEXT_KEYS) else list(data.values())


def _remark(entry: object) -> _Remark | None:
    fields = entry if isinstance(entry, dict) else {"claim": entry}
    texts = {key: value.strip() for key, value in fields.items() if isinstance(value, str)}
    claim = next(filter(None, map(texts.get, _TEXT_KEYS)), None)
    return _Remark(texts.get("source") or _ANONYMOUS, claim) if claim else None


def _item(number: str, remark: _Remark, file: str) -> Item:
    name, source = f"feedback.{number}", one_line(mask(remark.source), 80)
    return Item(
        id=f"feedback:{number}",
        kind=FEEDBACK,
        title=f"claim {number} by {source}",
        source=Location(file),
        scope=(Chosen(f"the claims in {file}"),),
        authority=_AUTHORITY,
        use=_USE,
        state=State.UNKNOWN,
        provenance=f"claimed by {source}",
        section=Section.FEEDBACK,
        heading=f"{name} (source: {source})",
        content="\n".join(f"> {line}".rstrip() for line in mask(remark.claim).splitlines()),
    )


def _fact(item: Item, remark: _Remark) -> Fact:
    name, file = f"feedback.{item.name}", item.source.file
    return Fact(name, FEEDBACK.report_name, _AUTHORITY.name, file, (), remark._asdict())

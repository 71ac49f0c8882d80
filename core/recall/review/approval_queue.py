"""The proposals that wait for a person's decision, as a prompt."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from recall.project.reader import Reader
from recall.project.settings import read_learning_root
from recall.review import prompt_texts
from recall.text.markdown import code, command_list, fence
from recall.text.phrases import count, one_line, printable
from recall.text.secrets import mask

_MEMORY = "MEMORY.md"


@dataclass(frozen=True)
class _CandidateFile:
    id: str = ""
    action: str = ""
    target_type: str = ""
    target: str = ""
    pattern_key: str = ""
    source_findings: tuple[str, ...] = ()
    reason: str = ""
    new: str = ""
    validation_case: Any = None
    remaining_uncertainty: Any = None


def approval_queue(reader: Reader, learning_root: str | None, memory: Path | None) -> str:
    """The prompt. `memory` is the file in which each proposal's target is looked for."""
    root = read_learning_root(reader, learning_root)
    folder, candidates = root.path / "proposals/candidate", []
    for path in (folder / name for name in reader.folder(folder) if name.lower().endswith(".json")):
        candidate = reader.shaped(path, _CandidateFile)
        candidates.append(replace(candidate, id=candidate.id.strip() or path.stem))
    if not candidates:
        return f"The approval queue is empty: {reader.project.name(folder)} holds no proposal."
    folders = (root.path, root.path.parent, root.project_root, root.path.parent.parent)
    places = [reader.allow(memory)] if memory else [each / _MEMORY for each in folders]
    file = next((reader.prose(place) for place in places if reader.is_file(place)), None)
    blocks = [f"# Approval queue: {count(len(candidates), 'candidate')}", prompt_texts.APPROVAL]
    for number, candidate in enumerate(candidates, 1):
        has_row = bool(file and candidate.target and f"| {candidate.target} |" in file.text)
        if file is None:
            state = (
                f"UNKNOWN, as {reader.project.name(memory) if memory else _MEMORY} was not found"
            )
        elif has_row:
            state = f"YES, {file.name} has its row, so mark it applied after approving"
        else:
            state = f"NO, {file.name} has no row for it, so it must still be written there"
        blocks.append(f"## {number}. {one_line(candidate.id)}")
        blocks += [*_described(candidate, state), _commands(candidate.id, has_row)]
    return printable(mask("\n\n".join([*blocks, "## Answer", prompt_texts.APPROVAL_ANSWER])))


def _described(candidate: _CandidateFile, state: str) -> Iterator[str]:
    facts = {
        "Action": [candidate.action],
        "Target type": [candidate.target_type],
        "Target": [candidate.target],
        "Pattern key": [candidate.pattern_key],
        "Source findings": candidate.source_findings,
    }
    listed = (
        f"- {k}: {', '.join(code(v) for v in values if v) or 'none'}" for k, values in facts.items()
    )
    yield "\n".join([*listed, f"- Already in its target: {state}"])
    texts = {
        "Reason": candidate.reason,
        "Proposed rule": candidate.new,
        "Validation case": _as_text(candidate.validation_case),
        "Remaining uncertainty": _as_text(candidate.remaining_uncertainty),
    }
    for title, text in texts.items():
        if text.strip():
            yield f"{title}:\n{fence(text.strip(), 'text')}"


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{key}: {_as_text(child)}" for key, child in value.items())
    if isinstance(value, list):
        return "\n".join(f"- {_as_text(child)}" for child in value)
    return "" if value is None else str(value)


def _commands(name: str, has_row: bool) -> str:
    verbs = ["approve", "mark-applied"] if has_row else ["approve"]
    verbs.append('reject --reason "WHY"')
    ending = f"--by YOUR_NAME {shlex.quote(name)}"
    return command_list(tuple(f"agent-loop learn proposal-{verb} {ending}" for verb in verbs))

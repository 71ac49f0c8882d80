"""The tool calls of one model reply, and the rules for changing them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from recall.requests.errors import RequestError
from recall.requests.values import MIB, compact, encoded, require_name, require_text, size
from recall.transcripts.model import ResultStatus

MAX_CALLS = 64
MAX_BATCH_BYTES = MIB
PENDING = "pending"
ENDINGS = (ResultStatus.SUCCEEDED, ResultStatus.FAILED, ResultStatus.INTERRUPTED)
_ROOM_FOR_A_RESULT = 2048
"""Held for each pending call, so that one huge result cannot use up the others' room."""


@dataclass(frozen=True)
class RecordedCall:
    id: str
    name: str
    arguments: Any
    """A JSON value; the raw text if the model's was not JSON."""
    status: str = PENDING
    """`pending`, then `succeeded`, `failed` or `interrupted`."""
    result: Any = None
    cut_from: int | None = None
    """The size of a result that was too large to store. `result` is then its start, as text."""


@dataclass(frozen=True)
class ToolBatch:
    """The tool calls of one model reply, as the ledger stores them."""

    number: int
    """Counts the session's batches from 1."""
    turn: int
    session: str
    owner: str
    version: int
    text: str
    """What the model said beside its calls."""
    calls: tuple[RecordedCall, ...]


def is_unknown(call: RecordedCall) -> bool:
    """Whether nobody knows if the call took effect."""
    return call.status in (PENDING, ResultStatus.INTERRUPTED)


def pack(text: str, calls: Iterable[RecordedCall]) -> bytes:
    rows = [(c.id, c.name, c.arguments, c.status, c.result, c.cut_from) for c in calls]
    return encoded([text, rows], "a call's arguments")


def unpack(content: bytes) -> tuple[str, tuple[RecordedCall, ...]]:
    text, rows = json.loads(content)
    return text, tuple(RecordedCall(*row) for row in rows)


def pending_batch(text: str, given: Iterable[tuple[str, str, Any]]) -> bytes:
    """The stored form of a new batch. Raises RequestError if it is malformed or too large."""
    require_text(text, "a reply's text")
    calls = list(map(_pending_call, given))
    if not calls or len({call.id for call in calls}) < len(calls):
        raise RequestError("a batch needs at least one call, and each call an id of its own")
    content = pack(text, calls)
    if len(calls) > MAX_CALLS or len(content) + _ROOM_FOR_A_RESULT * len(calls) > MAX_BATCH_BYTES:
        problem = (
            f"a batch holds {MAX_CALLS} calls and {MAX_BATCH_BYTES:,} bytes with their results; "
            f"this one has {len(calls):,} and {len(content):,} before any"
        )
        raise RequestError(problem, hint="Run none of them.", code="BATCH_TOO_LARGE")
    return content


def with_result(batch: ToolBatch, call_id: str, status: str, result: Any) -> list[RecordedCall]:
    """The batch's calls with one of them ended. A result that is too large is cut."""
    calls = list(batch.calls)
    index = next((index for index, call in enumerate(calls) if call.id == call_id), None)
    if index is None:
        raise RequestError(f"batch {batch.number} has no call {call_id!r}", code="CALL_NOT_FOUND")
    if calls[index].status != PENDING:
        problem = f"the call {call_id} has already ended as {calls[index].status}"
        raise RequestError(problem, code="CALL_ALREADY_ENDED")
    needed = size(result, f"the result of {call_id}")
    calls[index] = replace(calls[index], status=status, cut_from=needed)
    waiting = sum(call.status == PENDING for call in calls)
    room = MAX_BATCH_BYTES - len(pack(batch.text, calls)) - _ROOM_FOR_A_RESULT * waiting
    if needed <= room:
        calls[index] = replace(calls[index], result=result, cut_from=None)
    else:
        text = result if isinstance(result, str) else compact(result)
        calls[index] = replace(calls[index], result=_start(text, room))
    return calls


def interrupted(calls: Iterable[RecordedCall]) -> list[RecordedCall]:
    status = ResultStatus.INTERRUPTED
    return [replace(call, status=status) if call.status == PENDING else call for call in calls]


def _pending_call(given: tuple[str, str, Any]) -> RecordedCall:
    if not isinstance(given, tuple | list) or len(given) != 3:
        raise RequestError("each call must be a tuple of its id, its name and its arguments")
    call_id, name, arguments = given
    require_name(call_id, "a call's id")
    require_name(name, "a tool's name")
    if isinstance(arguments, str):  # OpenAI sends JSON as text, and it need not be valid.
        try:
            parsed = json.loads(arguments or "{}")
            encoded(parsed)
            arguments = parsed if isinstance(parsed, dict) else arguments
        except (ValueError, RecursionError, RequestError):
            pass
    return RecordedCall(call_id, name, arguments)


def _start(text: str, room: int) -> str:
    text = text[:room]
    while text and (found := size(text)) > room:
        text = text[: len(text) * room // found]
    return text

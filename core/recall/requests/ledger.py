"""The record of sessions, their turns and their tool calls. It runs nothing."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Self

from recall.requests.batches import ToolBatch
from recall.requests.database import LedgerDatabase
from recall.requests.errors import RequestError, TurnNotActive
from recall.requests.records import LOCAL, Caller, Quota, TurnRecord, UsageRecord
from recall.requests.session_rows import SessionRows
from recall.requests.turn import Turn
from recall.requests.values import encoded, require_name, require_text, size
from recall.text.sanitise import sanitise_text

LOOK_UP_TURNS = 3
LOOK_UP_BYTES = 64 * 1024


class Ledger:
    """An SQLite file, or with None a database in memory. Threads and processes can share one."""

    def __init__(self, path: str | os.PathLike[str] | None, *, quota: Quota | None = None) -> None:
        self._quota = quota or Quota()
        self._database = LedgerDatabase(None if path is None else Path(path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def begin(
        self, session: str, input: str, *, key: str | None = None, caller: Caller = LOCAL
    ) -> Turn:
        """Start a turn, and the session if it is new. A turn that is still active is interrupted.

        With the `key` of a turn that did not complete, this is a retry, and takes its place.
        """
        require_text(input, "the input")
        if not input.strip():
            raise RequestError("the input is blank", code="INPUT_MISSING")
        if key is not None:
            require_name(key, "a turn's key")
        with self._database.transaction() as sql:
            rows = SessionRows(sql, session, caller, create=True)
            rows.release("interrupted")
            if earlier := rows.keyed(key):
                _require_retry(earlier, input)
                rows.delete_turn(earlier.number)
            rows.run(
                "INSERT INTO turns VALUES (NULL, :id, :number, :key, 'active', :input, :answer)",
                number=rows.next_number("turns"),
                key=key,
                input=encoded(input),
                answer=encoded(None),
            )
            rows.update_size(self._quota)
            return self._active(rows, caller)

    def active_turn(self, session: str, *, caller: Caller = LOCAL) -> Turn:
        """A second handle on the turn under way, as for a worker process."""
        with self._rows(session, caller) as rows:
            return self._active(rows, caller)

    def turns(self, session: str, *, caller: Caller = LOCAL) -> list[TurnRecord]:
        """As stored, oldest first, like `batches` and `usage`."""
        with self._rows(session, caller) as rows:
            return list(rows.turns())

    def batches(self, session: str, *, caller: Caller = LOCAL) -> list[ToolBatch]:
        with self._rows(session, caller) as rows:
            return rows.batches()

    def usage(self, session: str, *, caller: Caller = LOCAL) -> list[UsageRecord]:
        with self._rows(session, caller) as rows:
            return rows.usage()

    def look_up(self, session: str, query: str = "", *, caller: Caller = LOCAL) -> list[TurnRecord]:
        """The newest completed turns that hold every word of the query, fit to show a model."""
        require_text(query, "the query")
        words = query.casefold().split()
        with self._rows(session, caller) as rows:
            completed = (turn for turn in rows.turns() if turn.status == "completed")
            # A secret must not be found by guessing it, so the masked text has to match too.
            masked = (_shown(turn, None) for turn in completed if _holds(turn, words))
            found = deque((turn for turn in masked if _holds(turn, words)), LOOK_UP_TURNS)
        limit = LOOK_UP_BYTES
        while True:
            shown = [_shown(turn, limit) for turn in found]
            if size(list(map(asdict, shown))) <= LOOK_UP_BYTES:
                return shown
            limit = limit * 3 // 4

    def delete_turn(self, session: str, number: int, *, caller: Caller = LOCAL) -> None:
        """Its batches stay, since their tools did run."""
        with self._rows(session, caller, write=True) as rows:
            if (active := rows.active()) and active[1].number == number:
                rows.release("cancelled")
            if not rows.delete_turn(number):
                problem = f"the session '{session}' has no turn {number}"
                raise RequestError(problem, code="TURN_NOT_FOUND")
            rows.update_size()

    def delete_session(self, session: str, *, caller: Caller = LOCAL) -> None:
        with self._rows(session, caller, write=True) as rows:
            rows.run("DELETE FROM sessions WHERE id = :id")

    def _active(self, rows: SessionRows, caller: Caller) -> Turn:
        active = rows.active()
        if active is None:
            raise TurnNotActive(f"the session '{rows.id}' has no active turn")
        return Turn(self._database, self._quota, caller, rows.id, active)

    @contextmanager
    def _rows(self, session: str, caller: Caller, *, write: bool = False) -> Iterator[SessionRows]:
        with self._database.transaction(write=write) as sql:
            yield SessionRows(sql, session, caller)


def _require_retry(earlier: TurnRecord, input: str) -> None:
    if earlier.input != input:
        problem = f"turn {earlier.number} has the key '{earlier.key}' and another input"
        raise RequestError(problem, hint="Use a new key.", code="TURN_KEY_REUSED")
    if earlier.status == "completed":
        problem = f"turn {earlier.number} has the key '{earlier.key}' and is complete"
        hint = "`Ledger.turns` has its answer."
        raise RequestError(problem, hint=hint, code="TURN_ALREADY_COMPLETED")


def _holds(turn: TurnRecord, words: list[str]) -> bool:
    text = f"{turn.input}\n{turn.answer}".casefold()
    return all(word in text for word in words)


def _shown(turn: TurnRecord, limit: int | None) -> TurnRecord:
    texts = sanitise_text(turn.input, limit), sanitise_text(turn.answer or "", limit)
    return replace(turn, key=None, input=texts[0], answer=texts[1])

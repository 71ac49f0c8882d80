"""One session's rows, inside one transaction. Opening it checks the caller."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from recall.requests.batches import (
    MAX_BATCH_BYTES,
    PENDING,
    RecordedCall,
    ToolBatch,
    interrupted,
    is_unknown,
    pack,
    unpack,
)
from recall.requests.errors import AccessDenied, QuotaExceeded, RequestError, TurnNotActive
from recall.requests.records import Caller, Quota, TurnRecord, TurnStatus, UsageRecord
from recall.requests.values import MIB, encoded, require_name
from recall.transcripts.model import ReportedUsage

KEPT_BATCHES = 16
KEPT_BYTES = MIB
_ROW_BYTES = 64
"""What a row counts against a quota, beside its content."""
# A batch with a pending call counts as full, so no result is refused after its tool has run.
_SIZE = f"""SELECT
    (SELECT total(length(input) + length(answer) + ifnull(length(key), 0) + {_ROW_BYTES})
        FROM turns WHERE session = :id)
    + (SELECT total(CASE WHEN pending THEN {MAX_BATCH_BYTES} ELSE length(content) END)
        FROM batches WHERE session = :id)
    + (SELECT count(*) * {_ROW_BYTES} FROM usage WHERE session = :id)"""


class SessionRows:
    def __init__(
        self, sql: sqlite3.Connection, session: str, caller: Caller, *, create: bool = False
    ) -> None:
        require_name(session, "a session's id")
        self._sql, self.id = sql, session
        if create:
            insert = "INSERT OR IGNORE INTO sessions (id, owner, tenant) VALUES (:id, :user, :of)"
            self.run(insert, user=caller.user, of=caller.tenant)
        row = self.run("SELECT * FROM sessions WHERE id = :id").fetchone()
        if row is None:
            raise RequestError(f"there is no session '{session}'", code="SESSION_NOT_FOUND")
        self.owner: str = row["owner"]
        self.forgotten_calls: int = row["forgotten_calls"]
        """Calls of unfinished work whose batches the clean-up has dropped."""
        self.pin: str | None = row["pin"]
        self._tenant, self._size = row["tenant"], row["size"]
        may = caller.user == self.owner or caller.administrator is True
        if caller.tenant != self._tenant or not may:
            raise AccessDenied(f"{caller.user} may not use the session '{session}'")

    def run(self, statement: str, **values: Any) -> sqlite3.Cursor:
        """`:id` is the session's."""
        return self._sql.execute(statement, {"id": self.id, **values})

    def next_number(self, counter: str) -> int:
        self.run(f"UPDATE sessions SET {counter} = {counter} + 1 WHERE id = :id")
        return int(self.run(f"SELECT {counter} FROM sessions WHERE id = :id").fetchone()[0])

    def active(self) -> tuple[int, TurnRecord] | None:
        """The active turn, after its fencing token."""
        row = self.run("SELECT * FROM turns WHERE session = :id AND status = 'active'").fetchone()
        return (row["id"], _turn(row)) if row else None

    def turns(self) -> Iterator[TurnRecord]:
        return map(_turn, self.run("SELECT * FROM turns WHERE session = :id ORDER BY number"))

    def keyed(self, key: str | None) -> TurnRecord | None:
        row = self.run("SELECT * FROM turns WHERE session = :id AND key = :key", key=key).fetchone()
        return _turn(row) if row else None

    def delete_turn(self, number: int) -> bool:
        statement = "DELETE FROM turns WHERE session = :id AND number = :number"
        return self.run(statement, number=number).rowcount > 0

    def batches(self, where: str = "1", **values: Any) -> list[ToolBatch]:
        query = f"SELECT * FROM batches WHERE session = :id AND {where} ORDER BY number"
        return [
            ToolBatch(
                r["number"], r["turn"], self.id, self.owner, r["version"], *unpack(r["content"])
            )
            for r in self.run(query, **values)
        ]

    def update(self, batch: ToolBatch, calls: Sequence[RecordedCall]) -> None:
        self.run(
            "UPDATE batches SET version = version + 1, pending = :pending, content = :content "
            "WHERE session = :id AND number = :number",
            pending=any(call.status == PENDING for call in calls),
            content=pack(batch.text, calls),
            number=batch.number,
        )

    def usage(self) -> list[UsageRecord]:
        columns = "turn, estimator, estimate, input_tokens, output_tokens"
        rows = self.run(f"SELECT {columns} FROM usage WHERE session = :id ORDER BY id")
        return [
            UsageRecord(turn, name, estimate, ReportedUsage(input_tokens=read, output_tokens=made))
            for turn, name, estimate, read, made in rows
        ]

    def release(self, status: TurnStatus, answer: str | None = None) -> None:
        """End the active turn, if there is one."""
        self.run(
            "UPDATE turns SET status = :status, answer = :answer "
            "WHERE session = :id AND status = 'active'",
            status=status,
            answer=encoded(answer),
        )
        for batch in self.batches("pending"):
            self.update(batch, interrupted(batch.calls))
        self._clean_up()

    def update_size(self, quota: Quota | None = None) -> None:
        """Note the session's size. With a quota, refuse growth past it."""
        size = int(self.run(_SIZE).fetchone()[0])
        self.run("UPDATE sessions SET size = :size WHERE id = :id", size=size)
        if quota is None or size <= self._size:
            return
        query = "SELECT sum(size) FROM sessions WHERE tenant = :tenant"
        of_tenant = self.run(query, tenant=self._tenant).fetchone()[0]
        for holder, needed, limit in (
            (f"session '{self.id}'", size, quota.session_bytes),
            (f"tenant '{self._tenant}'", of_tenant, quota.tenant_bytes),
        ):
            if needed > limit:
                problem = f"the {holder} would need {needed:,} bytes, and its quota is {limit:,}"
                raise QuotaExceeded(problem, hint="Delete turns or sessions, or raise the quota.")

    def _clean_up(self) -> None:
        query = "SELECT number, length(content) FROM batches WHERE session = :id ORDER BY 1 DESC"
        total = 0
        for kept, (number, length) in enumerate(self.run(query).fetchall()):
            total += length
            if kept >= KEPT_BATCHES or total > KEPT_BYTES:
                self._forget(number)
                return

    def _forget(self, last: int) -> None:
        query = "SELECT number FROM turns WHERE session = :id AND status = 'completed'"
        completed = {number for (number,) in self.run(query)}
        old = self.batches("number <= :last", last=last)
        self.run(
            "UPDATE sessions SET forgotten_calls = forgotten_calls + :calls WHERE id = :id",
            calls=sum(len(batch.calls) for batch in old if is_recovered(batch, completed)),
        )
        self.run("DELETE FROM batches WHERE session = :id AND number <= :last", last=last)


def is_recovered(batch: ToolBatch, completed: set[int]) -> bool:
    """Whether no answer accounts for this released batch."""
    return batch.turn not in completed or any(map(is_unknown, batch.calls))


def not_active(session: str) -> TurnNotActive:
    problem = f"this turn of the session '{session}' has ended, or a later one has taken over"
    return TurnNotActive(problem, hint="Run no more of its tools.")


def _turn(row: sqlite3.Row) -> TurnRecord:
    texts = json.loads(row["input"]), json.loads(row["answer"])
    return TurnRecord(row["number"], row["key"], row["status"], *texts)

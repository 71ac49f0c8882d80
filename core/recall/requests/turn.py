"""The handle through which a harness writes down one turn."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, Self

from recall.requests.batches import ENDINGS, ToolBatch, pending_batch, with_result
from recall.requests.database import LedgerDatabase
from recall.requests.errors import RequestError, StaleBatch, TurnNotActive
from recall.requests.records import Caller, Quota, TurnRecord, TurnStatus
from recall.requests.report import ModelRequest, RequestReport
from recall.requests.session_rows import SessionRows, not_active
from recall.requests.values import require_choice, require_count, require_text


class Turn:
    """An active turn, from `Ledger.begin`. Leaving its `with` block ends it, at the latest."""

    def __init__(
        self,
        database: LedgerDatabase,
        quota: Quota,
        caller: Caller,
        session: str,
        active: tuple[int, TurnRecord],
    ) -> None:
        self._database, self._quota, self._caller = database, quota, caller
        self._token, record = active
        self.session, self.number, self.input = session, record.number, record.input

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        # KeyboardInterrupt and asyncio's CancelledError are no Exceptions.
        with suppress(TurnNotActive):
            self._end("failed" if isinstance(error, Exception) else "cancelled")

    def add_batch(
        self, calls: Iterable[tuple[str, str, Any]], text: str | None = None
    ) -> ToolBatch:
        """Store a reply's calls, each as (id, name, arguments), before any of them runs."""
        content = pending_batch(text or "", calls)
        with self._rows() as rows:
            number = rows.next_number("batches")
            insert = "INSERT INTO batches VALUES (:id, :number, :turn, 1, 1, :content)"
            rows.run(insert, number=number, turn=self.number, content=content)
            rows.update_size(self._quota)
            return self._batch(rows, number)

    def record(
        self,
        batch: ToolBatch,
        call_id: str,
        result: Any,
        status: Literal["succeeded", "failed", "interrupted"] = "succeeded",
    ) -> ToolBatch:
        """End one call, and give the batch's next version. `batch` must be the current one."""
        require_choice(status, ENDINGS, "a call's status")
        with self._rows() as rows:
            stored = self._batch(rows, batch.number if batch.session == self.session else 0)
            if stored.version != batch.version:
                problem = (
                    f"batch {batch.number} is at version {stored.version}, not {batch.version}"
                )
                raise StaleBatch(problem, hint="Take it from `turn.reload`, and record again.")
            rows.update(stored, with_result(stored, call_id, status, result))
            rows.update_size()
            return self._batch(rows, batch.number)

    def reload(self, batch: ToolBatch) -> ToolBatch:
        """The batch as it is stored now."""
        with self._rows(write=False) as rows:
            return self._batch(rows, batch.number if batch.session == self.session else 0)

    def report_usage(
        self,
        request: ModelRequest,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
    ) -> None:
        """Store the provider's counts beside the request's estimate."""
        for figure in (input_tokens, output_tokens):
            if figure is not None:
                require_count(figure, 0, "a count of tokens")
        with self._rows() as rows:
            changed = rows.run(
                "UPDATE usage SET input_tokens = :read, output_tokens = :made "
                "WHERE session = :id AND turn = :turn AND id = :row",
                read=input_tokens,
                made=output_tokens,
                turn=self.number,
                row=request._usage_row,
            )
            if not changed.rowcount:
                raise RequestError("the request was not compiled for this turn")

    def finish(self, answer: str) -> None:
        """End the turn with the model's answer."""
        require_text(answer, "an answer")
        self._end("completed", answer)

    def fail(self) -> None:
        self._end("failed")

    def cancel(self) -> None:
        self._end("cancelled")

    def _store_estimate(self, report: RequestReport) -> int | None:
        with self._rows() as rows:
            stored = rows.run(
                "INSERT INTO usage VALUES (NULL, :id, :turn, :estimator, :estimate, NULL, NULL)",
                turn=self.number,
                estimator=report.estimator,
                estimate=report.estimate,
            )
            rows.update_size(self._quota)
            return stored.lastrowid

    def _end(self, status: TurnStatus, answer: str | None = None) -> None:
        with self._rows() as rows:
            rows.release(status, answer)
            rows.update_size(self._quota if answer else None)

    def _batch(self, rows: SessionRows, number: int) -> ToolBatch:
        found = rows.batches("number = :number AND turn = :turn", number=number, turn=self.number)
        if not found:
            raise RequestError("the batch is not one of this turn's", code="BATCH_NOT_FOUND")
        return found[0]

    @contextmanager
    def _rows(self, *, write: bool = True) -> Iterator[SessionRows]:
        """The session's rows, in one transaction with the test that this turn is still active."""
        with self._database.transaction(write=write) as sql:
            query = "SELECT 1 FROM turns WHERE id = ? AND status = 'active'"
            if not sql.execute(query, (self._token,)).fetchone():
                raise not_active(self.session)
            yield SessionRows(sql, self.session, self._caller)

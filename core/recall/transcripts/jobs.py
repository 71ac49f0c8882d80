"""Calls that return while their work goes on in the background, and the reports of their ends."""

import re

from recall.transcripts.model import ResultStatus

_STARTED = re.compile(
    r"(?:Command running in background with ID:|Process running with session ID"
    r"|Command (?:is running in background\.|moved to background) \(?PID:"
    r"|launched in background\. Task ID:|Async agent launched successfully\.\s+agentId:) ([\w-]+)"
)
_ENDED = re.compile(
    r"<status>(completed|failed|killed|stopped)<|Process exited with code (-?\d+)"
    r"|Successfully (killed|stopped)"
)
_EXIT_CODE = re.compile(
    r"exit code (\d{1,3})\)?</summary>|Process exited with code (-?\d{1,10})|<exit_code>(\d{1,3})<"
)
_NOTICE = re.compile(r"\s*<task-notification>\s*<task-id>([\w-]+)<|\[Session ([\w-]+) ended")


def job_started(output: str) -> str:
    """The id of the background job, if the call returned before its work was done."""
    started = _STARTED.search(output[:200].partition("Output:")[0])
    return started[1] if started else ""


def job_report(job: str, exit_code: int) -> str:
    """A message for an end that a host recorded only as an event."""
    return f"[Session {job} ended. Process exited with code {exit_code}]"


def job_reported(message: str) -> str:
    """The id of the job that an injected message reports on, if it does."""
    about = _NOTICE.match(message)
    return about[1] or about[2] if about else ""


def job_ended(report: str) -> ResultStatus | None:
    ended = _ENDED.search(report, 0, 1000)
    if not ended:
        return None
    how = ended[ended.lastindex or 0]
    if how in ("killed", "stopped"):
        return ResultStatus.INTERRUPTED
    return ResultStatus.SUCCEEDED if how in ("completed", "0") else ResultStatus.FAILED


def job_exit_code(report: str) -> int | None:
    stated = _EXIT_CODE.search(report, 0, 4000)
    return int(stated[stated.lastindex or 0]) if stated else None

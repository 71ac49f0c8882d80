"""Codex's rollout files: items of OpenAI's Responses API, among events that mostly repeat them."""

from collections.abc import Iterator

from recall.text.canonical import JsonObject
from recall.transcripts.entries import EntryBuilder, fields, string
from recall.transcripts.messages import read_item, text_of
from recall.transcripts.model import Notice, Speaker, Thread
from recall.transcripts.records import Records
from recall.transcripts.user_messages import parts_of

_BOOKKEEPING = (
    *("session_meta", "turn_context", "world_state"),
    *("inter_agent_communication", "inter_agent_communication_metadata"),
)
TYPES = ("response_item", "event_msg", "compacted", *_BOOKKEEPING)
_ROLLBACK = "thread_rolled_back"


def read(records: Records, entries: EntryBuilder) -> Iterator[None]:
    undone = _undone(records) if records.mentions(_ROLLBACK) else set()
    rollout = _Rollout(entries)
    for line, record in records:
        thread = Thread.ABANDONED if line in undone else Thread.MAIN
        entries.move_to(line, record.get("timestamp"), thread)
        if not rollout.read_line(record):
            records.skip(line)
        yield


def is_early_header(record: JsonObject) -> bool:
    """Before September 2025 a rollout held bare items, after one of these."""
    return "record_type" in record or ("type" not in record and {"id", "timestamp"} <= set(record))


class _Rollout:
    def __init__(self, entries: EntryBuilder) -> None:
        self._entries = entries
        self._user = Speaker.PERSON
        self._total: object = None

    def read_line(self, record: JsonObject) -> bool:
        entries = self._entries
        kind, payload = record.get("type"), fields(record.get("payload"))
        if kind == "event_msg":
            self._read_event(payload)
        elif kind == "compacted":
            entries.say(Speaker.INJECTED, string(payload.get("message")), Notice.SUMMARY)
        elif kind in _BOOKKEEPING:
            entries.work_in(string(payload.get("cwd")))
            if "subagent" in fields(payload.get("source")):
                self._user = Speaker.INJECTED  # Another agent wrote its prompts.
        else:
            return is_early_header(record) or read_item(entries, _item(record), self._user)
        return True

    def _read_event(self, event: JsonObject) -> None:
        entries, kind = self._entries, event.get("type")
        if kind == "turn_aborted" and event.get("reason") == "interrupted":
            entries.say(Speaker.INJECTED, "[interrupted]", Notice.INTERRUPTION)
        elif kind in ("error", "task_complete"):
            problem = fields(event.get("error", event)).get("message")
            entries.say(Speaker.INJECTED, string(problem), Notice.ERROR)
        elif kind == "token_count" and (info := fields(event.get("info"))):
            # The same count is sent again whenever the rate limits change.
            total = info.get("total_token_usage")
            if total is None or total != self._total:
                self._total = total
                entries.usage(info.get("last_token_usage"))
                entries.end_reply()


def _item(record: JsonObject) -> JsonObject:
    return fields(record.get("payload")) if record.get("type") == "response_item" else record


def _undone(records: Records) -> set[int]:
    """The lines of the turns that the person rolled back."""
    undone: set[int] = set()
    turns: list[list[int]] = []
    for line, record in records:
        payload = fields(record.get("payload"))
        if payload.get("type") == _ROLLBACK and type(number := payload.get("num_turns")) is int:
            for _ in range(min(number, len(turns))):
                undone.update(turns.pop())
        elif _is_prompt(_item(record)):
            turns.append([line])
        elif turns:
            turns[-1].append(line)
    return undone


def _is_prompt(item: JsonObject) -> bool:
    parts = parts_of(text_of(item.get("content"))) if item.get("role") == "user" else ()
    return any(part.speaker is Speaker.PERSON and part.text.strip() for part in parts)

"""Writing records as each host does now, and storing them where it would."""

import json
import re
import sqlite3

from core.transcripts.sessions import jsonl, opened, rollout
from recall.transcripts.observations import TokensUsed
from recall.transcripts.observed import observed

SESSION = "0a1b2c3d-0000-4000-8000-000000000001"
DIFF = "@@ -7,2 +7,2 @@\n keep\n-old\n+new\n\\ No newline at end of file\n"
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n keep\n-old\n+new\n*** End Patch"


def seen(records, kind=None):
    """The observations of one kind, or all but the counts of tokens."""
    found = list(observed(opened(records)))
    if kind:
        return [each for each in found if isinstance(each, kind)]
    return [each for each in found if not isinstance(each, TokensUsed)]


def at(second):
    return f"2026-01-05T10:00:{second:02}.000Z"


def attachment(kind, **fields):
    return {"type": "attachment", "attachment": {"type": kind, **fields}}


def queue(operation, content=None, **fields):
    return {"type": "queue-operation", "operation": operation, "content": content, **fields}


def codex_meta(cwd="/src/shop", session=SESSION, **fields):
    return rollout("session_meta", id=session, cwd=str(cwd), **fields)


def codex_said(text, role="user", **fields):
    content = [{"type": "input_text", "text": text}]
    return rollout("response_item", type="message", role=role, content=content, **fields)


def script(source, call_id="c1"):
    return rollout(
        "response_item", type="custom_tool_call", name="exec", call_id=call_id, input=source
    )


def script_output(text="", how="completed", call_id="c1"):
    texts = (f"Script {how}\nWall time 0.1 seconds\nOutput:\n", text)
    output = [{"type": "input_text", "text": each} for each in texts]
    return rollout("response_item", type="custom_tool_call_output", call_id=call_id, output=output)


def completed(kind, **item):
    return rollout("event_msg", type="item_completed", item={"type": kind, "id": "exec-1", **item})


def command_completed(command, code, **item):
    words, status = ["/bin/bash", "-lc", command], "failed" if code else "completed"
    return completed("CommandExecution", command=words, exit_code=code, status=status, **item)


def patch_completed(**item):
    changes = {"/src/shop/a.py": {"type": "update", "unified_diff": DIFF, "move_path": None}}
    return completed("FileChange", changes=changes, status="completed", **item)


def gemini_header(session=SESSION, kind="main"):
    return {"sessionId": session, "projectHash": "0" * 64, "kind": kind}


def gemini_said(message_id, *texts, **fields):
    content = [{"text": text} for text in texts]
    return {"id": message_id, "timestamp": at(0), "type": "user", "content": content, **fields}


def gemini_call(message_id, name, arguments, response, status="success", **more):
    """A call is written as its reply arrives, when it is scheduled, and when it ends."""
    tokens = {"input": 100, "output": 5, "cached": 40, "thoughts": 2, "tool": 0}
    reply = {
        "id": message_id,
        "timestamp": at(1),
        "type": "gemini",
        "content": "",
        "tokens": tokens,
    }
    call = {"id": f"call-{message_id}", "name": name, "args": arguments}
    result = [{"functionResponse": {"id": call["id"], "name": name, "response": response}}]
    return [
        reply,
        {"$set": {"lastUpdated": at(1)}},
        {**reply, "toolCalls": [{**call, "status": "scheduled"}]},
        {**reply, "toolCalls": [{**call, "status": status, "result": result, **more}]},
        {"id": f"result-{message_id}", "timestamp": at(2), "type": "user", "content": result},
    ]


def opencode_message(role, *parts, second=0, **info):
    time = {"created": 1767607200000 + 1000 * second}
    return {"info": {"role": role, "time": time, **info}, "parts": list(parts)}


def opencode_text(text, **fields):
    return {"type": "text", "text": text, **fields}


def opencode_tool(name, arguments, status="completed", **state):
    state = {"status": status, "input": arguments, **state}
    return {"type": "tool", "tool": name, "callID": json.dumps(arguments), "state": state}


def store(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(jsonl(records), "utf-8")
    return path


def store_claude(base, folder, records, session=SESSION):
    name = re.sub("[^a-zA-Z0-9]", "-", str(folder))
    placed = [{**record, "cwd": str(folder), "sessionId": session} for record in records]
    return store(base / "projects" / name / f"{session}.jsonl", placed)


def store_codex(base, records, session=SESSION, day="05"):
    name = f"sessions/2026/01/{day}/rollout-2026-01-{day}T10-00-00-{session}.jsonl"
    return store(base / name, records)


def store_gemini(home, folder, records, session=SESSION):
    project = home / ".gemini/tmp/shop"
    path = project / f"chats/session-2026-01-05T10-00-{session[:8]}.jsonl"
    store(path, [gemini_header(session), *records])
    (project / ".project_root").write_text(str(folder), "utf-8")
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(folder): "shop"}}))
    return path


class OpencodeDatabase:
    """It stays open for writing, as it does while opencode runs."""

    def __init__(self, data_folder):
        self.path = data_folder / "opencode/opencode.db"
        self.path.parent.mkdir(parents=True)
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        self.connection.executescript("""
            pragma journal_mode = wal;
            create table session (id, parent_id, directory, time_created, time_updated);
            create table message (id, session_id, time_created, data);
            create table part (id, message_id, session_id, time_updated, data);
        """)
        self._rows = 0

    def session(self, session, folder, *messages, parent=None):
        self._insert("session", session, parent, str(folder), 1, 1767607200000)
        self.add(session, *messages)

    def add(self, session, *messages):
        for message in messages:
            message_id, time = f"m{self._rows:05}", message["info"]["time"]["created"]
            self._insert("message", message_id, session, time, json.dumps(message["info"]))
            for part in message["parts"]:
                self._insert(
                    "part", f"p{self._rows:05}", message_id, session, time, json.dumps(part)
                )

    def _insert(self, table, *values):
        self._rows += 1
        self.connection.execute(
            f"insert into {table} values ({','.join('?' * len(values))})", values
        )

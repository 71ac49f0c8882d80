"""Writing one conversation in each format."""

import io
import json

from recall.transcripts.model import Message, ReportedUsage, ToolCall
from recall.transcripts.reading import Transcript
from recall.transcripts.resume.markdown import resume_markdown
from recall.transcripts.resume.state_reader import read_state

STAMP = "2026-01-05T10:00:00.000Z"


def person(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": [{"type": "text", "text": text}]}


def call(call_id, name="Bash", **arguments):
    block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    return {"role": "assistant", "content": [block]}


def result(call_id, text="ok", failed=False):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
    return {"role": "user", "content": [block]}


def line(uuid, parent, message, **more):
    links = {"uuid": uuid, "parentUuid": parent, "cwd": "/src/shop", "timestamp": STAMP}
    return {"type": message["role"], **links, "message": message, **more}


def rollout(kind, **payload):
    return {"timestamp": STAMP, "type": kind, "payload": payload}


def anthropic(*messages):
    return list(messages)


def claude_code(*messages):
    return [line(f"u{n}", f"u{n - 1}", message) for n, message in enumerate(messages)]


def openai(*messages):
    def converted(role, block):
        if block["type"] == "tool_use":
            calls = [{"id": block["id"], "type": "function", "function": _function(block)}]
            return {"role": role, "content": None, "tool_calls": calls}
        if block["type"] == "tool_result":
            return {
                "role": "tool",
                "tool_call_id": block["tool_use_id"],
                "content": block["content"],
            }
        return {"role": role, "content": block["text"]}

    return [converted(message["role"], _block(message)) for message in messages]


def codex(*messages):
    def item(role, block):
        if block["type"] == "tool_use":
            return {"type": "function_call", "call_id": block["id"], **_function(block)}
        if block["type"] == "tool_result":
            output = {"call_id": block["tool_use_id"], "output": block["content"]}
            return {"type": "function_call_output", **output}
        kind = "input_text" if role == "user" else "output_text"
        return {"type": "message", "role": role, "content": [{**block, "type": kind}]}

    return [rollout("response_item", **item(m["role"], _block(m))) for m in messages]


WRITERS = {"claude-code": claude_code, "codex": codex, "openai": openai, "anthropic": anthropic}


def _block(message):
    content = message["content"]
    return {"type": "text", "text": content} if isinstance(content, str) else content[0]


def _function(block):
    return {"name": block["name"], "arguments": json.dumps(block["input"])}


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def opened(content):
    text = jsonl(content) if isinstance(content, list) else content
    return Transcript(io.BytesIO(text.encode() if isinstance(text, str) else text), "t.jsonl")


def told(transcript, **options):
    """Each message, call and result as a short tuple."""

    def short(entry):
        if isinstance(entry, Message):
            return entry.speaker, entry.text
        if isinstance(entry, ToolCall):
            return entry.name, entry.arguments
        return entry.name, entry.status, entry.text

    return [short(e) for e in transcript.entries(**options) if not isinstance(e, ReportedUsage)]


def hand_off(records, budget=4000):
    return resume_markdown(read_state(opened(records)), "t.jsonl", budget)


def section(markdown, heading):
    """The lines under the heading that starts so."""
    assert f"\n## {heading}" in markdown
    body = markdown.partition(f"\n## {heading}")[2].partition("\n## ")[0]
    return [text for text in body.splitlines()[1:] if text]

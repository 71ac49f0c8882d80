"""Evidence on rules, written as recall and Claude Code write it."""

from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from recall.api.activity import list_conversations
from recall_workbench.demo.claude_transcript import ClaudeTranscript
from recall_workbench.demo.story import Change
from support import LEARNING

AGENTS = "# Shop\n\n## Money\n\nKeep amounts in cents.\n\n## History\n\nIt began as a script.\n"
MONEY, HISTORY = "rule:AGENTS.md#money", "rule:AGENTS.md#history"
SETTINGS = ".agent-loop/recall.toml"


def with_two_sections(repo):
    repo.write("AGENTS.md", AGENTS)
    repo.write("src/a.py", "A = 1\n")
    repo.commit()
    return repo


def append(repo, file, day, **fields):
    event = {
        "schema_version": "1.0",
        "id": f"event.{len(repo.history(file))}",
        "compilation_id": f"c{day}",
        "task_id": f"T-{day}",
        "recorded_by": "maintainer",
        "recorded_at": f"2026-03-{day:02}T10:00:00+00:00",
    }
    repo.write(f"{LEARNING}/history/{file}", [*repo.history(file), event | fields])


def judge(repo, day, item_id, verdict, comment=None, **fields):
    if verdict == "broken":
        verdict, fields = "not_used", fields | {"broken": True}
    fields |= {"item_id": item_id, "outcome": verdict, "comment": comment}
    append(repo, "context-outcomes.jsonl", day, **fields)


def observe(repo, day, item_id, conversation, delivered="host", check="held"):
    facts = {"conversation": conversation, "agent": "claude", "delivered": delivered}
    append(repo, "observations.jsonl", day, item_id=item_id, check=check, **facts)


def close_task(repo, day, **answers):
    unanswered = dict.fromkeys(("succeeded", "missing_rule", "withheld_reason"))
    append(repo, "task-outcomes.jsonl", day, **unanswered | answers)


def converse(repo, number, new_line):
    """Have Claude Code, without hooks, rewrite src/a.py. Returns the id of the conversation."""
    earlier = {each.id for each in list_conversations(repo.project).conversations}
    session = str(UUID(int=number << 96, version=4))
    transcript = ClaudeTranscript(Path.home(), repo.root, session, lambda: datetime.now(UTC))
    transcript.prompt("Change the constant")
    transcript.edit("call_1", Change("src/a.py", "A = 1", new_line))
    transcript.answer("Done.")
    transcript.write()
    (new,) = {each.id for each in list_conversations(repo.project).conversations} - earlier
    return new

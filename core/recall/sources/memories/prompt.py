"""The distiller's prompt. Any change to its text needs a new version, and a scorecard run."""

from functools import cache
from pathlib import Path

from recall.sources.memories.ops import PromptContents
from recall.sources.memories.review import deleted_subjects
from recall.sources.memories.snapshot import MemorySnapshot
from recall.sources.memories.windows import Window
from recall.text.sanitise import sanitise_text
from recall.text.secrets import mask
from recall.text.templates import fill, has_stray_braces, placeholders

VERSION = "distil-memories@1"
VARIABLES = ("existing_manifest", "recent_tombstones", "transcript")
MAX_RECORDS = 200
MAX_TOMBSTONES = 32
_MAX_QUOTED_REPLY = 16_000
REPAIR = """\
{{prompt}}
# Your first answer could not be read

It began:

{{reply}}

The fault: {{problem}}
Answer again, with the JSON array alone. If there is nothing to remember, answer `[]`.
"""


@cache
def template() -> str:
    return checked(Path(__file__).with_name("prompt.md").read_text("utf-8"))


def checked(text: str) -> str:
    """The template, if it has exactly the placeholders that are filled in."""
    if set(placeholders(text)) != set(VARIABLES) or has_stray_braces(text):
        raise ValueError(f"the prompt must have the placeholders {VARIABLES}, and no others")
    return text


def build_prompt(snapshot: MemorySnapshot, window: Window) -> tuple[str, PromptContents]:
    live = list(snapshot.live.values())[:MAX_RECORDS]
    # Without those that wait, each window would propose the same thing in new words.
    waiting = snapshot.proposals[::-1][: MAX_RECORDS - len(live)]
    notes = [(f"id {m.id}", m.note) for m in live] + [("awaits review", p.note) for p in waiting]
    records = [f"- {name} | {n.kind} | {n.title} | {n.description}" for name, n in notes]
    deleted = [f"- {t.kind} | {t.title}" for t in deleted_subjects(snapshot)[:MAX_TOMBSTONES]]
    values = {
        "existing_manifest": "\n".join(map(mask, records)) or "There are no records yet.",
        "recent_tombstones": "\n".join(map(mask, deleted)) or "No record has been deleted.",
        "transcript": window.text,
    }
    shown = PromptContents(
        VERSION, window.cited, {memory.id: memory.note.digest for memory in live}
    )
    return fill(template(), values), shown


def repair_prompt(prompt: str, reply: str, problem: str) -> str:
    """The second request after a bad reply. It repeats the prompt, as the command keeps none."""
    echo = "\n".join(f"  | {line}" for line in sanitise_text(reply, _MAX_QUOTED_REPLY).splitlines())
    return fill(REPAIR, {"prompt": prompt, "reply": echo, "problem": problem})

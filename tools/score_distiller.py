"""Score the distiller's prompt with your model: `python tools/score_distiller.py "claude -p"`.

Each conversation of memory_cases.toml goes through the real distiller, in a scratch folder.
"""

import argparse
import json
import sys
import tempfile
import tomllib
from datetime import UTC, datetime
from pathlib import Path

from recall.model.errors import RecallError
from recall.project.layout import Project
from recall.project.shapes import validate
from recall.sources.memories import store
from recall.sources.memories.command import DEFAULT_TIMEOUT, ModelError, model_command
from recall.sources.memories.distiller import open_distiller
from recall.sources.memories.model import Note
from recall.sources.memories.prompt import VERSION
from recall.transcripts.opening import open_transcript

CASES = tomllib.loads(Path(__file__).with_name("memory_cases.toml").read_text("utf-8"))["case"]
NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)


def records(messages):
    for number, (role, text, *output) in enumerate(messages):
        if role == "tool":
            call = {"type": "tool_use", "id": f"c{number}", "name": "Bash", "input": {"run": text}}
            result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": output[0]}
            yield {"role": "assistant", "content": [call]}
            yield {"role": "user", "content": [result]}
        else:
            yield {"role": role, "content": text, "timestamp": NOW.isoformat()}


def distil(case, model):
    """What the model made of it, and the ids of the existing memories by title."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / ".agent-loop").mkdir()
        project, path = Project.find(Path(scratch)), Path(scratch) / "talk.json"

        def add(fields):
            note = validate(Note, {**fields, "body": fields["title"], "epistemic": "operator_said"})
            return store.add(project, note, NOW).id

        ids = {fields["title"]: add(fields) for fields in case.get("existing", ())}
        for fields in case.get("deleted", ()):
            store.forget(project, add(fields), NOW)
        path.write_text(json.dumps(list(records(case["messages"]))), "utf-8")
        with open_transcript(path) as transcript, open_distiller(project, transcript) as distiller:
            (result,) = distiller.ask(model, lambda: NOW)
    return result, ids


def matches(proposal, label, ids):
    note = proposal.note
    text = f"{note.title} {note.description} {note.body}".lower()
    return (
        note.kind in label["kinds"]
        and note.epistemic == label["epistemic"]
        and label["cites"] in [line.number for line in proposal.lines]
        and proposal.target_id == ids.get(label.get("updates"), "")
        and all(word.lower() in text for word in label["words"])
    )


def faults(case, model):
    """An op that validation refuses counts too: the prompt should have prevented it."""
    try:
        result, ids = distil(case, model)
    except ModelError as error:
        return [error.problem]
    found, unmatched = [f"refused: {bad.reason}" for bad in result.refused], [*result.proposals]
    for label in case.get("expect", ()):
        if match := next((p for p in unmatched if matches(p, label, ids)), None):
            unmatched.remove(match)
        else:
            found.append(f"missed: {label}")
    return found + [f"not expected: {proposal.note}" for proposal in unmatched]


def score(model, runs=1):
    passed = {"nothing": [], "something": []}
    for case in CASES * runs:
        found = faults(case, model)
        passed["something" if "expect" in case else "nothing"].append(not found)
        print("FAIL" if found else "ok  ", "\n       ".join([case["name"], *found]), flush=True)
    parts = (f"{name} to remember {sum(each)}/{len(each)}" for name, each in passed.items())
    print(f"{VERSION}: {', '.join(parts)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="as for `recall memory distill --model-command`")
    parser.add_argument("--runs", type=int, default=1, help="of each case, since models vary")
    parser.add_argument("--timeout", type=int, default=DEFAULT_TIMEOUT, help="for each answer")
    args = parser.parse_args()
    try:
        score(model_command(args.command, Project.find(Path.cwd()), args.timeout, True), args.runs)
    except RecallError as error:
        sys.exit(f"Error: {error}")

"""Time `recall activity` over 500 made-up conversations, and while a large transcript grows.

Run it with `.venv/bin/python tools/bench_activity.py`. It exits 1 if a target is missed.
`make_conversations` is also for the benchmark of the Activity screen.
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

CONVERSATIONS = 500
LARGE_BYTES = 50 * 10**6
TARGET_SECONDS, TARGET_POLL_SECONDS = 1.0, 0.1
AREAS = ("billing", "orders", "shipping", "accounts", "search", "reports", "stock", "mail")
FILES = [f"src/{area}/module_{n}.py" for area in AREAS for n in range(12)]
COMMANDS = ("make test", "pytest -q tests/{area}", "git status --short", "ruff check src/{area}")
OUTPUT = "tests/test_totals.py::test_rounds_once PASSED                            [ 12%]\n"
SECTIONS = ("Style", "Errors", "Tests", "Money", "Logging", "Reviews", "Imports", "Naming")
AGENTS_MD = "".join(
    f"## {title}\n\n" + f"Follow the team's way with {title.lower()} in every change. " * 6 + "\n\n"
    for title in SECTIONS
)
CHECKS = {
    "no-print": "paths: src/**\nlevel: error\nforbid: 'print\\('",
    "no-floats": "paths: src/billing/**\nforbid: 'float\\('",
    "run-tests": "paths: src/**\nmust_run: make test",
    "no-force": "forbid_command: 'push.*--force'",
}


def source(name):
    lines = (f"def step_{n}(order):\n    return order.total + {n}\n\n\n" for n in range(40))
    return f'"""{name}"""\n\n\n' + "".join(lines)


def make_repository(root):
    """About 100 files and 20 rules, four of them with a check."""
    files = {name: source(name) for name in FILES} | {"AGENTS.md": AGENTS_MD}
    for area in AREAS:
        rule = f"---\nglobs: src/{area}/**\n---\nKeep the public names of {area} as they are.\n"
        files[f".cursor/rules/{area}.mdc"] = rule
    for name, keys in CHECKS.items():
        files[f".agent-loop/rules/{name}.md"] = f"---\n{keys}\n---\nThe team keeps {name}.\n"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    author = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
    for words in (("init", "-q"), ("add", "-A"), (*author, "commit", "-qm", "Start")):
        subprocess.run(["git", *words], cwd=root, check=True)


class Session:
    """Writes one conversation as Claude Code does and, if it is connected, as recall's hooks do."""

    def __init__(self, root, home, number, began):
        self.root, self.time, self.id = root, began, str(uuid.UUID(int=number + 1))
        self.path = home / ".claude/projects" / re.sub(r"\W|_", "-", str(root)) / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.random, self.last, self.events = random.Random(number), None, []
        loaded = {"path": str(root / "AGENTS.md"), "type": "Project", "content": AGENTS_MD}
        self.lines = []
        self.add("attachment", attachment={"type": "instructions", "files": [loaded]})

    def add(self, kind, **fields):
        self.time += 2
        parent, self.last = self.last, str(uuid.UUID(int=self.random.getrandbits(128)))
        stamp = datetime.fromtimestamp(self.time, UTC).isoformat()
        about = {"parentUuid": parent, "isSidechain": False, "type": kind, "uuid": self.last}
        about |= {"timestamp": stamp, "cwd": str(self.root), "sessionId": self.id}
        self.lines.append(json.dumps(about | fields) + "\n")

    def call(self, tool, given, output, failed=False, **details):
        usage = {"input_tokens": 4, "cache_read_input_tokens": 30_000, "output_tokens": 200}
        use = {"type": "tool_use", "id": f"toolu_{self.last}", "name": tool, "input": given}
        reply = {"role": "assistant", "id": f"msg_{self.last}", "usage": usage, "content": [use]}
        self.add("assistant", message=reply)
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": output}
        message = {"role": "user", "content": [result | {"is_error": failed}]}
        self.add("user", message=message, toolUseResult=details)

    def turn(self):
        """A prompt and about 15 calls: reads, edits and commands."""
        from recall.conversations import record

        pick, area = self.random, self.random.choice(AREAS)
        prompt = f"Round the totals in {area} once, and keep the API ({pick.randrange(1000)})"
        self.add("user", message={"role": "user", "content": prompt})
        self.events.append(record.Prompted(prompt, at=self.time))
        names = pick.sample([name for name in FILES if area in name], 7)
        for name in names:
            self.call("Read", {"file_path": str(self.root / name)}, source(name))
            self.events.append(record.Read((name,), at=self.time))
        for name in names[: pick.randint(1, 6)]:
            old = f"    return order.total + {pick.randrange(40)}\n"
            new = ("    print(order)\n" if pick.random() < 0.02 else "    order.round()\n") + old
            given = {"file_path": str(self.root / name), "old_string": old, "new_string": new}
            details = {"filePath": given["file_path"], "originalFile": source(name)}
            self.call("Edit", given, "The file has been updated.", structuredPatch=[], **details)
            self.events.append(record.Edited(name, "before", now=self.last[:16], at=self.time))
        for command in (each.format(area=area) for each in pick.choices(COMMANDS, k=5)):
            status, output = int(pick.random() < 0.1), OUTPUT * pick.choice((1, 5, 40, 120))
            text = f"Exit code 1\n{output}" if status else output
            self.call("Bash", {"command": command}, text, bool(status), stdout=output)
            self.events.append(record.Ran(command, status, at=self.time))

    def save(self, is_connected=False):
        from recall.conversations.record import Record
        from recall.project.layout import Project

        with open(self.path, "a", encoding="utf-8") as file:
            file.writelines(self.lines)
        if is_connected:
            Record.of(Project.find(self.root), "claude", self.id).append(*self.events)
        self.lines, self.events = [], []


def make_conversations(folder, number=CONVERSATIONS):
    """A repository and a home in `folder`, with conversations of the last 25 days.

    Each has 1 to 8 turns, and every second one has a record of the hooks too. Returns the root of
    the repository, and the environment in which recall finds them and has an empty cache.
    """
    root, home = (folder / "shop").resolve(), (folder / "home").resolve()
    make_repository(root)
    for n in range(number):
        session = Session(root, home, n, int(time.time()) - 3600 - n * 25 * 86_400 // number)
        for _ in range(session.random.randint(1, 8)):
            session.turn()
        session.save(is_connected=n % 2 == 0)
    settings = {"HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / ".claude")}
    settings |= {"CODEX_HOME": str(home / ".codex"), "GEMINI_CLI_HOME": str(home)}
    settings |= {f"XDG_{name}_HOME": str(home / name) for name in ("CACHE", "CONFIG", "DATA")}
    return root, settings


def timed(work):
    """Seconds by the clock, and of CPU time with that of child processes."""
    start, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - start, sum(os.times()[:4]) - cpu


def report(label, runs, target=None):
    """Print the median, and return whether it misses the target."""
    seconds, cpu = map(statistics.median, zip(*runs, strict=True))
    missed = target is not None and seconds > target
    verdict = "" if target is None else f"  target {target} s{'  MISSED' if missed else ''}"
    print(f"{label:<58}{seconds:>7.3f} s  (CPU {cpu:.3f} s){verdict}", flush=True)
    return missed


def follow(session, poll, seconds=30):
    """Poll once a second, as the screen does, while the transcript grows."""
    runs, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        session.turn()
        session.save()
        runs.append(timed(poll))
        time.sleep(1)
    missed = report("A poll while it grows, the median", runs, TARGET_POLL_SECONDS)
    report("A poll while it grows, the slowest", [max(runs)])
    print(f"Following it takes {sum(cpu for _, cpu in runs) / seconds:.0%} of a core.")
    return missed


def measure(folder):
    from recall.api import activity
    from recall.conversations.record import record_name
    from recall.project.layout import Project

    root, settings = make_conversations(folder)
    os.environ.update(settings)
    size = sum(path.stat().st_size for path in Path(settings["HOME"]).rglob("*.jsonl"))
    print(f"{CONVERSATIONS} conversations in {size / 10**6:.0f} MB of transcripts")

    def command():
        words = [sys.executable, "-m", "recall_workbench", "activity"]
        done = subprocess.run(words, cwd=root, check=True, capture_output=True)
        assert done.stdout.startswith(f"{CONVERSATIONS} conversations".encode()), done.stdout

    def poll():
        activity.list_conversations(project)
        activity.conversation_timeline(project, followed)

    report("`recall activity`, the first time", [timed(command)])
    missed = report("`recall activity` again", [timed(command) for _ in range(7)], TARGET_SECONDS)
    (root / "AGENTS.md").write_text(f"{AGENTS_MD}## Dates\n\nStore dates in UTC.\n", "utf-8")
    time.sleep(2.2)  # Until then, the rules count as still changing.
    report("`recall activity` after a rule has changed", [timed(command)])
    project = Project.find(root)
    followed = activity.list_conversations(project).conversations[0].id
    runs = [timed(poll) for _ in range(21)]
    missed |= report("A poll of the list and a timeline, unchanged", runs, TARGET_POLL_SECONDS)
    large = Session(root, Path(settings["HOME"]), CONVERSATIONS, int(time.time()) - 86_400)
    while not large.path.exists() or large.path.stat().st_size < LARGE_BYTES:
        large.turn()
        large.save()
    followed = record_name("claude", large.id)
    report("A poll that reads a new transcript of 50 MB", [timed(poll)])
    return missed | follow(large, poll)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(int(measure(Path(scratch))))

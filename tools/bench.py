"""Time the workbench as a terminal sees it: a real process on a pseudo-terminal (POSIX only).

Run it with `./dev bench`. It exits 1 if a median misses its target.
"""

import fcntl
import json
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path

from recall_workbench import samples

STARTS, SAVES = 7, 5
TARGETS_MS = {"first paint": 1000, "first briefing": None, "save to screen": 200}
RULE = ".agent-loop/learning/proposals/approved/round-once.json"


def wait_for(terminal, text, seconds=30):
    seen, deadline = b"", time.monotonic() + seconds
    while text.encode() not in seen:
        if time.monotonic() > deadline or not select.select([terminal], [], [], 30)[0]:
            sys.exit(f"'{text}' never reached the screen")
        seen = seen[-200:] + os.read(terminal, 65536)


def drain(terminal, seconds):
    """For that long, since a blinking cursor never falls silent."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        if select.select([terminal], [], [], left)[0]:
            os.read(terminal, 65536)


@contextmanager
def running(root, scratch, flags=("--task-brief", samples.TASK)):
    terminal, child = pty.openpty()
    fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 42, 140, 0, 0))
    env = os.environ | {"TERM": "xterm-256color"}
    env |= {"XDG_CONFIG_HOME": str(scratch), "XDG_CACHE_HOME": str(scratch)}
    command = [sys.executable, "-m", "recall_workbench", "workbench", *flags]
    with subprocess.Popen(
        command, cwd=root, env=env, stdin=child, stdout=child, stderr=child
    ) as app:
        try:
            yield terminal, app
        finally:
            app.kill()
            os.close(terminal)
            os.close(child)


def save_rule(root, terminal, number):
    """The seconds until its new title shows."""
    title = f"Saved-{number}"
    rule = json.loads((root / RULE).read_text("utf-8")) | {"target": title}
    temporary = root / f"{RULE}.tmp"
    start = time.perf_counter()
    temporary.write_text(json.dumps(rule))
    os.replace(temporary, root / RULE)
    wait_for(terminal, title)
    return time.perf_counter() - start


def one_start(scratch, times):
    root = samples.copy_sample("shop", scratch)
    start = time.perf_counter()
    with running(root, scratch) as (terminal, _):
        for name, text in (("first paint", "Token budget"), ("first briefing", "Round once")):
            wait_for(terminal, text)
            times[name].append(time.perf_counter() - start)
        for number in range(SAVES):
            drain(terminal, 0.5)
            times["save to screen"].append(save_rule(root, terminal, number))


def main():
    times = {name: [] for name in TARGETS_MS}
    for _ in range(STARTS):
        with tempfile.TemporaryDirectory() as scratch:
            one_start(Path(scratch), times)
    missed = False
    for name, target in TARGETS_MS.items():
        median, worst = (1000 * pick(times[name]) for pick in (statistics.median, max))
        missed |= bool(target and median > target)
        verdict = (
            f"  target {target} ms: {'met' if median <= target else 'MISSED'}" if target else ""
        )
        print(f"{name:<15} median {median:5.0f} ms  worst {worst:5.0f} ms{verdict}")
    return missed


if __name__ == "__main__":
    sys.exit(main())

"""Time the Activity screen over 500 made-up conversations, and the start of `recall demo`.

Run it with `.venv/bin/python tools/bench_activity_screen.py`. It drives a real process on a
pseudo-terminal (POSIX only), and exits 1 if the median misses the target.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench import drain, running, wait_for
from bench_activity import CONVERSATIONS, TARGET_SECONDS, make_conversations, report, timed

STARTS = 7
OPENING = "The list, once read"
LISTED = f"{CONVERSATIONS} conversations in"


def clocks(app):
    """The time, and the CPU time that the app has used. Only Linux tells the second."""
    stat = Path(f"/proc/{app.pid}/stat")
    ticks = stat.read_text().rpartition(")")[2].split()[11:15] if stat.exists() else ["nan"]
    return time.perf_counter(), sum(map(float, ticks)) / os.sysconf("SC_CLK_TCK")


def since(start, app):
    return [now - then for now, then in zip(clocks(app), start, strict=True)]


def first_reading(root, cache, times):
    with running(root, cache, ["--task", "bench"]) as (terminal, app):
        start = open_screen(terminal, app)
        wait_for(terminal, "Reading conversations")
        times["First reading: progress shows"].append(since(start, app))
        wait_for(terminal, LISTED, seconds=600)
        times["First reading: the list"].append(since(start, app))


def later_start(root, cache, times):
    with running(root, cache, ["--task", "bench"]) as (terminal, app):
        start = open_screen(terminal, app)
        wait_for(terminal, LISTED)
        times[OPENING].append(since(start, app))
        wait_for(terminal, "~ edit")
        times["The first timeline too"].append(since(start, app))


def open_screen(terminal, app):
    """Press 6 once the workbench is at rest, and return the time at which that was."""
    wait_for(terminal, "● live")
    os.write(terminal, b"\x1b")
    drain(terminal, 1)
    start = clocks(app)
    os.write(terminal, b"6")
    return start


def demo(scratch, times):
    command = [sys.executable, "-m", "recall_workbench", "demo"]
    env = os.environ | {"TMPDIR": str(scratch)}
    took = timed(lambda: subprocess.run(command, env=env, check=True, capture_output=True))
    times["`recall demo` in a pipe"].append(took)


def main(scratch):
    root, settings = make_conversations(scratch)
    os.environ.update(settings)
    times = defaultdict(list)
    first_reading(root, scratch / "cache", times)
    for _ in range(STARTS):
        later_start(root, scratch / "cache", times)
        demo(scratch, times)
    targets = {OPENING: TARGET_SECONDS}
    return sum(report(name, runs, targets.get(name)) for name, runs in times.items()) > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(int(main(Path(folder))))

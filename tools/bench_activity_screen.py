"""Time the Activity screen over 500 made-up conversations, and the start of `recall demo`.

Run it with `.venv/bin/python tools/bench_activity_screen.py`. It drives a real process on a
pseudo-terminal (POSIX only), and exits 1 if the median misses the target.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench import drain, running, wait_for
from bench_activity import CONVERSATIONS, TARGET_SECONDS, make_conversations

STARTS = 7
OPENING = "The list, once read"
LISTED = f"{CONVERSATIONS} conversations in"


def first_reading(root, cache, times):
    with running(root, cache, ["--task", "bench"]) as (terminal, _):
        start = open_screen(terminal)
        wait_for(terminal, "Reading conversations")
        times["First reading: progress shows"].append(time.perf_counter() - start)
        wait_for(terminal, LISTED, seconds=600)
        times["First reading: the list"].append(time.perf_counter() - start)


def later_start(root, cache, times):
    with running(root, cache, ["--task", "bench"]) as (terminal, _):
        start = open_screen(terminal)
        wait_for(terminal, LISTED)
        times[OPENING].append(time.perf_counter() - start)
        wait_for(terminal, "~ edit")
        times["The first timeline too"].append(time.perf_counter() - start)
        drain(terminal, 1)
        start = time.perf_counter()
        os.write(terminal, b"j")
        wait_for(terminal, "Reading …")
        wait_for(terminal, "~ edit")
        times["The next conversation's timeline"].append(time.perf_counter() - start)


def open_screen(terminal):
    """Press 6 once the workbench is at rest, and return the time at which that was."""
    wait_for(terminal, "● live")
    os.write(terminal, b"\x1b")
    drain(terminal, 1)
    start = time.perf_counter()
    os.write(terminal, b"6")
    return start


def demo(scratch, times):
    start = time.perf_counter()
    command = [sys.executable, "-m", "recall_workbench", "demo"]
    env = os.environ | {"TMPDIR": str(scratch)}
    subprocess.run(command, env=env, check=True, capture_output=True)
    times["`recall demo` in a pipe"].append(time.perf_counter() - start)


def main(scratch):
    root, settings = make_conversations(scratch)
    os.environ.update(settings)
    times = defaultdict(list)
    first_reading(root, scratch / "cache", times)
    for _ in range(STARTS):
        later_start(root, scratch / "cache", times)
        demo(scratch, times)
    for name, runs in times.items():
        print(f"{name:<34} median {statistics.median(runs):6.2f} s  worst {max(runs):6.2f} s")
    missed = statistics.median(times[OPENING]) > TARGET_SECONDS
    print(f"{OPENING}: the target of {TARGET_SECONDS} s is {'MISSED' if missed else 'met'}")
    return missed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(int(main(Path(folder))))

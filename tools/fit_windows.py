"""Fit the weights that choose a briefing's code. Fitting needs scipy, which recall itself does not.

    python tools/fit_windows.py commits CLONE OUT.json [--commits N]
    python tools/fit_windows.py reports CLONE OUT.json --tasks TASKS.json --repo OWNER/NAME
    python tools/fit_windows.py fit OUT.json ...

`commits` and `reports` check out the code as it was before each change, rank its windows for the
commit's message or the issue's text, and write every window's signals. TASKS.json has
{"tasks": [{"repo", "base", "issue", "gold": {PATH: [[FIRST_LINE, LINES], ...]}}]}.
`fit` scores each repository with weights fitted on the others, then prints `FOR_WINDOWS`.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from fit_search import git, tasks

MAX_HUNKS = 10
MAY_BE_NEGATIVE = ("file size", "comment", "function", "imports")
WORTH_OF_A_COMMIT = 0.3
"""A message is written after the change, and so is less like a task than a report is."""


def commit_tasks(args):
    """Each commit twice: by its message alone, and with one of its files given."""
    from recall.code.search.naming import is_test

    for commit, message, files in tasks(args.clone, args.commits, ()):
        gold = {}
        for path in (each for each in files if not is_test(each)):
            diff = git(args.clone, "diff", "-U0", f"{commit}^", commit, "--", path)
            hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))?", diff)
            gold[path] = [(int(start), int(lines or 1)) for start, lines in hunks]
        if 0 < sum(map(len, gold.values())) <= MAX_HUNKS:
            yield "commit", f"{commit}^", message, gold, ()
            yield "seeded", f"{commit}^", message, gold, (list(gold)[int(commit, 16) % len(gold)],)


def report_tasks(args):
    for task in json.loads(args.tasks.read_text())["tasks"]:
        if task["repo"] == args.repo:
            yield "report", task["base"], task["issue"], task["gold"], ()


def windows_for(index, text, given):
    from recall.code.excerpts.found_code import SearchedTask, ranking_for
    from recall.code.excerpts.windows import ranked_windows
    from recall.mentions.finding import files_in_scope
    from recall.project.mentioned_files import mentions_in

    mentions = tuple(mentions_in(index.reader, text))
    own = tuple(path for path in (*given, *files_in_scope(mentions)) if path in index)
    return ranked_windows(index, ranking_for(index, SearchedTask(text, mentions, own, own)), own)


def dump(args):
    from recall.code.index import open_index
    from recall.project.layout import Project
    from recall.project.reader import Reader

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
        git(".", "clone", "--quiet", "--shared", "--no-checkout", args.clone, tree)
        for kind, base, text, gold, given in args.source(args):
            # A clone may lack some large files, which git reports and passes over.
            subprocess.run(["git", "-C", tree, "checkout", "-qf", base], capture_output=True)
            with open_index(Reader(Project.find(tree))) as index:
                windows = windows_for(index, text, given)
            hunks = [
                [
                    number
                    for number, w in enumerate(windows)
                    if w.file.path == path
                    and w.start <= start + (lines or 2) - 1
                    and start <= w.end
                ]
                for path, own in gold.items()
                for start, lines in own
            ]
            signals, sizes = [w.signals for w in windows], [w.size for w in windows]
            rows.append({"kind": kind, "hunks": hunks, "signals": signals, "sizes": sizes})
    args.out.write_text(json.dumps([row for row in rows if row["sizes"]]))


def fitted(rows, names, ridge=0.004):
    """A softmax over each task's windows, asked to put its weight on the hunks."""
    import numpy as np
    from scipy.optimize import minimize

    x, y = (np.concatenate([row[key] for row in rows]) for key in "xy")
    group = np.repeat(np.arange(len(rows)), [len(row["y"]) for row in rows])
    mass = np.bincount(group, y)

    def loss(weights):
        scores = x @ weights
        odds = np.exp(scores)
        totals = np.bincount(group, odds)
        value = (mass @ np.log(totals) - y @ scores) / mass.sum()
        slope = (odds * (mass / totals)[group] - y) @ x / mass.sum()
        return value + ridge / 2 * weights @ weights, slope + ridge * weights

    bounds = [(-10 if name in MAY_BE_NEGATIVE else 0, 10) for name in names]
    return minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x


def share_touched(row, weights, room=16_000):
    """The share of the hunks that touch a window which fits in the room."""
    import numpy as np

    costs, chosen = np.array(row["sizes"]) + 60, set()
    for number in np.argsort(np.log(costs) - row["x"] @ weights):
        if costs[number] <= room:
            room -= costs[number]
            chosen.add(number)
    return np.mean([not chosen.isdisjoint(hunk) for hunk in row["hunks"]])


def fit(args):
    import numpy as np

    dumps = {path.stem: json.loads(path.read_text()) for path in args.dumps}
    every = [row for rows in dumps.values() for row in rows]
    names = list(dict.fromkeys(n for row in every for each in row["signals"] for n in each))
    for row in every:
        row["x"] = np.array([[each.get(name, 0) for name in names] for each in row["signals"]])
        row["y"] = np.zeros(len(row["sizes"]))
        worth = (1 if row["kind"] == "report" else WORTH_OF_A_COMMIT) / len(row["hunks"])
        for hunk in filter(None, row["hunks"]):
            row["y"][hunk] += worth / len(hunk)
    shares = {}
    for repository, rows in dumps.items():
        others = [row for name, own in dumps.items() if name != repository for row in own]
        weights = fitted(others or rows, names)
        for row in rows:
            shares.setdefault(row["kind"], []).append(share_touched(row, weights))
    for kind, found in shares.items():
        print(f"# {kind:<8}{len(found):>5}  hunks touched {np.mean(found):.3f}")
    table = {name: round(float(w), 2) for name, w in zip(names, fitted(every, names), strict=True)}
    print(f"FOR_WINDOWS = {json.dumps(table, indent=4)}")


def main():
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    commands = parser.add_subparsers(required=True)
    commits, reports, fitting = map(commands.add_parser, ("commits", "reports", "fit"))
    for command, source in ((commits, commit_tasks), (reports, report_tasks)):
        command.add_argument("clone", type=Path)
        command.add_argument("out", type=Path)
        command.set_defaults(run=dump, source=source)
    commits.add_argument("--commits", type=int, default=50)
    reports.add_argument("--tasks", type=Path, required=True)
    reports.add_argument("--repo", required=True)
    fitting.add_argument("dumps", type=Path, nargs="+")
    fitting.set_defaults(run=fit)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()

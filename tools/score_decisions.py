"""Precision and recall of decision recall: `python tools/score_decisions.py EDIFY [SET] [MODE]`.

EDIFY is a clone of github.com/ddaanet/edify at 6fab99f. SET is `frozen` (the default) or `tuning`.
"""

import sys
import tomllib
from pathlib import Path

from recall.project.layout import Project
from recall.project.reader import Reader
from recall.sources.decisions.loading import load
from recall.sources.decisions.reading import read_decisions
from recall.sources.decisions.topics import DecisionMode, by_topic


def main(clone, name="frozen", mode="default"):
    catalogue = read_decisions(Reader(Project.find(Path(clone))))
    print(f"{len(catalogue.entries)} entries resolve; {len(catalogue.diagnostics)} diagnostics")
    by_file = {}
    for entry in catalogue.entries:
        by_file.setdefault(Path(entry.section.source.file).stem, []).append(entry)
    corpus = sum(len(catalogue.files[path].text().encode()) for path in catalogue.indexed)
    tasks = tomllib.loads(Path(__file__).with_name("decision_tasks.toml").read_text("utf-8"))[name]
    rows = []
    for task in tasks:
        wanted = {by_file[file][n - 1] for file, places in task["entries"].items() for n in places}
        loaded = load(
            catalogue, by_topic(catalogue, task["task"], DecisionMode(mode)), set()
        ).loaded
        found = {entry for each in loaded for entry in each.entries}
        share = sum(len(each.text.encode()) for each in loaded) / corpus
        rows.append((len(found & wanted), len(found), len(wanted), share))
        print("{} right, {:2} found, {} labelled, {:5.1%}".format(*rows[-1]), task["task"][:60])
    right, found, wanted, shares = zip(*rows, strict=True)
    print(
        f"precision {sum(right)}/{sum(found)} = {sum(right) / sum(found):.0%}, "
        f"recall {sum(right)}/{sum(wanted)} = {sum(right) / sum(wanted):.0%}, "
        f"a right entry for {sum(map(bool, right))} of {len(rows)} tasks; "
        f"corpus loaded: mean {sum(shares) / len(rows):.1%}, most {max(shares):.1%}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Write docs/commands.md and docs/schemas/. A test fails when they are out of date."""

import json
from pathlib import Path

from recall.formats.schemas import FORMATS, json_schema
from recall_workbench.cli import COMMANDS, parser_of

PAGE = Path(__file__).resolve().parent.parent / "docs/commands.md"
HEAD = """\
# Commands

`recall` is also installed as `agent-recall-compiler`. On a terminal, `recall` alone opens the
workbench. Results go to stdout and all else to stderr. The exit status is 0 on success and 1
otherwise. This page is generated from the parsers by `./dev docs`.
"""


def _row(action):
    cells = (f"`{' '.join([*action.option_strings, action.metavar or '']).strip()}`", action.help)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def reference():
    blocks = [HEAD]
    for name, summary in COMMANDS.items():
        parser = parser_of(name)
        rows = [_row(action) for action in parser._actions if action.dest != "help"]
        table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows])
        blocks.append(f"## {name}\n\n{summary}.\n\n```sh\n{parser.example}\n```\n\n{table}\n")
    return "\n".join(blocks)


if __name__ == "__main__":
    for name in FORMATS:
        text = json.dumps(json_schema(name), indent=2) + "\n"
        (PAGE.parent / f"schemas/{name}.json").write_text(text, "utf-8")
    PAGE.write_text(reference(), "utf-8")

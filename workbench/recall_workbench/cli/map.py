from argparse import Namespace
from collections import Counter
from dataclasses import asdict

from recall.code.index import CodeIndex, open_index
from recall.code.parse import language_of
from recall.code.resolve.symbols import Files
from recall.code.targets.lookup import Lookup
from recall.code.targets.outlines import listed, outline_text, span
from recall.code.targets.report import SymbolReport, symbol_report
from recall.model.errors import InputError
from recall.model.kinds import State
from recall.project.reader import Reader
from recall.project.task_files import typed_file
from recall.text.canonical import JsonObject
from recall.text.paths import holds, normal
from recall.text.phrases import count
from recall.text.secrets import mask_all
from recall_workbench.cli import flags
from recall_workbench.cli.output import show, show_json, show_table, tell
from recall_workbench.cli.parser import Parser
from recall_workbench.cli.progress import progress_bar

EXAMPLE = "recall map\nrecall map src/shop/billing\nrecall map Ledger.append"

_HEADINGS = {
    State.VERIFIED: "Callers",
    State.INFERRED: "Likely callers",
    State.UNKNOWN: "Calls that may mean another symbol",
}


def define(parser: Parser) -> None:
    parser.add_argument(
        "subject",
        metavar="PATH|SYMBOL",
        nargs="?",
        help="a file or folder to outline, or Class.method, a function or path::name",
    )
    parser.json_switch()


def run(args: Namespace) -> None:
    with progress_bar() as progress, open_index(Reader(flags.current_project()), progress) as index:
        if not args.subject:
            _state(index, args.json)
        elif paths := _paths(index, args.subject):
            _outlines(index, paths, args.json)
        else:
            _symbol(symbol_report(index, _from_root(index, args.subject)), args.json)


def _paths(index: CodeIndex, typed: str) -> list[str]:
    """The files to outline; none if a symbol is meant."""
    if "::" in typed or "\\" in typed:
        return []
    path = normal(typed_file(index.project, typed))
    inside = [other for other in index.paths() if holds(path, other)]
    if code := list(filter(language_of, inside)):
        return code
    if index.defining(typed.rpartition(".")[2]):
        return []
    if inside or not path:
        hint = "`recall search` covers text of every kind."
        raise InputError(f"{path or 'the repository'} holds no language of the map", hint=hint)
    is_path = "/" in typed or language_of(path) or index.left_out(path)
    return [Lookup(index, Files(index)).file_named(path)] if is_path else []


def _from_root(index: CodeIndex, typed: str) -> str:
    path, colons, name = typed.partition("::")
    is_path = colons and language_of(path)
    return f"{typed_file(index.project, path)}::{name}" if is_path else typed


def _state(index: CodeIndex, as_json: bool) -> None:
    state = index.state()
    languages = Counter(filter(None, map(language_of, index.paths())))
    location = str(state.location) if state.location else None
    if as_json:
        show_json(
            asdict(state) | {"location": location, "languages": dict(languages.most_common())}
        )
        return
    show(f"{count(state.files, 'file')} indexed, {languages.total():,} of them in the map")
    show_table([(name, f"{files:,}") for name, files in languages.most_common()], "  ")
    if state.left_out:
        show(f"{count(sum(state.left_out.values()), 'file')} left out")
        show_table([(reason, f"{files:,}") for reason, files in state.left_out.items()], "  ")
    show(f"The index takes {state.size / 2**20:.1f} MiB in {location or 'memory'}")


def _outlines(index: CodeIndex, paths: list[str], as_json: bool) -> None:
    files: list[JsonObject] = []
    for path in paths:
        if (outline := index.outline(path)) is None:
            tell(f"Warning: {path}: the map could not read it.")
        elif as_json:
            definitions = [
                {"symbol": found.qualified, "kind": found.kind, "signature": found.signature}
                | {"line_start": found.line, "line_end": found.end_line}
                for _, found in listed(outline)
            ]
            files.append(
                {"path": path, "language": outline.language, "has_errors": outline.has_errors}
                | {"definitions": definitions, "imports": [i._asdict() for i in outline.imports]}
            )
        else:
            show(path + (" (part of it did not parse)" if outline.has_errors else ""))
            show("".join(f"  {line}\n" for line in outline_text(outline).splitlines()), end="")
    if as_json:
        show_json(mask_all({"files": files}))


def _symbol(report: SymbolReport, as_json: bool) -> None:
    if as_json:
        show_json(asdict(report))
        return
    region = report.target.region
    show(f"{region.symbol}  {region.path}:{span(region.line_start, region.line_end)}")
    show(f"  {report.signature}")
    if report.contracts:
        show("\nContracts")
        rows = [(link.region, link.reason) for link in report.contracts]
        show_table([(f"{r.path}:{r.line_start}", r.symbol, reason) for r, reason in rows], "  ")
    for state, heading in _HEADINGS.items():
        if sites := [site for site in report.callers if site.state is state]:
            show(f"\n{heading}")
            show_table([(f"{s.path}:{s.line}", s.caller, s.reason) for s in sites], "  ")
    if not report.callers:
        show("\nNo call of it was found.")
    if report.unsearched_files:
        tell(
            f"Warning: {count(report.unsearched_files, 'more file')} with the name went unsearched."
        )

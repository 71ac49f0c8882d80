import os
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import NamedTuple

from recall.model.errors import InputError
from recall.project import git
from recall.project.decoding import decode_text
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.sources.memories import store
from recall.sources.memories.model import Epistemic, Memory, MemoryKind, Note
from recall.sources.memories.notes import MAX_BYTES, BadField, note_from
from recall.sources.memories.snapshot import (
    MemorySnapshot,
    memory_folder,
    memory_path,
    read_snapshot,
)
from recall.text.paths import is_pattern, normal
from recall.text.phrases import count, did_you_mean, listing
from recall_workbench.cli import flags, memory_views
from recall_workbench.cli.output import show, show_json, tell, tell_diagnostics
from recall_workbench.cli.parser import Parser, at_least_one

EXAMPLE = """\
recall memory add "Staging shares its database" --kind gotcha --path db/ \\
  --description "When running migrations" --body "Ask in #platform before a reset."
recall memory distill session.jsonl --model-command "claude -p"
recall memory list
recall memory accept install-with-pnpm --tag frontend"""

_NOTE_FLAGS = ("kind", "title", "description", "body", "epistemic", "tag", "path")
_DISTILL_FLAGS = ("model_command", "timeout", "windows", "again", "print_prompt", "reply")


def define(parser: Parser) -> None:
    forms = (f"{name} {action.operand}" for name, action in ACTIONS.items())
    parser.usage = "\n       ".join(f"recall memory {form} [FLAGS]" for form in forms)
    actions = "; ".join(f"`{name}` {action.does}" for name, action in ACTIONS.items())
    parser.add_argument("action", metavar="ACTION", nargs="?", help=actions)
    parser.add_argument(
        "operands",
        metavar="WHAT",
        nargs="*",
        help="the title for add, the transcript for distill, else ids; an id's start is enough",
    )
    kinds = listing(list(MemoryKind), len(MemoryKind), "or")
    parser.value("--kind", "KIND", f"add, accept: {kinds}; a new memory's default is fact")
    parser.value("--title", "TEXT", "add, accept: the memory in a few words")
    parser.value("--description", "TEXT", "add, accept: when it matters, in a task's words")
    parser.value("--body", "TEXT", "add, accept: what the agent is told; - reads standard input")
    parser.value("--epistemic", "HOW", "add, accept: operator_said (the default) or observed")
    parser.values("--tag", "TAG", "add, accept: a task's tag that brings it in")
    parser.values("--path", "PATH", "add, accept: a file, folder or glob that brings it in")
    parser.value("--replaces", "ID", "add: the memory that it supersedes")
    parser.value("--model-command", "COMMAND", "distill: reads a prompt, and prints the answer")
    parser.value("--timeout", "SECONDS", "distill: for each answer; default 300", type=at_least_one)
    parser.value("--windows", "N", "distill: stop after this many windows", type=at_least_one)
    parser.switch("--again", "distill: start from the first message, not where the last run ended")
    parser.switch("--print-prompt", "distill: print the next window's prompt, and run no model")
    parser.value("--reply", "FILE", "distill: read a saved reply (- for stdin), and run no model")
    parser.switch("--all", "list: also what is superseded, forgotten or rejected")
    parser.json_switch()


def run(args: Namespace) -> None:
    name = {None: "list", "distil": "distill"}.get(args.action, args.action)
    if name not in ACTIONS:
        hint = did_you_mean(name, ACTIONS, f"Use {listing(list(ACTIONS), len(ACTIONS), 'or')}.")
        raise InputError(f"`recall memory` has no action '{name}'", hint=hint)
    action = ACTIONS[name]
    for flag in (*_NOTE_FLAGS, *_DISTILL_FLAGS, "replaces", "all"):
        if getattr(args, flag) not in (None, False, []) and flag not in action.flags:
            owners = [other for other in ACTIONS if flag in ACTIONS[other].flags]
            problem = f"--{flag.replace('_', '-')} is for {listing(owners)}, not for {name}"
            raise InputError(problem, hint="See `recall memory --help`.")
    if name == "add" and args.title is not None:
        args.operands.append(args.title)
    usage = f"Write `recall memory {name} {action.operand}`."
    if not args.operands and not action.operand.startswith("["):
        raise InputError(f"{name} needs its {action.operand.rstrip('.')}", hint=usage)
    if len(args.operands) > 1 and "..." not in action.operand:
        problem = f"{name} takes one {action.operand}, and was given {len(args.operands)}"
        raise InputError(problem, hint="Put it in quotes if it has spaces.")
    action.run(flags.current_project(), args)


def _add(project: Project, args: Namespace) -> None:
    title = args.operands[0]
    start = {"kind": MemoryKind.FACT, "epistemic": Epistemic.OPERATOR_SAID}
    fields = {**start, "title": title, "description": title, "body": title}
    if args.replaces is not None:
        live = _snapshot(project).live
        old = live[store.find_id(args.replaces, live, "memory in force")].note
        fields = asdict(old) | {
            "title": title,
            "body": title if old.body == old.title else old.body,
        }
    note = _edited(project, fields, args)
    by = git.author(project) or ""
    memory = store.add(project, note, datetime.now(UTC), by, args.replaces or "")
    _report(project, [memory], "Added", args)


def _distill(project: Project, args: Namespace) -> None:
    from recall_workbench.cli.memory_distill import distill

    distill(project, args)


def _list(project: Project, args: Namespace) -> None:
    snapshot = _snapshot(project)
    ids = [each.id for each in snapshot.files] + [each.id for each in snapshot.proposals]
    wanted = [store.find_id(name, ids, "memory or proposal") for name in args.operands]
    if args.json:
        show_json(memory_views.snapshot_json(project, snapshot, wanted, args.all))
    elif wanted:
        memory_views.show_each(project, snapshot, wanted)
    else:
        memory_views.show_snapshot(snapshot, args.all)


def _accept(project: Project, args: Namespace) -> None:
    snapshot, by = _snapshot(project), git.author(project) or ""
    proposals = {p.id: p for p in (store.find_proposal(snapshot, name) for name in args.operands)}
    texts = (args.title, args.description, args.body)
    if len(proposals) > 1 and any(text is not None for text in texts):
        raise InputError("new text is for one proposal", hint="Accept them one at a time.")
    notes = {name: _edited(project, asdict(p.note), args) for name, p in proposals.items()}
    accepted: list[Memory] = []
    try:
        for name, note in notes.items():
            accepted.append(store.accept(project, name, datetime.now(UTC), by, note))
    finally:
        if accepted:
            _report(project, accepted, "Accepted", args)


def _reject(project: Project, args: Namespace) -> None:
    snapshot = _snapshot(project)
    ids = dict.fromkeys(store.find_proposal(snapshot, name).id for name in args.operands)
    tombstones = [store.reject(project, name, datetime.now(UTC)) for name in ids]
    if args.json:
        show_json(list(map(asdict, tombstones)))
    else:
        show("\n".join(f"Rejected {tombstone.id}" for tombstone in tombstones))


def _forget(project: Project, args: Namespace) -> None:
    known = [memory.id for memory in _snapshot(project).files]
    gone: dict[str, object] = {}
    lines = []
    for name in [store.find_id(name, known, "memory") for name in args.operands]:
        if name not in gone:
            own, *earlier = store.forget(project, name, datetime.now(UTC))
            gone |= {tombstone.id: asdict(tombstone) for tombstone in (own, *earlier)}
            lines.append(
                f"Forgot {name}" + f" and {count(len(earlier), 'earlier version')}" * bool(earlier)
            )
    if args.json:
        show_json(list(gone.values()))
    else:
        show("\n".join(lines))


def _snapshot(project: Project) -> MemorySnapshot:
    reader = Reader(project)
    snapshot = read_snapshot(reader)
    tell_diagnostics(reader.diagnostics)
    return snapshot


def _edited(project: Project, fields: dict[str, object], args: Namespace) -> Note:
    given = {flag: getattr(args, flag) for flag in _NOTE_FLAGS[:5]}
    given |= {"tags": args.tag or None, "paths": [_scope(project, p) for p in args.path] or None}
    if args.body == "-":
        # UTF-32 takes four bytes for one, so what is cut here is past the limit anyway.
        given["body"] = decode_text(sys.stdin.buffer.read(4 * MAX_BYTES["body"] + 8))
    try:
        return note_from(fields | {key: value for key, value in given.items() if value is not None})
    except BadField as error:
        problem = error.problem.replace(f"'{error.field}'", f"the {error.field}", 1)
        raise InputError(problem, hint=error.hint) from None


def _scope(project: Project, path: str) -> str:
    """From the working directory if it is there, as for a task's file; else from the root."""
    if path == "/" or not (path.startswith("..") or os.path.exists(path)):
        if not (path == "/" or is_pattern(path) or os.path.exists(project.root / normal(path))):
            tell(f"Warning: --path {path} does not exist, so check its spelling.")
        return path
    name = project.typed(path)
    if name.split("/")[0] == "..":
        raise InputError(f"--path {path} is outside the repository", hint="Give one inside it.")
    return "/" if name == "." else name


def _report(project: Project, memories: list[Memory], verb: str, args: Namespace) -> None:
    if git.ignored(project, [project.name(memory_path(project, each.id)) for each in memories]):
        folder = project.name(memory_folder(project))
        tell(
            f"Warning: git ignores {folder}, so no other clone will have it. To share it, ignore "
            f"`.agent-loop/*` in place of the folder, and add `!{folder}/`."
        )
    if args.json:
        show_json([memory_views.memory_json(project, memory) for memory in memories])
        return
    for memory in memories:
        file = project.shown(memory_path(project, memory.id))
        show(f"{verb} {file}" + f", in place of {memory.supersedes}" * bool(memory.supersedes))


class _Subcommand(NamedTuple):
    run: Callable[[Project, Namespace], None]
    operand: str
    does: str
    flags: tuple[str, ...] = ()


ACTIONS = {
    "add": _Subcommand(_add, "TITLE", "writes a memory of your own", (*_NOTE_FLAGS, "replaces")),
    "distill": _Subcommand(_distill, "TRANSCRIPT", "has your model propose some", _DISTILL_FLAGS),
    "list": _Subcommand(_list, "[ID...]", "shows memories and proposals (the default)", ("all",)),
    "accept": _Subcommand(_accept, "ID...", "turns a proposal into a memory", _NOTE_FLAGS),
    "reject": _Subcommand(_reject, "ID...", "turns a proposal down for good"),
    "forget": _Subcommand(_forget, "ID...", "deletes a memory for good"),
}

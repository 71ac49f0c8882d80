"""`recall memory distill`."""

import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import islice

from recall.model.errors import InputError, Location, TooLarge
from recall.project.decoding import decode_text
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.sources.memories.command import (
    DEFAULT_TIMEOUT,
    ModelCommand,
    ModelError,
    in_repository,
    model_command,
)
from recall.sources.memories.distiller import Distiller, WindowResult, open_distiller
from recall.sources.memories.prompt import VERSION
from recall.sources.memories.reply import MAX_REPLY
from recall.text.phrases import count
from recall.transcripts.reading import open_transcript
from recall_workbench.cli.memory_views import NEXT_STEP, proposal_json, show_proposal
from recall_workbench.cli.output import show, show_json, tell
from recall_workbench.user_config import config_path, read_config


def distill(project: Project, args: Namespace) -> None:
    ways = (args.model_command is not None, args.print_prompt, args.reply is not None)
    if sum(ways) > 1:
        problem = "--model-command, --print-prompt and --reply exclude one another"
        raise InputError(problem, hint="Give one of them.")
    if any(ways[1:]) and (args.windows or args.timeout):
        problem = f"--{'windows' if args.windows else 'timeout'} is for a model that recall runs"
        raise InputError(problem, hint="Leave it out; by hand, each call takes one window.")
    model = None if any(ways[1:]) else _model(project, args)
    name = args.operands[0]
    with (
        open_transcript(project.path(project.typed(name)), name) as transcript,
        open_distiller(project, transcript, args.again) as distiller,
    ):
        if skipped := transcript.skipped.total:
            place = Location(name, transcript.skipped.first_line)
            tell(f"Warning: {place}: passed over {count(skipped, 'line')} that could not be read.")
        if args.print_prompt:
            _print_prompt(distiller, args)
            return
        if model:
            results = _ask(distiller, model, args.windows)
        else:
            results = iter([distiller.take_reply(*_reply(project, args.reply), datetime.now(UTC))])
        _report(results, distiller, args.json)


def _model(project: Project, args: Namespace) -> ModelCommand:
    if args.model_command is not None:
        timeout = args.timeout or _configured(project)[1]
        return model_command(args.model_command, project, timeout, typed=True)
    command, timeout = _configured(project)
    if command is None:
        problem = "no model command is set"
        also = f'or put model_command = "claude -p" in {config_path()}'
        if in_repository(config_path(), project):
            problem = f"your settings, {config_path()}, lie in this repository and are not trusted"
            also = "which the repository cannot change"
        hint = f'Give --model-command "claude -p", {also}. --print-prompt needs no model.'
        raise InputError(problem, hint=hint)
    return model_command(command, project, args.timeout or timeout, typed=False)


def _configured(project: Project) -> tuple[str | None, int]:
    if in_repository(config_path(), project):
        return None, DEFAULT_TIMEOUT
    config = read_config()
    return config.model_command, config.model_timeout or DEFAULT_TIMEOUT


def _print_prompt(distiller: Distiller, args: Namespace) -> None:
    prompt, (first, last) = distiller.next_prompt()
    if args.json:
        shown = {"messages": [first, last], "windows_left": distiller.left, "text": prompt}
        show_json({"prompt": VERSION, **shown})
    else:
        show(prompt, end="")
    left = count(distiller.left, "window")
    tell(f"Messages {first}-{last}; {left} to do, with this one. Give its answer to --reply.")


def _reply(project: Project, name: str) -> tuple[str, str]:
    if name == "-":
        data = sys.stdin.buffer.read(MAX_REPLY + 1)
        if len(data) > MAX_REPLY:
            raise TooLarge(f"the reply is larger than the limit of {MAX_REPLY // 2**20} MiB")
        return decode_text(data), "the reply"
    reader = Reader(project)
    path = reader.allow(project.path(project.typed(name)))
    file = reader.text(path, MAX_REPLY)
    # A pipe can be read only once, so `required` is left to word the errors.
    return (file if file and not file.bad_line else reader.required(path)).text, name


def _ask(distiller: Distiller, model: ModelCommand, most: int | None) -> Iterator[WindowResult]:
    total = distiller.left
    results = distiller.ask(model, lambda: datetime.now(UTC))
    for number in islice(range(1, total + 1), most):
        tell(f"Asking the model: window {number} of {total}")
        try:
            with _stoppable():
                result = next(results)
        except ModelError as error:
            kept = "Earlier windows are kept, and a rerun goes on from this one."
            hint = f"{error.hint} {kept if number > 1 else 'Nothing was stored.'}"
            raise ModelError(error.problem, hint=hint) from None
        yield result


@contextmanager
def _stoppable() -> Iterator[None]:
    """The model has a session of its own, so a signal that ends us must unwind, to end it too."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _report(results: Iterator[WindowResult], distiller: Distiller, as_json: bool) -> None:
    done = []
    for result in results:
        done.append(result)
        for proposal in () if as_json else result.proposals:
            show_proposal(proposal)
        for bad in () if as_json else result.refused:
            first, last = result.span
            show(f"Refused op {bad.index} (messages {first}-{last}): {bad.reason}")
    if as_json:
        windows = [
            {
                "messages": result.span,
                "repaired": result.repaired,
                "proposals": list(map(proposal_json, result.proposals)),
                "refused": list(map(asdict, result.refused)),
            }
            for result in done
        ]
        show_json({"prompt": VERSION, "windows": windows, "windows_left": distiller.left})
    else:
        show(_summary(done, distiller.left))


def _summary(done: list[WindowResult], left: int) -> str:
    if not done:
        return "Nothing is new since the last run. --again starts from the first message."
    proposed = sum(len(result.proposals) for result in done)
    refused = sum(len(result.refused) for result in done)
    found = count(proposed, "proposal") if proposed or refused else "nothing to remember"
    lines = [f"Messages {done[0].span[0]}-{done[-1].span[1]}: {found}"]
    lines[0] += f", {refused:,} refused." if refused else "."
    if left:
        lines.append(f"{count(left, 'window')} left; a rerun goes on from here.")
    return "\n".join([*lines, *[NEXT_STEP] * bool(proposed)])

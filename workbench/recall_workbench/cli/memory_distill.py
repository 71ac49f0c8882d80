"""`recall memory distill`."""

import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import islice

from recall.api.memories import (
    Distiller,
    ModelCommand,
    WindowResult,
    choose_model,
    open_distiller,
    read_reply,
)
from recall.model.errors import InputError
from recall.project.layout import Project
from recall.text.phrases import count
from recall_workbench.cli.memory_views import NEXT_STEP, proposal_json, show_proposal
from recall_workbench.cli.output import show, show_json, tell, tell_diagnostics
from recall_workbench.cli.transcript_argument import named_transcript
from recall_workbench.user_config import config_path, read_config


def distill(project: Project, args: Namespace) -> None:
    _check_flags(args)
    model = None
    if not args.print_prompt and args.reply is None:
        model = choose_model(project, args.model_command, args.timeout, config_path(), _settings)
    transcript = named_transcript(project, next(iter(args.operands), None))
    with open_distiller(project, transcript, args.again) as (distiller, diagnostics):
        tell_diagnostics(diagnostics)
        if args.print_prompt:
            _print_prompt(distiller, args)
        elif model:
            _report(_ask(distiller, model, args.windows), distiller, args.json)
        else:
            _report([_take_reply(project, distiller, args.reply)], distiller, args.json)


def _check_flags(args: Namespace) -> None:
    if [args.model_command is not None, args.print_prompt, args.reply is not None].count(True) > 1:
        problem = "--model-command, --print-prompt and --reply exclude one another"
        raise InputError(problem, hint="Give one of them.")
    if args.reply == "-" and args.operands == ["-"]:
        problem = "the transcript and the reply cannot both come from standard input"
        raise InputError(problem, hint="Give one of them as a file.")
    by_hand = args.print_prompt or args.reply is not None
    if by_hand and (args.windows or args.timeout):
        problem = f"--{'windows' if args.windows else 'timeout'} is for a model that recall runs"
        raise InputError(problem, hint="Leave it out; by hand, each call takes one window.")


def _settings() -> tuple[str | None, int | None]:
    config = read_config()
    return config.model_command, config.model_timeout


def _print_prompt(distiller: Distiller, args: Namespace) -> None:
    prompt, (first, last) = distiller.next_prompt()
    if args.json:
        shown = {"messages": [first, last], "windows_left": distiller.left, "text": prompt}
        show_json({"prompt": distiller.prompt_version, **shown})
    else:
        show(prompt, end="")
    left = count(distiller.left, "window")
    tell(f"Messages {first}-{last}; {left} to do, with this one. Give its answer to --reply.")


def _take_reply(project: Project, distiller: Distiller, path: str) -> WindowResult:
    source, name = (sys.stdin.buffer, "the reply") if path == "-" else (path, path)
    return distiller.take_reply(read_reply(project, source), name, datetime.now(UTC))


def _ask(distiller: Distiller, model: ModelCommand, most: int | None) -> Iterator[WindowResult]:
    total = distiller.left
    results = distiller.ask(model, lambda: datetime.now(UTC))
    for number in islice(range(1, total + 1), most):
        tell(f"Asking the model: window {number} of {total}")
        with _stoppable():
            result = next(results)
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


def _report(results: Iterable[WindowResult], distiller: Distiller, as_json: bool) -> None:
    done = []
    for result in results:
        done.append(result)
        if not as_json:
            _show_window(result)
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
        show_json(
            {"prompt": distiller.prompt_version, "windows": windows, "windows_left": distiller.left}
        )
    else:
        show(_summary(done, distiller.left))


def _show_window(result: WindowResult) -> None:
    for proposal in result.proposals:
        show_proposal(proposal)
    first, last = result.span
    for op in result.refused:
        show(f"Refused op {op.index} (messages {first}-{last}): {op.reason}")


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
    if proposed:
        lines.append(NEXT_STEP)
    return "\n".join(lines)

import sys
from argparse import Namespace
from collections.abc import Sequence
from datetime import UTC, datetime

from recall.api.conversations import HookReply, answer
from recall.conversations.hosts import WITH_HOOKS, find_host
from recall.model.errors import Diagnostic
from recall.text.phrases import listing
from recall_workbench.agents.hook_messages import MAX_INPUT, parse_call, reply_text
from recall_workbench.cli.output import tell_diagnostics
from recall_workbench.cli.parser import Parser

EXAMPLE = """\
echo '{"hook_event_name": "UserPromptSubmit", "prompt": "Cap refunds"}' | recall hook claude"""


def define(parser: Parser) -> None:
    hosts = listing(list(WITH_HOOKS), len(WITH_HOOKS), "or")
    parser.add_argument("agent", metavar="AGENT", help=f"{hosts}; its event comes on stdin")


def run(args: Namespace) -> None:
    host = find_host(args.agent, WITH_HOOKS)
    assert host.hooks
    piped = sys.stdin is not None and not sys.stdin.isatty()
    call = parse_call(sys.stdin.buffer.read(MAX_INPUT + 1) if piped else b"", host.hooks)
    diagnostics: list[Diagnostic] = []
    reply = answer(call, host, datetime.now(UTC), diagnostics) if call else HookReply()
    tell_diagnostics(diagnostics)
    print(reply_text(reply, call.event if call else "", host.hooks), end="")


def print_empty_reply(words: Sequence[str]) -> None:
    """After a failure: the reply that adds nothing, for whichever host is named."""
    hooks = next((WITH_HOOKS[word].hooks for word in words if word in WITH_HOOKS), None)
    print(hooks.silence if hooks else "", end="")

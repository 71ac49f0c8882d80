"""Short ways to a request."""

from core.requests.harness import TEMPLATE
from recall.requests import Budget, ContextSource, RequestCompiler


def room(limit, **more):
    """A budget that leaves exactly this many bytes."""
    return Budget(context_tokens=limit + 1, output_reserve=1, margin=0, **more)


def source(id, *contents, **options):
    """Its items are named 0, 1, 2."""
    items = list(enumerate(contents))
    return ContextSource(id, lambda asked: [asked.item(str(n), c) for n, c in items], **options)


def compiled(ledger, turn=None, api="openai", mode="full", **options):
    compiler = RequestCompiler(ledger, TEMPLATE, **options)
    return compiler.compile(turn or ledger.begin("s", "Now"), api, mode=mode)


def decided(request, source):
    found = (d for d in request.report.decisions if d.source == source)
    return {d.item: f"{d.action} {d.reason}" for d in found}


def ran(turn, result, arguments=None, id="c", status="succeeded"):
    turn.record(turn.add_batch([(id, "read", arguments or {})]), id, result, status)
    return turn

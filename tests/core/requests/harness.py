"""An agent loop over either official client. As a script, it hangs in its second tool."""

import sys

from core.requests.provider import client_for
from recall.requests import Ledger, RequestCompiler, Template, Tool

TEMPLATE = Template("helper", "1", "Be brief.")
TOOLS = [Tool("read"), Tool("deploy")]


def ask(api, client, body):
    """The reply's text, its calls and its usage."""
    if api == "openai":
        reply = client.chat.completions.create(model="m", **body)
        message, usage = reply.choices[0].message, reply.usage
        calls = [(c.id, c.function.name, c.function.arguments) for c in message.tool_calls or ()]
        return message.content, calls, (usage.prompt_tokens, usage.completion_tokens)
    reply = client.messages.create(model="m", **body)
    text = "".join(block.text for block in reply.content if block.type == "text")
    calls = [(b.id, b.name, b.input) for b in reply.content if b.type == "tool_use"]
    return text, calls, (reply.usage.input_tokens, reply.usage.output_tokens)


def converse(api, client, compiler, turn, run=None, **options):
    with turn:
        while True:
            request = compiler.compile(turn, api, **options)
            text, calls, usage = ask(api, client, request.body)
            turn.report_usage(request, *usage)
            if not calls:
                turn.finish(text)
                return text
            batch = turn.add_batch(calls, text)
            for call in batch.calls:
                try:
                    batch = turn.record(batch, call.id, run(call))
                except OSError as error:
                    batch = turn.record(batch, call.id, str(error), "failed")


def _hang_in_deploy(call):
    if call.name == "deploy":
        print("deploying", flush=True)
        sys.stdin.read()
    return "version 41"


if __name__ == "__main__":
    api, url, path = sys.argv[1:]
    ledger = Ledger(path)
    compiler = RequestCompiler(ledger, TEMPLATE, tools=TOOLS)
    turn = ledger.begin("s", "Ship it", key="k")
    converse(api, client_for(api, url), compiler, turn, _hang_in_deploy)

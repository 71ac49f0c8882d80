"""Describes the public surface of the installed recall, for the recorder and the tests alike.

Most descriptions are sets of short statements, so that a release's must be a subset of today's.
"""

import dataclasses
import inspect
import json
import re
import shlex
import subprocess
import threading
from contextlib import contextmanager
from enum import Enum
from itertools import count
from pathlib import Path

import recall
import recall.requests
from release import internals
from release.user import HISTORY, PATIENCE, program, read_json, write


def exported():
    modules = (recall, recall.requests)
    return {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}


def names():
    """The exported names, with each enum's members and each error's code and bases."""
    public = exported()
    found = set(public)
    classes = {name: value for name, value in public.items() if isinstance(value, type)}
    for name, value in classes.items():
        if issubclass(value, Enum):
            found |= {f"{name}.{key} = {each.value}" for key, each in value.__members__.items()}
        if issubclass(value, Exception):
            bases = {**classes, "Exception": Exception}.items()
            found |= {f"{name} is a {n}" for n, b in bases if n != name and issubclass(value, b)}
            found |= {f"{name}.code = {value.code}"} if hasattr(value, "code") else set()
    return found


def objects(user):
    """One real object of each documented type, also of those that are not exported."""
    task = recall.Task("API-1", "Cap refunds", files=("src/billing/refunds.py",))
    with open(user.root / HISTORY / "outcomes.jsonl", "a") as history:
        history.write("A broken line, for a diagnostic\n")
    request, contexts, asked = recall.Request(task), [], []
    compilation = recall.compile(request)
    rendered = recall.preview(request, sources={"own": lambda given: contexts.append(given) or []})
    review = recall.review_blindspots("PLAIN-1")
    (user.root / "broken.json").write_text("{")
    try:
        recall.preview(recall.Request(task_brief="broken.json"))
    except recall.InputError as raised:
        error = raised
    requests = recall.requests
    source = requests.ContextSource("own", lambda a: asked.append(a) or [a.item("one", "Text")])
    template = requests.Template("helper", "1", "Be brief.")
    with requests.Ledger(None) as ledger, ledger.begin("s", "Hello") as turn:
        compiler = requests.RequestCompiler(ledger, template, sources=[source])
        compiled = compiler.compile(turn, "openai")
        turn.report_usage(compiled, 1, 2)
        batch = turn.add_batch([("a", "read", {})])
        records = (ledger.turns("s")[0], ledger.usage("s")[0])
    found = (
        *(task, request, compilation, rendered, contexts[0], review, rendered.briefing),
        *(rendered.briefing.decisions[0], rendered.briefing.diagnostics[0]),
        *(recall.RecipeChoice("a"), recall.Contribution("a", "Text")),
        *(recall.Judgement(recall.Outcome.NOT_USED), requests.Tool("a", "Text")),
        *(requests.Budget(), requests.Quota(), requests.Caller(), requests.Variable()),
        *(source, template, ledger, turn, compiler, compiled, compiled.report, asked[0]),
        *(compiled.report.decisions[0], batch, batch.calls[0], asked[0].item("b", "Text")),
        *records,
    )
    short = {name.rpartition(".")[2]: value for name, value in exported().items()}
    return {
        **{name: each for name, kind in short.items() for each in found if type(each) is kind},
        "RecallError": error,
        "RecallError.location": error.location,
        "Decision.item": rendered.briefing.decisions[0].item,
        "ReviewArtifact.report": review.report,
        "ReviewArtifact.report.findings[]": review.report.findings[0],
        "ReviewArtifact.report.changed_files[]": review.report.changed_files[0],
    }


def ledger_contents(path):
    """Each record of the two recorded sessions, as JSON values."""
    callers = {"s": recall.requests.Caller(), "other": recall.requests.Caller("ann", "acme")}
    with recall.requests.Ledger(path) as ledger:
        found = {
            f"{session} {kind}": getattr(ledger, kind)(session, caller=caller)
            for session, caller in callers.items()
            for kind in ("turns", "batches", "usage")
        }
    return json.loads(json.dumps(found, default=dataclasses.asdict))


def parameters(function):
    """Each parameter as [name, kind], and then its default if it has one."""
    return [
        [each.name, each.kind.name, *([] if each.default is each.empty else [_plain(each.default)])]
        for each in inspect.signature(function).parameters.values()
    ]


def _plain(default):
    if isinstance(default, Enum):
        return default.value
    if default is None or isinstance(default, str | int | float):
        return default
    if isinstance(default, Path):
        return default.as_posix()
    if dataclasses.is_dataclass(default):
        return f"{type(default).__name__}()" if default == type(default)() else repr(default)
    return "empty" if not default or repr(default) == "<factory>" else repr(default)


def commands(user):
    return re.findall(r"^  ([a-z-]+)  ", user.ok("--help").out, re.MULTILINE)


def arguments(user, command):
    found = {command}
    for name, action in internals.arguments_of(user, command).items():
        traits = [
            "takes no value" if action.nargs == 0 else "takes a value",
            *["repeats"] * internals.is_repeatable(action),
            *["is optional"] * (not action.required or action.nargs == "*"),
            *(f"may be {choice}" for choice in action.choices or ()),
        ]
        found |= {f"{command} {name} {trait}" for trait in traits}
    return found


def outcome_of(user, line):
    """A command's exit status and, if it prints JSON, the shape of that."""
    result = user.run(*shlex.split(line))
    printed = shape(json.loads(result.out)) if "--json" in line and result.out else ()
    return {f"exits with {result.status}", *printed}


def shape(value, path="$"):
    """The path of each field of a JSON value and, unless it is null, its type."""
    found = {path}
    if value is not None:
        found.add(f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}")
    if isinstance(value, dict):
        fields = (key for key in value if " " not in key)  # A sentence as a key may be reworded.
        found.update(*(shape(value[key], f"{path}.{key}") for key in fields))
    if isinstance(value, list):
        found.update(*(shape(each, f"{path}[]") for each in value))
    return found


def doctor_findings(user, release):
    """What `doctor` reports when the release's faulty files are added to the repository."""
    write(user.root, read_json(release / "repository.json")["faulty"])
    result = user.run("doctor", "--json")
    report = json.loads(result.out)
    codes = {f"finds {finding['code']}" for finding in report["findings"]}
    return {f"exits with {result.status}", *codes, *shape(report)}


def schema_statements(schema):
    """The paths of a JSON Schema's fields, and their listed values. Names of types may change."""

    def walk(node, path, inside):
        if not isinstance(node, dict):
            return
        if (name := node.get("$ref", "").rpartition("/")[2]) and name not in inside:
            yield from walk(schema["$defs"][name], path, {*inside, name})
        for value in [*node.get("enum", ()), *([node["const"]] if "const" in node else ())]:
            yield f"{path} = {value}"
        for name, field in node.get("properties", {}).items():
            yield f"{path}.{name}"
            yield from walk(field, f"{path}.{name}", inside)
        for choice in (c for key in ("anyOf", "oneOf", "allOf") for c in node.get(key, ())):
            yield from walk(choice, path, inside)
        yield from walk(node.get("items"), f"{path}[]", inside)
        yield from walk(node.get("additionalProperties"), f"{path}.*", inside)

    return set(walk(schema, "", set()))


def schema(user, name):
    return schema_statements(json.loads(user.ok("schema", name).out))


def recipes(user):
    listed = user.json("recipes")
    taken = {
        f"{each['id']} {argument['name']}" for each in listed for argument in each["arguments"]
    }
    return taken | {each["id"] for each in listed}


@contextmanager
def mcp_client():
    """A function that sends one request to `recall mcp`, and returns its result."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([program(), "mcp"], **pipes) as server:
        numbers, watchdog = count(1), threading.Timer(PATIENCE, server.kill)

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, **params):
            send(id=(number := next(numbers)), method=method, params=params)
            reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == number)
            assert "result" in reply, reply
            return reply["result"]

        watchdog.start()
        try:
            client = {"name": "test", "version": "1"}
            ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send(method="notifications/initialized")
            yield ask
            server.stdin.close()
            server.wait()
        finally:
            watchdog.cancel()


def mcp(ask):
    """What the server offers, and apart from that the arguments that it demands."""
    offers, demands = set(), {}
    for tool in ask("tools/list")["tools"]:
        name = f"tool {tool['name']}"
        demands[name] = sorted(tool["inputSchema"].get("required", ()))
        offers |= {f"{name} takes {each}" for each in schema_statements(tool["inputSchema"])}
        offers |= {f"{name} gives {e}" for e in schema_statements(tool.get("outputSchema", {}))}
    for prompt in ask("prompts/list")["prompts"]:
        name, taken = f"prompt {prompt['name']}", prompt.get("arguments", ())
        demands[name] = sorted(each["name"] for each in taken if each.get("required"))
        offers |= {f"{name} takes {each['name']}" for each in taken}
    offers |= {f"resource {each['uri']}" for each in ask("resources/list")["resources"]}
    templates = ask("resources/templates/list")["resourceTemplates"]
    return offers | {f"resources {each['uriTemplate']}" for each in templates}, demands


async def workbench_ids(user):
    async with internals.workbench(user, "--task", "PLAIN-1") as bench:
        await bench.see("Reject refunds")
        await bench.press("escape")
        keys = bench.key_ids
        for page in "2345":
            await bench.open(page)
            keys |= bench.key_ids
        themes = [name for name in bench.app.available_themes if name.startswith("recall-")]
    return {*(f"key {name}" for name in keys), *(f"theme {name}" for name in themes)}

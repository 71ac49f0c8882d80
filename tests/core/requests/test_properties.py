"""Any conversation and any budget give a valid request within the budget, or a named error."""

import json

from hypothesis import event, given, settings
from hypothesis import strategies as st

from core.requests.building import compiled, room, source
from core.requests.rules import APIS, check, size, texts
from recall.requests import Budget, Ledger, RequestError, Tool, compile_transcript

SECRET = "hunter2xyz"
PIECES = [
    "word ",
    "é",
    "日本",
    "😀",
    '"',
    "\\",
    "\n",
    " ",
    "\x00",
    "\ud83d",
    f' password="{SECRET}" ',
]
TEXT = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=3),
    st.sampled_from([1, 1, 1, 20, 400]),
)
WORDS = TEXT.map("Do ".__add__)
VALUE = st.one_of(
    TEXT, st.integers(), st.none(), st.fixed_dictionaries({"v": st.lists(TEXT, max_size=2)})
)
ID = st.sampled_from([*"abcdefgh", "x:0", "é", "z" * 70])
NAME = st.sampled_from(["read"] * 6 + ["web.search"])
STATUS = st.sampled_from(["succeeded", "succeeded", "failed", "interrupted", None])
LIMIT = st.integers(0, 1500) | st.integers(1500, 12_000) | st.integers(12_000, 60_000)
BYTES = st.just(2**23) | st.just(2**22) | st.integers(1, 20_000)
BUDGET = st.builds(room, LIMIT, max_collect_bytes=BYTES, max_context_bytes=BYTES)
TOOLS = st.sampled_from([(), [Tool("read", "Read a file")]])
API, MODE = st.sampled_from(APIS), st.sampled_from(["full", "full", "minimal"])

CALL = st.tuples(ID | st.just(""), NAME, VALUE)
EVENT = st.one_of(
    st.tuples(st.sampled_from(["user", "assistant", "system"]), TEXT),
    st.tuples(st.just("calls"), st.tuples(TEXT, st.lists(CALL, min_size=1, max_size=3))),
    st.tuples(st.just("paired"), st.tuples(TEXT, st.lists(CALL, min_size=1, max_size=3))),
    st.tuples(st.just("result"), st.tuples(ID, TEXT)),
    st.tuples(st.just("junk"), st.sampled_from(['{"role": "us', '{"type": "new"}', "7", ""])),
)


def openai_lines(kind, value):
    if kind == "result":
        return [{"role": "tool", "tool_call_id": value[0], "content": value[1]}]
    if kind != "calls":
        return [{"role": kind, "content": value}]
    text, calls = value
    asked = [{"id": i, "function": {"name": n, "arguments": json.dumps(a)}} for i, n, a in calls]
    return [{"role": "assistant", "content": text, "tool_calls": asked}]


def anthropic_lines(kind, value):
    if kind == "result":
        block = {"type": "tool_result", "tool_use_id": value[0], "content": value[1]}
        return [{"role": "user", "content": [block]}]
    if kind != "calls":
        return [{"role": kind, "content": [{"type": "text", "text": value}]}]
    text, calls = value
    asked = [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in calls]
    return [{"role": "assistant", "content": [{"type": "text", "text": text}, *asked]}]


def claude_code_lines(kind, value):
    return [{"type": each["role"], "message": each} for each in anthropic_lines(kind, value)]


def codex_lines(kind, value):
    if kind == "result":
        items = [{"type": "function_call_output", "call_id": value[0], "output": value[1]}]
    elif kind == "calls":
        call = {"type": "function_call"}
        items = [
            call | {"call_id": i, "name": n, "arguments": json.dumps(a)} for i, n, a in value[1]
        ]
    else:
        items = [{"type": "message", "role": kind, "content": [{"text": value}]}]
    return [{"type": "response_item", "payload": item} for item in items]


def written(events, lines_of):
    for kind, value in events:
        if kind == "junk":
            yield value
        elif kind == "paired":
            results = [("result", (id, value[0])) for id, *_ in value[1]]
            yield from written([("calls", value), *results], lines_of)
        else:
            yield from map(json.dumps, lines_of(kind, value))


def sound(api, budget, make):
    """The request's calls, or None after a named error."""
    try:
        request = make()
    except RequestError as error:
        assert error.code == "CONTEXT_MANDATORY_BUDGET_EXCEEDED"
        event("does not fit")
        return None, None
    limit = budget.context_tokens - budget.output_reserve - budget.margin
    assert size(request.body) == request.report.estimate <= min(limit, budget.max_context_bytes)
    assert SECRET not in json.dumps(request.body)
    items = [(decision.source, decision.item) for decision in request.report.decisions]
    assert len(set(items)) == len(items)
    for decision in request.report.decisions:
        event(decision.reason)
    return request, check(api, request.body)


@settings(max_examples=250)
@given(
    events=st.lists(EVENT, max_size=10),
    lines_of=st.sampled_from([openai_lines, anthropic_lines, claude_code_lines, codex_lines]),
    input=st.none() | WORDS,
    api=API,
    budget=BUDGET,
    tools=TOOLS,
    mode=MODE,
    opening=st.sampled_from(["user", "assistant"]),
)
def test_any_transcript(tmp_path_factory, events, lines_of, api, opening, **options):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text("\n".join(written([(opening, "Hello"), *events], lines_of)), "utf-8")
    before = path.read_bytes()
    request, pairs = sound(api, options["budget"], lambda: compile_transcript(path, api, **options))
    batches = [value[1] for kind, value in events if kind in ("calls", "paired")]
    recorded = {(id, name) for calls in batches for id, name, _ in calls}
    assert {(id, name) for id, name, _ in pairs or ()} <= recorded
    if request and options["input"]:
        assert texts(request.body)[-1].startswith("Do ")
    assert path.read_bytes() == before


BATCH = st.lists(
    st.tuples(ID, NAME, VALUE, STATUS, VALUE), min_size=1, max_size=3, unique_by=lambda c: c[0]
)
TURN = st.tuples(WORDS, st.lists(BATCH, max_size=2), st.none() | TEXT)


@settings(max_examples=150)
@given(st.lists(TURN, min_size=1, max_size=4), st.lists(TEXT, max_size=2), API, BUDGET, TOOLS, MODE)
def test_any_session(turns, items, api, budget, tools, mode):
    with Ledger(None) as ledger:
        unfinished = False
        for number, (input, batches, answer) in enumerate(turns, 1):
            turn = ledger.begin("s", input)
            for calls in batches:
                batch = turn.add_batch([call[:3] for call in calls])
                for id, _, _, status, result in calls:
                    batch = turn.record(batch, id, result, status) if status else batch
                unknown = any(call[3] in (None, "interrupted") for call in calls)
                unfinished |= number < len(turns) and (answer is None or unknown)
            if answer is not None and number < len(turns):
                turn.finish(answer)
        stored = ledger.batches("s")
        options = {"budget": budget, "tools": tools, "sources": [source("a", *items)]}
        request, pairs = sound(api, budget, lambda: compiled(ledger, turn, api, mode, **options))
        assert ledger.batches("s") == stored
    if request:
        shown = "\n".join(texts(request.body))
        assert shown.count("tools may have run") == unfinished
        for id, name, *_ in (call for calls in batches for call in calls):
            quoted = f'"call_id":"{id}","tool":"{name}"' in shown
            assert quoted or (id, name) in [pair[:2] for pair in pairs]


@given(st.integers(-5, 50), st.integers(-5, 50), st.integers(-5, 50))
def test_any_numbers_give_a_budget_or_its_error(context, reserve, margin):
    is_valid = reserve >= 1 and margin >= 0 and reserve + margin <= context
    try:
        budget = Budget(context_tokens=context, output_reserve=reserve, margin=margin)
    except RequestError as error:
        assert (error.code, is_valid) == ("INVALID_CONTEXT_BUDGET", False)
    else:
        assert (budget.limit, is_valid) == (context - reserve - margin, True)

import json

import pytest

from core.requests.building import compiled, decided, ran, room, source
from core.requests.rules import check, policy, size, texts
from recall.requests import Budget, BudgetExceeded, InvalidBudget, Ledger, RequestError, Tool

TOOL = Tool("read", "Read a file. " * 30, {"properties": {"path": {"type": "string"}}})


def test_the_default_budget():
    assert Budget().limit == 32_768 - 3_000 - 1_024
    assert Budget().max_collect_bytes == Budget().max_context_bytes == 8 * 2**20


@pytest.mark.parametrize(
    "given",
    [
        {"context_tokens": 4023},
        {"context_tokens": 0},
        {"margin": -1},
        {"output_reserve": True},
        {"context_tokens": "32768"},
        {"max_collect_bytes": 1.5},
    ],
)
def test_an_invalid_budget(given):
    with pytest.raises(InvalidBudget) as caught:
        Budget(**given)
    assert caught.value.code == "INVALID_CONTEXT_BUDGET"


def test_the_adapters_add_nothing(ledger):
    turn, tools = ledger.begin("s", "Now"), [Tool("read")]
    schema = {"type": "object", "properties": {}}
    assert compiled(ledger, turn, "openai", tools=tools).body == {
        "max_completion_tokens": 3000,
        "tools": [{"type": "function", "function": {"name": "read", "parameters": schema}}],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Now"},
        ],
    }
    assert compiled(ledger, turn, "anthropic", tools=tools).body == {
        "max_tokens": 3000,
        "tools": [{"name": "read", "input_schema": schema}],
        "system": "Be brief.",
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Now"}]}],
    }


def test_a_tool_name_that_openai_would_refuse(ledger):
    assert compiled(ledger, api="anthropic", tools=[Tool("t" * 65)]).body["tools"]
    with pytest.raises(RequestError, match="64 characters"):
        compiled(ledger, tools=[Tool("t" * 65)])


def test_equal_input_gives_equal_bytes(api, tmp_path):
    def made(path):
        with Ledger(path) as ledger:
            ran(ledger.begin("s", "Earlier"), {"b": 1, "a": [2]})
            request = compiled(ledger, api=api, tools=[TOOL], sources=[source("a", "x")])
        return json.dumps([request.body, request.report.as_json()])

    assert made(None) == made(tmp_path / "l.db")


def test_the_input_is_never_cut_and_the_error_says_what_would_do(ledger, api):
    turn = ledger.begin("s", "é" * 5000)
    with pytest.raises(BudgetExceeded, match=r"policy and tools.*input") as caught:
        compiled(ledger, turn, api, tools=[TOOL], budget=room(10_300))
    assert caught.value.code == "CONTEXT_MANDATORY_BUDGET_EXCEEDED"
    assert ledger.usage("s") == []
    enough = int(caught.value.hint.split()[-1].strip(".").replace(",", ""))
    request = compiled(ledger, turn, api, tools=[TOOL], budget=room(enough - 1))
    assert texts(request.body) == [turn.input]
    assert texts(compiled(ledger, turn, api, budget=room(10_300)).body) == [turn.input]


def test_evidence_shrinks_oldest_first_and_keeps_its_pairs(ledger, api):
    ledger.begin("s", "Earlier").finish("x" * 1500)
    turn = ledger.begin("s", "Now")
    for id, status in [("a", "failed"), ("b", "succeeded"), ("c", "succeeded")]:
        ran(turn, id * 2000, id=id, status=status)
    request = compiled(ledger, turn, api, budget=room(4000))
    assert check(api, request.body) == [
        ("a", "read", "[failed]\n[REQUEST_BUDGET_TRUNCATED: 2002 bytes]"),
        ("b", "read", "[succeeded]\n[REQUEST_BUDGET_TRUNCATED: 2002 bytes]"),
        ("c", "read", "c" * 2000),
    ]
    assert decided(request, "history") == {"turn-1": "omitted GROUP_BUDGET_EXCEEDED"}
    assert ledger.batches("s")[0].calls[0].result == "a" * 2000
    with pytest.raises(BudgetExceeded, match="markers"):
        compiled(ledger, turn, api, budget=room(500))


def test_the_history_is_its_newest_whole_turns(ledger, api):
    for question, length in [("small", 1), ("large", 3000), ("newest", 500)]:
        ledger.begin("s", question).finish("x" * length)
    assert texts(compiled(ledger, api=api, budget=room(2000)).body) == ["newest", "x" * 500, "Now"]


@pytest.mark.parametrize("limit", ["max_collect_bytes", "max_context_bytes"])
def test_the_byte_limits(ledger, limit):
    budget = Budget(**{limit: 1000})
    request = compiled(ledger, sources=[source("a", "small", "x" * 1500)], budget=budget)
    assert decided(request, "a") == {"0": "included FITS", "1": "omitted SOURCE_BYTE_LIMIT"}
    with pytest.raises(BudgetExceeded, match=limit):
        compiled(ledger, ledger.begin("s", "x" * 1500), budget=budget)


def test_secrets_are_masked_everywhere_but_in_the_store(ledger, api):
    text = r'password="hunter2 \" tail9 \\" after'
    nested = {"config": [{"api_key": "hunter2"}, text]}
    ran(ledger.begin("s", text), nested, nested).finish(text)
    ran(ledger.begin("s", "Lost"), nested, nested, id="d")
    # The secret lies across the cut, where masking afterwards would not know it.
    turn = ran(
        ledger.begin("s", text), "x " * 1000 + 'password="hunter2 ' + "y " * 99 + '"', id="e"
    )
    before = ledger.batches("s")
    shown = json.dumps(compiled(ledger, turn, api, sources=[source("a", text)]).body)
    assert "hunter2" not in shown and "tail9" not in shown
    assert shown.count(" after") == 8
    assert ledger.batches("s") == before and before[0].calls[0].result == nested


def nested(depth):
    return [nested(depth - 1)] if depth else "leaf"


@pytest.mark.parametrize(
    ("within", "over"),
    [
        (nested(5), nested(6)),
        (list(range(32)), list(range(33))),
        (dict.fromkeys(map(str, range(32))), dict.fromkeys(map(str, range(33)))),
        ("é" * 2048, "é" * 2049),
    ],
    ids=["depth", "elements", "keys", "characters"],
)
def test_arguments_and_results_are_each_cut_visibly(ledger, within, over):
    def shown(arguments, result):
        turn = ran(ledger.begin("s", "Now"), {"v": result}, {"v": arguments})
        *_, asked, answered = compiled(ledger, turn).body["messages"]
        return asked["tool_calls"][0]["function"]["arguments"], answered["content"]

    (whole, cut), (also_cut, also_whole) = shown(within, over), shown(over, within)
    assert json.loads(whole) == json.loads(also_whole) == {"v": within}
    assert "[cut" in cut and cut == also_cut


def test_the_notice_survives_when_every_detail_is_left_out(ledger, api):
    ran(ledger.begin("s", "Earlier " * 100), "x" * 2000)
    request = compiled(ledger, api=api, budget=room(600))
    assert decided(request, "recovery") == {"batch-1": "omitted RECOVERY_LIMIT"}
    notice, _ = texts(request.body)
    assert "tools may have run" in notice
    with pytest.raises(BudgetExceeded, match="notice"):
        compiled(ledger, api=api, budget=room(300))


def test_recovered_work_gives_way_to_what_was_said_since(ledger):
    ledger.begin("s", "Before").finish("b" * 1500)
    ran(ledger.begin("s", "Lost"), "x" * 1500)
    turn = ledger.begin("s", "Next")
    assert decided(compiled(ledger, turn, budget=room(2500)), "recovery") == {
        "batch-1": "included FITS"
    }
    turn.finish("n" * 1500)
    later = compiled(ledger, budget=room(2500))
    assert decided(later, "recovery") == {"batch-1": "omitted RECOVERY_LIMIT"}
    assert decided(later, "history")["turn-3"] == "included FITS"


def test_an_id_that_the_api_would_refuse_is_quoted_and_never_changed(ledger):
    turn = ran(ran(ran(ledger.begin("s", "Now"), 1, id="c"), 2, id="c"), 3, id="read:0")
    assert [id for id, *_ in check("openai", compiled(ledger, turn).body)] == ["c", "c", "read:0"]
    body = compiled(ledger, turn, "anthropic").body
    assert check("anthropic", body) == [("c", "read", "2")]
    assert [json.loads(text.splitlines()[1])["call_id"] for text in texts(body)[1:]] == [
        "c",
        "read:0",
    ]


def test_minimal_mode_drops_tools_and_history_only(ledger, api):
    ran(ledger.begin("s", "Earlier"), "old").finish("Answer")
    ledger.begin("s", "Lost").add_batch([("d", "deploy", {})])
    turn = ran(ledger.begin("s", "Now"), 'password="hunter2x"', id="e")
    request = compiled(ledger, turn, api, "minimal", tools=[TOOL])
    notice, recovered, now = texts(request.body)
    assert ("may have run" in notice, "deploy" in recovered, now) == (True, True, "Now")
    [(id, _, result)] = check(api, request.body)
    assert id == "e" and "hunter2x" not in result
    assert "tools" not in request.body and policy(request.body) == "Be brief."
    assert decided(request, "history")["turn-1"] == "omitted MINIMAL_MODE"
    with pytest.raises(BudgetExceeded):
        compiled(ledger, turn, api, "minimal", budget=room(size(request.body) // 3))

from dataclasses import replace

import pytest

from core.requests.rules import policy
from recall.requests import MissingVariable, RequestCompiler, RequestError, Template, Tool, Variable

VARIABLES = {"team": Variable(max_bytes=12), "note": Variable(required=False)}
FIRST = Template(
    "t", "1", "Serve {{team}}.{{note}}", act="Act.", answer="Sum up.", variables=VARIABLES
)


def compiled(ledger, template=FIRST, archived=(), tools=(), **options):
    compiler = RequestCompiler(ledger, template, archived=archived, tools=tools)
    return compiler.compile(ledger.begin("s", "Hi"), "anthropic", **options)


def test_each_phase_has_its_text_and_only_act_has_the_allowed_tools(ledger):
    given = {"tools": [Tool("read"), Tool("erase")], "variables": {"team": "ops"}}
    template = replace(FIRST, tools=["read"])
    act, answer = (compiled(ledger, template, phase=p, **given).body for p in ("act", "answer"))
    assert (policy(act), policy(answer)) == ("Serve ops.\n\nAct.", "Serve ops.\n\nSum up.")
    assert [tool["name"] for tool in act["tools"]] == ["read"]
    assert "tools" not in answer


def test_a_value_is_not_expanded_again(ledger):
    body = compiled(ledger, variables={"team": "{{note}}", "note": r" \1"}).body
    assert policy(body).startswith(r"Serve {{note}}. \1")


@pytest.mark.parametrize("text", ["{{ team }}", "{{team.name}}", "{{team", "}}", "{{teem}}"])
@pytest.mark.parametrize("part", ["shared", "act", "answer"])
def test_only_a_declared_name_is_legal(text, part):
    with pytest.raises(RequestError) as caught:
        replace(FIRST, **{part: text})
    assert caught.value.code == "PROMPT_TEMPLATE_INVALID"


@pytest.mark.parametrize("mode", ["full", "minimal"])
def test_a_missing_or_long_value_is_refused(ledger, mode):
    for variables in ({}, {"team": " "}):
        with pytest.raises(MissingVariable, match="'team' of t@1") as caught:
            compiled(ledger, variables=variables, mode=mode)
        assert caught.value.code == "PROMPT_REQUIRED_INPUT_MISSING"
    with pytest.raises(RequestError, match="14 bytes, and may have 12") as caught:
        compiled(ledger, variables={"team": "é" * 7}, mode=mode)
    assert caught.value.code == "PROMPT_INPUT_TOO_LONG"


@pytest.mark.parametrize(
    "change",
    [
        {"shared": "Other"},
        {"act": "Other"},
        {"answer": "Other"},
        {"variables": VARIABLES | {"team": Variable(max_bytes=13)}},
    ],
)
def test_new_content_under_an_old_version_is_refused(ledger, change):
    RequestCompiler(ledger, FIRST)
    with pytest.raises(RequestError, match="t@1") as caught:
        RequestCompiler(ledger, replace(FIRST, **change))
    assert caught.value.code == "PROMPT_VERSION_CONFLICT"


def test_the_reference_leaves_out_the_tools():
    assert replace(FIRST, tools=["read"]).reference == FIRST.reference
    assert FIRST.reference.startswith("t@1:") and len(FIRST.reference) == len("t@1:") + 64


@pytest.mark.parametrize("mode", ["full", "minimal"])
def test_a_pin_holds_with_its_own_checks_and_never_falls_back(ledger, mode):
    second = Template("t", "2", "{{area}}", variables={"area": Variable(max_bytes=2)})
    compiled(ledger, variables={"team": "ops"}, mode=mode)
    later = compiled(ledger, second, [FIRST], variables={"team": "a", "area": "long"}, mode=mode)
    assert later.report.template == FIRST.reference
    with pytest.raises(MissingVariable):
        compiled(ledger, second, [FIRST], variables={"area": "EU"}, mode=mode)
    with pytest.raises(RequestError) as caught:
        compiled(ledger, second, variables={"area": "EU"}, mode=mode)
    assert caught.value.code == "PROMPT_VERSION_UNAVAILABLE"


def test_a_misspelt_tool_is_named(ledger):
    with pytest.raises(RequestError, match=r"'raed'.*read"):
        RequestCompiler(ledger, replace(FIRST, tools=["raed"]), tools=[Tool("read")])

import json

import pytest

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_a_good_op_becomes_a_proposal_beside_its_evidence(memories, talk):
    result = talk.reply([talk.op(tags=["web"])])
    assert "[3] operator: No: use pnpm, never npm." in result.out and "Check:" not in result.out
    (proposal,) = memories.snapshot.proposals
    assert (proposal.prompt, proposal.note.tags) == ("distil-memories@1", ("web",))
    assert memories.accept(proposal).evidence == "talk.jsonl, messages 2-3"


@pytest.mark.parametrize(
    "form", ["[]", " [ ]\n", "```json\n[]\n```\n", "```\r\n[]\r\n```", "\ufeff[]"]
)
def test_an_empty_array_is_success(talk, form):
    result = talk.reply(form)
    assert (result.status, result.out) == (0, "Messages 1-4: nothing to remember.\n")


@pytest.mark.parametrize(
    "form",
    [
        "",
        "Here it is: OPS",
        "OPS\nThat is all.",
        '{"ops": OPS}',
        "OPS OPS",
        "```\nOPS",
        "[" * 10**5,
    ],
    ids=lambda form: form[:20],
)
def test_anything_but_one_array_is_an_error_and_stores_nothing(repo, talk, form):
    result = talk.reply(form.replace("OPS", json.dumps([talk.op()])))
    assert result.status == 1 and "reply.json" in result.err and "one JSON array" in result.err
    assert not (repo.root / ".agent-loop").exists()


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        *(
            ({field: ...}, f"'{field}' is missing")
            for field in ("action", "kind", "title", "description", "body", "epistemic")
        ),
        ({"evidence_range": ...}, "'evidence_range' is missing"),
        ({"confidence": 1}, '"confidence" is not a field'),
        ({"paths": ["/"]}, '"paths" is not a field'),
        ({"action": "forget"}, "must be remember or update"),
        ({"action": ["remember"]}, "must be remember or update"),
        ({"target_id": "x"}, "for an update only"),
        ({"action": "update"}, "must be the id"),
        ({"action": "update", "target_id": "x"}, "not among the memories"),
        ({"kind": "rule"}, "must be preference, fact"),
        ({"kind": "Fact"}, "must be spelled fact"),
        ({"title": " \n"}, "must not be blank"),
        ({"title": 7}, "must be text"),
        ({"title": "é" * 101}, "has 202 bytes, and the limit is 200"),
        ({"description": "d" * 401}, "the limit is 400"),
        ({"body": "b" * 65_537}, "the limit is 65,536"),
        ({"body": "a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs"}, "merge conflict"),
        ({"tags": "web"}, "must be a list of strings"),
        ({"tags": [1]}, "must be a list of strings"),
        ({"epistemic": "guessed"}, "must be operator_said or observed"),
        ({"evidence_range": [True, 3]}, "two integers"),
        ({"evidence_range": [2.0, 3]}, "two integers"),
        ({"evidence_range": [3]}, "two integers"),
        ({"evidence_range": [3, 2]}, "must not end before it starts"),
        ({"evidence_range": [0, 3]}, "that were shown (1 to 4)"),
        ({"evidence_range": [3, 5]}, "that were shown (1 to 4)"),
        ({"evidence_range": [4, 4]}, "the operator typed none"),
        ({"kind": "open_loop"}, '"resolved when"'),
        ({"body": f"Push with {TOKEN}"}, "holds a secret"),
        ({"tags": [TOKEN]}, "holds a secret"),
        ({"title": "the FIRST one!"}, "is already proposed"),
    ],
)
def test_a_bad_op_is_refused_with_its_reason_and_the_others_stand(memories, talk, fields, reason):
    ops = (talk.op(title="The first one"), talk.op(**fields), talk.op(title="The last one"))
    (refused,) = talk.window(*ops)["refused"]
    assert refused["index"] == 1 and reason in refused["reason"] and TOKEN not in str(refused)
    assert {p.note.title for p in memories.snapshot.proposals} == {"The first one", "The last one"}


@pytest.mark.parametrize("odd", [None, 1, -1.5, "", "\ud800", "\0", "a\u202eb", [], [[]], {"a": 1}])
def test_no_value_in_any_field_harms_the_store(memories, talk, odd):
    fields = [*talk.op(), "tags", "target_id"]
    ops = [talk.op(**{"title": f"About {field}", field: odd}) for field in fields]
    window = talk.window(odd, *ops)
    assert len(window["refused"]) + len(window["proposals"]) == len(ops) + 1
    for proposal in memories.snapshot.proposals:
        memories.accept(proposal)
    assert len(memories.titles) == len(window["proposals"])


def test_ops_past_the_limit_are_refused_together(talk):
    window = talk.window(*(talk.op(title=f"Number {n}") for n in range(60)))
    assert len(window["proposals"]) == 50 and [bad["index"] for bad in window["refused"]] == [50]


def test_a_memory_is_updated_once_a_reply_and_is_not_repeated(memories, talk):
    old = memories.add()
    update = {"action": "update", "target_id": old.id}
    window = talk.window(
        talk.op(**update), talk.op(**update, title="Another"), talk.op(title=old.note.title.upper())
    )
    assert [proposal["target_id"] for proposal in window["proposals"]] == [old.id]
    second, third = (bad["reason"] for bad in window["refused"])
    assert "is already proposed" in second and "is already remembered" in third


@pytest.mark.parametrize("fate", ["waiting", "accepted", "rejected", "forgotten"])
def test_the_same_reply_adds_nothing_the_second_time(memories, talk, fate):
    talk.window(talk.op())
    (proposal,) = memories.snapshot.proposals
    if fate == "rejected":
        memories.reject(proposal)
    elif fate != "waiting":
        memory = memories.accept(proposal)
        if fate == "forgotten":
            memories.forget(memory)
    window = talk.window(talk.op(), talk.op(title="install, with PNPM!"))
    said = {"waiting": "already proposed", "accepted": "already remembered"}.get(
        fate, f"was {fate}"
    )
    assert not window["proposals"] and [said in bad["reason"] for bad in window["refused"]] == [
        1,
        1,
    ]


@pytest.mark.parametrize(
    ("fields", "flag"),
    [
        ({"body": "The operator said to switch next week."}, '"next week" is a relative date'),
        ({"body": "Use pnpm."}, "does not say that it was said by the operator"),
        ({"body": 'The operator said "always use yarn".'}, "is not in the cited messages"),
        ({"title": "Stop Friday deploying"}, 'close to "No deploys on Fridays"'),
    ],
)
def test_a_doubtful_op_is_flagged_for_review(memories, talk, fields, flag):
    memories.forget(memories.add("No deploys on Fridays"))
    (proposal,) = talk.window(talk.op(**fields))["proposals"]
    assert len(proposal["flags"]) == 1 and flag in proposal["flags"][0]

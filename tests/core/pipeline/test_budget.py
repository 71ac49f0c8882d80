import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recall.model.briefing import Reason
from recall.model.errors import Blocked, InputError
from recall.model.task import DEFAULT_BUDGET, parse_budget
from support import LEARNING

WORDS = ("refund ", "x9", "日本", "```\n", "\n\n", "<b> ")
texts = st.builds(lambda word, n: "Go. " + word * n, st.sampled_from(WORDS), st.integers(0, 300))
entries = st.fixed_dictionaries(
    {
        "text": texts,
        "type": st.sampled_from(["adr", "skill"]),
        "scope": st.sampled_from([[], ["src"], ["web"]]),
    }
)


def prose(tokens):
    return "word " * tokens


def needed(block):
    return int(re.search(r"Raise it to ([\d,]+),", block.hint)[1].replace(",", ""))


# Each example writes every file that it reads, so they can share one repository.
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    listed=st.lists(entries, max_size=6),
    sections=st.lists(texts, min_size=1, max_size=5),
    directive=texts,
    budget=st.integers(1, 2500),
)
def test_a_cap_holds_for_any_input_in_any_order(
    repo, documents, listed, sections, directive, budget
):
    listed = [{"id": f"d{number}", **entry} for number, entry in enumerate(listed)]
    repo.guidance("g", new=directive)
    repo.write("MEMORY.md", "".join(f"## S{n}\n\n{text}\n\n" for n, text in enumerate(sections)))
    documents(*listed)
    candidates = list(repo.decisions("src/a.py", budget=10**6))
    try:
        rendering = repo.compile("src/a.py", budget=budget)
    except Blocked as block:
        budget = needed(block)
        rendering = repo.compile("src/a.py", budget=budget)
    assert rendering.tokens <= budget
    assert rendering.bundle["selected_guidance"] == ["g"]
    assert [decision.item.id for decision in rendering.briefing.decisions] == candidates
    documents(*reversed(listed))
    assert repo.compile("src/a.py", budget=budget).page == rendering.page


def test_a_cap_below_the_mandatory_items_names_them_and_a_cap_that_works(repo, documents):
    repo.guidance("large", new=prose(1500))
    documents(*({"id": f"d{n}", "text": prose(300)} for n in range(6)))
    with pytest.raises(Blocked, match=r"large \(1,5\d\d\)") as raised:
        repo.compile(budget=100)
    repo.compile(budget=needed(raised.value))


def test_the_default_trims_memory_but_no_guidance_or_document(repo, documents):
    repo.guidance("large", new=prose(DEFAULT_BUDGET))
    documents({"id": "d"})
    repo.write("MEMORY.md", "Remember this.")
    decisions = repo.decisions()
    assert decisions["guidance:large"].selected and decisions["project-document:d"].selected
    assert decisions["memory:MEMORY.md"].reason is Reason.OVER_BUDGET
    rendering = repo.compile()
    assert "Left out for length, though relevant: 1 item from `MEMORY.md`" in rendering.system_md
    assert "memory.global" in [fact["id"] for fact in rendering.bundle["facts"]]


def test_an_item_shrinks_before_it_goes(repo):
    repo.write("MEMORY.md", f"## Long\n\n{prose(2000)}\n\n## Short\n\nKept whole.\n")
    text = repo.compile(budget=600).system_md
    assert "## Long\n[left out for length; read MEMORY.md:1]" in text and "Kept whole." in text


@pytest.mark.parametrize(
    ("task", "whole"), [({}, "near"), ({"drops": ("near",)}, "far"), ({"pins": ("how",)}, "how")]
)
def test_room_goes_to_pins_then_authority_then_nearness(repo, documents, task, whole):
    documents(
        {"id": "far", "text": prose(700)},
        {"id": "how", "text": prose(700), "scope": ["src/a.py"], "type": "skill"},
        {"id": "near", "text": prose(700), "scope": ["src"]},
    )
    selected = repo.compile("src/a.py", budget=1400, **task).briefing.selected()
    assert [d.item.name for d in selected if d.content.startswith("word")] == [whole]


def test_the_warning_on_a_cut_item_costs_nothing(repo):
    repo.write("MEMORY.md", prose(2000))
    harm = {"item_id": "memory:MEMORY.md", "outcome": "harmful", "comment": prose(900)}
    repo.write(f"{LEARNING}/history/context-outcomes.jsonl", [harm])
    assert "did harm" in repo.compile().system_md
    assert "did harm" not in repo.compile(budget=500).system_md


def test_the_task_overrides_the_projects_budget(repo):
    repo.write(".agent-loop/recall.toml", "budget = 900\n")
    assert repo.compile().briefing.budget == 900
    assert repo.compile(budget=2000).briefing.budget == 2000


@pytest.mark.parametrize("text", ["8000", "8,000", "8_000", " 8K "])
def test_a_budget_is_read_as_people_type_it(text):
    assert parse_budget(text) == 8000


@pytest.mark.parametrize("text", ["0", "-5", "8.000", "8,00", "lots", ""])
def test_an_unclear_budget_is_an_error(text):
    with pytest.raises(InputError):
        parse_budget(text)


def test_one_long_file_leaves_room_for_the_others_and_ends_with_a_pointer(repo):
    def long_file(name):
        parts = (f"## {name} {n}\n\n" + f"Rule {n} of {name} is this. " * 30 for n in range(20))
        return "\n\n".join([*parts, "## Tiny\n\nAn aside."])

    for name in ("first", "second"):
        repo.write(f".claude/rules/{name}.md", long_file(name))
    repo.write(".agent-loop/recall.toml", "always_on = 100000\n")
    decisions = repo.decisions(budget=3000)
    for name in ("first", "second"):
        own = [
            d
            for item_id, d in decisions.items()
            if item_id.startswith(f"rule:.claude/rules/{name}")
        ]
        whole = [d.selected and d.short_form is None for d in own]
        assert whole[:2] == [True, True]
        assert own[whole.index(False)].short_form is not None
        assert not whole[-1]

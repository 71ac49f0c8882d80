import hashlib
import json

import pytest

from mapped_shop import TOTAL, method

PLAN, KEY = "out/verification-plan.json", "out/verification-key.json"
OWN = ("compile", "--task", "T", "--output-dir", "out")


def answers(repo):
    return {name: probe["accepted_answers"] for name, probe in repo.json(KEY)["probes"].items()}


def gates(repo):
    return [gate["kind"] for gate in repo.json(PLAN)["objective_gates"]]


@pytest.fixture
def python(repo):
    repo.write("tax.py", "def rate():\n    return 19\n")
    repo.write("base.py", "class Priced:\n    def total(self):\n        return 0\n")
    repo.write(
        "cart.py",
        "from base import Priced\nfrom tax import rate\n\n\n"
        "class Cart(Priced):\n    def total(self):\n        return rate()\n",
    )
    repo.write("pay.py", "from cart import Cart\n\n\ndef pay():\n    return Cart().total()\n")
    repo.write("test_cart.py", "from cart import Cart\n\n\ndef test_it():\n    Cart().total()\n")
    return repo


@pytest.fixture(params=["agent-map", "our own"])
def planned(request, repo):
    if request.param == "agent-map":
        request.getfixturevalue("mapped").context()
    else:
        assert request.getfixturevalue("python").run(*OWN, "--target", "Cart.total").status == 0
    return repo


def test_the_probes_of_an_agent_map(mapped):
    mapped.context()
    assert answers(mapped.repo) == {
        "probe:implemented-contract:001": [method("Priced::total")],
        "probe:incoming-call:001": [method("CartTest::testTotal")],
        "probe:incoming-call:002": [method("Checkout::pay")],
        "probe:source-location:001": ["src/Cart.php:4-6"],
        "probe:outgoing-call:001": [method("Tax::rate")],
    }
    assert "php_lint_changed_files" in gates(mapped.repo)


def test_the_probes_of_our_own_map(python):
    python.run(*OWN, "--target", "Cart.total")
    assert answers(python) == {
        "probe:override:001": ["method:base.py::Priced.total"],
        "probe:incoming-call:001": ["function:test_cart.py::test_it"],
        "probe:incoming-call:002": ["function:pay.py::pay"],
        "probe:source-location:001": ["cart.py:6-7"],
        "probe:outgoing-call:001": ["function:tax.py::rate"],
    }
    assert "php_lint_changed_files" not in gates(python)


def test_no_answer_is_in_a_plan_or_among_the_probes(planned):
    probes = planned.read("out/system.md").partition("## Repository-Knowledge Verification")[2]
    is_for_harness = planned.json("out/task.json")["flags"]["map_index"] is not None
    assert {name in probes for name in answers(planned)} == {is_for_harness}
    for [answer] in answers(planned).values():
        assert json.dumps(answer)[1:-1] not in planned.read(PLAN)
        assert answer not in probes + planned.read("out/validation-plan.md")
    files = (planned.root / "out").iterdir()
    assert [p.name for p in files if b"accepted_answers" in p.read_bytes()] == [KEY[4:]]


def test_the_key_and_meta_are_bound_to_the_plan(planned):
    digest = "sha256:" + hashlib.sha256((planned.root / PLAN).read_bytes()).hexdigest()
    assert planned.json(KEY)["plan_sha256"] == digest
    assert planned.json("out/meta.json")["verification_plan_sha256"] == digest
    planned.write(KEY, "{}")
    done = planned.run("verify", "T", "--output-dir", "out")
    assert done.status == 1
    assert "verification-key.json" in done.out + done.err


def test_a_recompile_without_a_target_leaves_no_plan_or_key(planned):
    assert planned.run(*OWN).status == 0
    assert list((planned.root / "out").glob("verification-*")) == []
    assert "verification_generator" not in planned.json("out/meta.json")
    assert "Verification Contract" not in planned.read("out/validation-plan.md")


def test_a_review_prompt_does_not_carry_the_key(planned):
    for kind in ("code", "blindspots"):
        planned.run("review", kind, "T", "--output-dir", "out")
    reviews = [path.read_text("utf-8") for path in (planned.root / "out/reviews").iterdir()]
    assert reviews
    assert not any("accepted_answers" in text for text in reviews)


def test_two_targets_have_no_plan(mapped):
    mapped.context()
    mapped.facts("--target", "Cart::total", "--target", "Tax::rate")
    assert list((mapped.repo.root / "out").glob("verification-*")) == []


def test_only_what_the_map_is_sure_of_is_asked(mapped):
    mapped.add("src/Guess.php", "run", status="structural_only")
    mapped.relate("Guess::run", "calls", "Cart::clear")
    mapped.relate("Tax::rate", "calls", "Cart::clear", resolution="multiple_targets")
    mapped.relate("Cart::clear", "calls", "Cart::clear")
    mapped.context("Cart::clear")
    assert list(answers(mapped.repo)) == ["probe:source-location:001"]
    mapped.context("Guess::run")
    assert mapped.repo.json(PLAN)["knowledge_probes"] == []


def test_a_stale_file_gives_no_probe(mapped):
    mapped.repo.write("src/Checkout.php", "changed")
    mapped.context("Cart::total", "--edit-focus", "return")
    assert len(answers(mapped.repo)) == 4
    assert [method("Checkout::pay")] not in answers(mapped.repo).values()


def test_probes_past_five_are_listed_as_omitted(mapped):
    mapped.relate("Cart::clear", "calls", "Cart::total")
    mapped.context()
    plan = mapped.repo.json(PLAN)
    assert (plan["target"], len(plan["knowledge_probes"])) == (TOTAL, 5)
    assert [each["kind"] for each in plan["omitted_probe_candidates"]] == ["outgoing_call"]


def test_constraints_are_checks_and_validation_commands_are_gates(mapped):
    mapped.repo.constraint("money")
    mapped.repo.write("b.json", {"id": "T", "validation": ["make z", "make a"]})
    mapped.context("Cart::total", "--task-brief", "b.json")
    plan = mapped.repo.json(PLAN)
    [check] = [each for each in plan["checklist"] if each["id"].startswith("check:constraint:")]
    assert check["provenance"]["validation_commands"] == ["make money"]
    commands = [gate["provenance"]["command"] for gate in plan["objective_gates"][-2:]]
    assert commands == [
        "make a",
        "make z",
    ]


def test_a_change_elsewhere_leaves_our_own_plan_as_it_was(python):
    python.run(*OWN, "--target", "Cart.total")
    before = python.read(PLAN)
    python.write("other.py", "def other():\n    pass\n")
    python.run(*OWN, "--target", "Cart.total")
    assert python.read(PLAN) == before
    python.write("tax.py", "def rate():\n    return 7\n")
    python.run(*OWN, "--target", "Cart.total")
    assert python.json(PLAN)["map_digest"] != json.loads(before)["map_digest"]

import pytest

from mapped_shop import TOTAL, method

HASHED = ("system.md", "recall.bundle.json", "verification-plan.json", "verification-key.json")


def roles(context):
    return {piece["path"]: piece["roles"] for piece in context["slices"]}


def test_each_task_file_is_indexed_missing_or_stale(mapped):
    mapped.repo.write("lib/Tax.php", "changed")
    (mapped.repo.root / "src/Priced.php").unlink()
    files = ("src/Checkout.php", "src/New.php", "lib/Tax.php", "src/Priced.php")
    facts = mapped.facts(*(f"--file={name}" for name in files))
    assert [each["id"] for each in facts["map.file.src/Checkout.php"]["relations"]] == ["rel.2"]
    assert facts["map.missing.src/New.php"]["status"] == "missing"
    assert facts["map.stale.lib/Tax.php"]["reason"] == "hash"
    assert facts["map.stale.src/Priced.php"]["reason"] == "missing"
    assert "map.architecture.discovery" not in facts
    briefing = mapped.repo.read("out/system.md")
    assert "`src/New.php` is not in the map" in briefing
    assert "Checkout-pay" not in briefing, "our own code source is off"


def test_a_target_has_its_roles_and_only_four_widen_the_scope(mapped):
    mapped.add("src/Money.php", "add")
    mapped.relate("Cart::total", "references_type", "Money")
    mapped.repo.guidance("for-lib", scope=["lib"])
    mapped.repo.guidance("for-tests", scope=["tests"])
    assert roles(mapped.context()) == {
        "lib/Tax.php": ["dependency"],
        "src/Cart.php": ["primary"],
        "src/Checkout.php": ["change_candidate"],
        "src/Money.php": ["type_definition"],
        "src/Priced.php": ["contract"],
        "tests/CartTest.php": ["verification"],
    }
    assert mapped.repo.json("out/meta.json")["selected_guidance"] == ["for-tests"]
    briefing = mapped.repo.read("out/system.md")
    assert "Checkout-pay" in briefing
    assert "Cart-clear" not in briefing
    assert "Money-add" not in briefing


def test_callers_past_the_limit_are_omitted_and_doubt_is_a_blind_spot(mapped):
    for number in range(11):
        mapped.add(f"web/Page{number:02}.php", "show")
        mapped.relate(f"Page{number:02}::show", "calls", "Priced::total")
    mapped.relate("Cart::total", "calls", resolution="dynamic")
    mapped.index["diagnostics"] = [{"id": "d", "message": "Types differ", "symbol_id": TOTAL}]
    context = mapped.context()
    omitted = [each["symbol_id"] for each in context["omitted"]]
    assert omitted == [method("Page09::show"), method("Page10::show")]
    assert [spot["kind"] for spot in context["blind_spots"]] == ["dynamic_call", "map_conflict"]
    checks = [c["id"].split(":")[1] for c in mapped.repo.json(f"out/{HASHED[2]}")["checklist"]]
    assert list(map(checks.count, ("caller", "omitted-context", "blind-spot"))) == [
        10,
        2,
        2,
    ]


def test_without_a_calling_test_those_named_like_the_file_stand_in(mapped):
    mapped.add("tests/TaxTest.php", "testA", "testB", "testC", "testD")
    mapped.index["relations"] = []
    tests = [p["line_start"] for p in mapped.context("Tax::rate")["slices"] if "Test" in p["path"]]
    assert tests == [4, 7, 10]


def test_focus_keeps_only_the_target(mapped):
    assert roles(mapped.context("Cart::total", "--edit-focus", "return")) == {
        "src/Cart.php": ["primary"]
    }


def test_a_function_is_a_target(mapped):
    symbol = mapped.add("src/round.php", "half")
    symbol |= {"kind": "function", "methods": [], "line_start": 4, "line_end": 6}
    assert mapped.context("round")["target"]["symbol_id"] == r"function:Shop\round"


@pytest.mark.parametrize("typed", [r"Shop\Cart::total", r"\Shop\Cart::total", "Cart::total()"])
def test_spellings_of_a_target(mapped, typed):
    assert mapped.context(typed)["target"]["symbol_id"] == TOTAL


def test_a_target_that_is_unknown_ambiguous_or_in_conflict_is_refused(mapped):
    mapped.add("old/Tax.php", "rate")["fqn"] = r"Old\Tax"
    mapped.add("src/Odd.php", "run", status="conflict")
    assert "Did you mean Cart::total?" in mapped.refusal("--target", "Crat::totl")
    assert r"Shop\Cart::clear (src/Cart.php)" in mapped.refusal("--target", "Cart::absent")
    assert r"Old\Tax::rate (old/Tax.php)" in mapped.refusal("--target", "Tax::rate")
    assert "in conflict" in mapped.refusal("--target", "Odd::run")


def test_a_task_without_files_gets_the_architecture(mapped):
    mapped.relate("Checkout::pay", "calls", "Tax::rate")
    mapped.relate("Checkout::pay", "instantiates", "Cart")
    found = mapped.facts()["map.architecture.discovery"]

    def ranking(name):
        return [(hub["node"]["name"].removeprefix("Shop\\"), hub["score"]) for hub in found[name]]

    assert ranking("entrypoint_candidates") == [("Checkout::pay", 2), ("CartTest::testTotal", 1)]
    assert ranking("call_hubs") == [("Cart::total", 2), ("Tax::rate", 2)]
    assert ranking("orchestrators")[0] == ("Checkout::pay", 2)
    assert ranking("type_hubs") == [("Cart", 1)]
    assert "Called most" in mapped.repo.read("out/system.md")
    mapped.repo.write("lib/Tax.php", "changed")
    found = mapped.facts()["map.architecture.discovery"]
    assert (found["status"], found["stale_files"]) == ("stale", {"lib/Tax.php": "hash"})


def test_secrets_in_the_code_and_in_the_map_are_masked(mapped):
    key = "gh" + "p_" + "a1B2c3D4e5" * 4
    mapped.add("src/Vault.php", key)
    mapped.relate(f"Vault::{key}", "calls", "Cart::total")
    mapped.index["diagnostics"] = [{"message": f"saw {key}", "symbol_id": TOTAL}]
    mapped.context("Cart::total", "--file", "src/Vault.php")
    assert [p.name for p in (mapped.repo.root / "out").iterdir() if key in p.read_text()] == []


def test_a_compile_verifies_and_repeats(mapped):
    repo = mapped.repo
    mapped.context("Cart::total", "--map-root", ".", "--file", "lib/Tax.php")
    assert "system.md renders again" in repo.run("verify", "T", "--output-dir", "out").out
    again = repo.run("compile", "--from", "../out/task.json", "--output-dir", "../again", cwd="src")
    assert again.status == 0
    assert [name for name in HASHED if repo.read(f"out/{name}") != repo.read(f"again/{name}")] == []
    repo.write("src/Checkout.php", "changed")
    repo.write("map.json", "{}")
    report = repo.run("verify", "T", "--output-dir", "out").out
    assert "src/Checkout.php" in report
    assert "map.json" in report


def test_a_budget_trims_the_briefing_and_leaves_the_facts_whole(mapped):
    whole = mapped.context()
    assert mapped.context("Cart::total", "--budget", "500") == whole
    assert "Tax-rate" not in mapped.repo.read("out/system.md")

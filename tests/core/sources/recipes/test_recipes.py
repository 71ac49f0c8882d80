import pytest

from recall.api.recipes import bundled_only, example_choice
from recall.model.errors import InputError
from recall.model.task import RecipeChoice
from recall.sources.recipes.catalogue import catalogue
from support import Repo

# id: level, purpose, arguments, and the words that the shared format fixes.
BUNDLED = {
    "adversarial-review": (2, "review", "minimum_failure_modes:integer", ""),
    "breaking-change-review": (2, "review", "", ""),
    "clarify-missing-inputs": (
        *(2, "start", "maximum_questions:integer"),
        "MISSING UNKNOWN CONTRADICTED HUMAN_DECISION_REQUIRED",
    ),
    "continue-until-done": (1, "recover", "done_condition:string", ""),
    "coverage-mutation": (
        *(2, "review"),
        *("minimum_percentage_points:integer mutation_command:string", ""),
    ),
    "deletion-first": (2, "simplify", "", ""),
    "discovery-first": (2, "start", "", "NO_CHANGE"),
    "evidence-report": (1, "report", "", ""),
    "execute-plan-with-blind-spot-check": (1, "execute", "", ""),
    "execution-dispatch": (2, "handoff", "", "NOT_READY_TO_DELEGATE"),
    "missingness-audit": (2, "review", "", ""),
    "multi-pass-correctness-simplify": (2, "execute", "", ""),
    "plan-as-draft": (2, "plan", "", "KEEP STRENGTHEN ADD REJECT_OR_OUT_OF_SCOPE PLAN_SUFFICIENT"),
    "plan-horizon": (2, "plan", "horizon:string", ""),
    "production-ready-handoff": (2, "handoff", "", "NOT_READY_TO_DELEGATE WORK_PACKAGE_REQUIRED"),
    "refine-l1-contract": (2, "plan", "", ""),
    "regression-hunt": (2, "review", "minimum_findings:integer", ""),
    "reject-and-restart": (2, "recover", "", ""),
    "reproduce-before-fix": (2, "start", "", ""),
    "retry-stop": (
        *(1, "recover", "maximum_failures:integer"),
        "PRE_EXISTING INTRODUCED UNKNOWN_ORIGIN",
    ),
    "test-driven-development": (2, "execute", "", "RED GREEN REFACTOR NOT_APPLICABLE"),
    "todo-card-handoff": (2, "handoff", "", ""),
}
PARTS = ("Goal", "Context", "Constraints", "Verification", "Done When")


def manifest(repo, *prompts, name="own.json"):
    prompts = [{"id": "own", "level": 1, "template": "Do it.", **each} for each in prompts]
    path = repo.write(name, {"schema_version": "1.0", "prompts": prompts})
    return {"recipe_manifests": (str(path),)}


def choose(repo, name, request=None, **arguments):
    return repo.compile(recipes=(RecipeChoice(name, arguments),), request=request)


def test_the_catalogue_is_complete():
    assert list(catalogue({})) == sorted(BUNDLED)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_recipe_keeps_its_contract(name):
    recipe, (level, purpose, arguments, words) = catalogue({})[name], BUNDLED[name]
    assert (recipe.level, recipe.purpose) == (level, purpose)
    assert [f"{a.name}:{a.type}" for a in recipe.arguments] == arguments.split()
    assert all(a.minimum == 1 for a in recipe.arguments if a.type == "integer")
    examples = {argument.name: argument.examples[0] for argument in recipe.arguments}
    text = recipe.render(examples)
    assert recipe.problems(examples) == {} and "{{" not in text
    assert all(word in text for word in ("BLOCKED", *words.split(), *PARTS * (level == 2)))


def test_each_level_has_its_own_section(repo):
    recipes = (RecipeChoice("evidence-report"), RecipeChoice("deletion-first"))
    text = repo.compile(recipes=recipes).system_md
    marks = ("## L2 Op", "### deletion-first (L2)", "## L1 Op", "### evidence-report (L1)")
    assert sorted(marks, key=text.index) == list(marks)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("retry-stop", {}, "is missing"),
        ("retry-stop", {"maximum_failures": "many"}, "whole number"),
        ("retry-stop", {"maximum_failures": True}, "whole number"),
        ("retry-stop", {"maximum_failures": 0}, "at least 1"),
        ("retry-stop", {"maximum_failure": 1}, "Did you mean maximum_failures"),
        ("plan-horizon", {"horizon": " "}, "is missing"),
        ("retry-stpo", {}, "Did you mean retry-stop"),
    ],
)
def test_a_bad_request_is_an_error(repo, name, arguments, message):
    with pytest.raises(InputError, match=message):
        choose(repo, name, **arguments)


def test_a_recipe_is_chosen_once(repo):
    with pytest.raises(InputError, match="chosen twice"):
        repo.compile(recipes=(RecipeChoice("deletion-first"),) * 2)


def test_substitution_is_one_pass(repo):
    request = manifest(repo, {"template": "{{a}} {{b}} {{c}}"})
    assert "{{b}} true 3" in choose(repo, "own", request, a="{{b}}", b=True, c=3).system_md


def test_a_manifest_replaces_a_bundled_recipe_and_keeps_its_types(repo):
    request = manifest(repo, {"id": "retry-stop", "template": "Stop at {{maximum_failures}}."})
    assert "Stop at 2." in choose(repo, "retry-stop", request, maximum_failures=2).system_md
    with pytest.raises(InputError, match="whole number"):
        choose(repo, "retry-stop", request, maximum_failures="many")


@pytest.mark.parametrize(
    ("prompts", "message"),
    [
        ([{"template": "{{ a }}"}], "only around a name"),
        ([{"level": 3}], "at most 2"),
        ([{"id": "Own"}], "must start with a-z"),
        ([{}, {}], "is also in"),
    ],
)
def test_a_bad_manifest_is_an_error_even_if_unused(repo, prompts, message):
    with pytest.raises(InputError, match=message):
        repo.compile(request=manifest(repo, *prompts))


@pytest.mark.parametrize("folder", ["repo", "elsewhere"])
def test_metadata_beside_a_manifest_is_enforced(repo, tmp_path, folder):
    place = Repo(tmp_path / folder)
    request = manifest(place, {"template": "{{n}}"})
    for argument, message in (("n", "at most 5"), ("m", "differ from the manifest")):
        entry = {"id": "own", "arguments": [{"name": argument, "type": "integer", "maximum": 5}]}
        place.write("own.metadata.json", {"schema_version": "1.0", "recipes": [entry]})
        with pytest.raises(InputError, match=message):
            choose(repo, "own", request, n=6)


@pytest.mark.parametrize("recipe", bundled_only().values(), ids=lambda recipe: recipe.id)
def test_a_recipe_that_is_carried_out_asks_for_no_prompt_unless_that_is_its_work(repo, recipe):
    text = repo.compile(recipes=(example_choice(recipe),), carry_out=True).system_md
    assert "Do not carry out" not in text and f"### {recipe.id} (L1)" in text
    gives_a_prompt = ("execution-dispatch", "production-ready-handoff", "refine-l1-contract")
    assert ("Write a prompt" in text) == (recipe.id in gives_a_prompt)


def test_carrying_out_is_asked_for_and_is_repeated(repo):
    flags = ("--task", "T", "--operating-prompt", "deletion-first")
    assert "Do not carry out" in repo.run("brief", "Do it", *flags).out
    text = repo.run("brief", "Do it", *flags, "--carry-out").out
    assert "Work in a way that reaches" in text
    repo.run("compile", "--from", ".agent-loop/recall/T/task.json")
    assert repo.read(".agent-loop/recall/T/system.md") == text

import pytest

from support import Repo

WORKSPACE = {
    "package.json": {"workspaces": ["apps/*"], "scripts": {"test": "turbo test", "lint": "xo"}},
    "apps/a/package.json": {"scripts": {"test": "jest"}},
    "apps/b/package.json": {},
}


@pytest.mark.parametrize(
    "body",
    [
        "eslint . --fix",
        "prettier -w .",
        "biome check --write",
        "jest -u",
        "vitest --watch",
        "ruff format && ruff check",
        "black .",
        "cargo fmt",
        "pre-commit run --all-files",
        "eslint . && git push",
        "eslint . && ./deploy.sh",
        "eslint . && npm run other",
        "run-s oth*",
        "npm run plain -- --fix",
        "concurrently 'eslint --fix' tsc",
        "cat list | xargs sed -i s/a/b/",
        "(cd . && prettier --write .)",
    ],
)
def test_a_command_that_rewrites_waits_or_ships_is_never_named(commands, body):
    scripts = {"lint": body, "other": "prettier --write .", "plain": "eslint ."}
    assert commands({"package.json": {"scripts": scripts}}) == []


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "lint: tidy\n\truff check\ntidy:\n\truff format\n"},
        {"Makefile": "FLAGS := --fix\nlint:\n\truff check $(FLAGS)\n"},
        {"Makefile": "lint:\n\t$(MAKE) -C a all\n", "a/Makefile": "all:\n\tblack .\n"},
        {"Makefile": "lint:\n\truff check\n", "pyproject.toml": "[tool.ruff]\nfix = true\n"},
        {"justfile": "import 'gone.just'\nlint: format\n  ruff check\n"},
        {"package.json": {"scripts": {"prelint": "prettier --write .", "lint": "eslint ."}}},
        {"pyproject.toml": '[tool.poe.tasks]\na = "black ."\nlint = ["a", {cmd = "flake8"}]'},
        {"noxfile.py": '@nox.session\ndef lint(s):\n a = ["--fix"]\n s.run("ruff", "check", *a)'},
        {
            "package.json": {"workspaces": ["a"], "scripts": {"lint": "turbo run lint"}},
            "a/package.json": {"scripts": {"lint": "eslint --fix"}},
        },
    ],
)
def test_a_rewrite_is_found_however_it_is_reached(commands, files):
    assert commands(files) == []


def test_the_checking_variant_stands_in(commands):
    scripts = {"lint": "eslint --fix", "lint:check": "eslint", "format": "prettier --check ."}
    assert commands({"package.json": {"scripts": scripts}}) == [
        "npm run lint:check",
        "npm run format",
    ]


def test_the_usual_name_beats_its_variants(commands):
    scripts = {"test:e2e": "jest", "test:ci": "jest", "test": "jest", "build": "tsc"}
    assert commands({"package.json": {"scripts": scripts}}) == ["npm run test"]


def test_a_package_borrows_only_the_commands_that_reach_it(commands):
    assert commands(WORKSPACE, "apps/b/x.ts") == ["npm run lint"]
    assert commands({"tools/package.json": {}}, "tools/x.ts") == []


def test_a_file_gets_no_commands_of_another_language(commands):
    assert commands(WORKSPACE, "scripts/a.py") == []


def test_scripts_that_call_each_other_come_to_an_end(commands):
    assert commands({"Makefile": "include Makefile\ntest: a\n\tpytest\na: test\n"}) == ["make test"]


def test_an_ignored_manifest_is_no_evidence(commands):
    assert commands({".gitignore": "Makefile\n", "Makefile": "test:\n\tpytest\n"}) == []


def test_other_packages_are_excluded_unread_until_pinned(repo, plan):
    plan(WORKSPACE)
    briefing = repo.compile("apps/b/x.ts").briefing
    decisions = {d.item.id: d.selected for d in briefing.decisions}
    assert decisions == {"commands:apps/b": True, "commands:apps/a": False, "commands:root": False}
    pinned = repo.decisions("apps/b/x.ts", pins=("apps/a",))["commands:apps/a"]
    assert pinned.selected
    assert "npm run test" in pinned.content


def test_candidates_are_kept_apart_from_required_validation_and_can_be_dropped(repo):
    repo.write("Makefile", "test:\n\tpytest\n")
    rendering = repo.compile(validation=("make smoke",))
    required, _, candidates = rendering.validation_plan.partition("## Candidate Commands")
    assert ("make test" in required, "make test" in candidates) == (False, True)
    assert "make test" in rendering.system_md.partition("## Declared Commands")[2]
    dropped = repo.compile(drops=("commands:root",))
    assert "make test" not in dropped.system_md + dropped.validation_plan


def test_a_repository_with_no_manifest_says_unknown_in_the_plan_only(repo):
    rendering = repo.compile("a.py")
    assert "UNKNOWN" in rendering.validation_plan
    assert "Declared Commands" not in rendering.system_md


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", "{,}"),
        ("composer.json", "[]"),
        ("pyproject.toml", "[tool"),
        ("Cargo.toml", b"\xff\xfe\x00"),
        ("noxfile.py", "def ("),
        ("go.mod", ""),
        ("pom.xml", "<project>"),
        (".github/workflows/ci.yml", "on: push\nrun: [\n"),
        (".gitlab-ci.yml", "[" * 5000),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_manifest_is_one_diagnostic(repo, commands, name, content):
    assert commands({name: content, "Makefile": "test:\n\t./run\n"}) == ["make test"]
    (diagnostic,) = repo.compile().briefing.diagnostics
    assert (diagnostic.code, diagnostic.location.file) == ("bad_manifest", name)


def test_values_of_the_wrong_type_are_passed_over(commands):
    files = {
        "package.json": {"scripts": {"test": 1}, "workspaces": 2, "packageManager": []},
        "composer.json": {"scripts": [], "require": 1},
        "pyproject.toml": "[tool]\ntox = {env = 1}\nhatch = {envs = 1}\npoe.tasks.a = 1",
        ".github/workflows/ci.yml": "on: push\njobs: {a: {steps: [1, {run: [2]}]}, b: 3}\n",
    }
    assert commands(files) == []


def test_a_linked_manifest_outside_the_repository_is_not_read(repo, tmp_path, commands):
    (tmp_path / "Makefile").write_text("test:\n\tpytest\n")
    (repo.root / "Makefile").symlink_to(tmp_path / "Makefile")
    assert commands({"GNUmakefile.in": ""}) == []


def test_the_fleet_sample_gives_each_package_its_own(tmp_path):
    fleet = Repo.sample("fleet", tmp_path)
    decisions = fleet.decisions("services/dispatch/main.go", "apps/web/lib/dispatch.ts")
    assert decisions["commands:services/dispatch"].item.commands == ("make test-go", "make lint-go")
    assert decisions["commands:apps/web"].item.commands == ("pnpm run typecheck",)

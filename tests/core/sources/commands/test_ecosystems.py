import pytest

POM = "<project>\n{}\n</project>\n"


def workflow(steps, on="pull_request"):
    return {".github/workflows/ci.yml": f"on: {on}\njobs:\n  main:\n    steps:\n{steps}"}


def test_a_line_has_role_command_folder_and_source(plan):
    files = {"Makefile": "TOOL = pytest\n\ntest:\n\t$(TOOL)\n"}
    assert plan(files, "a.py") == [
        "test: `make test` in the root (Makefile:3)",
        "lint, types: UNKNOWN",
    ]


def test_an_installed_or_configured_tool_is_no_command(plan):
    files = {
        "pyproject.toml": '[dependency-groups]\ndev = ["pytest"]\n[tool.ruff]\nsrc = []\n',
        "package.json": {
            "devDependencies": {"jest": "1"},
            "scripts": {"test": 'echo "Error: no test specified" && exit 1'},
        },
    }
    assert plan(files) == ["test, lint, types: UNKNOWN"]


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({}, "npm"),
        ({"yarn.lock": ""}, "yarn"),
        ({"bun.lock": ""}, "bun"),
        ({"pnpm-lock.yaml": ""}, "pnpm"),
        ({"yarn.lock": "", "package.json": {"packageManager": "pnpm@9.1.0"}}, "pnpm"),
    ],
)
def test_a_member_uses_the_package_manager_of_its_workspace(commands, more, expected):
    files = {"package.json": {}, "a/package.json": {"scripts": {"test": "jest"}}, **more}
    assert commands(files, "a/x.ts") == [f"{expected} run test"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": '[tool.poe.tasks]\ntest = "pytest"', "uv.lock": ""}, "uv run poe test"),
        ({"pyproject.toml": '[tool.poe.tasks.check]\nsequence = [{cmd = "mypy"}]'}, "poe check"),
        ({"pyproject.toml": '[tool.pdm.scripts]\nlint.cmd = ["ruff", "check"]'}, "pdm run lint"),
        ({"pyproject.toml": '[tool.taskipy.tasks]\ntest = "pytest"'}, "task test"),
        ({"pyproject.toml": '[tool.hatch.envs.a.scripts]\ncheck = "mypy"'}, "hatch run a:check"),
        ({"hatch.toml": '[envs.default.scripts]\ntest = ["pytest"]'}, "hatch run test"),
        ({"pixi.toml": '[feature.dev.tasks]\ntest = {cmd = "pytest"}'}, "pixi run test"),
        ({"tox.ini": "[testenv]\ncommands =\n  pytest {posargs}\n"}, "tox -e py"),
        ({"tox.ini": "[testenv:style]\ncommands = flake8\n"}, "tox -e style"),
        ({"tox.ini": "[testenv]\ncommands =\n  lint: flake8\n"}, "tox -e lint"),
        ({"tox.toml": '[env.typing]\ncommands = [["mypy"]]'}, "tox -e typing"),
        (
            {"pyproject.toml": 'tool.tox.legacy_tox_ini = """\n [testenv]\n commands=pytest"""'},
            "tox -e py",
        ),
        ({"noxfile.py": '@nox.session(name="tests")\ndef t(s):\n s.run("pytest")'}, "nox -s tests"),
        ({"justfile": "test *args:\n  pytest {{args}}\nlint file:\n  ruff check"}, "just test"),
        ({"justfile": "import 'a.just'\n", "a.just": "lint:\n  ruff check\n"}, "just lint"),
        ({"Makefile": "include mk/*.mk\n", "mk/a.mk": "test: ; ./run\n"}, "make test"),
        ({"composer.json": {"scripts": {"ci": ["@a"], "a": "@php bin/phpunit"}}}, "composer ci"),
    ],
)
def test_task_runners(commands, files, expected):
    assert commands(files) == [expected]


def test_cargo_has_clippy_only_where_it_is_set_up(commands):
    files = {"Cargo.toml": "[workspace]\n", "a/Cargo.toml": "[package]\n[lints.clippy]\nall = 1\n"}
    assert commands(files) == ["cargo test --workspace", "cargo check --workspace"]
    assert commands({}, "a/src/lib.rs") == ["cargo test", "cargo clippy", "cargo check"]


def test_go(plan):
    assert plan({"api/go.mod": "// A.\nmodule a\n"}, "api/x.go") == [
        "test: `go test ./...` in `api` (standard for api/go.mod:2)",
        "lint, types: `go vet ./...` in `api` (standard for api/go.mod:2)",
    ]


def test_a_maven_module_is_built_from_the_top_with_the_wrapper(commands):
    module = POM.format("<parent></parent><!-- <a>maven-pmd-plugin</a> -->")
    files = {"pom.xml": POM.format(""), "mvnw": "", "core/pom.xml": module}
    assert commands(files, "core/A.java") == [
        "./mvnw -pl core -am test",
        "./mvnw -pl core -am test-compile",
    ]


def test_gradle_tasks_follow_from_its_plugins(commands):
    build = 'plugins {\n  java\n  checkstyle\n  id("x.spotless") version "1" apply false\n}\n'
    files = {"settings.gradle": "", "gradlew": "", "app/build.gradle.kts": build}
    tasks = ("test", "checkstyleMain", "testClasses")
    assert commands(files, "app/A.java") == [f"./gradlew -p app {task}" for task in tasks]


def test_ci_fills_a_role_that_no_manifest_does(plan):
    steps = (
        "    - run: pip install pytest mypy\n"
        "    - run: pytest ${{ matrix.flags }}\n"
        "    - run: pytest tests/test_one.py\n"
        "    - working-directory: api\n"
        "      run: |\n"
        "        echo start\n"
        "        mypy src\n"
    )
    assert plan(workflow(steps), "api/a.py") == [
        "types: `mypy src` in `api` (.github/workflows/ci.yml:11)",
        "test, lint: UNKNOWN",
    ]


@pytest.mark.parametrize("on", ["schedule", "{pull_request: {paths: ['web/**']}}"])
def test_a_workflow_that_the_change_would_not_start_is_no_evidence(commands, on):
    assert commands(workflow("    - run: pytest\n", on), "a.py") == []


def test_gitlab_ci(commands):
    text = ".base: &base\n  - pytest\nunit:\n  script: *base\nx:\n  script: !reference [a, b]\n"
    assert commands({".gitlab-ci.yml": text}, "a.py") == ["pytest"]

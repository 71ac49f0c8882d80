import shlex
import subprocess
import sys

import pytest

from recall.project.reader import Reader
from recall.sources.commands.catalogue import CommandCatalogue
from recall.sources.commands.single_tests import NamedTest, single_test_command

PYTHON = NamedTest("tests/test_fees.py", ("TestFees",), "test_cap", 4, is_method=True)
SCRIPT = NamedTest("web/src/fees.test.ts", ("describe 'fees'",), "caps (a) fee", 3)
JAVA = NamedTest("api/src/test/java/FeesTest.java", ("FeesTest",), "caps", 9, is_method=True)
NODE_ID = "tests/test_fees.py::TestFees::test_cap"
TITLE = r"src/fees.test.ts -t 'caps \(a\) fee'"
POM = "<project><parent></parent></project>"


def scripts(**bodies):
    return {"web/package.json": {"scripts": bodies}}


@pytest.fixture
def command_for(repo):
    def find(test, files):
        for name, content in {test.path: "", **files}.items():
            repo.write(name, content)
        found = single_test_command(CommandCatalogue(Reader(repo.project)), test)
        return found and (found.command, found.folder)

    return find


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({"Makefile": "test:\n\tpytest -q tests\n"}, "pytest"),
        ({"Makefile": "test: u\nu:\n\tuv run coverage run -m pytest\n"}, "uv run pytest"),
        ({"pyproject.toml": "[tool.pytest.ini_options]\n", "poetry.lock": ""}, "poetry run pytest"),
        ({"tox.ini": "[testenv]\ncommands = pytest {posargs}\n"}, "pytest"),
        ({"setup.cfg": "[tool:pytest]\n"}, "pytest"),
    ],
)
def test_pytest_runs_in_the_environment_of_the_project(command_for, files, start):
    assert command_for(PYTHON, files) == (f"{start} {NODE_ID}", "")


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (scripts(test="NODE_ENV=test jest --ci"), f"npm run test -- --runTestsByPath {TITLE}"),
        (scripts(test="vitest run") | {"pnpm-lock.yaml": ""}, f"pnpm run test --run {TITLE}"),
        (scripts(test="jest --coverage"), f"npx jest --runTestsByPath {TITLE}"),
        (scripts(test="tsc && jest") | {"yarn.lock": ""}, f"yarn jest --runTestsByPath {TITLE}"),
        (scripts(test="mocha 'src/**'"), "npx mocha src/fees.test.ts -f 'caps (a) fee'"),
        ({"web/vitest.config.ts": "", "jest.config.js": ""}, f"npx vitest --run {TITLE}"),
    ],
)
def test_a_script_is_used_only_if_it_would_run_nothing_else(command_for, files, command):
    assert command_for(SCRIPT, files) == (command, "web")


def test_a_title_that_is_made_at_run_time_gives_its_whole_file(command_for):
    test = SCRIPT._replace(name="caps ${amount}")
    assert command_for(test, scripts(test="vitest"))[0].endswith("--run src/fees.test.ts")


@pytest.mark.parametrize(
    ("test", "files", "expected"),
    [
        (
            NamedTest("svc/fees/fees_test.go", (), "TestCap", 1),
            {"svc/go.mod": "module svc"},
            ("go test ./fees -run '^TestCap$'", "svc"),
        ),
        (
            NamedTest("fees_test.go", (), "TestCap", 1, is_method=True),
            {"go.mod": "module svc"},
            ("go test . -run '/Cap$'", ""),
        ),
        (
            NamedTest("fees/src/lib.rs", ("tests",), "caps", 1),
            {"Cargo.toml": "[workspace]", "fees/Cargo.toml": "[package]"},
            ("cargo test caps", "fees"),
        ),
        (
            JAVA,
            {"pom.xml": POM, "api/pom.xml": POM},
            (
                "mvn -pl api -am test '-Dtest=FeesTest#caps' "
                "-Dsurefire.failIfNoSpecifiedTests=false",
                "",
            ),
        ),
        (
            JAVA,
            {"api/build.gradle": "plugins { id 'java' }", "api/gradlew": ""},
            ("./gradlew test --tests '*FeesTest.caps'", "api"),
        ),
        (
            PYTHON,
            {"Makefile": "test:\n\tpython manage.py test\n"},
            ("python manage.py test tests.test_fees.TestFees.test_cap", ""),
        ),
        (
            NamedTest("spec/fees_spec.rb", (), "caps", 7),
            {".rspec": ""},
            ("bundle exec rspec spec/fees_spec.rb:7", ""),
        ),
    ],
)
def test_other_runners(command_for, test, files, expected):
    assert command_for(test, files) == expected


@pytest.mark.parametrize(
    "files", [{}, {"pyproject.toml": "[project]\n"}, {"Makefile": "test:\n\t./run-tests\n"}]
)
def test_no_command_without_a_declared_runner(command_for, files):
    assert command_for(PYTHON, files) is None


def test_a_title_stays_one_argument(command_for):
    test = SCRIPT._replace(name="it's `x`; touch y")
    command, _ = command_for(test, scripts(test="mocha src"))
    assert shlex.split(command)[-2:] == ["-f", test.name]


@pytest.mark.parametrize("runner", ["pytest", "python -m unittest"])
def test_the_command_runs_that_test_alone(repo, command_for, runner):
    source = (
        "import unittest\nclass TestFees(unittest.TestCase):\n"
        "    def test_other(self): assert False\n    def test_cap(self): open('ran', 'w').close()\n"
    )
    command, _ = command_for(PYTHON, {PYTHON.path: source, "Makefile": f"test:\n\t{runner}\n"})
    words = shlex.split(command.removeprefix("python -m "))
    subprocess.run([sys.executable, "-m", *words], cwd=repo.root, check=True, capture_output=True)
    assert (repo.root / "ran").exists()

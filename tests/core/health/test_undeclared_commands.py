import pytest

from recall.health.doctor.undeclared_commands import check
from recall.health.finding import Severity
from recall.health.inventory import read_inventory
from recall.model.task import Request
from recall.project.reader import Reader

MANIFESTS = {
    "Makefile": ".PHONY: nothing\ntests:\n\tpytest\ndb-%:\n\t./db $*\n",
    "justfile": "alias t := tests\nmod web\ntests:\n  pytest\n",
    "package.json": {"scripts": {"tests": "jest"}},
    "apps/a/package.json": {"scripts": {"lint:a": "eslint"}},
    "composer.json": {"scripts": {"phpunit": "phpunit"}},
    "tool.c": "",
}


def findings(repo, text, files=MANIFESTS):
    for name, content in {**files, "AGENTS.md": text}.items():
        repo.write(name, content)
    return list(check(read_inventory(Reader(repo.project), Request())))


@pytest.mark.parametrize(
    "command",
    [
        "make gone",
        "make -j 4 tests gone V=1",
        "CI=1 just gone",
        "npm run gone",
        "npm test",
        "pnpm lint",
        "pnpm --filter a run gone",
        "cd apps/a && yarn db:seed",
        "bun run build",
        "composer test",
        "composer run-script gone",
    ],
)
def test_a_script_that_is_gone_is_found_in_spans_and_fences(repo, command):
    found = findings(repo, f"# Rules\n\nRun `{command}`.\n\n```sh\n$ {command}  # Always.\n```\n")
    assert [str(each.diagnostic.location) for each in found] == ["AGENTS.md:3", "AGENTS.md:6"]


def test_the_mend_names_the_nearest_script(repo):
    (finding,) = findings(repo, "Run `make test`.")
    assert (finding.severity, finding.diagnostic.hint) == (Severity.WARNING, "Did you mean tests?")


@pytest.mark.parametrize(
    "text",
    [
        "`make tests`, `make nothing`, `make db-up`, `make tool`, `make out/a.o`, `make`",
        "`just t`, `just web build`, `just --list`, `just tests fast`, `npm run lint:a`",
        "`make <target>`, `make TARGET`, `make $X`, `npm run test:*`, `npm run my-script`",
        "`npm run test:{a,b}`, `just [recipe]`, `npm run ...`, `make foo`",
        "`npm install`, `pnpm add x`, `yarn why`, `bun test`, `bun build a.ts`, `composer update`",
        "`pnpm vitest`, `yarn run tsc`, `bun run a.ts`, `composer normalize`, `npm start`",
        "`npm run gone --if-present`, `make -f other.mk gone`, `make -C build gone`",
        "`make sure`, `just do it`",
        "Never run `make gone`.",
        "A task runner, e.g. `just gone`.",
        "Avoid these:\n\n- `make gone`\n",
        "## Examples\n\n```sh\nmake gone\n```",
        "```\nmake the change small\n```",
        "```yaml\nrun: make gone\n```",
        "```sh\ngit clone ../x\nmake gone\n```",
        "```sh\ncd ../other\nmake gone\n```",
        "```sh\n# In your project\nnpm run gone\n```",
        'Add `"gone": "x"` to the scripts.\n\nThen run `npm run gone`.',
    ],
)
def test_no_false_alarm(repo, text):
    assert findings(repo, text) == []


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"Makefile": "include $(SDK)/rules.mk\n", "justfile": "import? 'local.just'\n"},
        {"Makefile": "%:\n\t./run $@\n", "package.json": "{", "a/package.json": {}},
        {"Makefile": "$(shell ls):\n\t./run\n"},
        {"Makefile": "$(foreach a,b,$(eval $(call rule,$a)))\n"},
    ],
)
def test_it_is_silent_where_it_cannot_know_every_name(repo, files):
    assert findings(repo, "`make gone`, `just gone`, `npm run gone`", files) == []


def test_a_constraint_that_cannot_pass_is_an_error(repo):
    path = repo.constraint("gone")
    (finding,) = findings(repo, "")
    place = finding.diagnostic.location
    assert finding.severity is Severity.ERROR
    assert "make gone" in path.read_text().splitlines()[place.line - 1]

import random

import pytest

from recall.model.errors import Location
from recall.model.item import Item
from recall.model.kinds import FOLLOW, GUIDANCE, TASK_INPUT, Section
from recall.model.scope import Always, Cites, Mention, Paths, Pattern, Patterns, Tags
from recall.model.task import Task
from recall.pipeline.selection.prepared_task import PreparedTask
from recall.pipeline.selection.scope import match

PYTHON_BUT_TESTS = Patterns(
    (Pattern("*.py", ("**/*.py",)), Pattern("!tests/", ("tests/**",), negated=True))
)
TRIGGERS = (
    Always("it says so"),
    Always("it says so", folder="src"),
    Paths(("src/billing/", "docs/*.md")),
    Paths(("billing",), base="src"),
    PYTHON_BUT_TESTS,
    Patterns(PYTHON_BUT_TESTS.patterns, folder="docs"),
    Cites("Keep src/billing/a.py small."),
    Tags(("money",)),
    Mention("style"),
)


def item(*scope):
    return Item(
        id="guidance:a",
        kind=GUIDANCE,
        title="a",
        source=Location("a.json"),
        scope=scope,
        authority=TASK_INPUT,
        use=FOLLOW,
        section=Section.GUIDANCE,
    )


@pytest.mark.parametrize(
    ("trigger", "inside", "outside"),
    [
        (Always("it says so", folder="src"), "src/a.py", "srcs/a.py"),
        (Paths(("src/billing/",)), ".\\src\\billing\\a.py", "src/billing.py"),
        (Paths(("src/*/models",)), "src/shop/models/a.py", "src/models/a.py"),
        (Paths(("billing",), base="app"), "app/billing/a.py", "lib/billing/a.py"),
        (PYTHON_BUT_TESTS, "src/a.py", "tests/a.py"),
        (Cites("Keep src/a.py small."), "src/a.py", "a.py"),
    ],
)
def test_an_item_covers_the_files_in_its_scope(trigger, inside, outside):
    assert item(trigger).covers(inside)
    assert not item(trigger).covers(outside)


def test_words_and_tags_cover_no_file():
    assert not item(Tags(("a.py",)), Mention("a.py")).covers("a.py")


def test_an_item_covers_a_file_exactly_when_the_selector_takes_it_for_that_file():
    chance, answers = random.Random(1), set()
    for _ in range(500):
        candidate = item(*chance.sample(TRIGGERS, chance.randint(0, 3)))
        folders = chance.choices(["src", "billing", "docs", "tests"], k=chance.randint(0, 2))
        path = "/".join([*folders, chance.choice(["a.py", "b.md"])])
        covered = candidate.covers(path)
        assert covered == match(candidate, PreparedTask(Task(files=(path,)))).selected
        answers.add(covered)
    assert answers == {True, False}


@pytest.mark.parametrize("entry", ["app/[id]/**", r"app/\[id\]/**", r"app\[id]\**"])
def test_brackets_in_a_path_may_be_plain_or_escaped(entry):
    assert Paths((entry,)).covers("app/[id]/page.tsx")
    assert not Paths((entry,)).covers("app/about/page.tsx")


def test_escaped_brackets_rank_and_explain_as_plain_ones_do():
    task = PreparedTask(Task(files=("app/[id]/page.tsx",)))
    plain = match(item(Paths(("app/[id]/page.tsx",))), task)
    escaped = match(item(Paths((r"app/\[id\]/page.tsx",))), task)
    assert escaped.why == plain.why == "its scope names the task file app/[id]/page.tsx"
    assert escaped.nearness == plain.nearness

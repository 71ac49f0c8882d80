"""A second hand-off keeps the review's starting point."""

from datetime import UTC, datetime

import pytest

import recall
from recall.api.agent_tasks import AgentTasks
from recall.handoff.waiting import waiting_handoff
from recall.model.task import Request, Task

CART = ("--description", "Round the cart's total", "--file", "src/cart.py")
WORK = {"src/cart.py": "modified"}


@pytest.fixture
def begun(job):
    """Handed off, and one file has changed since."""
    job.repo.guidance("money", scope=["src"])
    job.hand_off(*CART)
    job.repo.write("src/cart.py", "def total(items):\n    return round(sum(items))\n")
    return job


@pytest.mark.parametrize("command", [("compile", *CART), ("brief", "Round it in src/cart.py")])
@pytest.mark.parametrize("committed", [False, True])
def test_the_work_so_far_counts_until_a_fresh_start(begun, command, committed):
    if committed:
        begun.repo.commit()
    for _ in range(2):
        again = begun.repo.run(*command, "--task", "T", "--file", "src/tax.py")
        assert "The review still starts at the hand-off of" in again.err
        assert begun.changed() == WORK
    assert begun.repo.run("verify", "T").status == 0

    afresh = begun.repo.run(*command, "--task", "T", "--fresh-start")
    assert "review" not in afresh.err
    assert begun.changed() == {}
    assert not (begun.repo.root / begun.folder / "starting-point.json").exists()


def test_nothing_is_said_before_any_work_is_done(job):
    job.hand_off(*CART)
    assert job.repo.run("compile", "--task", "T", *CART).err == ""


def test_the_python_api_keeps_the_start_too(begun):
    request = Request(Task("T", files=("src/tax.py",)))
    recall.compile(request, cwd=begun.repo.root)
    assert begun.changed() == WORK
    recall.compile(request, cwd=begun.repo.root, fresh_start=True)
    assert begun.changed() == {}


def test_a_block_in_between_does_not_lose_the_start(begun):
    for _ in range(2):
        blocked = begun.repo.run("compile", "--task", "T", *CART, "--budget", "1")
        assert blocked.status != 0
        assert not (begun.repo.root / begun.folder / "compilation-receipt.json").exists()
    begun.hand_off(*CART)
    assert begun.changed() == WORK


def test_a_logged_task_starts_afresh(job):
    job.repo.guidance("money", scope=["src"])
    agent = AgentTasks(job.repo.project)
    agent.brief(Task("T", "Round the total", files=("src/cart.py",)), index_ready=False)
    job.repo.write("src/cart.py", "TOTAL = 1\n")
    agent.brief(Task("T", "Lower the rate", files=("src/tax.py",)), index_ready=False)
    assert job.changed() == WORK

    agent.log("T", [], "Did not watch", "tester", "working_tree")
    job.hand_off(*CART)
    assert job.changed() == {}


@pytest.mark.parametrize(
    ("description", "file", "is_kept"),
    [
        ("Lower the tax rate", "src/tax.py", False),
        ("Lower the tax rate", "src", True),
        ("Tax the rounded total", "src/tax.py", True),
        ("", "src/tax.py", True),
    ],
)
def test_an_id_is_reused_only_if_neither_files_nor_words_are_shared(
    begun, description, file, is_kept
):
    again = begun.repo.run("compile", "--task", "T", "--description", description, "--file", file)
    assert ("so the review starts here" in again.err) is not is_kept
    assert begun.changed() == (WORK if is_kept else {})


def test_another_id_in_the_same_folder_starts_afresh(begun):
    begun.repo.run("compile", "--task", "U", *CART, "--output-dir", begun.folder)
    assert not (begun.repo.root / begun.folder / "starting-point.json").exists()


def test_the_hand_off_follows_the_work_to_a_new_branch(begun):
    begun.repo.git("switch", "--quiet", "--create", "rounding")
    begun.repo.commit()
    begun.hand_off(*CART)
    assert begun.changed() == WORK
    assert waiting_handoff(begun.repo.project, datetime.now(UTC)).folder.name == "T"


@pytest.mark.parametrize(
    "damage",
    [{"compilation_id": "another tool's"}, {"at": "yesterday"}, {"schema_version": "9.0"}],
    ids=str,
)
def test_a_start_that_cannot_be_used_gives_way_to_the_receipt(begun, damage):
    begun.hand_off(*CART)
    begun.rewrite("starting-point.json", lambda start: start.update(damage))
    begun.repo.write("src/tax.py", "RATE = 7\n")
    assert begun.changed() == {"src/tax.py": "modified"}


def test_a_brief_with_no_id_names_the_open_task_that_it_does_not_continue(job):
    job.repo.git("checkout", "-q", "-b", "cart")
    assert "--task" not in job.repo.run("brief", "Round the total", "src/cart.py").err
    assert "add --task cart." in job.repo.run("brief", "Round the total", "src/cart.py").err
    assert "--task" not in job.repo.run("brief", "Lower the levy", "src/tax.py").err

import pytest

OUT = ".agent-loop/recall/G-1"


def task_fact(repo, folder=OUT):
    return next(f for f in repo.json(f"{folder}/facts.json")["facts"] if f["id"] == "task.G-1")


def test_the_task_is_the_contract_and_carries_its_run(repo):
    repo.guidance("g", scope=["src"])
    assert repo.run("compile", "--task-brief", repo.governed()).status == 0
    fact = task_fact(repo)
    assert fact["authority"] == "approved_contract_bound_to_governed_run"
    assert fact["source_ref"] == "contracts/c.json"
    assert fact["payload"]["governed_run"]["contract_source"] == "../contracts/c.json"
    assert repo.json(f"{OUT}/meta.json")["selected_guidance"] == ["g"]


@pytest.mark.parametrize(
    ("envelope", "contract", "named"),
    [
        ({"sha256": "sha256:" + "0" * 64}, {}, "contracts/c.json: the Contract's digest"),
        ({}, {"status": "candidate"}, "status is candidate"),
        ({}, {"status": None}, "status is missing"),
        ({}, {"revision": 4}, "revision is 4, and runs/in.json names revision 3"),
        ({"sha256": "abc"}, {}, "'contract.sha256' must be sha256:"),
        ({"revision": 0}, {}, "'contract.revision' must be at least 1"),
        ({"path": "gone.json"}, {}, "runs/gone.json: no such file"),
    ],
)
def test_a_mismatch_is_refused_by_name(repo, envelope, contract, named):
    result = repo.run("compile", "--task-brief", repo.governed(envelope, **contract))
    assert (result.status, named in result.err) == (1, True), result.err
    assert not (repo.root / OUT).exists()


@pytest.mark.parametrize("flag", ["--file", "--tag"])
def test_no_flag_widens_a_contract(repo, flag):
    result = repo.run("compile", "--task-brief", repo.governed(), flag, "docs")
    assert result.status == 1
    assert "no flag may add a file or a tag" in result.err


def test_a_repeat_keeps_what_flags_added_and_checks_the_contract_again(repo):
    added = ("--operating-prompt", "deletion-first", "--budget", "9000")
    repo.run("compile", "--task-brief", repo.governed(), *added)
    again = ("compile", "--from", f"{OUT}/task.json", "--output-dir", ".agent-loop/again")
    assert repo.run(*again).status == 0
    assert repo.read(".agent-loop/again/system.md") == repo.read(f"{OUT}/system.md")
    repo.write("contracts/c.json", repo.json("contracts/c.json") | {"goal": "Uncap it"})
    assert "digest does not match" in repo.run(*again).err


def test_a_plain_brief_cannot_claim_a_run(repo):
    repo.write("b.json", {"id": "G-1", "status": "approved", "governed_run": {"run_id": "r"}})
    repo.run("compile", "--task-brief", "b.json")
    assert task_fact(repo)["payload"]["governed_run"] is None


def test_only_an_envelope_of_the_users_own_may_lead_outside(repo):
    outside = repo.root.parent / "contract.json"
    name = repo.governed({"path": str(outside)})
    (repo.root / "contracts/c.json").rename(outside)
    assert repo.run("compile", "--task-brief", name).status == 0
    repo.commit()
    assert "leads outside the repository" in repo.run("compile", "--task-brief", name).err

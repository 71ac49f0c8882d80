import shlex

import pytest

from support import Repo


def memory(repo, line, **options):
    return repo.run("memory", *shlex.split(line), **options)


def test_a_memory_is_added_listed_replaced_and_forgotten(repo):
    assert "has no memories" in memory(repo, "").out
    line = "add 'Staging is shared' --kind Gotcha --tag db --body 'Ask first.' --json"
    (old,) = memory(repo, line).json
    assert (old["kind"], old["by"], old["tags"]) == ("gotcha", "maintainer", ["db"])
    assert (
        "Ask first." in repo.read(old["file"]) and "> Ask first." in memory(repo, "list stag").out
    )
    (new,) = memory(repo, "add 'Each team has a staging' --replaces stag --json").json
    assert (new["supersedes"], new["kind"], new["tags"]) == (old["id"], "gotcha", ["db"])
    assert memory(repo, "list").out.split()[:2] == [new["id"], "gotcha"]
    listed = memory(repo, "list --all --json").json["memories"]
    assert {m["id"]: m["status"] for m in listed} == {old["id"]: "superseded", new["id"]: "active"}
    assert "and 1 earlier version" in memory(repo, "forget each").out
    assert memory(repo, "list --all").out.count("forgotten") == 2
    assert "does not come back" in memory(repo, "add 'staging is shared'").err


def test_a_proposal_is_edited_as_it_is_accepted(memories, repo):
    memories.propose()
    memories.propose(title="Use yarn")
    assert "2 proposals to review" in memory(repo, "list").out
    assert "one proposal" in memory(repo, "accept install use --body x").err
    assert memory(repo, "accept install --body 'Use pnpm 10.' --path web/").status == 0
    assert memory(repo, "reject use").out.startswith("Rejected use-yarn-")
    (kept,) = memories.snapshot.live.values()
    assert (kept.note.body, kept.note.paths) == ("Use pnpm 10.", ("web/",))
    assert not memories.snapshot.proposals


@pytest.mark.parametrize("action", ["accept", "reject", "forget"])
def test_one_wrong_id_changes_nothing(memories, repo, action):
    right = memories.add() if action == "forget" else memories.propose()
    before = memories.snapshot
    assert memory(repo, f"{action} {right.id} wrong").status == 1 and memories.snapshot == before


def test_a_path_is_read_from_the_working_directory(repo):
    repo.write("web/app.ts")
    (added,) = memory(repo, "add Note --path app.ts --path '**/*.sql' --json", cwd="web").json
    assert added["paths"] == ["web/app.ts", "**/*.sql"]


def test_a_body_can_be_piped_in(repo):
    result = repo.spawn("memory", "add", "Café", "--body", "-", "--json", input="Über\r\nalles\r\n")
    assert result.json[0]["body"] == "Über\nalles"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("acept x", "Did you mean accept?"),
        ("add", "needs its TITLE"),
        ("add two words", "Put it in quotes"),
        ("add ' '", "the title must not be blank"),
        ("add Note --kind rule", "the kind must be preference"),
        ("add Note --kind open_loop", "resolved when"),
        ("add Note --path ..", "outside the repository"),
        ("add Note --path ../nowhere", "outside the repository"),
        ("add Note --again", "--again is for distill"),
        ("forget", "needs its ID"),
        ("forget nothing", "no memory has the id"),
        ("distill gone.jsonl --print-prompt", "gone.jsonl: cannot be read"),
        ("distill t.jsonl --print-prompt --reply r.json", "exclude one another"),
        ("distill t.jsonl --print-prompt --windows 2", "--windows is for a model"),
        ("distill t.jsonl --timeout 0", "at least 1"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(repo, line, said):
    result = memory(repo, line)
    assert (result.status, result.out) == (1, "") and said in result.err
    assert not (repo.root / ".agent-loop").exists()


@pytest.mark.parametrize("first", ["hand-off", "memory"])
def test_a_clone_gets_the_memories_and_no_hand_off_or_transcript(repo, talk, tmp_path, first):
    if first == "hand-off":
        repo.run("brief", "Install the packages")
    talk.reply([talk.op(), talk.op(title="Still waiting")])
    (accepted,) = memory(repo, "accept install --json").json
    repo.run("brief", "Install the packages")
    repo.commit()
    assert repo.git("ls-files").split() == [accepted["file"]]
    repo.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    assert (
        "never npm" in Repo(tmp_path / "clone").run("brief", "Install the packages with pnpm").out
    )


def test_an_ignored_folder_gets_a_warning_whose_advice_works(repo):
    repo.write(".gitignore", ".agent-loop/\n")
    advice = memory(repo, "add One").err.split("`")[1::2]
    repo.write(".gitignore", "\n".join(advice))
    assert memory(repo, "add Two --path /").err == ""
    assert repo.git("status", "--porcelain", "-uall").count(".agent-loop/memory/") == 2

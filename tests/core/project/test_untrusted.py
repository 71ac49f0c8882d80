"""Nothing in a repository makes recall run a program, or read or write outside it."""

import os

import pytest

from recall.project.file_list import list_files
from recall.project.layout import Project
from support import LEARNING, Repo


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    for name in ("MEMORY.md", "g.json"):
        (folder / name).write_text('{"new": "Private words."}')
    return folder


def link(repo, name, target):
    path = repo.write(name)
    path.unlink()
    path.symlink_to(target)


def test_memory_that_links_outside_is_not_read(repo, outside):
    link(repo, "MEMORY.md", outside / "MEMORY.md")
    result = repo.run("brief", "Go")
    assert result.status == 0 and "Private" not in result.out
    assert "MEMORY.md: leads outside" in result.err


@pytest.mark.parametrize(
    ("name", "target"),
    [
        (f"{LEARNING}/proposals/approved/g.json", "g.json"),
        (f"{LEARNING}/proposals/approved", "."),
        (f"{LEARNING}/config.json", "g.json"),
        (".agent-loop/recall.toml", "g.json"),
        (".agent-loop/recall", "."),
        (".agent-loop/recall", "../repo/.git"),
        (".agent-loop/recall/T-1", "."),
    ],
)
def test_a_link_out_of_the_repository_is_an_error(repo, outside, name, target):
    link(repo, name, outside / target)
    result = repo.run("compile", "--task", "T-1")
    assert result.status == 1 and "leads outside" in result.err
    assert sorted(os.listdir(outside)) == ["MEMORY.md", "g.json"]


@pytest.mark.parametrize("source", ["../../outside/MEMORY.md", "../.git/config"])
def test_a_document_cannot_come_from_outside(repo, outside, documents, source):
    documents({"id": "d", "source": source})
    assert "leads outside" in repo.run("compile", "--task", "T-1").err


@pytest.mark.parametrize("root", [LEARNING, "learning"])
def test_a_config_cannot_move_the_project_root_outside(repo, outside, root):
    repo.write(f"{root}/config.json", {"project_root": str(outside)})
    assert "outside the repository" in repo.run("brief", "Go", "--root", root).err


def test_a_record_cannot_send_the_output_outside(desk, repo, outside):
    record = repo.json(f"{desk.folder}/task.json")
    record["flags"]["output_dir"] = "../outside"
    result = repo.run("compile", "--from", repo.write("task.json", record))
    assert result.status == 1 and not (outside / "system.md").exists()


def test_no_write_follows_a_link(desk, repo, outside):
    for name in (f"{desk.folder}/system.md", f"{LEARNING}/history/outcomes.jsonl"):
        link(repo, name, outside / "g.json")
    assert desk.compile().status == 0
    desk.judge()
    assert "leads outside" in desk.log().err
    assert (outside / "g.json").read_text() == '{"new": "Private words."}'


def test_a_pipe_is_not_waited_for(repo):
    os.mkfifo(repo.root / "MEMORY.md")
    assert "is not a file" in repo.run("brief", "Go").err


def test_git_runs_no_program_of_the_repository(repo, tmp_path, monkeypatch):
    repo.write("a.txt", "one")
    repo.write(".gitattributes", "*.txt filter=spy\n")
    repo.commit()
    marker = tmp_path / "ran"
    for name in ("git", ".git/hooks/post-index-change"):
        repo.write(name, f"#!/bin/sh\ntouch '{marker}'\n").chmod(0o755)
    for key in ("core.fsmonitor", "filter.spy.clean", "filter.spy.process", "core.pager"):
        repo.git("config", key, str(repo.root / "git"))
    repo.write("a.txt", "two")
    assert "`a.txt`" in repo.run("brief", "Go", "--changed").out
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert repo.run("brief", "Go").status == 0
    assert not marker.exists()


def test_the_file_list_agrees_with_git_from_any_folder(repo, own_home):
    repo.write(".gitignore", "*.log\n!keep.log\n")
    repo.write("sub/.gitignore", "/local\n")
    repo.write(".git/info/exclude", "private\n")
    Repo(own_home).write("config/git/ignore", "*.bak\n")
    for name in ("a.log", "keep.log", "forced.log", "sub/local", "local", "private", "a.bak"):
        repo.write(name)
    repo.git("add", "--force", "forced.log")
    assert repo.run("compile", "--task", "T-1", "--output-dir", "out").status == 0
    expected = (".gitignore", "forced.log", "keep.log", "local", "sub/.gitignore")
    assert list_files(Project.find(repo.root / "sub")) == expected


def test_no_search_passes_the_repository_root(repo):
    repo.guidance("g")
    repo.write("src/a.py")
    assert "Directive of g." in repo.run("brief", "Go", cwd="src").out
    assert "Directive of g." not in Repo.create(repo.root / "inner").run("brief", "Go").out


def test_a_worktree_is_its_own_root(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "--quiet", tmp_path / "tree")
    assert Project.find(tmp_path / "tree").root == (tmp_path / "tree").resolve()


def test_without_git_the_root_holds_the_state_folder(tmp_path):
    plain = Repo(tmp_path)
    plain.guidance("g")
    plain.write("src/a.py")
    assert "Directive of g." in plain.run("brief", "Go", cwd="src").out
    assert "git init" in plain.run("brief", "Go", "--changed").err

"""Scratch copies of the sample repositories."""

import os
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

from recall.model.errors import InputError
from recall.text.phrases import did_you_mean, listing
from recall_workbench.data import data_folder

DEFAULT = "shop"
TASK = ".agent-loop/tasks/demo.json"
AUTHOR = "recall demo"


def copy_sample(name: str, parent: Path) -> Path:
    """Copy a sample into `parent` and make it a git repository with one commit."""
    folder = copy_files(name, parent)
    if shutil.which("git"):
        git(folder, "-c", "init.defaultBranch=main", "init")
        commit_all(folder, "Start the sample", datetime(2026, 12, 1, 9, tzinfo=UTC))
    return folder


def copy_files(name: str, parent: Path) -> Path:
    """Copy a sample into `parent`, with no repository. Raises InputError for an unknown name."""
    samples = data_folder("sample_repos")
    names = sorted(path.name for path in samples.iterdir() if (path / TASK).is_file())
    if name not in names:
        hint = did_you_mean(name, names, f"Choose {listing(names, last='or')}.")
        raise InputError(f"there is no sample '{name}'", hint=hint)
    folder = parent / name
    caches = shutil.ignore_patterns("__pycache__", ".*_cache", "node_modules")
    shutil.copytree(samples / name, folder, ignore=caches, copy_function=shutil.copyfile)
    return folder


def commit_all(folder: Path, message: str, when: datetime) -> None:
    git(folder, "add", "--all")
    git(folder, "commit", "--message", message, when=when)


def git(folder: Path, *arguments: str, when: datetime | None = None) -> None:
    """Run git in a copy. `when` is the date of a commit."""
    # The user's own hooks, signing and identity have no business in a throwaway commit.
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": AUTHOR, f"GIT_{role}_EMAIL": "demo@example.invalid"}
        if when:
            env[f"GIT_{role}_DATE"] = when.isoformat(timespec="seconds")
    subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True, check=False)

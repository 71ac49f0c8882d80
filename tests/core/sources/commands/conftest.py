import pytest


@pytest.fixture
def plan(repo):
    """Write the files, and return the lines of the plan's candidates for the task's files."""

    def lines(files, *task_files, **task):
        for name, content in files.items():
            repo.write(name, content)
        text = repo.compile(*task_files, **task).validation_plan
        candidates = text.partition("## Candidate Commands")[2].splitlines()
        return [line[2:] for line in candidates if line.startswith("- ")]

    return lines


@pytest.fixture
def commands(plan):
    """As `plan`, but only the commands."""
    return lambda *args, **task: [x.split("`")[1] for x in plan(*args, **task) if "`" in x]

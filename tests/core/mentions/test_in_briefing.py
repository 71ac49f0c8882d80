"""What the mentions of a description and the lines of a file argument do to a briefing."""

import pytest

FEES = "src/billing/fees.py"
TRACE = 'It fails:\n  File "/app/billing/fees.py", line 152, in step_50\nValueError'


@pytest.fixture
def repo(repo):
    steps = (f"def step_{n}(amount):\n    return amount + {1000 + n}\n" for n in range(200))
    repo.write(FEES, "\n".join(steps))
    repo.write("db/seed.sql", "".join(f"insert into t values ({n});\n" for n in range(1, 400)))
    repo.rule("cents", "Keep cents.", paths="src/billing/**")
    repo.commit()
    return repo


def brief(repo, *arguments, **options):
    result = repo.run("brief", *arguments, **options)
    assert result.status == 0, result.err
    return result.out


@pytest.mark.parametrize(
    "arguments",
    [
        ["See fees.py:152"],
        [TRACE],
        ["Mend it", f"{FEES}#L151-L152"],
        ["Mend it", "--file", f"{FEES}(152,3)"],
    ],
)
def test_a_line_brings_its_function_and_the_rules_of_its_file(repo, arguments):
    text = brief(repo, *arguments)
    assert "Keep cents." in text
    assert text.count("151 def step_50(amount):\n152     return amount + 1050") == 1


def test_a_file_without_functions_gives_the_lines_around(repo):
    text = brief(repo, "Mend it", "seed.sql:200", cwd="db")
    assert "values (195)" in text and "values (205)" in text and "values (230)" not in text


def test_a_line_past_the_end_shows_no_slice(repo):
    assert "amount + 1199" not in brief(repo, "Mend it", f"{FEES}:9000")


def test_a_mentioned_file_is_kept_out_also_when_the_task_is_repeated(repo):
    text = brief(repo, TRACE, "--not-file", "fees.py", "--task", "T-1")
    assert "Keep cents." not in text and "amount + 1050" not in text
    assert repo.run("compile", "--from", ".agent-loop/recall/T-1/task.json").status == 0
    assert repo.read(".agent-loop/recall/T-1/system.md") == text


def test_a_name_that_means_no_file_cannot_be_kept_out(repo):
    result = repo.run("brief", TRACE, "--not-file", "nothing.py")
    assert result.status == 1 and "'nothing.py' names no single file" in result.err


def test_a_file_in_a_linked_folder_gets_the_rules_of_its_real_place(repo):
    (repo.root / "money").symlink_to("src/billing")
    assert "Keep cents." in brief(repo, "Mend it", "money/fees.py")


def test_two_thousand_task_files_crowd_out_no_rule(repo):
    text = repo.compile(*(f"src/billing/f{n}.py" for n in range(2000)), budget=1500).system_md
    assert "and 1,988 more: 1,988 in `src/billing/`" in text and "Keep cents." in text

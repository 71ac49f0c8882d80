import pytest

from support import Repo

TARIFF = "meter/src/tariff.py"


def add(outer, inner, folder):
    local = ("-c", "protocol.file.allow=always", "submodule")
    outer.git(*local, "add", "-q", str(inner.root), folder)
    outer.git(*local, "update", "-q", "--init", "--recursive")
    outer.commit()


@pytest.fixture
def repo(repo, tmp_path):
    units, meter = Repo.create(tmp_path / "units"), Repo.create(tmp_path / "meter")
    units.write("watts.py", "def kilowatts(watts):\n    return watts / 1000\n")
    units.commit()
    meter.write("src/tariff.py", "def night_tariff(kwh):\n    return kwh * 11\n")
    meter.write("AGENTS.md", "Prices are whole cents.\n")
    meter.write(".gitignore", "*.log\n")
    meter.commit()
    add(meter, units, "units")
    repo.write("main.py", "print(1)\n")
    add(repo, meter, "meter")
    return repo


def hits(repo, text):
    return [each["path"] for each in repo.run("search", "--json", text).json["candidates"]]


def reviewed(repo):
    repo.run("review", "code", "T")
    (prompt,) = repo.root.glob(".agent-loop/**/*.code.prompt.md")
    return prompt.read_text()


def test_files_are_found_at_any_depth_and_as_the_submodule_ignores_them(repo):
    repo.write("meter/new.py", "KILOWATTS = 1\n")
    repo.write("meter/run.log", "kilowatts\n")
    assert set(hits(repo, "kilowatts")) == {"meter/units/watts.py", "meter/new.py"}


def test_a_mentioned_file_is_shown_with_the_rules_of_its_submodule(repo):
    text = repo.run("brief", "Lower the rate in tariff.py").out
    assert "return kwh * 11" in text
    assert "Prices are whole cents." in text
    assert "Prices are whole cents." not in repo.run("brief", "Tidy main.py").out


def test_a_submodule_that_is_not_checked_out_is_no_fault(repo):
    repo.git("submodule", "deinit", "-q", "--all", "-f")
    assert hits(repo, "night tariff") == []


@pytest.mark.parametrize("committed_in", [(), ("meter",), ("meter", ".")])
def test_a_review_has_the_lines_that_changed_however_far_they_are_committed(repo, committed_in):
    repo.write("meter/units/watts.py", "EARLIER_EDIT = 1\n")
    repo.run("brief", "Lower the night tariff", TARIFF, "--task", "T")
    repo.write(TARIFF, "def night_tariff(kwh):\n    return kwh * 9\n")
    for folder in committed_in:
        Repo(repo.root / folder).commit()
    prompt = reviewed(repo)
    assert "-    return kwh * 11\n+    return kwh * 9\n" in prompt
    assert "EARLIER_EDIT" not in prompt
    assert "a submodule" not in prompt


def test_a_repository_that_is_no_submodule_is_not_entered(repo):
    Repo.create(repo.root / "clone").write("solar.py", "def solar_panel(): ...\n")
    assert hits(repo, "solar panel") == []


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_check_enters_a_submodule(repo, is_committed):
    repo.rule("no-print", forbid="print", level="error")
    repo.write("meter/units/watts.py", repo.read("meter/units/watts.py") + "print(2)\n")
    if is_committed:
        Repo(repo.root / "meter/units").commit()
    result = repo.run("check", "--json")
    assert [(v["file"], v["line"]) for v in result.json["violations"]] == [
        ("meter/units/watts.py", 3)
    ]
    assert result.json["not_checked"] == []

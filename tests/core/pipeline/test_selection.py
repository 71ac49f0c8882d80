import hashlib

import pytest

from recall.model.briefing import Reason
from recall.model.errors import InputError
from support import LEARNING


def evaluation(rendering, name):
    found = next(e for e in rendering.bundle["evaluated_guidance"] if e["guidance_id"] == name)
    reasons = [found["selection_reason"], found["exclusion_reason"]]
    assert reasons.count(None) == 1
    reason = reasons[0] or reasons[1]
    return found["eligible"], found["selected"], reason, list(found["task_files"])


FILES = ("src/pay/a.py", "web/b.ts")
OUT = (False, False, "no_scope_overlap", [])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, (True, True, "global", list(FILES))),
        ({"scope": ["/"], "tags": ["money"]}, (True, True, "global", list(FILES))),
        ({"scope": ["lib", "*"]}, (True, True, "global", list(FILES))),
        ({"scope": [""]}, (True, True, "global", list(FILES))),
        ({"scope": ["src/"], "tags": ["money"]}, (True, True, "scope_overlap", [FILES[0]])),
        ({"scope": ["src\\pay"]}, (True, True, "scope_overlap", [FILES[0]])),
        ({"scope": ["./src/pay/a.py"]}, (True, True, "scope_overlap", [FILES[0]])),
        ({"scope": ["src/**/*.py"]}, (True, True, "scope_overlap", [FILES[0]])),
        ({"scope": ["web", "src"]}, (True, True, "scope_overlap", [FILES[1], FILES[0]])),
        ({"scope": ["lib"], "tags": ["money"]}, (True, True, "tag_overlap", [])),
        ({"scope": ["lib"], "tags": ["Money"]}, OUT),
        ({"scope": ["src/pa"]}, OUT),
        ({"scope": ["src/**/*.go"]}, OUT),
    ],
)
def test_guidance_is_selected_by_scope_or_tag(repo, fields, expected):
    repo.guidance("g", **fields)
    rendering = repo.compile(*FILES, tags=("money",))
    assert evaluation(rendering, "g") == expected
    assert ("Directive of g." in rendering.system_md) is expected[1]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, (True, True, "constraint_scope", [FILES[0]])),
        ({"scope": ["lib"], "tags": ["money"]}, (True, True, "constraint_scope", [])),
        ({"status": "Active", "engine": "ruff"}, (True, True, "constraint_scope", [FILES[0]])),
        ({"status": "draft"}, (False, False, "inactive", [FILES[0]])),
        ({"scope": ["lib"], "status": "draft"}, OUT),
        ({"scope": ["lib"], "status": "superseded"}, OUT),
    ],
)
def test_a_constraint_is_selected_by_scope_and_status(repo, fields, expected):
    repo.constraint("c", **fields)
    assert evaluation(repo.compile(*FILES, tags=("money",)), "c") == expected


def test_an_inactive_constraint_is_shown_to_both_readers(repo):
    repo.constraint("c", status="inactive")
    rendering = repo.compile("src/a.py")
    assert "The constraint `c` covers this task" in rendering.system_md
    assert "inactive_constraint" in [each["code"] for each in rendering.diagnostics]


def test_a_task_folder_reaches_the_scopes_below_it(repo):
    repo.write("src/pay/a.py")
    repo.guidance("deep", scope=["src/pay/a.py"])
    repo.guidance("glob", scope=["**/*.py"])
    assert repo.compile("src").bundle["selected_guidance"] == ["deep", "glob"]


def test_the_reason_names_the_entry_that_matched(repo):
    repo.guidance("g", scope=["lib/**", "cli/**"])
    rendering = repo.compile("./cli/a.py")
    (entry,) = (e for e in rendering.context_explain if e["id"] == "guidance:g")
    assert "cli/**" in entry["why"] and "lib/**" not in entry["why"]
    assert "`cli/a.py` (new)" in rendering.system_md


def test_a_task_without_files_gets_the_global_items_only(repo, reject):
    repo.guidance("everywhere")
    repo.guidance("narrow", scope=["src"])
    repo.constraint("c", scope=["/"])
    reject("r.global")
    reject("r.narrow", scope=["src"])
    bundle = repo.compile(scopes=("src",)).bundle
    assert bundle["selected_guidance"] == ["everywhere"]
    assert [each["id"] for each in bundle["selected_constraints"]] == ["c"]
    assert bundle["selected_rejections"] == ["r.global"]


def test_only_approved_and_applied_proposals_are_guidance(repo):
    for folder in ("approved", "applied", "candidate", "rejected", "retired"):
        repo.guidance(folder, folder)
    bundle = repo.compile().bundle
    assert bundle["selected_guidance"] == ["applied", "approved"]
    assert bundle["selected_rejections"] == []


@pytest.mark.parametrize(
    ("given", "expected"), [("file", "memory"), (" ", "skill"), (None, "skill"), ("Memory",) * 2]
)
def test_the_guidance_type_follows_the_target_type(repo, given, expected):
    repo.guidance("g", target_type=given)
    assert repo.compile().bundle["evaluated_guidance"][0]["guidance_type"] == expected.lower()


def test_every_command_of_a_constraint_is_required(repo):
    commands = ["vendor/bin/phpstan analyse lib/Other.php", "make all"]
    repo.constraint("c", engine="phpstan", validation_commands=commands)
    plan = repo.compile("src/a.py", validation=("make mine",)).validation_plan
    assert all(command in plan for command in (*commands, "make mine"))


def test_the_config_moves_the_constraints_and_the_project_root(repo):
    config = {"active_constraints_dir": "rules", "project_root": "../../app"}
    repo.write(f"{LEARNING}/config.json", config)
    repo.write("app/MEMORY.md", "Remember the app.")
    assert "missing_folder" in [each["code"] for each in repo.compile().diagnostics]
    repo.constraint("c").parent.rename(repo.root / LEARNING / "rules")
    text = repo.compile("app/src/a.py").system_md
    assert "Constraint: c" in text and "Remember the app." in text


class TestTwins:
    @pytest.fixture(autouse=True)
    def twins(self, repo):
        for name in ("b", "a"):
            repo.guidance(name, new="Say it once.", target="one target")

    def test_the_lowest_id_speaks_for_both(self, repo):
        rendering = repo.compile()
        assert evaluation(rendering, "b")[:3] == (True, False, "superseded")
        assert rendering.system_md.count("Say it once.") == 1

    def test_a_pin_chooses_the_twin(self, repo):
        assert repo.compile(pins=("b",)).bundle["selected_guidance"] == ["b"]

    def test_a_drop_takes_the_text_out_and_the_twin_says_so(self, repo):
        twin = repo.decisions(drops=("a",))["guidance:b"]
        assert not twin.selected and "is dropped" in twin.why
        assert "Nothing is missing" not in twin.remedy


class TestCanonicalHome:
    MEMORY = "## Rule\n\nAt home.\n\n## Long\n\n" + "Many more words follow here. " * 400

    @pytest.fixture(autouse=True)
    def applied(self, repo):
        found = hashlib.sha256(repo.write("MEMORY.md", self.MEMORY).read_bytes()).hexdigest()
        home = {"target_source_ref": "MEMORY.md", "target_content_hash": found}
        for name, folder, kind in (
            ("g", "applied", "memory"),
            ("other-type", "applied", "skill"),
            ("not-applied", "approved", "memory"),
        ):
            repo.guidance(name, folder, target_type=kind, applied_validation=home)

    def test_applied_guidance_is_not_repeated(self, repo):
        rendering = repo.compile()
        assert evaluation(rendering, "g")[:3] == (True, False, "canonical_home_loaded")
        assert rendering.bundle["selected_guidance"] == ["not-applied", "other-type"]

    def test_it_returns_when_its_home_changes(self, repo):
        repo.write("MEMORY.md", self.MEMORY + "More.")
        assert repo.decisions()["guidance:g"].selected

    @pytest.mark.parametrize(
        "task",
        [{"budget": 700}, {"drops": ("MEMORY.md",)}, {"drops": ("MEMORY.md#rule",)}, {"pins": "g"}],
    )
    def test_it_returns_when_its_home_is_not_whole_or_it_is_pinned(self, repo, task):
        assert "Directive of g." in repo.compile(**task).system_md


class TestPinsAndDrops:
    @pytest.fixture(autouse=True)
    def rules(self, repo):
        repo.guidance("near")
        repo.guidance("faraway", scope=["web"])
        repo.constraint("c")

    def test_a_pin_brings_an_item_in(self, repo):
        rendering = repo.compile(pins=("guidance:faraway",))
        assert evaluation(rendering, "faraway")[:3] == (True, True, "explicit")

    def test_dropped_guidance_is_eligible_and_rejected(self, repo):
        assert evaluation(repo.compile(drops=("near",)), "near")[:3] == (True, False, "rejected")

    def test_they_are_part_of_the_digest(self, repo):
        tasks = ({}, {"pins": ("near",)}, {"drops": ("faraway",)}, {"budget": 9000})
        assert len({repo.compile(**task).digest for task in tasks}) == len(tasks)

    def test_a_pinned_section_wins_over_its_dropped_file(self, repo):
        repo.write("MEMORY.md", "## One\n\nFirst.\n\n## Two\n\nSecond.\n")
        text = repo.compile(drops=("MEMORY.md",), pins=("MEMORY.md#two",)).system_md
        assert "Second." in text and "First." not in text

    @pytest.mark.parametrize(
        ("task", "message"),
        [
            ({"drops": ("c",)}, "cannot be dropped"),
            ({"pins": ("near",), "drops": ("guidance:near",)}, "both pinned and dropped"),
            ({"pins": ("farawy",)}, "Did you mean faraway"),
        ],
    )
    def test_an_override_that_cannot_hold_is_an_error(self, repo, task, message):
        with pytest.raises(InputError, match=message):
            repo.compile(**task)


def test_every_item_has_six_fields_of_its_own(repo, reject, documents):
    repo.guidance("in", scope=["src"])
    repo.guidance("out", scope=["web"])
    repo.guidance("old", "retired", reason="Obsolete.")
    repo.constraint("c", scope=["src/a.py"])
    reject("r")
    documents({"id": "d", "scope": ["lib"]})
    entries = repo.compile("src/a.py").context_explain
    fields = ("what", "why", "how", "authority_detail", "use_detail", "state_detail")
    assert all(entry[name] for entry in entries for name in fields)
    assert len({entry["why"] for entry in entries}) == len(entries) >= 6
    assert all(("why_not" in entry) is not entry["selected"] for entry in entries)
    assert repo.decisions()["retired:old"].reason is Reason.INACTIVE

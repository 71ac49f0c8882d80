import pytest

from support import LEARNING

RECIPES, CONTEXT = "operating_prompt_outcomes", "context_outcomes"
REASON = "guidance_outcomes_withheld_reason"


def by_name(repo, file, key="guidance_id"):
    return {event[key]: event for event in repo.history(file)}


def test_a_judged_draft_becomes_events(desk, repo):
    desk.judge(outcome="Helpful", evidence=["the diff"])
    assert desk.log().status == 0
    selections = by_name(repo, "recall-selections.jsonl")
    assert [event["id"][-3:] for event in selections.values()] == ["001", "002", "003"]
    assert selections["out"]["task_files"] == ["src/a.py"] and not selections["out"]["selected"]
    assert "source_proposal" not in selections["c"]
    expected = {"outcome": "helpful", "applied": True, "comment": "It held.", "task_id": "T-1"}
    expected |= {"recorded_by": "me", "commit": "abc", "evidence": ["the diff"]}
    assert expected.items() <= by_name(repo, "outcomes.jsonl")["g"].items()
    assert repo.compile("src/a.py").bundle["outcome_stats"]["g"]["helpful_count"] == 1


def test_events_say_which_text_was_shown_and_its_size(desk, repo):
    shown = repo.decisions("src/a.py")["guidance:g"].item.content_sha256
    desk.judge()
    repo.guidance("g", new="Changed since.")
    desk.log()
    selections = by_name(repo, "recall-selections.jsonl")
    assert selections["g"]["content_sha256"] == shown
    assert not {"content_sha256", "tokens"} & selections["out"].keys()
    for event in (selections["c"], *repo.history("operating-prompt-outcomes.jsonl")):
        assert event["tokens"] > 0 and len(event["content_sha256"]) == 64


def test_a_draft_without_our_additions_is_logged(desk, repo):
    desk.judge()
    desk.edit(lambda draft: [draft.pop(k) for k in (CONTEXT, "content_hashes", "content_tokens")])
    assert desk.log().status == 0
    assert "tokens" not in by_name(repo, "recall-selections.jsonl")["g"]
    assert "context-outcomes.jsonl" not in desk.history()


def first(rows, **fields):
    return lambda draft: draft[rows][0].update(fields)


def repeat(rows):
    return lambda draft: draft[rows].append(draft[rows][0])


GUIDANCE, EVALUATED = "guidance_outcomes", "evaluated_guidance"
REFUSALS = [
    (lambda draft: draft.pop("task_id"), "'task_id' is missing"),
    (lambda draft: draft.pop(GUIDANCE), f"'{GUIDANCE}' is missing"),
    (repeat(EVALUATED), "twice"),
    (first(EVALUATED, guidance_id="gone"), "no longer active"),
    (first(EVALUATED, guidance_type="memory"), "is of type constraint"),
    (first(EVALUATED, selection_reason="luck"), "must be global"),
    (first(GUIDANCE, outcome="great"), "helpful, irrelevant, harmful, not_used or unknown"),
    (first(GUIDANCE, applied="yes"), "true or false"),
    (repeat(GUIDANCE), "has 2 rows"),
    (repeat(RECIPES), "has 2 rows"),
    (first(GUIDANCE, selected=False), "'selected' false"),
    (first(GUIDANCE, guidance_id="out"), "was not selected"),
    (first(GUIDANCE, applied=False), "helpful but not applied"),
    (first(RECIPES, outcome="harmful", evidence=["x"]), "harmful but not applied"),
    (first(GUIDANCE, comment=" "), "no comment"),
    (first(GUIDANCE, outcome="unknown", applied=False, comment=None), "untouched"),
    (first(RECIPES, outcome="irrelevant"), "no evidence"),
    (first(CONTEXT, outcome="irrelevant"), "no comment"),
    (lambda draft: draft[GUIDANCE].pop(), REASON),
    (lambda draft: draft.update({GUIDANCE: [], REASON: " "}), REASON),
    (first(GUIDANCE, comment="password=" + "hunter2"), "secret"),
    (first(RECIPES, evidence=["password=" + "hunter2"]), "secret"),
    (lambda draft: draft.update({GUIDANCE: [], REASON: "password=" + "hunter2"}), "secret"),
    (first(GUIDANCE, comment="x " * 2**19), "limit of 1 MiB"),
]


@pytest.mark.parametrize(("change", "message"), REFUSALS, ids=[each[1] for each in REFUSALS])
def test_a_refusal_appends_nothing(desk, change, message):
    desk.judge()
    desk.edit(change)
    result = desk.log()
    assert result.status == 1 and message in result.err and "hunter2" not in result.err
    assert desk.history() == {}


def test_not_used_needs_no_comment(desk):
    desk.judge(outcome="not used", applied=False, comment=None)
    assert desk.log().status == 0


def test_withheld_guidance_is_not_counted_as_unused(desk, repo):
    desk.edit(lambda draft: draft.update({GUIDANCE: [], REASON: "Abandoned."}))
    assert desk.log().status == 0
    selections = by_name(repo, "recall-selections.jsonl")
    assert selections["g"]["outcome_withheld_reason"] == "Abandoned."
    assert "outcome_withheld_reason" not in selections["out"]
    assert "outcomes.jsonl" not in desk.history()


def test_an_untouched_context_row_is_shown_and_not_judged(desk, repo):
    desk.judge()
    desk.log()
    event = by_name(repo, "context-outcomes.jsonl", "item_id")["memory:MEMORY.md#money"]
    assert event["judged"] is False and event["content_sha256"]


@pytest.mark.parametrize(
    ("rows", "name"),
    [(GUIDANCE, "g"), (CONTEXT, "memory:MEMORY.md#money"), (RECIPES, "operating-prompt:deletion")],
)
def test_harm_returns_as_a_warning(desk, repo, rows, name):
    desk.judge()
    desk.judge(rows, outcome="harmful", comment="It broke totals.", evidence=["the diff"])
    assert desk.log().status == 0
    desk.compile()
    warnings = repo.read(f"{desk.folder}/system.md").partition("## Outcome-Driven Warnings")[2]
    assert f"`{name}" in warnings and "`T-1`: It broke totals." in warnings


def test_the_briefing_has_the_newest_three_harms_and_the_json_all(repo):
    repo.guidance("g", scope=["src"])
    harm = {"guidance_id": "g", "outcome": "harmful"}
    lines = [harm | {"comment": f"Harm {n}.", "recorded_at": f"2026-01-0{n}"} for n in (5, 1, 4, 2)]
    repo.write(f"{LEARNING}/history/outcomes.jsonl", lines)
    rendering = repo.compile("src/a.py")
    assert "4 earlier tasks" in rendering.system_md and "Harm 1." not in rendering.system_md
    assert len(rendering.bundle["warnings"]) == 4
    repo.write(f"{LEARNING}/history/outcomes.jsonl", lines[::-1])
    assert repo.compile("src/a.py").digest == rendering.digest
    assert "did harm" not in repo.compile("web/a.ts").system_md
    assert "did harm" not in repo.compile("src/a.py", drops=("g",)).system_md


def test_harm_by_a_proposal_follows_its_constraint(repo):
    repo.constraint("c")
    harm = {"guidance_id": "proposal.c", "outcome": "harmful", "comment": "Too strict."}
    repo.write(f"{LEARNING}/history/outcomes.jsonl", [harm])
    assert "Too strict." in repo.compile("src/a.py").system_md


class TestLegacyDrafts:
    DRAFT = {"task_id": "T-0", "guidance_used": ["g"], "constraints_used": ["c"]}

    def test_it_becomes_one_line_and_is_counted(self, desk, repo):
        verdicts = {"helpful": ["g"], "harmful": ["c"], "result": "violation_detected"}
        repo.write(desk.path, self.DRAFT | verdicts)
        assert desk.log().status == 0
        (event,) = repo.history("outcomes.jsonl")
        assert event["id"].startswith("outcome.") and event["selected"] == ["g", "c"]
        assert (event["session"], event["actor"]) == ("sess_none", "me")
        stats = repo.compile("src/a.py").bundle["outcome_stats"]["c"]
        assert stats["harmful_count"] == stats["violation_detected_count"] == 1

    def test_it_is_logged_once_for_each_session(self, desk, repo):
        repo.write(desk.path, self.DRAFT | {"helpful": ["g", "c"]})
        assert desk.log().status == 0
        repo.write(desk.path, self.DRAFT | {"helpful": ["c", "g"]})
        again = repo.run("log-outcome", desk.path, "--by", "another", "--commit", "later")
        assert again.status == 1 and "outcomes.jsonl:1: this draft is already logged" in again.err
        repo.write(desk.path, self.DRAFT | {"helpful": ["g", "c"], "session": "second"})
        assert desk.log().status == 0 and len(repo.history("outcomes.jsonl")) == 2

    @pytest.mark.parametrize(
        ("fields", "message"),
        [
            ({"helpful": ["g"]}, "c has no verdict"),
            ({"helpful": ["g", "c"], "harmful": ["c"]}, "more than one verdict"),
            ({"helpful": ["g", "c", "out"]}, "is not selected"),
            ({"helpful": ["x"], "selected": ["x"]}, "not in the learning root"),
            ({"helpful": ["g", "c"], "result": "fine"}, "partially_successful"),
            ({"helpful": ["g", "c"], "comment": "password=" + "hunter2"}, "secret"),
        ],
    )
    def test_a_refusal_appends_nothing(self, desk, repo, fields, message):
        repo.write(desk.path, self.DRAFT | fields)
        assert message in desk.log().err and desk.history() == {}


class TestRecompiling:
    def test_an_untouched_draft_is_just_replaced(self, desk):
        desk.compile()
        assert desk.backups() == []

    def test_judgements_of_unchanged_text_carry_over(self, desk, repo):
        desk.judge()
        desk.judge(CONTEXT)
        old = repo.read(desk.path)
        repo.guidance("g", new="Other words.")
        assert "carried over 2 judgements" in desk.compile().err
        outcomes = {row["guidance_id"]: row["outcome"] for row in desk.draft[GUIDANCE]}
        assert outcomes == {"c": "helpful", "g": "unknown"}
        assert [path.read_text() for path in desk.backups()] == [old]

    def test_withholding_carries_over(self, desk):
        desk.edit(lambda draft: draft.update({GUIDANCE: [], REASON: "Abandoned."}))
        desk.compile()
        assert (desk.draft[GUIDANCE], desk.draft[REASON]) == ([], "Abandoned.")

    def test_a_draft_that_cannot_be_read_is_kept(self, desk, repo):
        repo.write(desk.path, "{ half an edit")
        desk.compile()
        assert [path.read_text() for path in desk.backups()] == ["{ half an edit"]

    def test_a_verdict_on_the_whole_work_is_kept(self, desk):
        desk.edit(lambda draft: draft.update(result="failed"))
        desk.compile()
        assert len(desk.backups()) == 1

    def test_after_logging_the_draft_starts_untouched(self, desk):
        desk.judge()
        desk.log()
        desk.compile()
        assert {row["outcome"] for row in desk.draft[GUIDANCE]} == {"unknown"}
        assert desk.backups() == []

    def test_an_edit_made_after_logging_is_kept(self, desk):
        desk.judge()
        desk.log()
        desk.judge(outcome="harmful")
        desk.compile()
        assert len(desk.backups()) == 1

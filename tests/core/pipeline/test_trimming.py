import pytest
from hypothesis import given
from hypothesis import strategies as st

from long_rules import LONG_RULES, SECTIONS, prose
from recall.model.briefing import Reason
from recall.text.directives import Force, blocks
from recall.text.tokens import estimate_tokens

TASK = {"description": "Cap each refund at the amount of its invoice"}


@pytest.fixture
def long(repo):
    repo.write("AGENTS.md", LONG_RULES)
    return repo


def trimmed(repo, *files, **task):
    decisions = repo.decisions(*files, **(TASK | task))
    return {name: d.brief for name, d in decisions.items() if d.reason is Reason.TRIMMED}


def test_directives_and_the_topic_stay_and_the_rest_is_a_pointer(long):
    text = long.compile(**TASK).system_md
    assert SECTIONS["Style"] in text
    assert SECTIONS["Refunds"] in text
    assert "## Deployment\n\nNever deploy on a Friday.\n[…]" in text
    assert "- Overviews: `AGENTS.md` (Overview, Shipping, History, Mobile, Desktop)." in text
    assert "weighed at the depot" not in text
    assert estimate_tokens(text) < 800 < 3000 < estimate_tokens(LONG_RULES)


def test_another_task_gets_other_sections(long):
    text = long.compile(description="Shipping a parcel costs too much").system_md
    assert SECTIONS["Shipping"] in text
    assert "booked against its invoice" not in text


def test_a_trimmed_section_is_explained(long):
    long.run("compile", "--task", "T-1", "--description", TASK["description"])
    out = " ".join(long.run("explain", "AGENTS.md#overview").out.split())
    assert "the briefing only points to it: it describes" in out
    assert "Pin it, or raise always_on in recall.toml." in out
    assert long.run("verify", "T-1").status == 0


def test_text_within_the_share_is_whole_and_the_share_is_a_setting(long):
    long.write(".agent-loop/recall.toml", "always_on = 9000\n")
    assert LONG_RULES.strip() in long.compile(**TASK).system_md
    long.write(".agent-loop/recall.toml", "always_on = 0\n")
    assert len(trimmed(long)) == len(SECTIONS)
    long.write(".agent-loop/recall.toml", "always_on = -1\n")
    assert "recall.toml:1" in long.run("compile", "--task", "T-1").err


def test_a_large_budget_is_no_reason_to_give_more(long):
    assert trimmed(long, budget=100_000) == trimmed(long)


def test_pins_constraints_guidance_and_checked_sections_are_never_trimmed(long):
    long.guidance("essay", scope=["/"], new=prose(9, 300))
    long.rule("team", prose(10, 300))
    long.rule("hard", "", enforces="rule:AGENTS.md#history", level="error", forbid="x")
    long.rule("soft", "", enforces="rule:AGENTS.md#mobile", forbid="y")
    text = long.compile("a.py", pins=("AGENTS.md#overview",), **TASK).system_md
    for kept in (
        prose(9, 300),
        prose(10, 300),
        *map(SECTIONS.get, ("Overview", "History", "Mobile")),
    ):
        assert kept in text
    assert SECTIONS["Desktop"] not in text


def test_a_short_nearer_file_stays_whatever_it_says(long):
    long.write("pay/AGENTS.md", prose(11, 40))
    assert prose(11, 40) in long.compile("pay/a.py", **TASK).system_md


def test_a_manual_for_the_tasks_path_is_trimmed_too(repo):
    repo.write(".cursor/rules/backend.mdc", f"---\nglobs: pay/**\n---\n{LONG_RULES}")
    text = repo.compile("pay/a.py", **TASK).system_md
    assert SECTIONS["Style"] in text
    assert SECTIONS["Refunds"] in text
    assert "- More in: `.cursor/rules/backend.mdc`." in text
    assert SECTIONS["History"] not in text


def test_a_file_without_headings_keeps_its_directives(repo):
    repo.write("AGENTS.md", f"{prose(1, 200)}\n\n- Never log a token.\n\n{prose(2, 200)}\n")
    text = repo.compile(**TASK).system_md
    assert "- Never log a token.\n[…]" in text
    assert estimate_tokens(text) < 400
    assert "- More in: " in repo.compile().system_md


def test_text_in_another_language_fills_the_share(repo):
    sections = (
        f"## 规则{n}\n\n" + "".join(chr(0x4E00 + 400 * n + i) for i in range(400))
        for n in range(10)
    )
    repo.write("AGENTS.md", "\n\n".join(sections))
    assert 2400 < repo.compile(**TASK).tokens < 3200
    assert set(trimmed(repo).values()) == {"no room"}


def test_a_near_copy_gives_only_the_lines_that_differ(long):
    shared = "".join(f"- Keep the {word} tests quick and in order.\n" for word in "abcdefgh")
    long.write("AGENTS.md", f"{LONG_RULES}\n## Testing\n\n{shared}")
    long.write("CLAUDE.md", f"## Testing\n\n{shared}- Run them with pytest.\n")
    text = long.compile(**TASK).system_md
    assert text.count("Keep the a tests quick") == text.count("Run them with pytest.") == 1


def test_files_on_other_topics_share_one_pointer(long):
    for number, name in enumerate(("kafka", "terraform")):
        long.write(f".kiro/steering/{name}.md", prose(20 + number))
    assert "- Other topics: `.kiro/steering/{kafka.md,terraform.md}`." in long.compile().system_md


def test_a_short_rule_on_a_topic_of_its_own_stays(long):
    long.write(".kiro/steering/kafka.md", "Name each queue after its producer.\n")
    assert "Name each queue after its producer." in long.compile(**TASK).system_md


def test_what_the_agent_loads_takes_none_of_the_share(long):
    long.write(".cursorrules", prose(12))
    assert trimmed(long, agent="codex") == {}
    assert prose(12) in long.compile(agent="codex").system_md


def test_a_section_that_the_agent_loads_from_another_file_stays_out(repo):
    repo.write("CLAUDE.md", f"## Shared\n\n{prose(1, 9)}\n\n## Own\n\nFor Claude.\n")
    repo.write("AGENTS.md", f"## Shared\n\n{prose(1, 9)}\n\n## Own\n\nFor any agent.\n")
    text = repo.compile(agent="claude").system_md
    assert "For any agent." in text
    assert prose(1, 9) not in text


@pytest.mark.parametrize(
    ("text", "force"),
    [
        ("- **Never** push to main.", Force.FIRM),
        ("**Sessions only.** No JWT.", Force.FIRM),
        ("Amounts must be integers.", Force.FIRM),
        ("1. Run the linter first.", Force.PLAIN),
        ("Tests should be quick.", Force.PLAIN),
        ("The service has no database, and talks to the queue.", Force.NONE),
        ("```sh\n# never do this\n```", Force.NONE),
    ],
)
def test_the_force_of_a_block(text, force):
    assert [block.force for block in blocks(text)] == [force]


def test_a_list_has_the_force_of_its_lead_in():
    found = blocks("Never commit:\n\n- keys\n- logs\n\nThe end.\n\n- a list")
    assert [block.force for block in found] == [*[Force.FIRM] * 3, Force.NONE, Force.NONE]


@given(st.lists(st.sampled_from(["", "# A", "- b", "  c", "```", "Never d:", "e", "1. f"])))
def test_blocks_hold_every_line_in_order(lines):
    found = [line for block in blocks("\n".join(lines)) for line in block.text.split("\n")]
    assert list(filter(None, found)) == list(filter(None, lines))

import pytest

TITLE = "# 7. Retry webhook deliveries\n"
DECISION = (
    "\n## Decision Drivers\n\nCost.\n\n## Decision\n\nBack off.\n\n## Consequences\n\nNone.\n"
)
TASK = "Retry webhook deliveries sooner"


@pytest.mark.parametrize(
    ("head", "in_force"),
    [
        (TITLE, True),
        (f'---\nstatus: "Approved"\n---\n{TITLE}* Status: rejected', True),
        (f"---\nstatus: superseded by ADR-0009\n---\n{TITLE}", False),
        (f"{TITLE}- **Status:** ✅ ACCEPTED on Monday", True),
        (f"{TITLE}**Status**: on hold", False),
        (f"{TITLE}Status: deprecated", False),
        (f"{TITLE}## Status\n\nAccepted\n\nSupersedes [2](0002.md)", True),
        (f"{TITLE}## Status\n\nAmended by [9](0009.md)\n\nAccepted", True),
        (f"{TITLE}## Status\n\nAccepted\n\nSuperceded by [9](0009.md)", False),
        (f"{TITLE}## Status\n\nAccepted\n\n## Context\n\nStatus: 404", True),
        (f"{TITLE}# Status\n\nProposed", False),
        (f"{TITLE}```\nStatus: rejected\n```", True),
    ],
)
def test_only_a_record_in_force_is_given(repo, head, in_force):
    repo.write("docs/adr/0007-retry.md", head + DECISION)
    assert repo.decisions(description=TASK)["adr:docs/adr/0007-retry.md"].selected is in_force


def test_it_gives_its_title_and_its_decision(repo):
    repo.write(".adr-dir", "notes/why\n")
    repo.write("notes/why/ADR-007.md", TITLE + DECISION)
    repo.write("notes/why/template.md", TITLE + "Fill this in.")
    [decision] = repo.compile(description=TASK).briefing.selected()
    assert (decision.item.title, decision.content) == ("7. Retry webhook deliveries", "Back off.")


@pytest.mark.parametrize(
    ("file", "named"), [("src/hooks.py", True), ("Makefile", True), ("hooks.py", False)]
)
def test_a_record_that_names_a_task_file_applies(repo, file, named):
    repo.write("adr/001.md", f"{TITLE}{DECISION}See `src/hooks.py` and the Makefile.")
    assert repo.decisions(file)["adr:adr/001.md"].selected is named


def test_the_pointer_cannot_lead_out_of_the_repository(repo):
    repo.write("../elsewhere/001.md", TITLE + DECISION)
    repo.write(".adr-dir", "../elsewhere")
    briefing = repo.compile(description=TASK).briefing
    assert not briefing.decisions
    assert [diagnostic.code for diagnostic in briefing.diagnostics] == ["bad_adr_dir"]


def test_text_pasted_from_a_web_page_is_understood(repo):
    text = f"{TITLE}* Status: accepted\n## Decision Outcome\nYes."
    repo.write("adr/007.md", text.replace(" ", "\xa0"))
    [decision] = repo.compile(description=TASK).briefing.selected()
    assert decision.content == "Yes."

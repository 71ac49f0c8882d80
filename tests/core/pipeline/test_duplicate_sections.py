SHARED = "## Style\n\n" + "Name things by their purpose. " * 10


def test_a_section_that_two_files_share_is_given_once(repo):
    repo.write("AGENTS.md", f"{SHARED}\n\n## Own\n\nFor any agent.\n")
    repo.write("CLAUDE.md", f"{SHARED}\n\n## Own\n\nFor Claude.\n")
    briefing = repo.compile().system_md
    assert briefing.count("## Style") == 1
    assert "For any agent." in briefing
    assert "For Claude." in briefing
    assert repo.decisions()["rule:CLAUDE.md#style"].brief == "same as AGENTS.md#style"
    assert "## Style" not in repo.compile(drops=("rule:AGENTS.md#style",)).system_md


def test_the_same_section_in_another_folder_stays(repo):
    for folder in ("api", "web"):
        repo.write(f"{folder}/AGENTS.md", f"{SHARED}\n\n## Own\n\nFor {folder}.\n")
    assert repo.compile("api/a.py", "web/a.ts").system_md.count("## Style") == 2


def test_an_imported_memory_is_given_once_and_keeps_its_fact(repo):
    repo.write("MEMORY.md", "Prices are cents.\n")
    repo.write("CLAUDE.md", "Read @MEMORY.md first.\n")
    for agent, times in ((None, 1), ("claude", 0)):
        rendering = repo.compile(agent=agent)
        assert rendering.system_md.count("Prices are cents.") == times
        assert "memory.global" in [fact.id for fact in rendering.briefing.facts]


def test_a_secret_in_a_heading_reaches_no_id(repo):
    body = "a1b2c3d4e5" * 4
    repo.write("AGENTS.md", f"## Use gh{'p'}_{body}\n\nText.\n")
    assert not any(body[:20].encode() in data for data in repo.compile().hashed_files.values())

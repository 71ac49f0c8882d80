import pytest

SOURCES = {
    "transcript": {},
    "hooks": {"hooks": True, "transcript": False},
    "both": {"hooks": True},
}


@pytest.fixture(autouse=True)
def no_host_around(monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=SOURCES)
def any_source(request):
    """The options of a Session, for each way in which a conversation can be on record."""
    return SOURCES[request.param]


@pytest.fixture(params=["hooks", "both"])
def with_hooks(request):
    return SOURCES[request.param]


@pytest.fixture
def shop(web):
    """`web`, with a rule that Claude Code loads by itself and one that it does not."""
    web.write("AGENTS.md", "## Style\n\nKeep diffs small.\n\n## Errors\n\nThrow ShopError.\n")
    web.write(".cursor/rules/const.mdc", "---\nglobs: src/**\n---\nPrefer const to let.\n")
    web.commit()
    return web

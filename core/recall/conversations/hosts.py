"""The programs that run coding agents: where each keeps its settings, and how its hooks speak."""

from msgspec import Struct

from recall.model.errors import InputError
from recall.text.phrases import did_you_mean, listing

NAME = "recall"
"""Of the program, and of its server and its skill in a host's settings."""
MAX_HOOK_BYTES = 9_600
"""In bytes. Claude Code keeps 10,000 characters, and Codex 2,500 tokens of four bytes each."""
_SHARED_SKILLS = ".agents/skills"


class Hooks(Struct, frozen=True):
    """Where a host keeps its hooks, what it calls their events, and what it expects back."""

    file: str
    start: str
    """The event at the start of a conversation."""
    prompt: str | None = None
    """The event that may add context to a prompt."""
    compress: str | None = None
    """The event before a compaction, in a host that does not fire `start` after one."""
    timeout: int = 20
    """In the host's own unit."""
    flat: bool = False
    """Handlers stand directly under their event, and the reply is `additional_context`."""
    silence: str = ""
    """The reply that adds nothing."""
    kept_on_resume: bool = True
    """Whether a resumed conversation still has what hooks added to it."""

    @property
    def events(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.start, self.prompt, self.compress)))


class Host(Struct, frozen=True):
    """A program that runs a coding agent. `connect`, the hooks and the MCP server read this."""

    name: str
    title: str
    servers_file: str
    hooks: Hooks | None
    last_step: str
    """What the person still has to do, in the host."""
    mcp_client: str
    """The name that it gives an MCP server."""
    agent: str
    """Its name for `--agent`, which says what instruction files it loads by itself."""
    servers_key: str = "mcpServers"
    names_transport: bool = True
    server_arguments: tuple[str, ...] = ("mcp",)
    skill_folders: tuple[str, ...] = (_SHARED_SKILLS,)
    """Those whose skills it lists by itself. Ours goes into the first."""

    def lists_skill(self, file: str) -> bool:
        """Whether the host lists this skill by itself. recall's own counts wherever it lies."""
        folders = tuple(f"{folder}/" for folder in self.skill_folders)
        return file.startswith(folders) or file.endswith(f"/skills/{NAME}/SKILL.md")


_HOSTS = (
    Host(
        "claude",
        "Claude Code",
        ".mcp.json",
        Hooks(".claude/settings.json", "SessionStart", "UserPromptSubmit"),
        "Start Claude Code here, and approve the server when it asks.",
        mcp_client="claude-code",
        agent="claude",
        skill_folders=(".claude/skills",),
    ),
    Host(
        "codex",
        "Codex",
        ".codex/config.toml",
        Hooks(".codex/hooks.json", "SessionStart", "UserPromptSubmit"),
        "Start Codex here, trust the project, and approve the hooks under /hooks.",
        mcp_client="codex-mcp-client",
        agent="codex",
        servers_key="mcp_servers",
        names_transport=False,
    ),
    Host(
        "gemini",
        "Gemini CLI",
        ".gemini/settings.json",
        Hooks(
            ".gemini/settings.json",
            "SessionStart",
            "BeforeAgent",
            "PreCompress",
            timeout=20_000,
            silence="{}",
            kept_on_resume=False,
        ),
        "Start Gemini CLI here, and trust the folder when it asks.",
        mcp_client="gemini-cli-mcp-client",
        agent="gemini",
        names_transport=False,
        skill_folders=(_SHARED_SKILLS, ".gemini/skills"),
    ),
    Host(
        "cursor",
        "Cursor",
        ".cursor/mcp.json",
        Hooks(".cursor/hooks.json", "sessionStart", flat=True, silence="{}"),
        "Switch the server on in Cursor's MCP settings, and open a new chat.",
        mcp_client="cursor-vscode",
        agent="cursor",
        # Cursor does not say in which folder it starts a server.
        server_arguments=("mcp", "--project", "${workspaceFolder}"),
    ),
    Host(
        "vscode",
        "VS Code",
        ".vscode/mcp.json",
        None,
        "Open the folder in VS Code, and trust the server when it asks.",
        mcp_client="Visual-Studio-Code",
        agent="copilot",
        servers_key="servers",
    ),
)
HOSTS = {host.name: host for host in _HOSTS}
WITH_HOOKS = {host.name: host for host in _HOSTS if host.hooks}


def find_host(name: str, among: dict[str, Host]) -> Host:
    if host := among.get(name.strip().lower()):
        return host
    choices = f"Use {listing(list(among), len(among), 'or')}."
    raise InputError(
        f"'{name}' is not an agent that this command knows", hint=did_you_mean(name, among, choices)
    )

"""Who is calling, going by the name that an MCP client gives."""

import re

from mcp.server.mcpserver import Context

from recall.conversations.hosts import HOSTS

_AGENTS = {host.mcp_client: host.agent for host in HOSTS.values()}


def client_name(context: Context) -> str:
    parameters = context.session.client_params
    name = parameters.client_info.name if parameters else ""
    return re.sub(r"[^\w.-]+", "-", name)[:40].strip("-") or "unknown"


def client_agent(context: Context) -> str | None:
    """The client as `--agent` names it, so that it is not given what it loads by itself."""
    return _AGENTS.get(client_name(context))


def signature(context: Context) -> str:
    """Who an outcome or a proposal is from. An agent cannot sign as a person."""
    return f"agent:{client_name(context)}"

from recall.conversations.hosts import HOSTS
from recall.model.task import AGENTS
from recall.sources.instructions.conventions import CONVENTIONS


def test_each_host_is_an_agent_that_loads_some_instruction_file():
    loading = {agent for convention in CONVENTIONS for agent in convention.agents}
    assert {host.agent for host in HOSTS.values()} <= set(AGENTS) & loading

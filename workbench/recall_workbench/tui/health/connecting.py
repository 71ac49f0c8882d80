"""Connecting an agent from the workbench, as `recall connect` does."""

import asyncio
from collections.abc import Iterator

from recall.conversations.hosts import find_host
from recall.text.secrets import mask
from recall_workbench.agents.connect.changes import Connection
from recall_workbench.tui.base_app import BaseApp
from recall_workbench.tui.dialogs.confirm import Confirm
from recall_workbench.tui.widgets.diff_lines import unified_diff_lines
from recall_workbench.tui.widgets.text_view import ViewLine, say
from recall_workbench.tui.widgets.tones import Tone


async def connect_agent(app: BaseApp, agent: str) -> None:
    """Show the changes, and make them if the person agrees. Raises RecallError."""
    host = find_host(agent)
    connection = await asyncio.to_thread(Connection, app.session.project, [host], False)
    dialog = Confirm(f"Connect {host.title}?", list(_change_lines(connection)), "Connect")
    if not await app.push_screen_wait(dialog):
        return
    await asyncio.to_thread(connection.apply)
    app.notify(f"Connected {host.title}. {host.last_step}", timeout=10)


def _change_lines(connection: Connection) -> Iterator[ViewLine]:
    for note in dict.fromkeys(connection.notes):
        yield from say(note, Tone.WARN)
    for change in connection.changes:
        yield from say(f"{change.action.capitalize()} {change.name}", Tone.HEADING)
        if purpose := connection.purposes.get(change.name):
            yield from say(purpose, Tone.MUTED)
        else:
            yield from unified_diff_lines(mask(change.diff))

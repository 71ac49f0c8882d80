"""The settings that users wrote for a release still hold, and its connections can be undone."""

import pytest

import recall
from release import internals
from release.user import files_in, read_json

CONNECTIONS = [
    f"{host} {case}"
    for host in ("claude", "codex", "gemini", "cursor", "vscode")
    for case in ("alone", "beside")
]


def test_project_settings_hold(user):
    recipe = recall.RecipeChoice("edge-cases", {"operation": "refund"})
    task = recall.Task("NEW-1", "Cap", files=("src/billing/refunds.py",), recipes=(recipe,))
    rendered = recall.preview(recall.Request(task))
    assert (rendered.briefing.budget, rendered.briefing.task.agent) == (9000, "cursor")
    assert "Tell finance of each change to billing." in rendered.system_md
    assert "Test `refund` at zero." in rendered.system_md


async def test_the_users_theme_and_keys_hold(user):
    async with internals.workbench(user, "--task", "PLAIN-1") as bench:
        await bench.see("Reject refunds")
        assert bench.app.theme == "recall-light"
        assert bench.app.available_themes["own"].primary == "#336699"
        await bench.press("escape")
        await bench.open("f9")
        await bench.see("Deploy on Tuesdays", "Support repeats refunds")


@pytest.mark.parametrize("connect_again", [False, True], ids=["at once", "after an update"])
@pytest.mark.parametrize("connection", CONNECTIONS)
def test_disconnecting_leaves_the_users_files_as_they_were(
    newcomer, release, connection, connect_again
):
    files, host = read_json(release / "connect.json")[connection], connection.split()[0]
    newcomer.commit(files["after"])
    if connect_again:
        newcomer.ok("connect", host, "--yes")
        for name, data in files_in(newcomer.root).items():
            if name in files["after"] and not name.endswith(".md"):
                assert data.count(b'"mcp"') <= 1, f"{name} has the server twice"

    newcomer.ok("connect", host, "--remove", "--yes")

    left = {name: data.decode() for name, data in files_in(newcomer.root).items()}
    assert left == files["before"]

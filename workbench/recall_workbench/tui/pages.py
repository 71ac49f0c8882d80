"""The main screens. Each is imported when it is first needed, for a quick first paint."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recall_workbench.tui.widgets.page import PageScreen

PAGES = {
    "brief": "Write the task, and review what is in and out.",
    "recipes": "Add a way of working to the briefing.",
    "outcome": "Judge what the agent was given, and log it.",
    "memory": "Review proposed memories, and look past decisions up.",
    "health": "See the faults in the rules, and which rules earn their tokens.",
}


def page_class(name: str) -> "type[PageScreen]":
    module = import_module(f"recall_workbench.tui.{name}.screen")
    found: type[PageScreen] = getattr(module, f"{name.capitalize()}Page")
    return found


def new_page(name: str) -> "PageScreen":
    return page_class(name)()

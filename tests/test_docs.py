import re
import runpy

import pytest

from recall_workbench.tui.app import Workbench, page_class
from recall_workbench.tui.base_app import ALL_PAGES
from recall_workbench.tui.keys import actions_of
from support import CHECKOUT

PAGES_OF_DOCS = sorted([CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")])


def test_the_command_reference_is_current():
    generated = runpy.run_path(str(CHECKOUT / "tools/reference.py"))["reference"]()
    assert (CHECKOUT / "docs/commands.md").read_text("utf-8") == generated, "run ./dev docs"


def test_the_readme_lists_every_page():
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    assert [p.name for p in PAGES_OF_DOCS[1:] if f"(docs/{p.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES_OF_DOCS, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose)
    assert [link for link in links if not _leads_somewhere(page, *link)] == []


def _leads_somewhere(page, file, anchor):
    target = page.parent / file if file else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
    return anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_workbench_guide_names_every_action():
    guide = (CHECKOUT / "docs/workbench.md").read_text("utf-8")
    ids = [
        a.id
        for owner in (Workbench, *map(page_class, ALL_PAGES))
        for a in actions_of(None, owner.BINDINGS)
    ]
    assert [name for name in ids if f"`{name}`" not in guide] == []

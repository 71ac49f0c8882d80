from pathlib import Path

import msgspec
import pytest

from recall.formats.page import Page
from recall.pipeline.render.layouts import LAYOUTS
from recall.pipeline.render.system import system_md

PINNED = Path(__file__).with_name("layouts")
"""A page with every section and with awkward texts, and what each layout makes of it."""


@pytest.mark.parametrize("number", LAYOUTS)
def test_a_layout_never_changes(number):
    page = msgspec.json.decode((PINNED / "page.json").read_bytes(), type=Page)
    pinned = (PINNED / f"{number}.txt").read_text("utf-8")
    hint = "Stored hand-offs would look edited. Add a layout in layouts.py, and pin that one too."
    assert system_md(page, "0" * 64, LAYOUTS[number]) == pinned, hint


def test_no_layout_is_dropped():
    assert {int(path.stem) for path in PINNED.glob("*.txt")} == LAYOUTS.keys()

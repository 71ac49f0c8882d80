import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.code.parse import parse
from recall.code.parts import parts_of
from recall.text.notebooks import cells, cells_text, without_gaps

PICTURE = "iVBORw0KGgo" * 40
CHURN = ["from rates import share\n", "%matplotlib inline\n", "def churn(users):\n", "    share()"]
OLD = {"cell_type": "code"}


def cell(source, kind="code", picture=PICTURE):
    data = {"image/png": picture, "text/plain": ["printed\n"], "source": ["not a cell"]}
    return {"cell_type": kind, "outputs": [{"data": data}], "source": source}


def notebook(*listed, indent=1, **metadata):
    return json.dumps({"cells": listed, "metadata": metadata, "nbformat": 4}, indent=indent)


def test_each_line_of_a_cell_keeps_its_number_in_the_file():
    document = notebook(cell(["# Churn\n", "Who left?"], "markdown"), cell([]), cell(CHURN))
    text = cells_text(document)
    pairs = zip(text.split("\n"), document.split("\n"), strict=False)
    shown = [(ours, theirs) for ours, theirs in pairs if ours and not ours.startswith("# %%")]
    assert len(shown) == 6
    assert all(ours in theirs for ours, theirs in shown)
    assert [part.name for part in parts_of("a.ipynb", text)] == ["cell 1", "cell 3"]


@pytest.mark.parametrize(
    "document",
    [
        notebook(cell(["a = 1\n", "b = 2"]), cell(["c"])),
        notebook(cell("a = 1\r\nb = 2\r\n"), cell("c"), indent=None),
        json.dumps(
            {"worksheets": [{"cells": [OLD | {"input": s} for s in ("a = 1\nb = 2", "c")]}]}
        ),
    ],
    ids=["as Jupyter saves it", "on one line", "version 3"],
)
def test_every_layout_gives_the_same_cells(document):
    assert without_gaps(cells_text(document)) == "# %% cell 1\na = 1\nb = 2\n\n# %% cell 2\nc\n"


def test_a_picture_in_a_cell_is_left_out():
    text = cells_text(notebook(cell([f"![plot](data:image/png;base64,{PICTURE})"], "markdown")))
    assert without_gaps(text) == "# %% cell 1 [markdown]\n![plot](data:image/png;base64,…)\n"


def test_only_python_cells_are_parsed():
    prose, shell = cell(["def prose(): ..."], "markdown"), cell(["%%bash\n", "f() { ls; }"])
    outline = parse("a.ipynb", cells_text(notebook(prose, shell, cell(CHURN))))
    assert (outline.defined_names, outline.has_errors) == ({"churn"}, False)
    in_r = cells_text(notebook(cell(["x <- f(1)"]), kernelspec={"language": "R"}))
    assert [each.tag for each in cells(in_r)] == ["r"]
    assert parse("a.ipynb", in_r).calls == ()


def test_a_notebook_with_large_plots_is_searched_and_mapped(repo):
    repo.write("rates.py", "def share(): ...\n")
    repo.write("study.ipynb", notebook(cell(CHURN, picture=PICTURE * 5000)))
    found = repo.run("search", "churn of users").out
    assert "def churn(users):" in found
    assert "study.ipynb" not in repo.run("search", "printed").out
    line = repo.read("study.ipynb").split("\n").index('    "    share()"') + 1
    assert f"study.ipynb:{line}" in repo.run("map", "share").out


JSON = st.recursive(
    st.none() | st.integers() | st.text("a\n\0\ud800") | st.just("# %% cell 1"),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["cells", "source", "metadata", "worksheets"]), inner)
    ),
)


@given(st.lists(JSON | st.builds(cell, JSON)))
def test_any_cells_give_text_in_which_they_are_in_order(listed):
    text = cells_text(notebook(*listed))
    numbers = [each.number for each in cells(text)]
    assert numbers == sorted(set(numbers))
    assert b"\0" not in text.encode()

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.model.errors import InputError
from recall_workbench.agents.connect.jsonc import Jsonc

TEXTS = st.text('ab/*,"\\{]é\n ', max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n", "\n\t", "\r\n  ", ' // a, "b" }\n', "/* ], */", "\n/*\n*/ "])


@st.composite
def documents(draw):
    """An object, and a text of it with comments and perhaps a last comma."""
    value = draw(st.dictionaries(TEXTS, VALUES, min_size=1, max_size=4))
    members = [
        f"{draw(GAPS)}{json.dumps(key)}{draw(GAPS)}:{draw(GAPS)}{json.dumps(each)}{draw(GAPS)}"
        for key, each in value.items()
    ]
    comma = draw(st.sampled_from(["", ","]))
    return value, f"{draw(GAPS)}{{{','.join(members)}{comma}{draw(GAPS)}}}{draw(GAPS)}"


@given(documents(), VALUES)
def test_an_added_member_is_read_back_and_goes_without_a_trace(document, new):
    value, text = document
    added = Jsonc(text, "f").with_child((), "new", new)
    assert added.value == {**value, "new": new}
    assert added.without(("new",)).text == text


@given(documents(), st.data())
def test_any_member_can_be_removed(document, data):
    value, text = document
    key = data.draw(st.sampled_from(sorted(value)))
    assert Jsonc(text, "f").without((key,)).value == {k: v for k, v in value.items() if k != key}


def test_a_new_member_follows_the_indentation_and_leaves_a_comment_on_its_line():
    added = Jsonc('{\r\n\t"a": 1 // one\r\n}', "f").with_child((), "b", [2])
    assert added.text == '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'


@pytest.mark.parametrize("text", ["{,}", "[1,,]", '{"a": 1 /* open', '{"a" 1}', "{} {}", "[" * 200])
def test_what_is_not_json_with_comments_is_refused(text):
    with pytest.raises(InputError):
        Jsonc(text, "f")

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.text.sanitise import Unserialisable, excerpt, sanitise, sanitise_text, without_middle
from recall.text.secrets import MASK

NOISE = "q7Zp2Lx9" + "Vb4Kd8Wm" + "3Hs6Tn1R" + "c5Yf0Gj2" + "Ua7E"
KEY = (
    "-----BEGIN RSA PRIVATE" + " KEY-----\n" + f"{NOISE}\n" * 300 + "-----END RSA PRIVATE KEY-----"
)
SECRETS = ["gh" + "p_" + NOISE, f'password="{NOISE} {NOISE}"', KEY]
PLAIN = st.recursive(
    st.none() | st.integers() | st.text("ab é\n", max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("xy"), inner, max_size=3),
    max_leaves=4,
)


@given(PLAIN)
def test_a_value_within_the_limits_is_unchanged(value):
    assert sanitise(value) == value


def test_each_cut_is_visible_and_within_its_limit():
    cut = sanitise({"text": "a" * 3000, "list": list(range(40)), "deep": [[[[[[1]]]]]]})
    assert len(cut["text"]) == 2048
    assert cut["text"].endswith("… [cut from 3,000 characters]")
    assert cut["list"] == [*range(31), "[cut from 40 elements]"]
    assert cut["deep"] == [[[[["[cut: nested deeper than 6 levels]"]]]]]


def test_a_key_that_names_a_secret_hides_its_whole_value():
    given = {"env": [{"api_key": ["a", "b"], "next_token": "abc", "password": None}]}
    assert sanitise(given) == {"env": [{"api_key": MASK, "next_token": "abc", "password": None}]}
    assert given["env"][0]["api_key"] == ["a", "b"]


@pytest.mark.parametrize("value", [{1, 2}, [float("nan")], {"a": object()}], ids=type)
def test_a_value_with_no_json_form_is_an_error(value):
    with pytest.raises(Unserialisable):
        sanitise(value)


def test_half_a_surrogate_pair_is_replaced():
    assert sanitise(json.loads('["a\\ud83d"]')) == ["a\ufffd"]


def test_an_excerpt_keeps_the_start_and_the_verdict():
    short = excerpt("Building\n" + "a line\n" * 50_000 + "2 failed", 100)
    assert (short[:8], short[-8:], short.count("[…]")) == ("Building", "2 failed", 1)


@pytest.mark.parametrize("secret", SECRETS, ids=["token", "quoted", "key"])
@pytest.mark.parametrize("filler", ["word ", "line\n"])
def test_no_cut_leaves_a_piece_of_a_secret(secret, filler):
    # Around each place at which a text of this limit is cut, from either end.
    for near in (*range(0, 44, 2), *range(828, 864, 2)):
        for before, after in ((near, 4000), (4000, near)):
            text = f"{filler * before}{secret}\n{filler * after}"
            shown = sanitise_text(text, 200) + excerpt(text, 200)
            shown += excerpt(without_middle(text, 200), 200)
            assert not any(NOISE[at : at + 6] in shown for at in range(0, 31, 6)), (before, after)

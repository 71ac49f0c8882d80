import json

import pytest

from recall.text.canonical import file_form, php_json


@pytest.mark.parametrize(
    ("text", "in_unicode", "in_ascii"),
    [
        ("a/é", '"a/é"', r'"a/\u00e9"'),
        ("\u2028\u2029", r'"\u2028\u2029"', r'"\u2028\u2029"'),
        ("é\x7f", '"é\x7f"', '"\\u00e9\x7f"'),
        (r"é\u007f", r'"é\\u007f"', r'"\u00e9\\u007f"'),
        ("\\\x7f", '"\\\\\x7f"', '"\\\\\x7f"'),
    ],
)
def test_every_form_is_escaped_as_by_php(text, in_unicode, in_ascii):
    assert php_json(text) == file_form(text).decode() == in_unicode
    assert php_json(text, ascii_only=True) == in_ascii
    assert json.loads(in_unicode) == json.loads(in_ascii) == text


def test_only_the_canonical_form_sorts_its_keys():
    assert php_json({"b": 1, "a": 2}) == '{"b":1,"a":2}'
    assert list(json.loads(file_form({"b": 1, "a": 2}))) == ["a", "b"]

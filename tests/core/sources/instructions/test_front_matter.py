import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.sources.instructions.front_matter import parse


def front(text):
    return parse(f"---\n{text}\n---\nBody".split("\n"))


def entries(text):
    return [entry for entry, _ in front(text)["globs"].entries]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("*.py", ["*.py"]),
        ("a/**, b/**", ["a/**", "b/**"]),
        ('"a/**, b/**"', ["a/**", "b/**"]),
        ("\"a/**\", 'b/**'", ["a/**", "b/**"]),
        ("**/*.{ts,tsx},lib/**", ["**/*.{ts,tsx}", "lib/**"]),
        ("src/{a, b/**", ["src/{a", "b/**"]),
        ("[\"a\", 'b']", ["a", "b"]),
        ("[*.ts, *.[ch]]  # both", ["*.ts", "*.[ch]"]),
        ('[\n  "a",  # first\n  "b",\n]', ["a", "b"]),
        ("[id]/**", ["[id]/**"]),
        ("[ab]/*.[ch]", ["[ab]/*.[ch]"]),
        ("\n- a\n- b", ["a", "b"]),
        ('\n  # why\n  - "src/**"  # note\n\n  - "c #/**"', ["src/**", "c #/**"]),
        ("|\n  a/**\n  b/**", ["a/**", "b/**"]),
        (r'"app/\\[id\\]/**"', [r"app/\[id\]/**"]),
        ("", []),
        ('""', []),
        ("null", []),
        ("[]", []),
    ],
)
def test_a_list_is_read_however_it_is_spelled(value, expected):
    assert entries(f"globs: {value}\nother: x") == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("Use when: x", "Use when: x"),
        ("Close issue #12", "Close issue #12"),
        ('"Say \\"no\\""  # note', 'Say "no"'),
        ("'It''s fine'", "It's fine"),
        ('"a" or "b"', '"a" or "b"'),
        (">-\n  One\n  globs: two", "One globs: two"),
        ("|\n  One\n\n  two", "One two"),
        ("One\n  two", "One two"),
        ("null", ""),
    ],
)
def test_a_description_is_text(value, expected):
    assert front(f"description: {value}")["description"].text == expected


@pytest.mark.parametrize("value", ["true", "True", '"true"', "true  # for now"])
def test_true_has_several_spellings(value):
    assert front(f"alwaysApply: {value}")["alwaysApply"].word == "true"


def test_blank_lines_may_come_first_and_lines_are_kept():
    found = parse(["", "--- ", "paths:", "  - a", "  - b", "---", "Body"])
    assert (found["paths"].entries, found.length) == ([("a", 4), ("b", 5)], 6)


def test_without_a_closing_line_there_is_none():
    assert parse(["---", "paths: a", "Body"]).unclosed == 1
    assert parse(["---", "", "A rule above some prose."]).unclosed is None


@given(st.lists(st.from_regex(r"[a-c*]{1,3}(/[a-c*]{1,3})?(\.\{a,b\})?", fullmatch=True)))
def test_every_spelling_gives_the_same_list(globs):
    spellings = (", ".join(globs), json.dumps(globs), "".join(f"\n  - {g}" for g in globs))
    assert [entries(f"globs: {spelling}") for spelling in spellings] == [globs] * 3


@given(st.text("a:-#[]{},\"'\\>| \n"))
def test_no_text_makes_it_fail(text):
    for field in front(f"globs:{text}").fields.values():
        assert all(entry and line >= field.line for entry, line in field.entries)
        assert "\n" not in field.text + field.word

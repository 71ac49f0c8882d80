from hypothesis import given
from hypothesis import strategies as st

from recall.code.parts import MAX_PART_CHARACTERS, MAX_PART_LINES, parts_of


def spans(path, text):
    return [(part.name, part.line, part.end_line) for part in parts_of(path, text)]


def test_markdown_goes_by_sections():
    text = (
        "---\ntitle: Guide\n---\n\n# Guide\n\n## Install\n\n```sh\n# no heading\n```\n\n"
        "Upgrade\n-------\nRun it again.\n\n---\n### Last ###\nThe end.\n"
    )
    assert spans("docs/GUIDE.MD", text) == [
        ("", 1, 3),
        ("Install", 5, 11),
        ("Upgrade", 13, 17),
        ("Last", 18, 19),
    ]


def test_a_long_section_is_cut_between_paragraphs_and_keeps_its_name():
    text = "# Notes\n\n" + "one\ntwo\nthree\n\n" * 40
    lines = text.split("\n")
    parts = parts_of("a.md", text)
    assert len(parts) > 1
    assert {(part.name, lines[part.end_line - 1]) for part in parts} == {("Notes", "three")}


def test_windows_keep_blocks_whole():
    block = 'resource "queue" "q" {\n  name = "q"\n\n  tags = {\n    team = "a"\n  }\n}\n'
    lines = (block * 30).split("\n")
    parts = parts_of("main.tf", block * 30)
    assert len(parts) > 5
    edges = {(lines[part.line - 1][:8], lines[part.end_line - 1]) for part in parts}
    assert edges == {("resource", "}")}
    assert parts[0].title == "lines 1-14"


@given(
    st.sampled_from(["a.md", "a.yaml"]),
    st.lists(st.sampled_from(["", " ", "# a", "b", "  c", "}", "```", "---", "x" * 1500])),
    st.integers(1, 9),
)
def test_each_line_is_in_one_part_of_bounded_size(path, lines, repeats):
    lines *= repeats
    parts = parts_of(path, "\n".join(lines))
    held = [n for part in parts for n in range(part.line, part.end_line + 1)]
    assert held == sorted(set(held))
    assert {n for n, line in enumerate(lines, 1) if line.strip()} <= set(held)
    for part in parts:
        shown = lines[part.line - 1 : part.end_line]
        assert shown[0].strip() and shown[-1].strip()
        assert len(shown) <= MAX_PART_LINES and len("\n".join(shown)) <= MAX_PART_CHARACTERS

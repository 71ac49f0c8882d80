import subprocess
import sys
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.text import globs, paths


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("*.py", ".a.py", "src/a.py"),
        ("*.py", "a.py", "a.PY"),
        ("a?c", "abc", "a/c"),
        ("src/**/*.ts", "src/a.ts", "src2/a.ts"),
        ("src/**", "src/.x/y", "src"),
        ("**/test/**/*.go", "a/test/b/test/c.go", "a/tests/c.go"),
        ("*.[ch]", "a.h", "a.o"),
        ("[!a-c]x", "dx", "bx"),
        ("a[+-9]b", "a.b", "a/b"),
        ("{a,b/{c,d}}/*", "b/d/x", "b/x"),
        ("{slug}/*", "{slug}/x", "slug/x"),
        ("app/[id]/*.[jt]s", "app/[id]/x.ts", "app/id/x.ts"),
        ("app/[[...slug]]/**", "app/[[...slug]]/x", "app/slug/x"),
        (r"app/\[id\]/**", "app/[id]/x", "app/i/x"),
        ("(shop)/a+b/*", "(shop)/a+b/x", "shop/aab/x"),
    ],
)
def test_patterns(pattern, matched, unmatched):
    assert paths.matches(pattern, matched)
    assert not paths.matches(pattern, unmatched)


def test_patterns_that_make_other_matchers_backtrack_for_ever():
    assert not paths.matches("*a" * 60 + "*b", "a" * 200)
    assert not paths.matches("**/a/" * 60 + "b", "a/" * 200 + "c")
    assert globs.expand("{a,b}" * 60) is None


def plainly(pattern, path):
    if not pattern or not path:
        return not pattern and not path
    if pattern[0] == "**":
        return any(plainly(pattern[1:], path[cut:]) for cut in range(len(path) + 1))
    return fnmatchcase(path[0], pattern[0]) and plainly(pattern[1:], path[1:])


NAMES = st.lists(st.sampled_from(["a", "b", "*", "?", "[ab]", "[!a]"]), min_size=1, max_size=4)


@given(
    st.lists(st.just("**") | NAMES.map("".join), min_size=1, max_size=4),
    st.lists(st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=4), min_size=20),
)
def test_it_agrees_with_a_plain_recursive_matcher(pattern, candidates):
    for path in candidates:
        assert paths.matches("/".join(pattern), "/".join(path)) == plainly(pattern, path)


@given(st.text("a/*?[]{},!^-\\", max_size=12), st.text("a/[]", max_size=6))
def test_no_pattern_makes_it_fail(pattern, path):
    assert paths.matches(pattern, path) in (True, False)


def test_the_commonest_patterns_do_not_import_wcmatch():
    script = (
        "import sys; from recall.text.paths import matches;"
        "print(matches('src/**/*.{ts,tsx}', 'src/a/b.tsx'), 'wcmatch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"True", b"False"]

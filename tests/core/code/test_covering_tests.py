from textwrap import dedent

import pytest

from recall.code.excerpts.covering_tests import covering_test
from recall.code.index import open_index
from recall.project.reader import Reader

FEES = "def cap(fee):\n    return min(fee, 9)\n\n\ndef _round(fee):\n    return int(fee)\n"


@pytest.fixture
def find(repo):
    def covering(files, path, name, sentence):
        for file, text in files.items():
            repo.write(file, dedent(text))
        with open_index(Reader(repo.project)) as index:
            definition = next(d for d in index.outline(path).definitions if d.name == name)
            return covering_test(index, [(path, definition)], sentence)

    return covering


def test_of_the_tests_that_call_the_function_the_one_with_the_tasks_words(find):
    tests = """
        from fees import cap
        def helper(): return cap(1)
        class TestLimits:
            def test_small(self): assert cap(1)
            def test_negative(self): assert cap(-1)
        def test_negative_elsewhere(): assert abs(-1)
    """
    found = find({"fees.py": FEES, "tests/test_x.py": tests}, "fees.py", "cap", "Negative amounts")
    assert (found.groups, found.title, found.calls) == (("TestLimits",), "test_negative", "cap")


def test_a_call_of_a_namesake_is_no_evidence(find):
    files = {"fees.py": FEES, "hats.py": "def cap(): pass\n"}
    files["tests/test_hats.py"] = "from hats import cap\ndef test_negative(): cap()\n"
    assert find(files, "fees.py", "cap", "Negative amounts") is None


@pytest.mark.parametrize(("sentence", "title"), [("Halves go up", "test_halves"), ("Slow", None)])
def test_a_function_that_no_test_calls_needs_a_test_with_the_tasks_words(find, sentence, title):
    files = {
        "fees.py": FEES,
        "tests/test_fees.py": "def test_zero(): ...\ndef test_halves(): ...\n",
    }
    found = find(files, "fees.py", "_round", sentence)
    assert (found and found.title) == title


def test_a_block_is_named_by_its_text(find):
    files = {
        "fees.ts": "export function cap(fee) { return fee }",
        "fees.test.ts": """
            import { cap } from './fees'
            describe('negative', () => { it('keeps a "negative" fee', () => { cap(-1) }) })
        """,
    }
    assert find(files, "fees.ts", "cap", "Negative").title == 'keeps a "negative" fee'


def test_rust_has_its_tests_in_the_file(find):
    source = """
        pub fn cap(fee: i32) -> i32 { fee }
        pub fn negative() -> i32 { cap(-1) }
        #[cfg(test)]
        mod tests {
            use super::*;
            fn negative_fee() -> i32 { cap(-1) }
            #[test]
            fn keeps() { assert_eq!(cap(negative_fee()), -1); }
        }
    """
    assert find({"src/fees.rs": source}, "src/fees.rs", "cap", "Negative").title == "keeps"

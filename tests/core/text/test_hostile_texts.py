"""What tools/fuzz.py found. On these texts, a parser once took quadratic time or memory."""

import runpy

import pytest

from recall.model.errors import InputError
from recall.project.reader import Reader
from recall.sources.commands.calls import call_of
from recall.sources.commands.catalogue import CommandCatalogue
from recall.sources.decisions.index import read_index
from recall.text import globs
from recall.text.shell import Step, steps
from recall.transcripts.model import Speaker
from recall.transcripts.user_messages import parts_of
from recall_workbench.agents.connect.jsonc import Jsonc
from support import CHECKOUT

QUOTES = '"' + '\\"' * 100_000


@pytest.fixture
def manifest(repo):
    """The scripts by name, and the warnings."""

    def read(name, text):
        repo.write(name, text)
        reader = Reader(repo.project)
        scripts = {s.name: s for each in CommandCatalogue(reader).at("") for s in each.scripts}
        return scripts, [warning.message for warning in reader.diagnostics]

    return read


@pytest.fixture
def library(repo):
    def read(index, decisions):
        repo.write("agents/memory-index.md", index)
        repo.write("agents/decisions/a.md", decisions)
        return read_index(Reader(repo.project))

    return read


def test_every_sample_of_the_fuzzer_is_accepted():
    targets = runpy.run_path(f"{CHECKOUT}/tools/fuzz_targets.py")["TARGETS"]
    for name, (parse, samples) in targets.items():
        assert samples, name
        for sample in samples:
            parse(sample)


def test_an_open_json_string_full_of_quotes_is_an_error_on_its_line():
    with pytest.raises(InputError) as caught:
        Jsonc.opened("// top\n{" + QUOTES, "a.json")
    assert caught.value.location.line == 2


def test_an_open_shell_string_full_of_quotes_ends_with_its_line():
    assert [step.words[0] for step in steps(f"echo {QUOTES}\nmake", "")] == ["echo", "make"]


def test_an_escaped_quote_opens_no_string():
    assert steps('echo \\"; make; echo \\"', "")[1].words == ("make",)


def test_a_folder_does_not_grow_without_end():
    first, last = steps("cd deep; ls;" + "cd deep;" * 20_000 + "ls", "")
    assert (first.folder, len(last.folder)) == ("deep", 1024)


def test_any_number_of_launchers_is_seen_through():
    assert call_of(Step((*["env"] * 100_000, "make", "test"), "")).names == ("test",)


def test_the_rules_of_one_target_add_up(manifest):
    scripts, _ = manifest("Makefile", "test: a\n" + "test:: b\n\tx\n" * 20_000)
    test = scripts["test"]
    assert (test.needs, test.body) == (("a", *["b"] * 20_000), ("x",) * 20_000)
    assert test.source.line == 2


def test_a_variable_stops_growing(manifest):
    scripts, _ = manifest("Makefile", "A += word\n" * 20_000 + "test:\n\t$(A)\n")
    assert scripts["test"].body == ("word " * 2000,)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Makefile", f"A = {'x' * 9000}\n" + f"test:\n\t{'$(A)' * 2000}\n" * 100),
        ("Makefile", " ".join(f"t{n}" for n in range(10_000)) + ":\n" + "\tx\n" * 10_000),
        ("justfile", f"a := '{'x' * 200_000}'\ntest:\n  {'{{a}}' * 100_000}\n"),
    ],
    ids=["make variables", "make targets", "just variables"],
)
def test_a_file_that_multiplies_itself_is_refused_by_name(manifest, name, text):
    assert manifest(name, text) == ({}, ["expands to more than the limit of 4,000,000 characters"])


@pytest.mark.parametrize("parameter", ["p=" + QUOTES, "p" * 200_000], ids=["quotes", "word"])
def test_a_long_recipe_head_does_not_hide_the_next(manifest, parameter):
    scripts, _ = manifest("justfile", f"odd {parameter}:\n  x\ntest a='1':\n  y {{{{a}}}}\n")
    assert scripts["test"].body == ("y 1",)


def test_many_recipes_share_many_variables(manifest):
    text = "".join(f"v{n} := '{n}'\nr{n}:\n  x {{{{v{n}}}}}\n" for n in range(5000))
    assert manifest("justfile", text)[0]["r4999"].body == ("x 4999",)


def test_many_loose_entries_find_their_headings(library):
    index = "".join(f"## a.md\n/when w{n} ends\n" for n in range(3000))
    found = library(index, "".join(f"## When w{n} really ends\n" for n in range(3000)))
    assert [entry.section.source.line for entry in found.entries] == list(range(1, 3001))


def test_an_entry_is_not_resolved_on_a_part_of_the_headings(library):
    found = library("## a.md\n/when b c\n", "## b x c\n" + "## c b\n" * 200 + "## b y c\n")
    assert (found.entries, [each.code for each in found.diagnostics]) == ((), ["unresolved_entry"])


def test_long_expansions_count_as_several():
    assert len(globs.expand("{a,b,c}" * 6 + "/*.py")) == 729
    assert globs.expand("{a,b,c}" * 6 + "*a?[b]" * 70) is None


def test_many_tags_in_a_row_are_all_injected():
    parts = parts_of("<skill>a</skill>" * 50_000 + "Go on")
    assert "".join(part.text for part in parts if part.speaker is Speaker.PERSON) == "Go on"

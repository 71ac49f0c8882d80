import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.code.languages import LANGUAGES, grammar
from recall.code.outline import Outline
from recall.code.parse import language_of, parse
from recall.code.targets import outline_text

SUFFIXES = [language.suffixes.split()[0] for language in LANGUAGES.values()]

# In each, `Disk` extends `Base`, and its `save` calls `write`.
SAMPLES = {
    "a.py": ("import lib\nclass Disk(Base):\n  def save(self):\n    write()\n", "lib"),
    "a.js": ("import x from 'lib'\nclass Disk extends Base {\n save() {\n write() } }", "lib"),
    "a.ts": ("import x from 'lib'\nclass Disk extends Base<T> {\n save() {\n write() } }", "lib"),
    "a.tsx": ("import x from 'lib'\nclass Disk implements Base {\n save() {\n write() } }", "lib"),
    "a.go": (
        'package a; import "lib"\ntype Disk struct{ Base }\nfunc (d *Disk) save() {\nwrite() }',
        "lib",
    ),
    "a.rs": ("use lib::x;\ntrait Disk: Base {\n fn save() {\n write() } }", "lib"),
    "A.java": ("import lib.X;\nclass Disk extends Base {\n void save() {\n write(); } }", "lib"),
    "a.php": (
        "<?php use lib\\X;\nclass Disk extends Base {\n function save() {\n write(); } }",
        "lib",
    ),
    "a.cpp": ('#include "lib.h"\nclass Disk : Base {\n void save() {\n write(); } };', "lib.h"),
    "a.cs": ("using lib;\nclass Disk : Base {\n void save() {\n write(); } }", "lib"),
    "a.kt": ("import lib.X\nclass Disk : Base() {\n fun save() {\n write() } }", "lib"),
    "a.swift": ("import lib\nclass Disk: Base {\n func save() {\n write() } }", "lib"),
    "a.scala": ("import lib.X\nclass Disk extends Base {\n def save() = {\n write() } }", "lib"),
    "a.vue": ("<script>import 'lib'\nclass Disk extends Base {\n save() {\n write() } }", "lib"),
    "a.rb": ("require 'lib'\nclass Disk < Base\n def save\n write(1)\n end\nend", "lib"),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions_imports_calls_and_bases(path):
    text, module = SAMPLES[path]
    outline = parse(path, text)
    disk, save = outline.definitions
    assert (disk.qualified, disk.line, disk.bases) == ("Disk", 2, "Base")
    assert (save.qualified, save.kind, save.line) == ("Disk.save", "method", 3)
    assert [found.module for found in outline.imports] == [module]
    assert ("write", "write", 4, 1) in outline.calls
    assert outline.defined_names == {"Disk", "save"}
    assert {"Base", "write", "lib"} <= outline.used_names
    assert not outline.has_errors
    assert Outline.from_bytes(outline.to_bytes()) == outline


def test_c():
    text = "#include <io.h>\ntypedef struct disk { int n; } disk_t;\nint *open(void);\n"
    outline = parse("a.c", text + "#define MAX(a) a\nstatic int save(disk_t *d) { write(d); }")
    assert [(d.qualified, d.kind) for d in outline.definitions] == [
        ("disk_t", "type"),
        ("disk", "class"),
        ("disk.n", "field"),
        ("open", "prototype"),
        ("MAX", "function"),
        ("save", "function"),
    ]
    assert {"io", "write"} <= outline.used_names


def test_other_files_have_no_outline():
    assert [language_of(path) for path in ("a.d.ts", "Makefile", "a.py/b", "")] == [
        "typescript",
        None,
        None,
        None,
    ]
    assert parse("README.md", "# Title") is None


def test_the_text_of_an_outline():
    text = (
        "LIMIT: int = 3\n"
        "@dataclass(\n  frozen=True)\n"
        "class Disk:\n"
        "  size: int\n"
        "  def save(\n    self,  # why\n    token='ghp_" + "a1B2" * 9 + "',\n  ) -> None:\n"
        "    def helper(): ...\n"
    )
    assert outline_text(parse("a.py", text)) == (
        "1 LIMIT: int\n2-10 class Disk\n  6-10 def save(self, token='[secret masked]') -> None\n"
    )


def test_a_syntax_error_leaves_the_rest():
    outline = parse("a.py", "def before(): ...\nx = = 1\ndef after(): go()\n")
    assert outline.has_errors
    assert {"before", "after"} <= outline.defined_names


def test_lines_count_only_line_feeds():
    outline = parse("a.py", "# é漢\f\u2028\ud800\r\n" * 900 + "def größe(): ...\r\n")
    assert [(found.name, found.line) for found in outline.definitions] == [("größe", 901)]


def test_a_long_import_list_loses_nothing():
    names = [f"name{n}" for n in range(3000)]
    outline = parse("a.ts", f"import {{ {', '.join(names)} }} from 'lib'")
    assert [found.name for found in outline.imports] == names


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "text",
    [
        "x = " + "(" * 3000 + "1" + ")" * 3000,
        "a" + ".b()" * 3000 + ";",
        "{" * 8000,
        "a<" * 1000,
        "".join(f"{' ' * n}def f():\n" for n in range(600)),
        "function f() {\n" + "".join(f"a{n + 1} = a{n};\n" for n in range(2000)) + "a2000.go(); }",
    ],
    ids=["nested", "chained", "unclosed", "angles", "indented", "renamed"],
)
def test_no_shape_of_file_overflows(suffix, text):
    assert parse(f"a{suffix}", f"<?php {text}" if suffix == ".php" else text) is not None


def test_a_parse_that_runs_out_of_time_gives_nothing(monkeypatch):
    monkeypatch.setattr(grammar, "MAX_SECONDS", -1)
    assert parse("a.py", "def f(): ...\n" * 500) == Outline("python", has_errors=True)


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_damaged_code_still_gives_a_sound_outline(path, data):
    text = SAMPLES[path][0]
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    outline = parse(
        path, text[:start] + data.draw(st.text("(){}.,:@<\"'\n a", max_size=6)) + text[end:]
    )
    assert all(found.parent < n for n, found in enumerate(outline.definitions))
    assert all(call.owner < len(outline.definitions) for call in outline.calls)


def test_damaged_bytes_are_a_value_error():
    with pytest.raises(ValueError, match="not an outline"):
        Outline.from_bytes(b"junk")


def test_reading_the_map_needs_no_tree_sitter():
    code = "import sys, recall.code.targets; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

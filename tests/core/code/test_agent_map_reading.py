import copy
import hashlib
import json
import random

import pytest
import toon_format
from jsonschema import validate

from mapped_shop import MappedShop
from recall.formats.schemas import json_schema

TARGET = ("--target", "Cart::total")
BY_HAND = """\
backend: simple
diagnostics[1]{file,id,kind,line,message,severity,symbol_id}:
  null,d.1,unknown,null,"Größe: a/b \\"c\\"",warning,null
files[1]:
  - namespace: ""
    path: a.php
    sha256: "sha256:00"
    symbols[1]:
      - extends[0]:
        fqn: "Shop\\\\A"
        kind: class
        methods[1]:
          - name: "true"
            parameters[1]{by_reference,name}:
              true,x
        name: A
        templates:
          T: object
fingerprint:
  source_digest: "sha256:11"
relations[0]:
root: .
schema_version: "2.0"
"""


def test_toon_has_the_digest_that_agent_map_gives_it(mapped):
    mapped.repo.write("map.toon", BY_HAND)
    assert mapped.facts(index="map.toon")["map.snapshot"]["map_digest"] == (
        "sha256:426549508a115e44e28ed0c29f10cb51120fb856ddde0785c9b86c111bcba986"
    )


@pytest.mark.parametrize("name", ["m.json", "m.toon", "m"])
@pytest.mark.parametrize("encode", [lambda data: json.dumps(data, indent=1), toon_format.encode])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_format_name_and_encoding_change_nothing(mapped, name, encode, encoding):
    expected = mapped.context()
    mapped.repo.write(name, f"{encode(mapped.index)}\n".replace("\n", "\r\n").encode(encoding))
    assert mapped.context(index=name) == expected


def test_the_published_schema_takes_an_index(mapped):
    validate(mapped.index, json_schema("map-index"))
    validate(toon_format.decode(BY_HAND), json_schema("map-index"))


def test_an_old_index_has_sha1_and_parameters_as_text(mapped):
    mapped.index["schema_version"] = "1.0"
    file = mapped.index["files"][0]
    digest = file.pop("sha256")
    file["sha1"] = hashlib.sha1((mapped.repo.root / file["path"]).read_bytes()).hexdigest()
    file["symbols"][0]["methods"][0] |= {"params": ["int &$cents"], "return_type": "int"}
    fact = mapped.facts("--file", "src/Cart.php")["map.file.src/Cart.php"]
    [parameter] = fact["symbols"][0]["methods"][0]["parameters"]
    assert fact["sha256"] == digest
    assert [parameter[k] for k in ("name", "native_type", "by_reference")] == ["cents", "int", True]
    assert mapped.context()["target"]["native_return_type"] == "int"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("m.json", '{"files": [\n{"path": ', "m.json:2"),
        ("m.json", "", "m.json"),
        ("m.json", "[1]", "is not an agent-map index"),
        ("m.json", '{"name": "a/package"}', "is not an agent-map index"),
        ("m.json", '{"schema_version": "3.0"}', "'schema_version' must be \"2.0\""),
        ("m.json", '{"files": [{"symbols": 3}]}', "'files[0].symbols' must be a list"),
        ("m.json", "[" * 200 + "]" * 200, "limit of 100"),
        ("m.toon", "root: .\nfiles[2]:\n  - path: a\n", "not valid TOON"),
        ("m.toon", "".join(f"{'  ' * n}a:\n" for n in range(200)), "limit of 100"),
        ("m.toon", b"SQLite format 3\0\xff\xfe\x80", "m.toon"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_malformed_index_is_refused_by_name(mapped, name, content, said):
    mapped.repo.write(name, content)
    refusal = mapped.refusal(index=name)
    assert name in refusal
    assert said in refusal


def test_a_missing_or_oversized_index_is_refused(mapped):
    assert "nope.json" in mapped.refusal(index="nope.json")
    with mapped.repo.write("big.json").open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    assert "256 MiB" in mapped.refusal(index="big.json")


def test_an_index_may_be_larger_than_other_inputs(mapped):
    mapped.repo.write("big.json", json.dumps(mapped.index) + " " * 17 * 2**20)
    assert mapped.context(index="big.json")["slices"]


def places(value, path=()):
    children = enumerate(value) if isinstance(value, list) else ()
    for key, child in value.items() if isinstance(value, dict) else children:
        yield (*path, key)
        yield from places(child, (*path, key))


def test_no_odd_value_in_an_index_crashes_a_compile(mapped):
    odd = [None, "", "\0", "../x", "\ud800", "a\n# b", -5, 0, 10**30, 1.5, True, [], {}, [[]], [{}]]
    rng, whole = random.Random(5), mapped.index
    for _ in range(60):
        index = copy.deepcopy(whole)
        *path, last = rng.choice(list(places(whole)))
        holder = index
        for key in path:
            holder = holder[key]
        holder[last] = rng.choice(odd)
        mapped.repo.write("odd.json", json.dumps(index))
        flags = rng.choice([(*TARGET, "--file", "src/Cart.php"), TARGET, ()])
        done = mapped.compile(*flags, index="odd.json")
        assert done.status == 0 or "odd.json" in done.err, (path, last, done.err)


@pytest.mark.parametrize("odd", ["\0/a", "\ud800/a", "a" * 5000], ids=["nul", "surrogate", "long"])
@pytest.mark.parametrize("key", ["root", "path"])
def test_a_path_that_no_file_can_have_is_refused(mapped, key, odd):
    (mapped.index if key == "root" else mapped.index["files"][0])[key] = odd
    mapped.repo.write("odd.json", json.dumps(mapped.index))
    assert len(mapped.refusal(*TARGET, index="odd.json")) < 500


def test_a_stale_slice_is_refused_by_name(mapped):
    mapped.repo.write("src/Checkout.php", "<?php // changed")
    assert "map.json: the map is stale: src/Checkout.php has changed" in mapped.refusal(*TARGET)
    (mapped.repo.root / "src/Checkout.php").unlink()
    assert "src/Checkout.php cannot be found" in mapped.refusal(*TARGET)


def test_a_stale_file_that_gives_no_slice_only_warns(mapped):
    mapped.add("src/Other.php", "run")
    mapped.repo.write("src/Other.php", "<?php // changed")
    done = mapped.compile(*TARGET)
    assert done.status == 0
    assert "stale for 1 file: src/Other.php" in done.err
    assert mapped.compile(*TARGET, "--strict").err.startswith("BLOCKED")
    assert not (mapped.repo.root / "out/verification-key.json").exists()


@pytest.mark.parametrize("path", ["../Tax.php", "{outside}/Tax.php", "link/Tax.php"])
def test_an_indexed_path_may_not_leave_the_root(mapped, path):
    outside = mapped.repo.root.parent
    (mapped.repo.root / "lib/Tax.php").rename(outside / "Tax.php")
    (mapped.repo.root / "link").symlink_to(outside)
    mapped.index["files"][3]["path"] = path.format(outside=outside)
    assert "leads outside the map's root" in mapped.refusal(*TARGET)


def test_a_root_outside_the_repository_needs_the_flag(repo):
    mapped = MappedShop(repo, "../elsewhere/").fill()
    mapped.index["root"] = str(repo.root.parent / "elsewhere")
    assert "--map-root" in mapped.refusal(*TARGET)
    assert len(mapped.context("Cart::total", "--map-root", "../elsewhere")["slices"]) == 5


def test_the_flag_mends_the_root_of_another_checkout(mapped):
    mapped.index["root"] = "/builds/shop"
    assert "--map-root" in mapped.refusal(*TARGET)
    assert len(mapped.context("Cart::total", "--map-root", ".")["slices"]) == 5


def test_a_project_in_a_subfolder_has_its_paths_from_the_top(repo):
    mapped = MappedShop(repo, "app/").fill()
    repo.write("app/map.json", mapped.index)
    repo.write("app/.agent-loop/learning/proposals/approved/g.json", {"new": "X", "scope": ["src"]})
    flags = ("--task", "T", "--map-index", "map.json", "--output-dir", "../out", *TARGET)
    assert repo.run("compile", *flags, cwd="app").status == 0
    assert "app/src/Checkout.php" in repo.read("out/system.md")
    assert repo.json("out/meta.json")["selected_guidance"] == ["g"]


@pytest.mark.parametrize(
    "flags", [("--map-search-index", "s.db"), ("--map-index", "m", "--map-search-limit", "0")]
)
def test_flags_that_cannot_work_are_errors(repo, flags):
    done = repo.run("compile", "--task", "T", *flags)
    assert done.status == 1
    assert flags[-2] in done.err

import hashlib
import json
import sqlite3
import struct
from contextlib import closing

import pytest

from mapped_shop import TOTAL, method

CHUNKS = {
    "Cart::total": ("src/Cart.php", "sum the prices of the basket"),
    "Tax::rate": ("lib/Tax.php", "reduced percentage for books, percentage for food"),
    "Checkout::pay": ("src/Checkout.php", "charge a percentage of the prices as a deposit"),
}


def write_database(mapped, vectors=(), **meta):
    """The tables and columns of agent-map's that recall reads."""
    with closing(sqlite3.connect(mapped.repo.root / "s.db")) as sql, sql:
        sql.executescript(
            """PRAGMA journal_mode = WAL;
            CREATE TABLE search_meta (key, value);
            CREATE TABLE code_chunks
                (chunk_id, symbol_id, file_path, start_line, end_line, content_sha256);
            CREATE VIRTUAL TABLE code_chunks_fts USING fts5(content);
            CREATE TABLE embedding_cache (content_sha256, model_fingerprint, embedding);"""
        )
        for name, (path, text) in CHUNKS.items():
            row = f"{method(name)}#body:v1", method(name), path, name
            sql.execute("INSERT INTO code_chunks VALUES (?, ?, ?, 4, 6, ?)", row)
            sql.execute("INSERT INTO code_chunks_fts VALUES (?)", (text,))
        sql.executemany("INSERT INTO search_meta VALUES (?, ?)", meta.items())
        sql.executemany("INSERT INTO embedding_cache VALUES (?, 'f', ?)", vectors)


def search(mapped, query, *flags):
    facts = mapped.facts("--description", query, "--map-search-index", "s.db", *flags)
    [found] = [facts[name] for name in facts if name.startswith("map.search.")]
    return found


def hits(found):
    return [(result["symbol_id"], result["reasons"]) for result in found["results"]]


def test_names_and_words_are_fused_and_widen_no_scope(mapped):
    write_database(mapped)
    mapped.repo.guidance("for-lib", scope=["lib"])
    assert hits(search(mapped, "the percentage is wrong in Checkout")) == [
        (r"class:Shop\Checkout", ["structural_rank:1"]),
        (method("Tax::rate"), ["lexical_rank:1"]),
        (method("Checkout::pay"), ["lexical_rank:2"]),
    ]
    assert mapped.repo.json("out/meta.json")["selected_guidance"] == []
    assert "- `lib/Tax.php:4-6`" in mapped.repo.read("out/system.md").split("## Candidate Nav")[1]
    assert [path.name for path in mapped.repo.root.glob("s.db*")] == ["s.db"]


def test_the_limit_and_a_query_that_is_no_syntax(mapped):
    write_database(mapped)
    found = search(mapped, 'percentage" NEAR( * OR -', "--map-search-limit", "1")
    assert (found["limit"], hits(found)) == (1, [(method("Tax::rate"), ["lexical_rank:1"])])
    assert search(mapped, "nothing of the kind")["results"] == []
    assert "No candidates" in mapped.repo.read("out/system.md")


def test_stored_word_vectors_are_a_third_channel(mapped):
    digest, vector = hashlib.sha256(b"subtotalling").digest(), [0.0] * 256
    vector[digest[3]] = -1.0 if digest[4] % 2 else 1.0
    write_database(
        mapped,
        [("Cart::total", struct.pack("<256f", *vector)), ("Tax::rate", bytes(1024))],
        embedding_fingerprint="f",
        embedding_model=json.dumps({"model": "hashed-idf", "dimensions": 256}),
        embedding_state=json.dumps({"weights": {"other": 2.0}}),
    )
    found = search(mapped, "subtotalling")
    assert (found["degraded"], hits(found)) == (False, [(TOTAL, ["semantic_rank:1"])])


@pytest.mark.parametrize(
    ("status", "query", "prepare"),
    [
        ("skipped", "fix it", write_database),
        ("missing", "a long enough query", lambda mapped: None),
        ("stale", "a long enough query", lambda m: write_database(m, map_snapshot="sha256:old")),
        ("unavailable", "a long enough query", lambda m: m.repo.write("s.db", "no database " * 99)),
        ("unavailable", "a long enough query", lambda m: write_database(m, schema_version="2.0")),
    ],
)
def test_a_search_that_cannot_run_says_why_and_the_compile_goes_on(mapped, status, query, prepare):
    prepare(mapped)
    assert search(mapped, query)["status"] == status
    assert f"No candidates ({status})" in mapped.repo.read("out/system.md")

"""agent-map's SQLite file of code chunks. It is only read, and no extension is loaded."""

import hashlib
import json
import math
import os
import re
import sqlite3
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

NO_SNAPSHOT = "sha256:none"
DIMENSIONS = 256
_MAX_MILLION_STEPS = 2000
"""The limit on SQLite's work. A crafted view could otherwise run for ever."""
_CHUNK = "c.chunk_id, c.symbol_id, c.file_path, c.start_line, c.end_line, c.content_sha256"


@dataclass(frozen=True)
class Chunk:
    chunk_id: str
    symbol_id: str
    file_path: str
    start_line: int
    end_line: int
    content_sha256: str


class SearchDatabase:
    """A damaged file raises one of the index's DAMAGE."""

    def __init__(self, sql: sqlite3.Connection) -> None:
        self._sql = sql
        self._tables = {name for (name,) in sql.execute("SELECT name FROM sqlite_master")}
        has_meta = "search_meta" in self._tables
        rows = sql.execute("SELECT key, value FROM search_meta") if has_meta else ()
        self._meta = {key: str(value) for key, value in rows}
        if not (version := self._meta.get("schema_version", "1.1")).startswith("1."):
            raise ValueError(f"its schema version is {version[:20]}, and recall reads 1.x")

    @staticmethod
    @contextmanager
    def open(path: Path) -> Iterator["SearchDatabase"]:
        # Even a reader makes files beside a WAL database, unless it is called immutable.
        log = f"{path}-wal"
        mode = "mode=ro" if os.path.isfile(log) and os.path.getsize(log) else "immutable=1"
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as sql:
            steps = count()
            sql.set_progress_handler(lambda: next(steps) > _MAX_MILLION_STEPS, 10**6)
            sql.text_factory = lambda data: data.decode("utf-8", "replace")
            sql.execute("PRAGMA trusted_schema = OFF")
            yield SearchDatabase(sql)

    @property
    def snapshot(self) -> str:
        return self._meta.get("map_snapshot", NO_SNAPSHOT)

    def lexical(self, words: Sequence[str], limit: int) -> list[Chunk]:
        """The chunks with all of the words, or else with any, by BM25."""
        query = (
            f"SELECT {_CHUNK} FROM code_chunks_fts"
            " JOIN code_chunks c ON c.rowid = code_chunks_fts.rowid"
            " WHERE code_chunks_fts MATCH ? ORDER BY bm25(code_chunks_fts), c.rowid LIMIT ?"
        )
        for operator in (" AND ", " OR ") if words and "code_chunks" in self._tables else ():
            match = operator.join(f'"{word}"' for word in words)
            if rows := self._sql.execute(query, (match, min(limit, 2**31))).fetchall():
                return list(map(_chunk, rows))
        return []

    def semantic(self, text: str, limit: int) -> list[Chunk] | None:
        """The nearest by agent-map's hashed word vectors; None if the file has no such vectors.

        They are read from its plain copy of them, which needs no sqlite-vec.
        """
        match [json.loads(self._meta.get(f"embedding_{key}", "0")) for key in ("model", "state")]:
            case [{"model": "hashed-idf", "dimensions": 256}, {"weights": dict(weights)}]:
                vector = _embedded(text, weights)
            case _:
                return None
        rows = self._sql.execute(
            f"SELECT {_CHUNK}, e.embedding FROM code_chunks c JOIN embedding_cache e"
            " ON e.content_sha256 = c.content_sha256 AND e.model_fingerprint = ?"
            " WHERE length(e.embedding) = ? ORDER BY c.rowid",
            (self._meta.get("embedding_fingerprint"), 4 * DIMENSIONS),
        )
        near = []
        for *row, blob in rows:
            cosine = sum(v * struct.unpack_from("<f", blob, 4 * at)[0] for at, v in vector.items())
            # Between unit vectors, this is agent-map's greatest distance of 1.
            if cosine >= 0.5:
                near.append((cosine, _chunk(row)))
        return [chunk for _, chunk in sorted(near, key=lambda pair: -pair[0])[:limit]]


def _chunk(row: Sequence[str]) -> Chunk:
    return Chunk(str(row[0]), str(row[1]), str(row[2]), int(row[3]), int(row[4]), str(row[5]))


def _embedded(text: str, weights: dict[str, float]) -> dict[int, float]:
    """The dimensions that are not zero, scaled to length 1."""
    vector: dict[int, float] = defaultdict(float)
    for word in re.findall(r"\w{3,}", text):
        whole, parts = word.lower(), re.split(r"_+|(?<=[a-z0-9])(?=[A-Z])", word)
        for token in [whole, *(p for p in map(str.lower, parts) if len(p) >= 3 and p != whole)]:
            digest = hashlib.sha256(token.encode()).digest()
            sign = -1 if digest[4] % 2 else 1
            vector[int.from_bytes(digest[:4]) % DIMENSIONS] += sign * weights.get(token, 1.0)
    length = math.hypot(*vector.values()) or 1
    return {at: value / length for at, value in vector.items()}

"""agent-map's hybrid search: names, words and word vectors, fused by reciprocal rank."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from msgspec import Struct

from recall.code.agent_map.index import AgentMapIndex, MapNode, nodes_of
from recall.code.agent_map.search_database import Chunk, SearchDatabase
from recall.formats.agent_map import MapFile
from recall.text.words import STOP_WORDS

_DAMPING = 60
_WEIGHTS = {"structural": 1.0, "lexical": 1.0, "semantic": 0.5}
_MAX_FILES = 3
"""A name that more files match says nothing."""
_MAX_WORDS = 500
_NAME = re.compile(r"(?:[^\W\d]|\\)[\w\\]*(?:::[^\W\d]\w*)?")
_NOISE = STOP_WORDS | frozenset(
    """after again all already always before being between both cannot down either else even every
    he her him his itself many me much must my never nor nothing off once one out over own same she
    through under until up very well whether whose within without yet
    class code file function get handle handled method use used work works
    aber als am auch auf aus bei das dass datei dem den der des die durch ein eine einem einen einer
    es funktion für hat im ist kann klasse methode mit nach nicht noch nur oder sich sie sind soll
    um und vom von vor wenn werden wie wir wird wo zu zum zur über""".split()  # noqa: SIM905
)


class RankedChunk(Struct, frozen=True):
    chunk: Chunk
    ranks: dict[str, int]
    """Its rank in each channel that found it."""

    @property
    def score(self) -> float:
        return round(sum(_WEIGHTS[name] / (_DAMPING + n) for name, n in self.ranks.items()), 6)


class MapRanking(Struct, frozen=True):
    results: list[RankedChunk]
    structural_terms: list[str]
    channels: list[str]


def rank(agent_map: AgentMapIndex, database: SearchDatabase, query: str, limit: int) -> MapRanking:
    terms = list(dict.fromkeys(filter(_is_name, _NAME.findall(query))))[:_MAX_WORDS]
    words = [word for word in re.findall(r"[\w:\\]{2,}", query) if word.lower() not in _NOISE]
    prefix = f"{agent_map.tree.prefix}/" if agent_map.tree.prefix else ""
    channels = {"structural": _structural(agent_map, terms, limit)}
    for name, stored in (
        ("lexical", database.lexical(words[:_MAX_WORDS], 3 * limit)),
        ("semantic", database.semantic(query, 3 * limit)),
    ):
        if stored is not None:
            channels[name] = [replace(each, file_path=prefix + each.file_path) for each in stored]
    found: dict[str, RankedChunk] = {}
    for name, chunks in channels.items():
        for number, chunk in enumerate(chunks, 1):
            earlier = found.get(chunk.chunk_id)
            ranks = (earlier.ranks if earlier else {}) | {name: number}
            found[chunk.chunk_id] = RankedChunk(chunk, ranks)
    best = sorted(found.values(), key=lambda r: (-r.score, min(r.ranks.values()), r.chunk.chunk_id))
    return MapRanking(best[:limit], terms, list(channels))


def _is_name(word: str) -> bool:
    """Whether it is written like code rather than like prose."""
    if word.lower() in _NOISE or len(word) < 2:
        return False
    has_hump = any(a.islower() and b.isupper() for a, b in pairwise(word))
    return has_hump or word[0].isupper() or bool(re.search(r"::|[\\_]", word))


def _structural(agent_map: AgentMapIndex, terms: list[str], limit: int) -> list[Chunk]:
    found: dict[str, Chunk] = {}
    haystacks = [
        (file, "\n".join(_alphanumeric(text) for text, _, _ in _names(file)))
        for file in (agent_map.index.files if terms else ())
    ]
    for term in terms:
        needle = _alphanumeric(term)
        files = [file for file, names in haystacks if needle and needle in names]
        if len(files) > _MAX_FILES:
            continue
        for file in sorted(files, key=lambda file: (-_closeness(file, term), file.path)):
            for node in nodes_of(file):
                if node.method is None and len(found) >= limit:
                    return list(found.values())
                if _identifies(term, node):
                    found.setdefault(node.id, _chunk(node))
    return list(found.values())


def _names(file: MapFile) -> Iterator[tuple[str, int, int]]:
    """A file's names, each with its score for holding a term as typed, and without punctuation."""
    yield file.path, 8000, 5000
    for symbol in file.symbols:
        yield from ((symbol.name, 10000, 7000), (symbol.fqn, 9500, 6500))
        yield from ((method.name, 9000, 6000) for method in symbol.methods)


def _closeness(file: MapFile, term: str) -> int:
    def score(name: str, needle: str, worth: int) -> int:
        at = name.find(needle)
        if at < 0:
            return 0
        if name == needle:
            return worth + 1000
        prefix_bonus = 600 if at == 0 else 0
        return worth + prefix_bonus - min(500, 10 * at) - min(99, len(name) - len(needle))

    return max(
        max(
            score(name.lower(), term.lower(), typed),
            score(_alphanumeric(name), _alphanumeric(term), less),
        )
        for name, typed, less in _names(file)
    )


def _alphanumeric(text: str) -> str:
    return re.sub("[^a-z0-9]+", "", text.lower())


def _identifies(term: str, node: MapNode) -> bool:
    term, full = term.lstrip("\\").lower(), node.name.lstrip("\\").lower()
    return term in (full, node.own.name.lower()) or full.endswith((f"\\{term}", f"::{term}"))


def _chunk(node: MapNode) -> Chunk:
    chunk_id = f"{node.id}#{'body' if node.method else 'overview'}:v1"
    own, file = node.own, node.file
    return Chunk(chunk_id, node.id, file.path, own.line_start, own.line_end, file.sha256)

"""Recalling a team's decisions, by topic or by look-up."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from recall.conversations.given import given_to, reset_given
from recall.model.briefing import Input
from recall.model.errors import Diagnostic, InputError
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.sources.decisions import INDEX, reading
from recall.sources.decisions.loading import LoadedRecord, RecalledDecisions, load
from recall.sources.decisions.lookup import NULL_QUERY, look_up
from recall.sources.decisions.model import DecisionCatalogue
from recall.sources.decisions.topics import DecisionHit, DecisionMode, by_topic

__all__ = [
    "INDEX",
    "DecisionCatalogue",
    "DecisionMode",
    "LoadedRecord",
    "RecalledDecisions",
    "RecordsAnswer",
    "StoredRecords",
    "asks_nothing",
    "default_topic",
    "read_decisions",
    "recall_queries",
    "recall_topic",
    "reset_conversation",
    "search_catalogue",
]


class StoredRecords(Struct, frozen=True):
    """A repository's decisions, and what reading them found."""

    catalogue: DecisionCatalogue = DecisionCatalogue()
    diagnostics: tuple[Diagnostic, ...] = ()
    inputs: tuple[Input, ...] = ()
    """What was read, for a watcher to follow."""


class RecordsAnswer(Struct, frozen=True):
    """What was recalled, and from which catalogue."""

    recalled: RecalledDecisions
    catalogue: DecisionCatalogue
    diagnostics: tuple[Diagnostic, ...]
    misses: tuple[InputError, ...] = ()
    """An error for each query that found nothing."""


def read_decisions(project: Project) -> StoredRecords:
    reader = Reader(project)
    catalogue = reading.read_decisions(reader)
    diagnostics = (*catalogue.diagnostics, *reader.diagnostics)
    return StoredRecords(catalogue, diagnostics, reader.inputs)


def recall_topic(
    project: Project, topic: str, mode: DecisionMode, conversation: str | None = None
) -> RecordsAnswer:
    """The decisions on a topic, less those that the conversation was given before."""
    if mode.needs_topic and not topic.strip():
        raise InputError("there is no topic", hint="Give a few words.")
    stored = read_decisions(project)
    return _answer(project, stored, by_topic(stored.catalogue, topic, mode), conversation)


def search_catalogue(
    catalogue: DecisionCatalogue, topic: str, mode: DecisionMode
) -> RecalledDecisions:
    """As `recall_topic`, but it reads no file, so that it can run on every keystroke."""
    return load(catalogue, by_topic(catalogue, topic, mode), set())


def recall_queries(
    project: Project, queries: Sequence[str], operator: str, conversation: str | None = None
) -> RecordsAnswer:
    """The decision for each trigger, `.Heading` or `..file.md`. `operator` is `when` or `how`."""
    stored = read_decisions(project)
    queries = [query for query in queries if query.lower() != NULL_QUERY]
    if _are_one_query(queries, stored.catalogue):
        queries = [" ".join(queries)]
    hits, misses = look_up(stored.catalogue, queries, operator)
    return _answer(project, stored, hits, conversation, misses)


def asks_nothing(queries: Sequence[str]) -> bool:
    """Whether every query is `null`, which an agent sends when it has nothing to ask."""
    return all(query.lower() == NULL_QUERY for query in queries)


def default_topic(project: Project, transcript: str | None = None) -> str:
    """What the person last typed in the transcript, or with none, the latest task."""
    # Reading tasks and transcripts is slow to import, and most calls name their topic.
    from recall.handoff.topic import conversation_topic, latest_topic

    topic = conversation_topic(Path(transcript)) if transcript else latest_topic(project)
    if not topic:
        raise InputError("there is no topic", hint="Give a few words, or use --mode everything.")
    return topic


def reset_conversation(project: Project, conversation: str) -> None:
    """Forget what a conversation was given, so that it can be given again."""
    reset_given(project, conversation)


def _answer(
    project: Project,
    stored: StoredRecords,
    hits: Sequence[DecisionHit],
    conversation: str | None,
    misses: Sequence[InputError] = (),
) -> RecordsAnswer:
    diagnostics = list(stored.diagnostics)
    with given_to(project, conversation, diagnostics) as given:
        recalled = load(stored.catalogue, hits, given)
    return RecordsAnswer(recalled, stored.catalogue, tuple(diagnostics), tuple(misses))


def _are_one_query(queries: Sequence[str], catalogue: DecisionCatalogue) -> bool:
    """`recall how encode paths` asks one thing, though the shell makes two words of it."""
    triggers = {entry.trigger.lower() for entry in catalogue.entries}
    single_words = all(len(query.split()) == 1 and not query.startswith("..") for query in queries)
    stand_alone = all(query.lower() in triggers or query.startswith(".") for query in queries)
    return len(queries) > 1 and single_words and not stand_alone

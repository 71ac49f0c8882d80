from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from recall.conversations.given import given_to, reset_given
from recall.model.errors import InputError
from recall.project.layout import Project
from recall.project.reader import Reader
from recall.sources.decisions import INDEX
from recall.sources.decisions.loading import RecalledDecisions, load
from recall.sources.decisions.model import DecisionCatalogue
from recall.sources.decisions.reading import read_decisions
from recall.sources.decisions.topics import DecisionHit, DecisionMode, by_topic
from recall.text.phrases import count, did_you_mean, listing, one_line
from recall_workbench.cli import flags
from recall_workbench.cli.output import show, show_json, tell, tell_diagnostics
from recall_workbench.cli.parser import Parser

EXAMPLE = """recall decisions "rounding of refunds"
recall decisions --mode deep --conversation 7f3a "merge conflicts"
recall decisions --conversation 7f3a --reset"""


def define(parser: Parser) -> None:
    parser.add_argument("topic", metavar="TOPIC", nargs="*", help="by default, the latest task")
    parser.value("--mode", "MODE", f"how much to load: {listing(list(DecisionMode), 5, 'or')}")
    parser.value("--transcript", "FILE", "with no TOPIC, use what the person last typed there")
    define_conversation(parser)
    parser.switch("--reset", "first forget what the conversation was given")
    parser.json_switch()


def define_conversation(parser: Parser) -> None:
    parser.value("--conversation", "ID", "leave out what this conversation was given before")


def run(args: Namespace) -> None:
    project, mode, topic = flags.current_project(), _mode(args.mode), " ".join(args.topic).strip()
    if args.reset:
        if not args.conversation:
            raise InputError("--reset needs a conversation", hint="Add --conversation ID.")
        reset_given(project, args.conversation)
        if not topic and not args.mode:
            return show_json(RecalledDecisions((), ()).json()) if args.json else None
    if not topic and mode is not DecisionMode.EVERYTHING:
        topic = _topic(project, args.transcript)
    reader = Reader(project)
    catalogue = read_decisions(reader)
    recalled = give(reader, catalogue, by_topic(catalogue, topic, mode), args.conversation)
    if args.json:
        show_json({"topic": topic, "mode": mode, **recalled.json()})
    else:
        show("\n\n".join(filter(None, (recalled.text(), recalled.summary()))))
    if catalogue.entries and not recalled.loaded and not recalled.skipped:
        tell("No decision is about that. Try other words" + (", or --mode deep.", ".")[mode.loose])
    return None


def give(
    reader: Reader,
    catalogue: DecisionCatalogue,
    hits: Sequence[DecisionHit],
    conversation: str | None,
) -> RecalledDecisions:
    with given_to(reader.project, conversation, reader.diagnostics) as given:
        recalled = load(catalogue, hits, given)
    tell_diagnostics((*catalogue.diagnostics, *reader.diagnostics))
    if not catalogue.entries:
        lacking = f"{INDEX} has no entry" if catalogue.has_index else f"there is no {INDEX}"
        records = "" if catalogue.has_index else ", and no decision record in force"
        tell(f"Nothing to recall: {lacking}{records}.")
    if recalled.skipped:
        tell(f"Left out {count(len(recalled.skipped), 'text')} that the conversation already has.")
    return recalled


def _mode(typed: str | None) -> DecisionMode:
    try:
        return DecisionMode((typed or DecisionMode.DEFAULT).lower())
    except ValueError:
        hint = did_you_mean(
            str(typed), DecisionMode, f"Use {listing(list(DecisionMode), 5, 'or')}."
        )
        raise InputError(f"'{typed}' is not a mode", hint=hint) from None


def _topic(project: Project, transcript: str | None) -> str:
    from recall.handoff.topic import conversation_topic, latest_topic

    topic = conversation_topic(Path(transcript)) if transcript else latest_topic(project)
    if not topic:
        raise InputError("there is no topic", hint="Give a few words, or use --mode everything.")
    tell(f"Topic: {one_line(topic, 90)}")
    return topic

from argparse import Namespace

from recall.api.decisions import (
    INDEX,
    DecisionMode,
    RecalledDecisions,
    RecordsAnswer,
    default_topic,
    recall_topic,
    reset_conversation,
)
from recall.model.errors import InputError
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
    project, mode = flags.current_project(), _mode(args.mode)
    topic = " ".join(args.topic).strip()
    if args.reset:
        if not args.conversation:
            raise InputError("--reset needs a conversation", hint="Add --conversation ID.")
        reset_conversation(project, args.conversation)
        if not topic and not args.mode:
            if args.json:
                show_json(RecalledDecisions().json())
            return
    if not topic and mode.needs_topic:
        topic = default_topic(project, args.transcript)
        tell(f"Topic: {one_line(topic, 90)}")
    answer = recall_topic(project, topic, mode, args.conversation)
    tell_notes(answer)
    recalled = answer.recalled
    if args.json:
        show_json({"topic": topic, "mode": mode, **recalled.json()})
    else:
        show("\n\n".join(filter(None, (recalled.text(), recalled.summary()))))
    if answer.catalogue.entries and not recalled.loaded and not recalled.skipped:
        advice = "Try other words." if mode.loose else "Try other words, or --mode deep."
        tell(f"No decision is about that. {advice}")


def tell_notes(answer: RecordsAnswer) -> None:
    """The diagnostics, and why the answer may hold less than was expected."""
    tell_diagnostics(answer.diagnostics)
    if not answer.catalogue.entries:
        if answer.catalogue.has_index:
            tell(f"Nothing to recall: {INDEX} has no entry.")
        else:
            tell(f"Nothing to recall: there is no {INDEX}, and no decision record in force.")
    if skipped := answer.recalled.skipped:
        tell(f"Left out {count(len(skipped), 'text')} that the conversation already has.")


def _mode(typed: str | None) -> DecisionMode:
    try:
        return DecisionMode((typed or DecisionMode.DEFAULT).lower())
    except ValueError:
        hint = did_you_mean(
            str(typed), DecisionMode, f"Use {listing(list(DecisionMode), 5, 'or')}."
        )
        raise InputError(f"'{typed}' is not a mode", hint=hint) from None

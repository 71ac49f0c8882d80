"""Telling recall's own texts, in the hosts that put a hook's reply into a message unmarked."""

import re

_SENT_BACK = "recall checked your changes"
_DENIALS = ("recall denied this ", "recall held this edit back")
_OPENING = (
    r"recall(?: found this in the repository|: these rules of the repository"
    r"| found that this \w+ breaks a rule| could not compile this repository)"
    r"|This briefing was handed off with recall"
)


def is_sent_back(message: str) -> bool:
    return message.startswith(_SENT_BACK)


def is_recall_denial(error: str) -> bool:
    return error.startswith(_DENIALS)


def is_added_text(text: str) -> bool:
    return bool(re.match(_OPENING, text))


def without_added_text(output: str) -> tuple[str, str]:
    """A tool's own output, and what recall's plugin for opencode put after it."""
    added = re.search(rf"\n\n(?={_OPENING})", output)
    return (output[: added.start()], output[added.end() :]) if added else (output, "")

"""People's comments, as `stats` and `explain` print them."""

from collections.abc import Sequence
from dataclasses import asdict

from recall.api.explaining import Comment
from recall.text.phrases import one_line, printable
from recall_workbench.cli.output import Style, show, show_json, show_styled, wrapped


def show_comments(comments: Sequence[Comment], as_json: bool = False, indent: int = 0) -> None:
    if as_json:
        show_json(list(map(asdict, comments)))
        return
    for comment in comments:
        show_styled(
            " " * indent,
            (comment.label, Style.STRONG),
            f"  {comment.rule}" if comment.rule else "",
            (f"  {comment.origin}" if comment.origin else "", Style.MUTED),
        )
        if comment.text:
            show(printable(wrapped(one_line(comment.text), indent + 4)))
    if not comments:
        show("Nobody has written a comment yet.")

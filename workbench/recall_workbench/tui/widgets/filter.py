"""A field that narrows a list to the rows with some words."""

from collections.abc import Callable, Sequence

from textual.widgets import Input

from recall_workbench.tui.widgets.rows import Value


class Filter(Input):
    DEFAULT_CSS = "Filter { display: none; }"

    def __init__(self) -> None:
        super().__init__(placeholder="Filter by any words", compact=True)

    def open(self) -> None:
        self.screen.minimize()
        self.display = True
        self.screen.set_focus(self)

    def close(self) -> None:
        self.value, self.display = "", False

    def on_blur(self) -> None:
        self.display = bool(self.value.strip())

    def matching(self, values: Sequence[Value], text_of: Callable[[Value], str]) -> Sequence[Value]:
        return with_words(self.value, values, text_of)


def with_words(
    typed: str, values: Sequence[Value], text_of: Callable[[Value], str]
) -> Sequence[Value]:
    """The values whose text holds every typed word, in any case."""
    words = typed.lower().split()
    if not words:
        return values
    texts = ((value, text_of(value).lower()) for value in values)
    return [value for value, text in texts if all(word in text for word in words)]

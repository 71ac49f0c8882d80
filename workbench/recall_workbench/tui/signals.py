"""Signals that fall silent when the app closes."""

from collections.abc import Callable
from typing import Any, TypeVar

from textual.dom import DOMNode
from textual.signal import Signal

Data = TypeVar("Data")


class LiveSignal(Signal[Data]):
    """A callback can wait in its node's queue until the node's children are already gone."""

    def subscribe(
        self, node: DOMNode, callback: Callable[[Data], Any], immediate: bool = False
    ) -> None:
        app = node.app

        def while_running(data: Data) -> Any:
            return callback(data) if app.is_running else None

        super().subscribe(node, while_running, immediate)

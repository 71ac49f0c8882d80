"""Keys take effect in the order in which they were typed, however fast they come.

Textual sends each key to whatever has the focus when it arrives. Over a slow link, a key that
moves the focus may not have done so yet, and a comment's letters would be taken for verdicts.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from textual import events
from textual.app import App
from textual.message import Message
from textual.timer import Timer

_TYPING = (events.Key, events.Paste)
_BUTTONS = (events.MouseDown, events.MouseUp)
_ROUND_TRIPS = 2
"""Of a marker: one for the key itself, and one for the messages that it caused."""
_MARKER_TIMEOUT = 1.0
"""A marker is lost if its widget is removed, so the next key waits no longer than this."""


class KeyMarker(Message):
    """Follows a key up from the focused widget, and so reaches the app after it."""

    def __init__(self, key: events.Event, trip: int) -> None:
        super().__init__()
        self.key, self.trip = key, trip


class TypeAheadApp(App[None]):
    """An app that holds each key back until the one before it has taken effect."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: deque[events.Event] = deque()
        self._in_flight: events.Event | None = None
        self._timeout: Timer | None = None
        self._holds = 0

    @property
    def has_keys_waiting(self) -> bool:
        return self._in_flight is not None

    @contextmanager
    def keys_held(self) -> Iterator[None]:
        """For a key whose dialog takes a while to open: what is typed meanwhile is meant for it."""
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
            if self._in_flight is not None:
                self._send(KeyMarker(self._in_flight, 0))

    async def on_event(self, event: events.Event) -> None:
        # A click moves the focus too, so it must not overtake the keys before it.
        is_late_click = self.has_keys_waiting and isinstance(event, _BUTTONS)
        if (is_late_click or isinstance(event, _TYPING)) and not event.is_forwarded:
            self._waiting.append(event)
            if self._in_flight is None:
                await self._next_key()
        else:
            await super().on_event(event)

    async def on_key_marker(self, marker: KeyMarker) -> None:
        if marker.key is not self._in_flight or self._holds:
            return
        if marker.trip < _ROUND_TRIPS:
            self._send(KeyMarker(marker.key, marker.trip + 1))
        else:
            await self._next_key()

    async def _next_key(self) -> None:
        if self._timeout:
            self._timeout.stop()
        key = self._in_flight = self._waiting.popleft() if self._waiting else None
        if key is not None:
            await super().on_event(key)
            self._send(KeyMarker(key, 1))
            self._timeout = self.set_timer(
                _MARKER_TIMEOUT, lambda: self.post_message(KeyMarker(key, _ROUND_TRIPS))
            )

    def _send(self, marker: KeyMarker) -> None:
        if not self.screen_stack or not (self.focused or self.screen).post_message(marker):
            self.post_message(marker)

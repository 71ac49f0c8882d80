"""Every action that has a key, for help, the palette and the user's config."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from msgspec import Struct
from textual.binding import Binding, BindingType
from textual.keys import Keys

from recall.model.errors import InputError, Location
from recall.text.phrases import did_you_mean
from recall_workbench.tui.first_keys import FIRST_KEYS
from recall_workbench.user_config import config_path

_MODIFIERS = re.compile(r"(?:(?:ctrl|alt|shift|super|meta)\+)*")
_KEY_NAMES = {key.value for key in Keys} | {
    *("space", "slash", "backslash", "comma", "minus", "plus", "question_mark", "full_stop"),
    "exclamation_mark",
    *("left_square_bracket", "right_square_bracket"),
}
NO_KEY = "no key for "
"""With an action's id after it, a key that nobody can press. Textual has no way to unbind."""


class KeyAction(Struct, frozen=True):
    page: str | None
    """None if it works on every page."""
    binding: Binding

    @property
    def id(self) -> str:
        return self.binding.id or ""


def actions_of(page: str | None, bindings: Iterable[BindingType]) -> Iterator[KeyAction]:
    return (KeyAction(page, b) for b in bindings if isinstance(b, Binding) and b.id)


def checked_keymap(
    keymap: Mapping[str, str], actions: Sequence[KeyAction]
) -> tuple[dict[str, str], list[InputError]]:
    """The entries that can be used, and what is wrong with the others.

    The result also has an entry for each action that loses a default key to one of the user's.
    """
    known, place = {action.id for action in actions}, Location(str(config_path()))
    usable, errors = {}, []
    for name, keys in keymap.items():
        if name not in known:
            hint = did_you_mean(name, known, "The help screen lists the ids.")
            errors.append(InputError(f"'{name}' is not an action", place, hint))
        elif not all(map(_is_key, map(_normalised, keys.split(",")))):
            hint = 'Write keys such as "c", "f5" or "ctrl+d,space".'
            errors.append(InputError(f"'{keys}', for {name}, is not a key", place, hint))
        else:
            usable[name] = ",".join(map(_normalised, keys.split(",")))
    displaced: dict[str, str] = {}
    for key, one, other in _clashes(usable, actions):
        default = next((action for action in (one, other) if action.id not in usable), None)
        if default is None or key in _keys(FIRST_KEYS.get(default.id, "")):
            clash = f"{key} is the key of both {one.id} and {other.id}"
            errors.append(InputError(clash, place, "Give one another key."))
        else:
            left = [k for k in _keys(displaced.get(default.id, default.binding.key)) if k != key]
            displaced[default.id] = ",".join(left) or NO_KEY + default.id
    return usable | displaced, errors


def _is_key(key: str) -> bool:
    base = _MODIFIERS.sub("", key, count=1)
    return len(base) == 1 or base in _KEY_NAMES


def _clashes(
    keymap: Mapping[str, str], actions: Sequence[KeyAction]
) -> Iterator[tuple[str, KeyAction, KeyAction]]:
    """Each key that two actions of one page share, if the user has set one of them."""
    for one, other in combinations(actions, 2):
        together = one.page is None or one.page == other.page
        if together and {one.id, other.id} & keymap.keys():
            keys = [set(_keys(keymap.get(a.id, a.binding.key))) for a in (one, other)]
            yield from ((key, one, other) for key in sorted(keys[0] & keys[1]))


def _keys(written: str) -> list[str]:
    """By Textual's names, so that `!` and `exclamation_mark` are one key."""
    return [each.key for each in Binding.make_bindings([(written, "")])] if written else []


def _normalised(key: str) -> str:
    """`Ctrl+D` means ctrl+d, while `D` alone is a key of its own."""
    return key.strip() if len(key.strip()) == 1 else key.strip().lower()

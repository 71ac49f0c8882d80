"""The default keys of the first release, by action. Nothing is ever added here.

A user's keymap could avoid only these. Any other default may be newer than the keymap, so it gives
way to the user's key without an error.
"""

# fmt: off
FIRST_KEYS = {
    "app.brief": "1", "app.recipes": "2", "app.outcome": "3", "app.memory": "4", "app.health": "5",
    "app.tasks": "ctrl+o", "app.new_task": "ctrl+n", "app.zoom": "z", "app.commands": "ctrl+p",
    "app.help": "?,f1", "app.quit": "ctrl+q", "app.hand_off": "ctrl+s",
    "brief.toggle": "space", "brief.pin": "p", "brief.drop": "x", "brief.adopt": "a",
    "brief.drop_file": "X", "brief.undo": "u,ctrl+z", "brief.filter": "/", "brief.next_view": "v,]",
    "brief.previous_view": "V,[", "brief.edit": "e", "brief.copy": "y", "brief.task": "t",
    "brief.add_file": "f", "brief.budget": "b", "brief.review": "escape",
    "brief.add_changed": "ctrl+g",
    "recipes.toggle": "space", "recipes.edit": "e", "recipes.filter": "/", "recipes.back": "escape",
    "outcome.log": "ctrl+s", "outcome.helpful": "h", "outcome.irrelevant": "i",
    "outcome.harmful": "x", "outcome.not_used": "n", "outcome.unknown": "u", "outcome.applied": "a",
    "outcome.comment": "c", "outcome.withhold": "w", "outcome.clear": "delete,backspace",
    "outcome.remove_retired": "r", "outcome.review": "v", "outcome.filter": "/",
    "outcome.back": "escape",
    "memory.accept": "a", "memory.edit": "e", "memory.reject": "r", "memory.forget": "x,delete",
    "memory.copy": "y", "memory.new": "n", "memory.topic": "t", "memory.next_mode": "m",
    "memory.previous_mode": "M", "memory.filter": "/", "memory.back": "escape",
    "health.edit": "e", "health.sort": "s", "health.reverse": "S", "health.examine": "r",
    "health.review": "v", "health.filter": "/", "health.back": "escape",
}
# fmt: on

"""The keys that act on the rule at the cursor."""

from textual.binding import Binding

# fmt: off
RULE_BINDINGS = [
    Binding("R", "rule('menu')", "Rule", id="rule.menu",
            tooltip="Choose how to improve this rule."),
    Binding("M", "rule('mute')", "Mute", id="rule.mute", show=False,
            tooltip="Leave this rule out of later tasks, or bring it back."),
    Binding("P", "rule('narrow')", "Narrow", id="rule.narrow", show=False,
            tooltip="Leave this rule out of the tasks within some paths."),
    Binding("O", "rule('move')", "Move", id="rule.move", show=False,
            tooltip="Move this section to a file that loads only for some paths."),
    Binding("C", "rule('check')", "Add a check", id="rule.check", show=False,
            tooltip="Give this rule a check, so that breaking it is noticed."),
    Binding("N", "rule('new')", "New rule", id="rule.new", show=False,
            tooltip="Write a new rule, and see what recent commits say of it."),
]
# fmt: on

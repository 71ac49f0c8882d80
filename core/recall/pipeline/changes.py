"""What came, went or changed between two briefings."""

from enum import StrEnum

from msgspec import Struct

from recall.model.briefing import Briefing, Decision


class Movement(StrEnum):
    CAME = "+"
    WENT = "-"
    CHANGED = "~"


class SelectionChange(Struct, frozen=True):
    movement: Movement
    decision: Decision
    note: str


def changes(before: Briefing, after: Briefing) -> list[SelectionChange]:
    old = {decision.item.id: decision for decision in before.selected()}
    new = {decision.item.id: decision for decision in after.decisions}
    found = []
    for item_id, decision in new.items():
        earlier = old.get(item_id)
        if decision.selected and earlier is None:
            found.append(SelectionChange(Movement.CAME, decision, decision.brief))
        elif decision.selected and earlier and _text(earlier) != _text(decision):
            found.append(SelectionChange(Movement.CHANGED, decision, "its text changed"))
    for item_id, earlier in old.items():
        # A file that no longer applies is one decision again, not one a section.
        now = new.get(item_id) or new.get(earlier.item.whole_id)
        if now is None or not now.selected:
            found.append(
                SelectionChange(Movement.WENT, earlier, now.brief if now else "it is gone")
            )
    return found


def _text(decision: Decision) -> tuple[str, str]:
    return decision.item.preamble, decision.content

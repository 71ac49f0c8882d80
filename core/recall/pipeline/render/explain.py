"""The six fields that explain an item to a person."""

from msgspec import Struct

from recall.model.briefing import Decision, Reason
from recall.model.evidence import Tally
from recall.model.kinds import State
from recall.text.canonical import JsonObject
from recall.text.tokens import estimate_tokens

_BASES = {
    State.VERIFIED: "{base} itself says so",
    State.INFERRED: "shared words or names suggest it; nothing proves it",
    State.UNKNOWN: "{file} does not settle it",
}


class Explanation(Struct, frozen=True):
    what: str
    why: str
    how: str
    authority: str
    use: str
    state: str
    remedy: str

    @staticmethod
    def from_report(entry: JsonObject) -> "Explanation":
        return Explanation(
            f"{entry['title']} ({entry['id']})",
            entry["why"],
            entry["how"],
            entry["authority_detail"],
            entry["use_detail"],
            entry["state_detail"],
            entry.get("remedy", ""),
        )

    def fields(self, selected: bool) -> list[tuple[str, str]]:
        rows = [("WHAT", self.what), ("WHY" if selected else "WHY NOT", self.why)]
        if self.remedy:
            rows.append(("TO GET IT", self.remedy))
        rows += [("HOW", self.how), ("AUTHORITY", self.authority)]
        return [*rows, ("USE", self.use), ("STATE", self.state)]


def explain(decision: Decision, tally: Tally) -> Explanation:
    item = decision.item
    origin = (
        f"{item.authority.phrase}, {item.provenance}" if item.provenance else item.authority.phrase
    )
    state = state_of(decision)
    basis = _BASES[state].format(file=item.source.file, base=item.source.file.rpartition("/")[2])
    summary = tally.summary()
    record = f"; earlier tasks: {summary}" if summary else ""
    what = f"{item.title}, at {item.ref}" if item.ref else item.title
    return Explanation(
        what=f"{what} ({item.id})",
        why=decision.why,
        how=decision.how,
        authority=f"{origin}; {item.source}",
        use=item.use.phrase if decision.selected else _excluded_use(decision),
        state=f"{state}: {basis}{record}",
        remedy=decision.remedy,
    )


def state_of(decision: Decision) -> State:
    return State.INFERRED if decision.reason is Reason.TOPIC_OVERLAP else decision.item.state


def tokens_of(decision: Decision) -> int:
    """The size of the item's text, or of its shorter form, whether or not it is selected."""
    if decision.short_form is None:
        return decision.item.tokens
    return estimate_tokens(decision.item.preamble) + estimate_tokens(decision.content)


def _excluded_use(decision: Decision) -> str:
    if decision.reason is Reason.OVER_BUDGET:
        return f"It still holds; the briefing says that {decision.item.source.file} was cut"
    if decision.reason is Reason.TRIMMED:
        return f"It still holds; the briefing points to {decision.item.source.file}"
    if decision.reason in (Reason.LOADED_BY_AGENT, Reason.CANONICAL_HOME_LOADED):
        return "It still holds; the agent gets its text another way"
    return f"The agent is not given {decision.item.title} for this task"

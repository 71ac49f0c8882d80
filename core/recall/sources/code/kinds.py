"""How code is described in a briefing."""

from recall.code.parse import language_of
from recall.model.kinds import Authority, IntendedUse, Kind

_SHARE = 0.35
"""Of the free budget, so that long rule files cannot crowd the code out."""


def code_kind(label: str, report_name: str = "map_slice") -> Kind:
    return Kind(label, report_name, share=_SHARE)


SOURCE = Authority("repository_source_via_agent_map", 100, "the repository's own code")
NAVIGATION = Authority("derived_navigation", 100, "worked out from the code index")

IMPLEMENT = IntendedUse(
    "implementation_candidate", "edit here", "The change most likely belongs here"
)
VERIFY = IntendedUse("verification", "run and extend", "Run it, and extend it for the change")
CONTEXT_ONLY = IntendedUse(
    "context_only_do_not_edit_from_selection_alone",
    "context only",
    "Read it; being shown is no reason to edit it",
)
VERIFY_FIRST = IntendedUse(
    "unverified_lead", "verify first", "Open it before you trust it; it is not in scope"
)
INVESTIGATE = IntendedUse(
    "investigate_if_relevant", "open if needed", "Open it if the work leads there"
)


def fence_language(path: str) -> str:
    ending = path.rpartition("/")[2].partition(".")[2].rpartition(".")[2]
    return language_of(path) or (ending if ending.isascii() and ending.isalnum() else "text")

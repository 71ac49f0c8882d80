"""From the name of a symbol to the code that an edit to it needs."""

from collections.abc import Sequence

from recall.code.index import CodeIndex
from recall.code.targets.context import EditContext
from recall.code.targets.outlines import outline_text

__all__ = ["EditContext", "edit_context", "outline_text"]


def edit_context(index: CodeIndex, target: str, focus: Sequence[str] = ()) -> EditContext:
    """Raises InputError, with the nearest targets, if the target is unknown or ambiguous."""
    # Most tasks have no target, and need not load the resolver.
    from recall.code.targets.index_relations import IndexRelations
    from recall.code.targets.planning import plan

    return plan(IndexRelations(index), target, focus, direct_tests_first=True)

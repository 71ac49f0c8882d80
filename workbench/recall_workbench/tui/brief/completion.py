"""What the task's fields offer as you type."""

import os
import posixpath
from functools import lru_cache

from recall.api.tasks import known_tags
from recall_workbench.tui.session import Session
from recall_workbench.tui.widgets.entries import MAX_OFFERS, Suggestion
from recall_workbench.tui.widgets.fuzzy import best_matches


def complete_file(session: Session, typed: str) -> list[Suggestion]:
    known = _with_folders(session.preview.files if session.preview else ())
    found = best_matches(typed, (n for n in known if n not in session.task.files), MAX_OFFERS)
    exists = any(
        os.path.exists(base / typed) for base in (session.project.cwd, session.project.root)
    )
    # A whole path is meant as it is typed; a fragment is a search.
    whole = exists or ("." in posixpath.basename(typed) and not any(typed in n for n in found))
    return _with_typed(found, Suggestion(typed, "" if exists else "new"), first=whole)


def complete_tag(session: Session, typed: str) -> list[Suggestion]:
    known = known_tags(session.briefing) if session.briefing else set()
    found = best_matches(typed, known - set(session.task.tags), MAX_OFFERS)
    begins_one = any(tag.lower().startswith(typed.lower()) for tag in found)
    return _with_typed(
        found, Suggestion(typed, "" if typed in known else "no rule has it"), first=not begins_one
    )


def complete_target(session: Session, typed: str) -> list[Suggestion]:
    if not typed or session.indexer.running:
        return []
    from recall.api.code import targets_like

    return list(
        map(
            Suggestion,
            targets_like(session.project, session.request.learning_root, typed, MAX_OFFERS),
        )
    )


def _with_typed(found: list[str], typed: Suggestion, first: bool) -> list[Suggestion]:
    offers = list(map(Suggestion, found))
    if not typed.value or any(typed.value.rstrip("/") == name.rstrip("/") for name in found):
        return offers
    return [typed, *offers] if first else [*offers, typed]


@lru_cache(maxsize=1)
def _with_folders(files: tuple[str, ...]) -> tuple[str, ...]:
    folders: set[str] = set()
    for name in files:
        while (name := posixpath.dirname(name)) and name not in folders:
            folders.add(name)
    return (*files, *(f"{folder}/" for folder in folders))

"""Reading a conversation that was found. A transcript's account is cached until it grows."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import structs

from recall.activity.account import Account
from recall.activity.finding import Found
from recall.activity.from_record import account_of_record
from recall.activity.merging import merged
from recall.conversations.record import Record
from recall.model.errors import InputError
from recall.project.cache import Memos
from recall.project.layout import Project
from recall.text.secrets import find_secret
from recall.transcripts.found import FoundTranscript


@lru_cache(maxsize=1)  # A timeline is asked for right after its conversation was read.
def read_account(project: Project, found: Found, roots: tuple[str, ...]) -> Account | None:
    """None if nothing has happened in it. Raises InputError if its only source cannot be read.

    `roots` are those of the repository's checkouts.
    """
    recorded = account_of_record(Record(project, found.id)) if found.record_stamp else None
    account = recorded
    if found.transcript:
        try:
            account = _of_transcript(project, found.transcript, roots)
        except InputError:
            if recorded is None:
                raise
            account = structs.replace(recorded, gaps=("its transcript cannot be read",))
        else:
            account = merged(recorded, account) if recorded else account
    return account if account and any(event.kind for event in account.events) else None


def _of_transcript(project: Project, found: FoundTranscript, roots: Sequence[str]) -> Account:
    memos, name = Memos(project.root), f"transcript {found.id}"
    key = f"{found.path} {found.stamp}"
    account = memos.get(name, Account, key)
    if account is None:
        from recall.activity.from_transcript import account_of_transcript

        account = account_of_transcript(project, found, roots)
        # The checks need the edits unmasked, and no copy of a secret is to be left in the cache.
        if not any(find_secret(text) for text in account.edited_texts()):
            memos.keep(name, account, key)
    return account

"""Finding a repository's conversations, without reading them."""

from msgspec import Struct

from recall.activity.account import Account
from recall.activity.from_record import account_of_record
from recall.conversations.record import Record, record_stamps
from recall.project.layout import Project


class Found(Struct, frozen=True):
    """Where a conversation is written down."""

    id: str
    record_stamp: tuple[int, int] | None = None

    @property
    def stamp(self) -> str:
        """Changes when the conversation goes on."""
        return repr(self.record_stamp)

    @property
    def modified(self) -> float:
        return self.record_stamp[1] / 1e9 if self.record_stamp else 0


def find_conversations(project: Project) -> dict[str, Found]:
    return {name: Found(name, stamp) for name, stamp in record_stamps(project).items()}


def read_account(project: Project, found: Found) -> Account | None:
    return account_of_record(Record(project, found.id))

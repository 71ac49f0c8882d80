"""All that is known of a repository's rules, as the next steps and the summary are given it."""

from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from recall.activity.model import Conversation
from recall.health.comments import Comment, all_comments, read_task_outcomes
from recall.health.finding import Finding
from recall.health.logged_uses import LoggedUse, briefing_key, read_uses
from recall.health.observations import (
    DatedObservation,
    each_once,
    logged_observations,
    observations_in,
    observed_by_rule,
)
from recall.health.reach import CommitEvidence
from recall.health.stats import CurrentRule, RuleStats, current_rules, full_rows, judged_rows
from recall.model.task import Request
from recall.project.reader import Reader
from recall.rules.proposals import proposal_names
from recall.sources.memories.snapshot import read_snapshot
from recall.sources.rules.book import RuleBook, read_book


class SlowEvidence(Struct, frozen=True):
    """The parts that can take seconds to read. Each is None until it has been read."""

    conversations: tuple[Conversation, ...] | None = None
    commits: CommitEvidence | None = None
    findings: list[Finding] | None = None


@dataclass(frozen=True)
class Evidence:
    """Today's rules, the history, what waits for a person, and the slow parts read so far."""

    book: RuleBook
    rules: dict[str, CurrentRule]
    uses: dict[str, list[LoggedUse]]
    judged: dict[str, RuleStats]
    logged_observations: list[DatedObservation]
    comments: list[Comment]
    logged_tasks: int
    proposed_rules: list[str]
    proposed_memories: int
    slow: SlowEvidence = field(default_factory=SlowEvidence)

    @cached_property
    def observations(self) -> list[DatedObservation]:
        # The conversation itself comes last and wins, since it may have gone on after the log.
        seen_here = observations_in(self.slow.conversations or ())
        return each_once([*self.logged_observations, *seen_here])

    @cached_property
    def rows(self) -> list[RuleStats]:
        reach = self.slow.commits.reach if self.slow.commits else {}
        return full_rows(self.rules, self.judged, observed_by_rule(self.observations), reach)

    @property
    def conversations(self) -> int:
        """How many there are, in the history and on this machine together."""
        seen_here = {each.id for each in self.slow.conversations or ()}
        logged = {each.conversation for each in self.logged_observations if each.conversation}
        return len(seen_here | logged)


def read_evidence(reader: Reader, request: Request) -> Evidence:
    """All but the slow parts. The request's task plays no part. Raises RecallError."""
    book = read_book(reader, request)
    workspace, rules = book.workspace, current_rules(book)
    uses, tasks = read_uses(reader, workspace.learning_root.history), read_task_outcomes(workspace)
    events = [*tasks, *(use.fields for of_rule in uses.values() for use in of_rule)]
    return Evidence(
        book=book,
        rules=rules,
        uses=uses,
        judged=judged_rows(rules, uses),
        logged_observations=logged_observations(workspace),
        comments=all_comments(workspace, uses, tasks),
        logged_tasks=len(set(map(briefing_key, events))),
        proposed_rules=proposal_names(reader.project),
        proposed_memories=len(read_snapshot(reader).proposals),
    )

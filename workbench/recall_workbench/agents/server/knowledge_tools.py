"""The tools that need no task. Docstrings are for the agent."""

from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

import recall
from recall.api.code import Hit, search_files
from recall.api.decisions import DecisionMode, recall_topic
from recall.api.explaining import explain_path, page_entry
from recall.api.memories import propose_memory, reach
from recall.sources.memories.model import Epistemic, MemoryKind
from recall.text.phrases import count, listing
from recall.text.secrets import mask
from recall_workbench.agents.server import results
from recall_workbench.agents.server.checkouts import Checkouts
from recall_workbench.agents.server.clients import client_agent, signature
from recall_workbench.agents.server.results import (
    MAX_LIST_BYTES,
    MAX_RESULT_BYTES,
    fitting,
    notes_on,
)

_MAX_REASONS = 3


class KnowledgeTools:
    def __init__(self, checkouts: Checkouts) -> None:
        self._checkouts = checkouts

    def explain(
        self,
        context: Context,
        path: Annotated[str, Field(description="From the repository root; it need not exist")],
    ) -> results.ExplainResult:
        """Get the rules that apply to a file or folder, with their text, and why others do not.

        Call it when the work reaches a file that the briefing did not name.
        """
        project = self._checkouts.of_caller(context).project
        request = recall.Request(recall.Task(agent=client_agent(context)))
        briefing = explain_path(project, path, request).briefing
        rules = (
            results.RuleText(
                item_id=each.item.id,
                source=str(each.item.source),
                why=mask(each.why),
                use=each.item.use.phrase,
                text=f"{page_entry(each).lead}\n\n{page_entry(each).text}".strip(),
            )
            for each in sorted(briefing.selected(), key=lambda each: -each.nearness)
        )
        applies, cut = fitting(rules, MAX_RESULT_BYTES)
        excluded, unlisted = fitting(
            (results.Exclusion(item_id=d.item.id, why=mask(d.why)) for d in briefing.excluded()),
            MAX_LIST_BYTES,
        )
        notes = _left_out([each.source for each in cut])
        if unlisted:
            notes.append(f"{count(len(unlisted), 'more item')} excluded.")
        notes += notes_on(briefing.diagnostics)
        name = briefing.task.files[0]
        return results.ExplainResult(path=name, applies=applies, excluded=excluded, notes=notes)

    def search(
        self,
        context: Context,
        text: Annotated[str, Field(description="A sentence, or names as the code has them")] = "",
        files: Annotated[
            tuple[str, ...], Field(description="Find the files that are related to these")
        ] = (),
        limit: Annotated[int, Field(ge=1, le=25)] = 10,
    ) -> results.SearchResult:
        """Rank the repository's files for a sentence, each with its reasons and best lines.

        Use it when you do not know where something lives. Hits are leads, and may be wrong.
        """
        if not any(word.strip() for word in (text, *files)):
            raise recall.InputError("there is nothing to search for", hint="Give text, or files.")
        checkout = self._checkouts.of_caller(context)
        if not checkout.warmup.is_ready():
            raise recall.RecallError("the code index is still being built", hint="Try again later.")
        answer = search_files(checkout.project, text, files, limit)
        notes = []
        if unknown := answer.not_indexed:
            notes.append(f"Not indexed, so only the name is used: {listing(unknown, 10)}.")
        kept, _ = fitting(map(_candidate, answer.hits), MAX_RESULT_BYTES)
        return results.SearchResult(candidates=kept, notes=notes)

    def decisions(
        self,
        context: Context,
        topic: Annotated[str, Field(description="What you are about to decide, in brief")] = "",
        mode: Annotated[
            DecisionMode, Field(description="Each gives more; everything needs no topic")
        ] = (DecisionMode.DEFAULT),
    ) -> results.DecisionsResult:
        """Recall what this project has already decided on a topic, and why.

        Call it before you choose a design, a library or a convention.
        """
        project = self._checkouts.of_caller(context).project
        answer = recall_topic(project, topic, mode)
        found = (
            results.DecisionText(
                item_id=each.hit.record.id,
                source=str(each.hit.record.source),
                why=each.hit.why,
                text=each.text,
            )
            for each in answer.recalled.loaded
        )
        kept, cut = fitting(found, MAX_RESULT_BYTES)
        notes = _left_out([each.source for each in cut])
        if not answer.catalogue.entries:
            notes.append("This repository has no decision records.")
        notes += notes_on(answer.diagnostics)
        return results.DecisionsResult(decisions=kept, notes=notes)

    def propose_memory(
        self,
        context: Context,
        kind: MemoryKind,
        title: Annotated[str, Field(description="One line")],
        description: Annotated[str, Field(description="When it matters; tasks are matched to it")],
        body: Annotated[str, Field(description="The fact, and who said it or where you saw it")],
        epistemic: Annotated[Epistemic, Field(description="operator_said if the person said it")],
        tags: tuple[str, ...] = (),
        paths: Annotated[tuple[str, ...], Field(description="Files or globs that it is for")] = (),
    ) -> results.ProposalResult:
        """Propose one lasting fact for later tasks, such as a preference or a trap.

        Leave out what the code, its history or the rules already say, and any secret.
        No briefing has it until a person accepts it, which you cannot do for them.
        """
        note = {"kind": kind, "title": title, "description": description, "body": body}
        fields = {**note, "epistemic": epistemic, "tags": tags, "paths": paths}
        project = self._checkouts.of_caller(context).project
        proposal = propose_memory(project, fields, signature(context))
        notes = [f"A reviewer will be told that {flag}." for flag in proposal.flags]
        if (found := reach(project, proposal.note)).is_too_narrow:
            notes.append(f"{found.sentence} The person can do so on accepting it.")
        notes.append("It waits for a person, under Memory in the workbench.")
        return results.ProposalResult(proposal_id=proposal.id, notes=notes)


def _candidate(hit: Hit) -> results.Candidate:
    return results.Candidate(
        path=hit.path,
        reasons=[signal.reason for signal in hit.signals[:_MAX_REASONS]],
        lines=[results.CandidateLine(number=line.number, text=line.text) for line in hit.lines],
    )


def _left_out(sources: list[str]) -> list[str]:
    return [f"Left out for length, though relevant: {listing(sources, 20)}."] if sources else []

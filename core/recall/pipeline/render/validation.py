"""validation-plan.md: what to run. recall runs none of it."""

from collections.abc import Iterable, Iterator

from recall.model.briefing import Briefing, Reason
from recall.model.item import Enforcement, Item
from recall.model.kinds import GUIDANCE, Section
from recall.model.task import distinct
from recall.pipeline.render.php_shapes import selected_constraints
from recall.text.markdown import code, command_list
from recall.text.phrases import one_line
from recall.text.secrets import mask


def validation_plan(briefing: Briefing) -> str:
    constraints = selected_constraints(briefing)
    required = list(_required(briefing.task.validation, constraints))
    blocks = ["# Validation Plan", "## Required Validation"]
    blocks += required or ["Neither the task nor a constraint requires a command."]
    for item in (decision.item for decision in briefing.selected(GUIDANCE)):
        if item.commands:
            blocks += [f"## Guidance: {one_line(item.name)}", command_list(item.commands)]
    if constraints:
        blocks += ["## Provenance", _codes(item.made_from for item, _ in constraints)]
    if briefing.verification and briefing.is_for_harness:
        from recall.pipeline.render.verification import contract_blocks

        blocks += contract_blocks(briefing, briefing.verification)
    blocks += ["## Candidate Commands", *_candidates(briefing)]
    return mask("\n\n".join(blocks) + "\n")


def _required(own: tuple[str, ...], constraints: list[tuple[Item, Enforcement]]) -> Iterator[str]:
    if own:
        yield from ("### Task Validation", command_list(own))
    for engine in sorted({enforcement.engine for _, enforcement in constraints}):
        group = [
            (item, enforcement) for item, enforcement in constraints if enforcement.engine == engine
        ]
        yield f"### {engine}"
        yield command_list(distinct(command for item, _ in group for command in item.commands))
        yield "Rules that these enforce:"
        yield _codes(enforcement.rule for _, enforcement in group)


def _candidates(briefing: Briefing) -> Iterator[str]:
    """The budget trims system.md only, so a package that it cut is still listed here."""
    # The one item of this section with a fact describes the project, and lists no commands.
    packages = [
        d
        for d in briefing.decisions
        if d.item.section is Section.COMMANDS and not briefing.fact_of(d.item)
    ]
    shown = [d.item for d in packages if d.selected or d.reason is Reason.OVER_BUDGET]
    if shown:
        yield (
            "The repository declares these, but nothing requires them and none has been run. "
            "UNKNOWN: no command was found that only checks; do not guess one."
        )
    elif any(decision.reason is Reason.DROPPED for decision in packages):
        yield "The task dropped them."
    else:
        yield "UNKNOWN: no test, lint or type command was found for this task."
    for item in shown:
        yield from (f"### {one_line(item.heading)}", item.content)


def _codes(names: Iterable[str]) -> str:
    return "\n".join(f"- {code(name)}" for name in distinct(names))

"""The proposed rules as they wait for a person, read so that a screen can follow them."""

from msgspec import Struct

from recall.model.briefing import Input
from recall.model.errors import Diagnostic, InputError
from recall.project.layout import MIB, Project
from recall.project.reader import Reader
from recall.rules.listing import ListedProposal, listed_proposal
from recall.rules.proposals import FOLDER
from recall.sources.rules.rule_file import parse_rule_file


class ProposedRule(Struct, frozen=True):
    listed: ListedProposal
    content: str
    """All of its file, as it is written."""


class ProposedRules(Struct, frozen=True):
    rules: tuple[ProposedRule, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    inputs: tuple[Input, ...] = ()
    """What was read, for a watcher to follow."""


def read_proposed_rules(project: Project) -> ProposedRules:
    """A file that cannot be read gives a diagnostic, and the others still count."""
    reader, folder, rules = Reader(project), project.root / FOLDER, []
    try:
        names = [name for name in reader.folder(folder) if name.endswith(".md")]
    except InputError as error:
        names = []
        reader.diagnostics.append(error.diagnostic("bad_proposed_rule"))
    for name in names:
        try:
            if file := reader.text(folder / name, MIB):
                listed = listed_proposal(parse_rule_file(file.name, file.text))
                rules.append(ProposedRule(listed, file.text))
        except InputError as error:
            reader.diagnostics.append(error.diagnostic("bad_proposed_rule"))
    return ProposedRules(tuple(rules), tuple(reader.diagnostics), reader.inputs)

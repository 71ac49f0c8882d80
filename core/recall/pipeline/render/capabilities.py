"""The shared format explains the capabilities fact piece by piece; for us it is one item."""

from collections.abc import Iterator

from recall.model.briefing import Briefing
from recall.model.facts import CAPABILITIES_FACT, Fact
from recall.model.item import SourceResult
from recall.pipeline.render.php_shapes import explain_json
from recall.text.canonical import JsonObject, digest

_SUMMARISED = (CAPABILITIES_FACT, "kanban", "learning_precedent")
_USES = {
    "runtime_constraint": ("implementation_constraint", "Write code that runs on this version"),
    "repository_command": ("verification_candidate", "Read it before you run it as a check"),
    "tool_presence": ("capability_presence_only_do_not_infer_command", "Infer no command from it"),
    "configuration_anchor": ("configuration_anchor", "Look there for the tool's settings"),
    "ci_anchor": ("navigation_anchor_only", "Look there for what CI runs"),
}

CAPABILITY_PREFIX = "project-capability:"


def capability_entries(briefing: Briefing) -> Iterator[JsonObject]:
    """Entries for `context_explain`."""
    for decision in briefing.decisions:
        fact = briefing.fact_of(decision.item)
        if fact is None or fact.type != CAPABILITIES_FACT or fact not in briefing.facts:
            continue
        whole = explain_json(briefing, decision)
        whole = {key: value for key, value in whole.items() if key not in ("why_not", "remedy")}
        for name, kind, what, file in _pieces(fact):
            use, detail = _USES[kind]
            yield whole | {
                "id": CAPABILITY_PREFIX + name,
                "kind": kind,
                "title": what,
                "what": what,
                "why": f"it is part of the fact {fact.id}, in facts.json",
                "how": f"found {file}" if file == what else f"read {file}",
                "use": use,
                "use_detail": detail,
                "source_ref": file,
                "selected": True,
                "tokens": 0,
            }


def capability_hashes(result: SourceResult) -> dict[str, str]:
    """Hash the facts that items only summarise, since a source's digest must follow them whole."""
    facts = result.item_facts.values()
    return {fact.id: digest(fact.payload) for fact in facts if fact.type in _SUMMARISED}


def _pieces(fact: Fact) -> Iterator[tuple[str, str, str, str]]:
    payload, manifest = fact.payload, fact.source_ref
    if version := payload["runtime_constraint"]:
        yield "runtime", "runtime_constraint", f"PHP {version}", manifest
    for name in payload["composer_scripts"]:
        yield f"composer-script:{name}", "repository_command", f"composer {name}", manifest
    for name, constraint in payload["tool_packages"].items():
        yield f"tool:{name}", "tool_presence", f"{name} {constraint}", manifest
    for kind, key in (("configuration_anchor", "config_files"), ("ci_anchor", "ci_workflows")):
        for file in payload[key]:
            yield f"{kind}:{file}", kind, file, file

"""The payload of the `project.capabilities` fact, which recall shares with the PHP tool."""

import re
from pathlib import Path

from recall.model.errors import InputError
from recall.project.reader import Reader
from recall.sources.commands.manifest import strings, table
from recall.sources.commands.parsing import json_object
from recall.sources.commands.project_files import MAX_MANIFEST_BYTES
from recall.text.canonical import JsonObject

COMPOSER = "composer.json"
WORKFLOWS = ".github/workflows"

_TOOLS = {
    "phpunit/phpunit": ("phpunit.xml", "phpunit.xml.dist"),
    "codeception/codeception": ("codeception.yml", "codeception.dist.yml"),
    "phpstan/phpstan": ("phpstan.neon", "phpstan.neon.dist"),
    "infection/infection": ("infection.json", "infection.json.dist"),
    "friendsofphp/php-cs-fixer": (".php-cs-fixer.php", ".php-cs-fixer.dist.php"),
    "rector/rector": ("rector.php",),
}


def capabilities(reader: Reader, root: Path, description: str) -> JsonObject | None:
    """None if the project has neither a composer.json nor a folder of workflows."""
    is_php, has_ci = reader.is_file(root / COMPOSER), reader.is_folder(root / WORKFLOWS)
    if not is_php and not has_ci:
        return None
    composer: JsonObject = {}
    workflows: list[str] = []
    try:
        workflows = reader.folder(root / WORKFLOWS) if has_ci else []
        file = reader.text(root / COMPOSER, MAX_MANIFEST_BYTES) if is_php else None
        composer = json_object(file) if file else {}
    except InputError as error:
        reader.diagnostics.append(error.diagnostic("bad_manifest"))
    required = {
        name: {"section": section, "constraint": constraint}
        for section in ("require-dev", "require")
        for name, constraint in table(composer, section).items()
        if isinstance(constraint, str)
    }
    words = {word.rstrip(".") for word in re.findall(r"[\w.-]+/[\w.-]+", description.lower())}
    configs = (name for names in _TOOLS.values() for name in names)
    return {
        "project_root": reader.project.name(root),
        "language": "php" if is_php else None,
        "package_manager": "composer" if is_php else None,
        "runtime_constraint": next(strings(table(composer, "require").get("php")), None),
        "composer_scripts": {
            name: body if isinstance(body, str) else list(strings(body))
            for name, body in table(composer, "scripts").items()
            if any(strings(body))
        },
        "tool_packages": {
            name: required[name]["constraint"] for name in _TOOLS if name in required
        },
        "mentioned_direct_dependencies": {n: v for n, v in required.items() if n.lower() in words},
        "config_files": [name for name in configs if reader.is_file(root / name)],
        "ci_workflows": [f"{WORKFLOWS}/{n}" for n in workflows if n.endswith((".yml", ".yaml"))],
    }

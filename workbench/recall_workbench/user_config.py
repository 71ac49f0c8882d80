"""The user's own theme, keys and model command. A repository never supplies them."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

from recall.model.errors import InputError, Location
from recall.project import atomic
from recall.project.decoding import decode, line_of
from recall.project.reader import TextFile
from recall.project.settings import parse_toml
from recall.project.shapes import Name, Version, near_misses, validate, whole_number

DEFAULT_THEME = "recall-dark"


@dataclass(frozen=True)
class UserConfig:
    schema_version: Version = "1.0"
    theme: Name = DEFAULT_THEME
    keys: dict[str, Name] = field(default_factory=dict)
    """By binding id."""
    model_command: Name | None = None
    model_timeout: Annotated[int, whole_number(1)] | None = None
    """In seconds."""


def config_folder() -> Path:
    base = os.environ.get("XDG_CONFIG_HOME") or (os.name == "nt" and os.environ.get("APPDATA"))
    # A relative one would be looked up in the repository, and XDG says to ignore it.
    return (Path(base) if base and os.path.isabs(base) else Path.home() / ".config") / "recall"


def config_path() -> Path:
    return config_folder() / "config.toml"


def read_toml(path: Path) -> tuple[dict[str, Any], TextFile]:
    try:
        text, bad_line = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Location(str(path))) from None
    file = TextFile(str(path), text, "", bad_line)
    return parse_toml(file), file


def read_config() -> UserConfig:
    if not config_path().exists():
        return UserConfig()
    data, file = read_toml(config_path())
    for typo in near_misses(UserConfig, data, file.name, file.text):
        raise InputError(typo.message, typo.location, typo.hint)
    if isinstance(data.get("keys"), dict):
        data["keys"] = _flat(data["keys"])
        # A line added at the end of the file falls into the table.
        for stray in (each.name for each in fields(UserConfig) if each.name in data["keys"]):
            place = Location(file.name, line_of(file.text, ("keys", stray)))
            raise InputError(f"'{stray}' is read as a key binding", place, "Move it above [keys].")
    return validate(UserConfig, data, file.name, file.text)


def remember_theme(name: str) -> None:
    """Change that one line, and keep the user's comments and order."""
    import tomlkit

    path = config_path().resolve()
    text = read_toml(path)[1].text if path.exists() else 'schema_version = "1.0"\n'
    document = tomlkit.parse(text)
    document["theme"] = name
    with atomic.writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic.replace_files(path.parent, {path.name: tomlkit.dumps(document).encode()})


def _flat(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads `brief.copy = "c"` as a table in a table."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat

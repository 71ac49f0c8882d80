"""The user's own theme, keys and model command. A repository never supplies them."""

from pathlib import Path
from typing import Any

from recall.api.user_config import DEFAULT_THEME, UserConfig, check_user_config
from recall.model.errors import InputError, Location
from recall.project import atomic
from recall.project.decoding import TextFile, decode_text, first_bad_line, parse_toml
from recall_workbench.user_paths import config_folder, config_path

__all__ = [
    "DEFAULT_THEME",
    "UserConfig",
    "config_folder",
    "config_path",
    "read_config",
    "read_toml",
    "remember",
]


def read_toml(path: Path) -> tuple[dict[str, Any], TextFile]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Location(str(path))) from None
    file = TextFile(str(path), decode_text(data), "", first_bad_line(data))
    return parse_toml(file.text, file.name), file


def read_config() -> UserConfig:
    if not config_path().exists():
        return UserConfig()
    return check_user_config(*read_toml(config_path()))


def remember(key: str, value: str | None) -> None:
    """Change or remove that one line, and keep the user's comments and order."""
    import tomlkit

    path = config_path().resolve()
    text = 'schema_version = "1.0"\n'
    if path.exists():
        _, file = read_toml(path)
        if file.bad_line:  # Writing it back would put U+FFFD in place of those bytes.
            raise file.encoding_error()
        text = file.text
    document = tomlkit.parse(text)
    if value is None:
        document.pop(key, None)
    else:
        document[key] = value
    with atomic.writing(path):
        atomic.replace_users_file(path, tomlkit.dumps(document).encode())

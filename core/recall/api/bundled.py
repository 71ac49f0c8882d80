"""The files that ship with recall."""

from pathlib import Path


def bundled_recipes() -> Path:
    """The manifest of the bundled recipes. Their metadata lies beside it."""
    from recall.sources.recipes.catalogue import BUNDLED

    return BUNDLED


def bundled_skill() -> Path:
    """The SKILL.md that teaches an agent to work with recall."""
    return Path(__file__).resolve().parent / "skills" / "recall" / "SKILL.md"

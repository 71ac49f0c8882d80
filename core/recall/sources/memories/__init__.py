"""Project memories, and the distiller that proposes them from conversations."""

FOLDER = "memory"
"""In `.agent-loop`."""

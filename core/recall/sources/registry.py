"""The built-in sources, in the order in which they are read."""

from recall.sources import documents, feedback, kanban, memory_file, transcript, warnings
from recall.sources.code import source as code
from recall.sources.commands import source as commands
from recall.sources.decisions import source as decisions
from recall.sources.instructions import source as instructions
from recall.sources.learning import source as learning
from recall.sources.memories import source as memories
from recall.sources.recipes import source as recipes
from recall.sources.workspace import Source

SOURCES: tuple[Source, ...] = (
    learning.read,
    learning.read_notes,
    warnings.read,
    kanban.read,
    feedback.read,
    recipes.read,
    instructions.read,
    decisions.read,
    documents.read,
    memory_file.read,
    memories.read,
    commands.read,
    code.read,
    transcript.read,
)

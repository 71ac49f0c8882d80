"""From a file's text to its outline.

This is the way into `languages/`. It loads tree-sitter only when a file is parsed, which a compile
with a current index never does.
"""

from recall.code.languages import COMPONENTS, language_for
from recall.code.outline import Outline
from recall.text import notebooks
from recall.text.canonical import utf8


def language_of(path: str) -> str | None:
    language = language_for(path)
    return language.name if language else None


def parse(path: str, text: str) -> Outline | None:
    """None if we know no language for the path. A file with syntax errors gives what parses."""
    language = language_for(path, text)
    if language is None:
        return None
    if language.name in COMPONENTS:
        from recall.code.languages.components import component_outline

        return component_outline(text, language)
    from recall.code.languages.grammar import outline_of

    if notebooks.is_notebook(path):
        text = notebooks.python_code(text)
    return outline_of(utf8(text), language)

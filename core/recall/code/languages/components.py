"""Vue and Svelte components: the script blocks, and the calls that the markup makes."""

import re
from collections.abc import Iterator

from msgspec import structs

from recall.code.languages import LANGUAGES, Language
from recall.code.languages.grammar import outline_of
from recall.code.outline import TOP, Outline, OutlineCall, last_step
from recall.text.canonical import utf8

_ATTRIBUTES = r"""(?:[^<>"']++|"[^"]{0,500}+"|'[^']{0,500}+'){0,50}+"""
_BLOCK = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])({_ATTRIBUTES})(?<!/)>(.*?)(?:</\1\s*>|\Z)",
    re.DOTALL,
)
_IS_DATA = re.compile(r"""\btype=["'][\w/+-]*(?:json|template)""")
_HAS_JSX = re.compile(r"""\blang=["']?[jt]sx""")
_EXPRESSION = {
    "vue": re.compile(r"""\{\{[^{}]*+|\s(?:[:@#]|v-)[\w:.-]*+=(?:"[^"]*+|'[^']*+)"""),
    "svelte": re.compile(r"\{(?:[^{}]++|\{[^{}]*+\})*+"),
}
_CALL = re.compile(r"(?<![\w$.])[A-Za-z_$][\w$]*+(?:\.[\w$]++){0,5}+(?=\()")


def component_outline(text: str, language: Language) -> Outline:
    """Lines are those of the component's file."""
    scripts, markup = list[str](), list[str]()
    position, has_jsx = 0, False
    for block in _BLOCK.finditer(text):
        markup += text[position : block.start()], _line_ends(block[0])
        if block[1] == "script" and not _IS_DATA.search(block[2]):
            scripts += _line_ends(text[position : block.start(3)]), block[3]
            scripts += ";", _line_ends(text[block.end(3) : block.end()])
            has_jsx = has_jsx or bool(_HAS_JSX.search(block[2]))
        else:
            scripts.append(_line_ends(text[position : block.end()]))
        position = block.end()
    markup.append(text[position:])
    # TypeScript's grammar reads JavaScript too.
    outline = outline_of(utf8("".join(scripts)), LANGUAGES["tsx" if has_jsx else "typescript"])
    calls = dict.fromkeys(_markup_calls("".join(markup), language, outline))
    return structs.replace(outline, language=language.name, calls=(*outline.calls, *calls))


def _markup_calls(markup: str, language: Language, outline: Outline) -> Iterator[OutlineCall]:
    """The calls in the markup's expressions that start with a name from the script."""
    known = {imported.alias for imported in outline.imports}
    known.update(found.name for found in outline.definitions if found.parent == TOP)
    line, position = 1, 0
    for expression in _EXPRESSION[language.name].finditer(markup):
        for call in _CALL.finditer(markup, *expression.span()):
            line += markup.count("\n", position, call.start())
            position = call.start()
            if call[0].partition(".")[0] in known:
                yield OutlineCall(last_step(call[0]), call[0], line, TOP)


def _line_ends(text: str) -> str:
    return "\n" * text.count("\n")

"""Telling a pasted report from a plain task, and taking out what its template adds."""

import re
from collections.abc import Iterator

from recall.mentions.libraries import is_library
from recall.text.markdown import fenced_lines

_OF_REPORT = re.compile(
    r"(?m)^[ \t]*+(?:```|>>> |Traceback \(|goroutine \d|at \S.{0,300}:\d)"
    r"|(?i:\b(?:expected|actual) (?:behaviou?r|result|output)|\bto reproduce\b)"
    r"|\bI(?:'m|'d|'ve)? [a-z]|\?(?:\s|$)|^.{200}"
)
"""Code, a trace, a template's words, the first person, a question, or a paragraph from a form."""
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|!\[[^][\n]*+\]|</?(?:details|summary|img|br)\b[^<>]*+>", re.DOTALL
)
_HEADING = re.compile(r"#{1,6} +(.*)|\*\*([^*]{1,100})\*\*:?|__([^_]{1,100})__:?")
_ABOUT_THE_MACHINE = re.compile(
    r"(?i)versions?\b|environment|\bsystem\b|\bOS\b|platform|\binstall"
    r"|checklist|\bchecks\b|confirmation|\bterms\b|code of conduct|extra tools"
)
_SAYS_NOTHING = re.compile(
    r"(?i)[-*] \[[ x]\] .*|_?no response_?|n/a"
    r"|[-*\s]*[\w .@/-]{1,40}(?::|==|\s)\s*(?:v?\d+\.\d[\w.+-]*|none)"
)
_FRAME = re.compile(r"""[^\s"'(]*[/:][^\s"'():]*\.\w{1,5}(?=", line \d|:\d| in )""")
_MAX_LINE = 500


def is_report(text: str) -> bool:
    """Whether the text tells what somebody saw, and not what is to be changed."""
    body = text.partition("\n")[2]
    return _OF_REPORT.search(body) is not None


def without_template(report: str) -> str:
    """The title, and what the author wrote on the subject.

    Headings, lists of versions, ticked boxes and the frames of libraries say nothing on it.
    """
    title, _, body = report.partition("\n")
    return "\n".join([title, *_own_lines(_MARKUP.sub(" ", body))])


def _own_lines(body: str) -> Iterator[str]:
    on_subject, library_indent = True, None
    for line, is_fenced in fenced_lines(body):
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if not is_fenced and (heading := _HEADING.fullmatch(text)):
            on_subject = not _ABOUT_THE_MACHINE.search(heading[heading.lastindex or 0])
            continue
        if library_indent is not None and indent > library_indent:
            continue  # The source line below a library's frame.
        frame = _FRAME.search(text[:_MAX_LINE])
        library_indent = indent if frame and is_library(frame[0].replace("\\", "/")) else None
        if on_subject and library_indent is None and not _SAYS_NOTHING.fullmatch(text[:_MAX_LINE]):
            yield line

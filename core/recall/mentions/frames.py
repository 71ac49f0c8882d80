"""Telling a stack frame by the text around its path, in the formats of the usual languages."""

import re

from msgspec import Struct


class Frame(Struct, frozen=True):
    function: str = ""
    innermost_last: bool = False
    """Python prints the frame that failed last, and the other languages print it first."""
    package: str | None = None
    """On the JVM a frame has no folders, but it has a package."""
    in_runtime: bool = False
    """The function or the file belongs to the language's own library."""


STARTS_TRACE = re.compile(r"\s*(?:Traceback \(|Caused by:|goroutine \d|[Ss]tack ?(?:back)?trace:)")
MARKED_LINE = re.compile(r"-{1,6}> {0,6}([1-9][0-9]{0,6}) ")
"""How IPython marks a frame's line in the source that it prints below the path."""

_PYTHON = re.compile(
    r"\"?, line \d+(?:, in (?P<traceback>[\w.<>]+))?"
    r"|:\d+(?:,|:)? in (?P<pytest>[\w.<>]+)"
    r"|\)? in (?P<ipython>[\w<>]+)\("
    r"|:\d+: \w*(?:Error|Exception)$"
)
_JVM = re.compile(r"(?:^|\s)at (?:\S*/)?([\w$.<>-]+)\($")
_RUBY = re.compile(r":\d+:in [`'](?:[\w ()]+ in )?([^']*)'")
_DOTNET = re.compile(r"\s*\w+ ([\w.<>`+|\[\],]+) ?\(")
_GO = re.compile(r":\d+(?: \+0x[0-9a-f]+.*|\s*)$")
_GO_CALL = re.compile(r"(?:created by )?(\S+?)(?:\([^()]*\)| in goroutine \d+)?$")
_GO_LIBRARY = re.compile(
    r"(?:bufio|context|crypto|database|encoding|fmt|internal|io|log|net|os|reflect|runtime|sync"
    r"|syscall|testing|text|time)(?:/\w+)*\.[^/]+$"
)
_RUST_CALL = re.compile(r"\d+: +(?:0x[0-9a-f]+ - )?(.+)")
_PHP = re.compile(
    r"#\d+ |(?:Fatal error|Uncaught|Warning|Notice|Exception|Error)\b.* in |thrown in "
)
_NATIVE = re.compile(r"(?:#\d+ +(?:0x[0-9a-f]+ in )?|(?:at|by) 0x[0-9A-Fa-f]+: )([\w:~]+)")
_SCRIPT = re.compile(r"(?:^|[\s|\]])(?:at|❯) (?:async |new )?(?:([^\s(]+) (?:\[as \w+\] )?\(?)?")
_BROWSER = re.compile(r"\s*([\w$.<*/]*)@$")
_LINE_AND_COLUMN = re.compile(r"(?:\?[\w=&.-]*)?:\d+:\d+")
_OLD_NODE_MODULES = frozenset(
    "_stream_readable _stream_writable bootstrap_node child_process dns domain events fs http "  # noqa: SIM905
    "module net node timers url util vm zlib".split()
)


def frame_around(before: str, path: str, after: str, line_above: str) -> Frame | None:
    """The frame that a path stands in, if it does. `before` and `after` are of its line."""
    stem, _, ending = path.rpartition(".")
    if ending in ("py", "pyx", "pyi"):
        return _python(before, after)
    if not (after[:1] in (":", "(", "?", ")") or after.startswith(" on line ")):
        return None
    if ending in ("java", "kt", "kts", "scala", "groovy", "clj"):
        return _jvm(before)
    if match := _RUBY.match(after):
        return Frame(_last_name(match[1]))
    if ending in ("cs", "fs", "vb", "cshtml", "razor"):
        return _dotnet(before, after)
    if ending == "go":
        return _go(before, after, line_above)
    if ending == "rs":
        return _rust(before, line_above)
    if ending == "php":
        # PHP names the function that the line calls, not the one that holds it.
        return Frame() if _PHP.search(before) else None
    return _native_or_script(before, stem, after)


def _native_or_script(before: str, stem: str, after: str) -> Frame | None:
    if match := _NATIVE.search(before):
        return Frame(_last_name(match[1]))
    if _LINE_AND_COLUMN.match(after) and (
        match := _BROWSER.match(before) or _SCRIPT.search(before)
    ):
        return Frame(_last_name(match[1] or ""), in_runtime=stem in _OLD_NODE_MODULES)
    return None


def _python(before: str, after: str) -> Frame | None:
    match = _PYTHON.match(after)
    if match is None or not (match.lastgroup or 'File "' in before or after.startswith(":")):
        return None
    return Frame(_last_name(match[match.lastgroup] if match.lastgroup else ""), True)


def _jvm(before: str) -> Frame | None:
    if (match := _JVM.search(before)) is None:
        return None
    holder, _, method = match[1].rpartition(".")
    # A lambda in `total` is `lambda$total$0`, and Kotlin adds `total$default`.
    function = method.removeprefix("lambda$").partition("$")[0]
    return Frame(_last_name(function), package=holder.rpartition(".")[0])


def _dotnet(before: str, after: str) -> Frame | None:
    # The words around the path are translated, as in `bei ... in a.cs:Zeile 12`.
    if not re.match(r":\w+ \d", after) or (match := _DOTNET.match(before)) is None:
        return None
    generated = re.search(r"<(\w+)>", match[1])  # An async `Pay` is `<Pay>d__4.MoveNext`.
    function = generated[1] if generated else _last_name(match[1])
    return Frame(function, in_runtime=match[1].startswith(("System.", "Microsoft.")))


def _go(before: str, after: str, line_above: str) -> Frame | None:
    call = _GO_CALL.match(line_above.strip())
    is_called = call is not None and "." in call[1] and line_above.rstrip().endswith(")")
    if not _GO.match(after) or not ("+0x" in after or (is_called and not before.strip())):
        return None
    name = re.sub(r"(?:\.func\d+|\.\d+)+$", "", call[1]) if call else ""
    return Frame(_last_name(name), in_runtime=_GO_LIBRARY.match(name) is not None)


def _rust(before: str, line_above: str) -> Frame | None:
    if "panicked at " in before:
        return Frame()
    if not before.lstrip().startswith("at "):
        return None
    call = _RUST_CALL.match(line_above.strip())
    return Frame(
        _last_name(re.sub(r"::(?:h[0-9a-f]{16}|\{\{?closure.*)", "", call[1])) if call else ""
    )


def _last_name(qualified: str) -> str:
    """`total` of `Cart.total`, `Cart#total` or `cart::total`. Empty for `<module>` and its kind."""
    name = re.split(r"[.#:/]", qualified.partition("[")[0])[-1]
    return name if re.fullmatch(r"[\w$]+[?!]?", name) else ""

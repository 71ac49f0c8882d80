"""The one secret detector. It guards the history and masks the artifacts."""

import re
from collections.abc import Iterator
from types import NoneType
from typing import Any, NamedTuple

MASK = "[secret masked]"

_FORMATS = {
    "a private key": (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:\s|\\n|[A-Za-z-]{4,12}: [^\n]{1,60}){0,64}+"
        r"[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s]|\\n)*+"
        r"(?:-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?"
    ),
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "an AWS key id": r"A[KS]IA[A-Z0-9]{16}\b",
    "a Google key": r"AIza[\w-]{35}",
    "a Slack token": r"xox[abeprs]-\d[\w-]{10,}",
    "a Slack webhook": r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{24,}",
    "an API key": r"sk-(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{24,}|SG\.[\w-]{20,24}\.[\w-]{39,}",
    "a registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{30,}",
    "an OAuth token": r"ya29\.[\w-]{30,}|GOCSPX-[\w-]{24,}",
    "a signed web token": r"eyJ[\w-]{8,2000}+\.eyJ(?:[\w-]{8,}+\.[\w-]{16,}|[\w.-]{1000,})",
}
_FORMAT_NAMES = ("", *_FORMATS)
# A pattern is tried only on a text that has one of its clues, which are far quicker to look for.
_FORMAT_CLUES = (
    *("private key", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "akia"),
    *("asia", "aiza", "xox", "hooks.slack", "k_live_", "k_test_", "whsec_", "sk-", "sg.", "npm_"),
    *("pypi-", "hf_", "ya29.", "gocspx-", ".eyj"),
)
_NAME_CLUES = ("pass", "pwd", "secret", "token", "credential", "key")
_CLUES = (*_NAME_CLUES, *_FORMAT_CLUES, "bearer", "auth", "://", "curl")
# Most runs need few of these, so they are left for `re` to compile on first use.
_KNOWN = r"(?<![A-Za-z0-9])(?:" + "|".join(f"({p})" for p in _FORMATS.values()) + ")"
_HEADER = (
    r"(?i)(?:\bbearer|authorization[\"']?:\s{0,8}[\"']?(?:basic|token|bot)) +([\w.~+/=-]{12,})"
)
_LOGIN = (
    r"://([^\s:/@(]{0,64}):(?!\d{1,5}@)([^\s/@]{3,128})@"
    r"|\bcurl\b[^\n]{0,200}? (?:-u|--user) [\"']?([^\s:\"']{1,64}):([^\s\"'`]{3,128})"
)
_NAME = (
    r"(?P<name>pass(?:word|wd|phrase)|(?<=[A-Za-z]_)(?:pass|pwd)|secret(?:_key_base)?|token"
    r"|credentials?|(?:api|access|account|private|secret|signing|encryption|auth|master)[_ -]?key)"
)
_LABELLED = (
    rf"(?i){_NAME}(?:\\?[\"'])?(?P<sign>[ \t]{{0,8}}(?:=>|:=|=|:)[ \t]{{0,8}})"
    r"(?P<quote>(?:\\?[\"'`])?+)(?P<value>[^\s\"'`,;]{1,512})"
)
_FLAG = (
    rf"(?i)--(?:[a-z]{{1,20}}-)?{_NAME}(?P<sign> )(?P<quote>[\"']?)(?P<value>[^\s\"'`,;]{{6,512}})"
)
_IN_CODE = (
    # `name"] =`, `name: str =`, `name string =`, `name", `, `#define name `, `<name>`
    rf"(?i){_NAME}(?P<sign>[\"']\][ \t]{{0,8}}="
    rf"|:?[ \t]{{0,8}}[&\w][\w.&|' \[\]<>?]{{0,40}}=|[\"'],|[ >])"
    r"[ \t]{0,8}(?P<quote>[\"'`]|(?<=>))(?P<value>[^\s\"'`,;<]{6,512})"
)
_PAIR = r"\bauth ?= ?\w{0,20}\([\"'][^\"'\n]{0,64}[\"'], ?[\"']([^\"'\s]{6,128})[\"']"
_NEXT_PARAMETER = r"&\w+="
_IN_QUOTES = r"(?:[^\n\\{0}]++|\\.)*+"
# As JSON within JSON has them, where each backslash is doubled.
_IN_ESCAPED_QUOTES = r"(?:[^\n\\{0}]++|\\\\\\?.|\\[^\n{0}])*+"
_KEY = (
    r"(?i)(?:pass(?:word|wd|phrase)|[a-z][_-](?:pass|pwd)|secret(?:_key_base)?|credentials?"
    r"|(?<!page)(?<!page_)(?<!next)(?<!next_)token|authorization|cookie"
    r"|(?:api|access|account|private|secret|signing|encryption|auth|master)[_ -]?key)$"
)
_REST_OF_WORD = re.compile(r"[^\s\"'`,;]*")
_PLACEHOLDER = (
    r"(?i)[<\[{($%*~=\\#@:?&|-]|\.{0,2}/(?![A-Za-z0-9+/]{39}$)|\w+://"
    r"|.*(?:\.\.\.|…|xxxx|\*\*\*|your[_-]|[_-]here\b|\$\{|\{\{)"
    r"|(?:changeme|placeholder|redacted|undefined)$"
    r"|(?:my|example|dummy|fake|mock|sample|test)[_-][a-z_-]*\d{0,4}$"
)
_CALL = r"!?[A-Za-z_][\w.:>?!-]*[(\[<]"
_MEMBER = r"!{0,2}[A-Za-z_]\w*(?:(?:[?!]?\.|->|::)[A-Za-z_]\w*)+[!:]?$"
_IDENTIFIER = r"_*[a-z]+\d{0,3}(?:[_-](?:[a-z]+\d{0,3}|\d{1,3}))+$|_*[A-Z]+\d?(?:_[A-Z]+\d?)+$"
_CAMEL_CASE = (
    r"_*(?:Ed25519|(?:[A-Z]{1,6}\d?[A-Z]?)?[a-z]{2,}+\d{0,2})"
    r"(?:[A-Z]{1,4}[a-z]{2,}+\d{0,2}|Id|URL)+$"
)
_SPEAKS_OF_ITSELF = (
    r"(?i)(?:^|[_-])(?:secret|key|token|random|required|string|value|test)(?:$|[_-])"
)
_KEYWORDS = frozenset(
    {"string", "required", "optional", "none", "null", "true", "false", "text", "value", "await"}
)


class Secret(NamedTuple):
    start: int
    end: int
    description: str


def find_secret(text: str) -> Secret | None:
    return min(_secrets(text), default=None)


def mask(text: str) -> str:
    return mask_part(text, 0, len(text))


def mask_part(text: str, start: int, end: int) -> str:
    """`text[start:end]`, masked also where a secret reaches into it from outside."""
    pieces: list[str] = []
    position = start
    for secret in sorted(_secrets(text)):
        if secret.end > start and secret.start < end:
            if secret.start >= position or not pieces:
                pieces += [text[position : secret.start], MASK]
            position = max(position, secret.end)
    return "".join(pieces) + text[position:end]


def mask_keeping_lines(text: str) -> str:
    """As `mask`, but each line keeps its number, also below a secret that has several."""
    pieces: list[str] = []
    position = 0
    for secret in sorted(_secrets(text)):
        if secret.start >= position:
            pieces += [text[position : secret.start], MASK]
        pieces.append("\n" * text.count("\n", max(position, secret.start), secret.end))
        position = max(position, secret.end)
    return "".join(pieces) + text[position:]


def names_secret(key: str) -> bool:
    """Whether a key of a JSON object says that its value is a credential."""
    return re.search(_KEY, key[-40:]) is not None


def mask_all(value: Any) -> Any:
    """Mask every string in a JSON value."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        texts = "\n".join([child for child in value.values() if isinstance(child, str)])
        spared = (int, NoneType) if _has(texts.lower(), _CLUES) else (int, NoneType, str)
        return {
            k: child if isinstance(child, spared) else mask_all(child) for k, child in value.items()
        }
    if isinstance(value, list | tuple):
        return type(value)(map(mask_all, value))
    return value


def _secrets(text: str) -> Iterator[Secret]:
    if len(text) < 9:  # Most strings in an artifact are this short, and no secret is.
        return
    lower = text.lower()
    for match in re.finditer(_KNOWN, text) if _has(lower, _FORMAT_CLUES) else ():
        if "xxxx" not in match[0][:24].lower():
            yield Secret(*match.span(), _FORMAT_NAMES[match.lastindex or 0])
    for match in re.finditer(_HEADER, text) if "bearer" in lower or "author" in lower else ():
        if _looks_random(match[1]) and not re.match(_PLACEHOLDER, match[1]):
            yield Secret(*match.span(1), "an authorization header")
    yield from _logins(text)
    if _has(lower, _NAME_CLUES):
        yield from _labelled(text)


def _has(lower: str, clues: tuple[str, ...]) -> bool:
    return any(map(lower.__contains__, clues))


def _logins(text: str) -> Iterator[Secret]:
    for match in re.finditer(_LOGIN, text) if "://" in text or "curl" in text else ():
        group = match.lastindex or 0
        user, password = match[group - 1], match[group]
        stock = password.lower() in (user.lower(), "password", "pass", "secret")
        if not stock and not re.match(_PLACEHOLDER, password):
            yield Secret(*match.span(group), "a password in a URL or a login")
    for match in re.finditer(_PAIR, text) if "auth" in text else ():
        if _is_opaque(match[1]):
            yield Secret(*match.span(1), "a password in a login")


def _labelled(text: str) -> Iterator[Secret]:
    for pattern in (_LABELLED, _FLAG):
        reached = 0
        for match in re.finditer(pattern, text):
            start = match.start("value")
            if start < reached:
                continue
            value = re.split(_NEXT_PARAMETER, match["value"])[0].rstrip(".:)]}\\")
            if _plausible(match, value):
                reached = _end(match, value, len(text))
                yield Secret(start, reached, f"a value after '{match['name']}'")
    # These forms also hold much that is harmless, so the value itself must give it away.
    for match in re.finditer(_IN_CODE, text):
        if _is_opaque(match["value"]):
            yield Secret(*match.span("value"), f"a value after '{match['name']}'")


def _is_opaque(value: str) -> bool:
    return _looks_random(value) and not re.match(_PLACEHOLDER, value) and not _is_code(value)


def _end(match: re.Match[str], value: str, limit: int) -> int:
    """Half a secret is still a leak, so one with spaces or escapes, or a long one, goes whole."""
    text, quote, start = match.string, match["quote"], match.start("value")
    if quote:
        inside = (_IN_ESCAPED_QUOTES if len(quote) > 1 else _IN_QUOTES).format(quote[-1])
        quoted = re.compile(inside).match(text, start, limit)
        return quoted.end() if quoted else start
    if re.search(_NEXT_PARAMETER, match["value"]):
        return start + len(value)
    more = _REST_OF_WORD.match(text, match.end(), limit)
    return more.end() if more and more[0] else start + len(value)


def _plausible(match: re.Match[str], value: str) -> bool:
    """Tell a credential from prose, a placeholder, or code that fetches one."""
    name, start = match["name"], match.start("value")
    whole = match.string[start : _end(match, value, start + 1024)]
    if match["quote"] and len(value) < 4 and "\\" in whole[:4]:
        value = whole
    if len(value) < 4 or re.match(_PLACEHOLDER, match["value"]):
        return False
    if not match["quote"] and _is_code(value):
        return False
    if _looks_random(value):
        return True
    # People choose plain words as passwords, but only an assignment shows that one is meant.
    assigned = bool(match["quote"]) or match["sign"] == "="
    if not assigned or name.lower() in whole.lower() or value.lower() in _KEYWORDS:
        return False
    if name.lower().startswith("passw") or name.lower() == "passphrase":
        return True
    constant = value.startswith("_") or (value.isupper() and "_" in value)
    return (
        name.isupper() and len(value) >= 6 and not (constant or re.search(_SPEAKS_OF_ITSELF, value))
    )


def _is_code(value: str) -> bool:
    if re.match(_CALL, value):
        return True
    # Many tokens have dots too, but then one part is long and makes no sense.
    parts = (part for part in re.split(r"\W+", value) if len(part) >= 20)
    return bool(re.match(_MEMBER, value)) and not any(map(_looks_random, parts))


def _looks_random(value: str) -> bool:
    if re.match(_IDENTIFIER, value) or re.match(_CAMEL_CASE, value):
        return False
    letters = re.search("[A-Za-z]", value) is not None
    mixed_case = value not in (value.lower(), value.upper(), value.capitalize())
    has_digit = re.search(r"\d", value) is not None
    return (letters and has_digit and len(value) >= 7) or (mixed_case and len(value) >= 16)

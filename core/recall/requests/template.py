"""The policy text of a request, in versions that a session can be pinned to."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from types import MappingProxyType
from typing import Literal

from recall.requests.errors import MissingVariable, RequestError
from recall.requests.values import require_count, require_name, require_text
from recall.text.canonical import digest, utf8
from recall.text.phrases import did_you_mean
from recall.text.templates import PLACEHOLDER, fill, has_stray_braces, placeholders

Phase = Literal["act", "answer"]


@dataclass(frozen=True, kw_only=True)
class Variable:
    required: bool = True
    max_bytes: int = 4096

    def __post_init__(self) -> None:
        require_count(self.max_bytes, 1, "max_bytes")


@dataclass(frozen=True)
class Template:
    """`shared` opens every request's policy, and the text of the phase follows it."""

    id: str
    version: str
    shared: str
    act: str = field(default="", kw_only=True)
    answer: str = field(default="", kw_only=True)
    variables: Mapping[str, Variable] = field(default_factory=dict, kw_only=True)
    tools: Sequence[str] | None = field(default=None, kw_only=True)
    """The names of the tools that it allows. None allows all."""

    def __post_init__(self) -> None:
        require_name(self.id, "a template's id")
        require_name(self.version, "a template's version")
        # Copies, so that the content cannot change under its reference.
        object.__setattr__(self, "variables", MappingProxyType(dict(self.variables)))
        if isinstance(self.tools, str):
            raise _invalid(self, "its tools must be a list of names")
        if self.tools is not None:
            object.__setattr__(self, "tools", tuple(self.tools))
        for name, variable in self.variables.items():
            if not (PLACEHOLDER.fullmatch("{{" + name + "}}") and isinstance(variable, Variable)):
                raise _invalid(self, f"'{name}' must be a name like user_name, with a Variable")
        for text in (self.shared, self.act, self.answer):
            require_text(text, "a template's text")
            if has_stray_braces(text):
                raise _invalid(self, "{{ and }} may only stand around a name, as in {{area}}")
            for name in placeholders(text):
                if name not in self.variables:
                    hint = did_you_mean(name, self.variables, "Add it to `variables`.")
                    raise _invalid(self, f"the variable '{name}' is not declared", hint)

    @property
    def reference(self) -> str:
        """`id@version:sha256`. The tools are left out, so one can be withdrawn from any session."""
        variables = {name: asdict(variable) for name, variable in self.variables.items()}
        content = [self.id, self.version, self.shared, self.act, self.answer, variables]
        return f"{self.id}@{self.version}:{digest(content)}"


def policy_of(template: Template, phase: Phase, given: Mapping[str, str]) -> str:
    """Values that this version does not declare are ignored."""
    values = {name: _value(template, name, given.get(name)) for name in template.variables}
    texts = (template.shared, template.act if phase == "act" else template.answer)
    return "\n\n".join(filter(str.strip, (fill(text, values) for text in texts)))


def _value(template: Template, name: str, given: str | None) -> str:
    variable, value = template.variables[name], "" if given is None else given
    what = f"the variable '{name}' of {template.id}@{template.version}"
    require_text(value, what)
    if variable.required and not value.strip():
        raise MissingVariable(f"{what} has no value", hint="Pass one in `variables`.")
    if (length := len(utf8(value))) > variable.max_bytes:
        problem = f"{what} has {length:,} bytes, and may have {variable.max_bytes:,}"
        raise RequestError(problem, code="PROMPT_INPUT_TOO_LONG")
    return value


def _invalid(template: Template, problem: str, hint: str = "") -> RequestError:
    problem = f"the template {template.id}@{template.version} cannot be used: {problem}"
    return RequestError(problem, hint=hint, code="PROMPT_TEMPLATE_INVALID")

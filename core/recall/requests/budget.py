"""How large a request may be."""

from dataclasses import dataclass

from recall.requests.errors import InvalidBudget
from recall.requests.values import MIB, require_count


@dataclass(frozen=True, kw_only=True)
class Budget:
    context_tokens: int = 32_768
    output_reserve: int = 3_000
    margin: int = 1_024
    max_collect_bytes: int = 8 * MIB
    """Of raw content."""
    max_context_bytes: int = 8 * MIB
    """Of the request."""

    def __post_init__(self) -> None:
        for name in self.__dataclass_fields__:
            require_count(getattr(self, name), int(name != "margin"), name, InvalidBudget)
        if self.output_reserve + self.margin > self.context_tokens:
            raise InvalidBudget(
                f"the output reserve ({self.output_reserve:,}) and the margin ({self.margin:,}) "
                f"exceed the context of {self.context_tokens:,} tokens",
                hint="Raise the context, or lower one of them.",
            )

    @property
    def limit(self) -> int:
        """The most bytes that a request can have. No token is shorter than a byte."""
        return min(self.context_tokens - self.output_reserve - self.margin, self.max_context_bytes)


DEFAULT_BUDGET = Budget()

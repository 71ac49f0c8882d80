"""How large a request may be."""

from dataclasses import dataclass

from recall.requests.errors import InvalidBudget
from recall.requests.values import MIB, require_count


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The model's window, and the parts of it that a request must leave free."""

    context_tokens: int = 32_768
    output_reserve: int = 3_000
    margin: int = 1_024
    max_collect_bytes: int = 8 * MIB
    """The most raw content that is read for a request."""
    max_context_bytes: int = 8 * MIB
    """The most that the request itself may have."""

    def __post_init__(self) -> None:
        for name in self.__dataclass_fields__:
            least = 0 if name == "margin" else 1
            require_count(getattr(self, name), least, name, InvalidBudget)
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

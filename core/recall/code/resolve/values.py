"""What a chain can stand for. Where that is not known, the answer is None."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from recall.code.resolve.symbols import Symbol


class Shape(Enum):
    SYMBOL = auto()
    """The definition itself."""
    INSTANCE = auto()
    SUPER = auto()
    MODULE = auto()
    NAMESPACE = auto()
    MANY = auto()
    KEYED = auto()
    OUTSIDE = auto()
    """Built in, or from a package that the repository does not hold."""


@dataclass(frozen=True)
class Value:
    shape: Shape
    symbol: Symbol | None = None
    place: str = ""
    """The file or folder of a module, or the name of a namespace."""
    inner: "Value | None" = field(default=None, compare=False)
    """The element of a collection, or the object that a method was taken from."""
    via: str = field(default="", compare=False)
    """How it was reached, to follow "resolved through"."""

    def through(self, via: str) -> "Value":
        return replace(self, via=via)


OUTSIDE = Value(Shape.OUTSIDE)


def definition(symbol: Symbol, via: str = "") -> Value:
    return Value(Shape.SYMBOL, symbol, via=via)


def module(place: str) -> Value:
    return Value(Shape.MODULE, place=place)


def namespace(name: str) -> Value:
    return Value(Shape.NAMESPACE, place=name)

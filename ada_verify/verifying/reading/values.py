"""What a Python expression may stand for while it is being read.

Python's truth values, texts and None stand for themselves, and so do functions, classes and modules.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from typing import Any

from ada_verify.kernel.terms import Term, as_term, make
from ada_verify.verifying.program import SourceLine

ZERO, ONE = as_term(0), as_term(1)
MINUS_ZERO = make("neg", ZERO)


class Unreadable(Exception):
    """The code is outside the subset that can be read. The message says what to change."""

    def __init__(self, message: str, where: SourceLine | None = None) -> None:
        super().__init__(message)
        self.where = where


class Handle(Enum):
    """The objects that the code is given, and may use only in the ways that the reader knows."""

    SELF = "self"
    RNG = "the generator"
    QUERY = "the query"


@dataclass(frozen=True)
class Number:
    """`term` is the value in real numbers, and `in_python` is the value as `floats` describes it.

    `is_float` is 0 for an int and 1 for a float. `is_numpy` is 0 for Python's own number and 1 for one of
    NumPy's scalars. Each is a longer term where the type depends on the run.
    """

    term: Term
    in_python: Term
    is_float: Term = ONE
    is_numpy: Term = ZERO

    @property
    def is_whole(self) -> bool:
        return self.is_float == ZERO


@dataclass(frozen=True)
class NumpyTruth:
    """A truth value that is NumPy's, and not Python's, where `is_numpy` is 1."""

    value: bool
    is_numpy: Term = ONE

    def __bool__(self) -> bool:
        return self.value


@dataclass(frozen=True)
class Infinity:
    """Plus or minus infinity, which may be kept, compared, or moved by a finite number."""

    value: float
    is_numpy: Term = ZERO


@dataclass(frozen=True)
class Slice:
    """The records from `low` up to `high`, or with `entry` an array that has a number for each of them.

    `entry` is then that number, in terms of the query's `VALUE` on the record. A truth value is 0 or 1.
    """

    low: Term
    high: Term
    entry: Number | None = None
    holds_bools: bool = False


@dataclass(frozen=True)
class Container:
    """A tuple, list, dict or range. Nothing that can be read changes one."""

    kind: type
    values: tuple[Any, ...]
    keys: tuple[str | int, ...] = ()


@dataclass(frozen=True)
class Formatted:
    """An f-string: its fixed texts, and its numbers with their formats."""

    pieces: tuple[str | tuple[Number, str], ...]


@dataclass(frozen=True)
class BoundMethod:
    """A function of the user's, or a meaning from the library, that takes `owner` first."""

    function: Callable[..., Any]
    owner: Any
    is_meaning: bool = False


def is_constant(value: object) -> bool:
    return value is None or type(value) in (bool, NumpyTruth, str)


def exact(value: float) -> Term:
    """A float is read as the decimal that its writer typed."""
    return as_term(Fraction(value if type(value) is int else repr(value)))


def float_term(value: float) -> Term:
    return MINUS_ZERO if repr(value) == "-0.0" else exact(value)


def whole(value: int) -> Number:
    return Number(as_term(value), as_term(value), ZERO)


def numpy_flag(value: object) -> Term:
    """The `is_numpy` of any value."""
    return value.is_numpy if isinstance(value, Number | NumpyTruth | Infinity) else ZERO


def truth_value(value: bool, is_numpy: Term) -> bool | NumpyTruth:
    return value if is_numpy == ZERO else NumpyTruth(value, is_numpy)


def from_python(value: Any) -> Any:
    """A constant from outside the code. A list or a dict is refused, since other code could change it."""
    if is_constant(value):
        return value
    if type(value) is int:
        return whole(value)
    if type(value) is float and not math.isnan(value):
        return Infinity(value) if math.isinf(value) else Number(exact(value), float_term(value))
    if type(value) is tuple:
        return Container(tuple, tuple(map(from_python, value)))
    what = repr(value) if type(value) is float else f"a value of type {type(value).__name__}"
    raise Unreadable(f"{what} is not read; a constant must be a finite number, a text or a tuple of them")


def number(value: object) -> Number:
    if isinstance(value, Number):
        return value
    if isinstance(value, Slice):
        raise Unreadable("the data may be used only through the mean or the sum of query(records)")
    if isinstance(value, Infinity):
        raise Unreadable("infinity is read only in a comparison, in min or max, or plus a number")
    if isinstance(value, bool | NumpyTruth):
        raise Unreadable("this needs a number, and not a truth value; convert it with int(...)")
    raise Unreadable("this needs a number")


def numeric(value: object) -> Number:
    """A number, or a truth value as 0 or 1."""
    if isinstance(value, bool | NumpyTruth):
        return replace(whole(int(bool(value))), is_numpy=numpy_flag(value))
    return number(value)


def literal(value: object) -> int:
    if isinstance(value, Number) and value.is_whole and value.term.op == "number":
        return int(value.term.label)
    raise Unreadable("this needs a fixed whole number, which --given does not mention")


def items(value: object) -> tuple[Any, ...]:
    """What a loop over the value would meet."""
    if isinstance(value, Slice):
        raise Unreadable("single records are not read; use the mean or the sum of query(records)")
    if not isinstance(value, Container):
        raise Unreadable("this needs a tuple or a list of fixed length")
    return tuple(map(from_python, value.keys)) if value.kind is dict else value.values


def contents(value: object) -> Iterator[object]:
    """The value, and everything that it holds."""
    yield value
    match value:
        case Container(values=held):
            for each in held:
                yield from contents(each)
        case Formatted(pieces):
            yield from (piece[0] for piece in pieces if isinstance(piece, tuple))
        case BoundMethod(owner=owner):
            yield from contents(owner)

"""Python's operators, on the values that the reader knows."""

import ast
import math
import operator
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from ada_verify.kernel.syntax import equal, sqrt
from ada_verify.kernel.terms import Term
from ada_verify.verifying.program import N
from ada_verify.verifying.reading import floats, texts
from ada_verify.verifying.reading.arrays import elementwise
from ada_verify.verifying.reading.building import SMALL_POWERS, any_of_flags, built
from ada_verify.verifying.reading.values import (
    ONE,
    ZERO,
    Container,
    Formatted,
    Handle,
    Infinity,
    Number,
    NumpyTruth,
    Slice,
    Unreadable,
    is_constant,
    items,
    literal,
    number,
    numeric,
    numpy_flag,
    truth_value,
)
from ada_verify.verifying.reading.walk import Walk

# Above this, exp overflows.
_LARGEST_EXPONENT = 700

_PLAIN = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
_COMPARISONS: dict[type, Callable[[Any, Any], Term]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: equal,
}
_OPPOSITES: dict[type, ast.cmpop] = {ast.NotEq: ast.Eq(), ast.IsNot: ast.Is(), ast.NotIn: ast.In()}


def joined(op: str, term: Term, *operands: Number) -> Number:
    """The result of arithmetic, which is a float if any operand is, and NumPy's if any operand is."""
    is_float = ONE if op == "div" else any_of_flags(*(each.is_float for each in operands))
    return Number(term, floats.computed(op, *operands), is_float, any_of_flags(*map(numpy_flag, operands)))


def negated(value: object) -> Number | Infinity:
    if isinstance(value, Infinity):
        return replace(value, value=-value.value)
    x = number(value)
    return replace(x, term=built("neg", x.term), in_python=floats.computed("neg", x))


def operate(walk: Walk, op: ast.operator, left: object, right: object) -> object:
    if isinstance(left, str) and isinstance(op, ast.Mod):
        return texts.with_percent(left, right)
    if isinstance(left, str | Formatted) and isinstance(op, ast.Add):
        return texts.concatenated([left, right])
    if isinstance(left, Infinity) and isinstance(op, ast.Add | ast.Sub) and isinstance(right, Number):
        return replace(left, is_numpy=any_of_flags(left.is_numpy, right.is_numpy))
    return elementwise(lambda walk, a, b: combine(walk, op, a, b))(walk, left, right)


def compared_array(walk: Walk, op: ast.cmpop, left: object, right: object) -> Slice:
    """A comparison in which one side, or both, is an array."""

    def indicator(_: Walk, a: object, b: object) -> Number:
        if type(op) not in _COMPARISONS:
            raise Unreadable("a query's values are compared with <, <=, ==, >= or >")
        term, in_python = (built("if", test, ONE, ZERO) for test in _tests(op, number(a), number(b)))
        return Number(term, in_python, ZERO, ONE)

    compared = elementwise(indicator)(walk, left, right)
    assert isinstance(compared, Slice)
    return replace(compared, holds_bools=True)


def _tests(op: ast.cmpop, a: Number, b: Number) -> tuple[Term, Term]:
    """The comparison in real numbers, and as Python makes it."""

    def beside(other: Number, x: Number) -> Term:
        """A whole number cannot tell apart two constants that have the same floor and ceiling."""
        are_constants = other.is_whole and x.term.op == x.in_python.op == "number"
        if are_constants and all(f(x.term.label) == f(x.in_python.label) for f in (math.floor, math.ceil)):
            return x.term
        return x.in_python

    return _COMPARISONS[type(op)](a.term, b.term), _COMPARISONS[type(op)](beside(b, a), beside(a, b))


def combine(walk: Walk, op: ast.operator, left: object, right: object) -> Number:
    if isinstance(left, bool | NumpyTruth) and isinstance(right, bool | NumpyTruth):
        raise Unreadable("in NumPy, True + True is True; use 'and' and 'or', or convert each with int(...)")
    if isinstance(op, ast.Pow):
        return power(walk, number(left), number(right))
    a, b = numeric(left), numeric(right)
    if type(op) in _PLAIN:
        return joined(_PLAIN[type(op)], built(_PLAIN[type(op)], a.term, b.term), a, b)
    if not isinstance(op, ast.Div | ast.FloorDiv | ast.Mod):
        raise Unreadable("this operator is not read; the operators are + - * / // % and **")
    walk.require_of(b, lambda divisor: ~equal(divisor, 0), "the divisor may be 0")
    # A sum over its length is the mean.
    is_multiple = a.term.op == "mul" and a.term.args[0] == b.term and walk.shared.is_public(b.term)
    quotient = a.term.args[1] if is_multiple else built("div", a.term, b.term)
    if isinstance(op, ast.Div):
        return joined("div", quotient, a, b)
    times = built("floor", quotient)
    if isinstance(op, ast.FloorDiv):
        return joined("floordiv", times, a, b)
    return joined("mod", built("sub", a.term, built("mul", b.term, times)), a, b)


def power(walk: Walk, base: Number, exponent: Number) -> Number:
    fixed = exponent.term.label if exponent.term.op == "number" and walk.shared.is_exact(exponent) else None
    if fixed == Fraction(1, 2):
        walk.require_of(base, lambda x: x >= 0, "this may be the root of a negative number")
        return joined("pow", sqrt(base.term), base, exponent)
    if fixed in SMALL_POWERS:
        return joined("pow", built("pow", base.term, exponent.term), base, exponent)
    if not walk.shared.is_public(term := built("pow", base.term, exponent.term)):
        raise Unreadable("only n and the parameters may be raised to such a power")
    walk.require(base.term > 0, "the base of this power may not be positive")
    if not walk.knows((base.term <= 1) & (exponent.term >= 0)):
        require_no_telling_overflow(walk, term, exponent.term * base.term)
    if (result := joined("pow", term, base, exponent)).is_float != ONE:
        walk.require(exponent.term >= 0, "a whole number to a negative power changes its type or raises")
    return result


def require_no_telling_overflow(walk: Walk, term: Term, exponent: Term) -> None:
    """An OverflowError shows that its line was reached. The term is at most exp(exponent)."""
    has_parameters = not floats.variables_of(term) <= {N}  # Otherwise `precision` works out its value.
    if has_parameters and not walk.is_public and not walk.knows(abs(exponent) <= _LARGEST_EXPONENT):
        raise Unreadable(
            "this overflows at some values of the parameters, and the error would show which branch was "
            "taken; compute it in __init__"
        )


def truth(walk: Walk, value: object) -> bool:
    if isinstance(value, Number):
        return not walk.decide(equal(value.term, 0), equal(value.in_python, 0))
    if isinstance(value, Container):
        return bool(value.values)
    if is_constant(value) or value is Handle.RNG:
        return bool(value)
    raise Unreadable("this is not read as a condition; compare numbers, or test for None")


def compare(walk: Walk, op: ast.cmpop, left: object, right: object) -> bool | NumpyTruth:
    """The outcome is NumPy's if either side is, unless NumPy leaves the comparison to Python."""
    others = [side for side in (left, right) if isinstance(side, str | None)]
    is_pythons = type(op) not in (*_COMPARISONS, ast.NotEq) or any(
        type(np.float64(0) == other) is bool for other in others
    )
    is_numpy = ZERO if is_pythons else any_of_flags(numpy_flag(left), numpy_flag(right))
    return truth_value(_holds(walk, op, left, right), is_numpy)


def _holds(walk: Walk, op: ast.cmpop, left: object, right: object) -> bool:
    if type(op) in _OPPOSITES:
        return not _holds(walk, _OPPOSITES[type(op)], left, right)
    if isinstance(op, ast.Is):
        if left is not None and right is not None:
            raise Unreadable("'is' is read only with None, since NumPy's True is not Python's; use ==")
        return left is right
    if isinstance(op, ast.In):
        left = left if is_constant(left) else number(left)
        return any(_holds(walk, ast.Eq(), left, item) for item in items(right))
    sides = left, right
    if any(isinstance(side, Infinity) for side in sides):
        # Any finite number compares with infinity as 0 does.
        a, b = (side.value if isinstance(side, Infinity) else 0 * bool(numeric(side)) for side in sides)
        return a == b if isinstance(op, ast.Eq) else bool(_COMPARISONS[type(op)](a, b))
    are_scalars = all(is_constant(side) or isinstance(side, Number) for side in sides)
    if isinstance(op, ast.Eq) and are_scalars and any(isinstance(side, str | None) for side in sides):
        return left == right
    return walk.decide(*_tests(op, numeric(left), numeric(right)))


def key(value: object) -> str | int:
    return value if isinstance(value, str) else literal(value)


def new_key(value: object) -> str | int:
    if numpy_flag(value) != ZERO:
        raise Unreadable("a key would show whether it is NumPy's; convert it with int(...)")
    return key(value)


def entry(container: object, place: object) -> Any:
    held = items(container)
    if isinstance(container, Container) and container.kind is dict:
        if key(place) in container.keys:
            return container.values[container.keys.index(key(place))]
    elif -len(held) <= literal(place) < len(held):
        return held[literal(place)]
    raise Unreadable("there is no such entry")


def sliced(walk: Walk, rows: object, low: object, high: object) -> Slice:
    if not isinstance(rows, Slice):
        raise Unreadable("only the sample and a query's values may be sliced")

    def position(end: object) -> Term:
        if not (isinstance(end, Number) and end.is_whole and walk.shared.is_public(end.term)):
            raise Unreadable("the ends of a slice must be whole numbers that n and the parameters decide")
        if not (walk.shared.is_exact(end) or walk.knows(equal(end.in_python, end.term))):
            raise Unreadable(
                "an end of this slice is rounded from floats, so it may be off by a whole record; use whole "
                "numbers, as in 7*n//100 for int(0.07*n), (7*n + 99)//100 for ceil(0.07*n), or percent*n//100"
            )
        if walk.knows(end.term < 0):
            inward, place = end.term < 0, built("sub", rows.high, built("neg", end.term))
        else:
            inward, place = end.term >= 0, built("add", rows.low, end.term)
        for condition in (inward, rows.low <= place, place <= rows.high):
            walk.require(condition, "this slice may reach outside the records", on_every_path=True)
        return place

    start, stop = rows.low if low is None else position(low), rows.high if high is None else position(high)
    walk.require(start < stop, "this slice may be empty", on_every_path=True)
    return replace(rows, low=start, high=stop)

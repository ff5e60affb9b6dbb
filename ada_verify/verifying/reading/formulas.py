"""What the functions of numbers mean, such as min, round and sqrt. `library` says which is which."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import equal, if_else, log
from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.verifying.program import VALUE
from ada_verify.verifying.reading import floats
from ada_verify.verifying.reading.building import built
from ada_verify.verifying.reading.operators import joined, power
from ada_verify.verifying.reading.values import (
    ONE,
    ZERO,
    Infinity,
    Number,
    Unreadable,
    items,
    literal,
    number,
    numeric,
    whole,
)
from ada_verify.verifying.reading.walk import Walk

# A float has no more decimal digits than this to round to.
_MOST_DIGITS = 17

_HALF = Number(as_term(Fraction(1, 2)))
_NO_DIGITS = whole(0)


def extreme(op: str, _: Walk, /, *values: object) -> Number:
    """Python keeps the first of equal numbers, with its type."""

    def better(a: Number, b: Number) -> Number:
        beaten = b.term < a.term if op == "min" else b.term > a.term
        is_float = a.is_float if a.is_float == b.is_float else built("if", beaten, b.is_float, a.is_float)
        origin = a.origin if a.origin == b.origin else "unknown"
        return Number(built(op, a.term, b.term), is_float, origin, floats.computed(op, a, b))

    loser = Infinity(math.inf if op == "min" else -math.inf)
    if not (candidates := [x for x in (items(values[0]) if len(values) == 1 else values) if x != loser]):
        raise Unreadable("there is nothing to choose from")
    return reduce(better, map(number, candidates))


def place_of_largest(walk: Walk, values: object, /) -> Number:
    scores, best = [number(each).term for each in items(values)], 0
    if not scores or getattr(values, "kind", None) is dict:
        raise Unreadable("this needs a list of numbers")
    for place in range(1, len(scores)):
        best = place if walk.decide(scores[place] > scores[best]) else best
    return replace(whole(best), origin="numpy")


def pairwise(op: str, _: Walk, a: object, b: object, /) -> Number:
    return replace(
        joined(op, built(op, number(a).term, number(b).term), number(a), number(b)), origin="numpy"
    )


def clipped(walk: Walk, value: object, /, a_min: object, a_max: object) -> Number:
    is_value = isinstance(value, Number) and value.term == VALUE and None not in (a_min, a_max)
    if is_value and walk.knows((number(a_min).term <= 0) & (number(a_max).term >= 1)):
        return number(value)  # A query's values lie in [0, 1] already.
    raised = value if a_min is None and a_max is not None else pairwise("max", walk, value, a_min)
    return number(raised) if a_max is None else pairwise("min", walk, raised, a_max)


def rounded(walk: Walk, value: object, /, decimals: object = _NO_DIGITS) -> Number:
    """Private numbers go through an unknown function, so that the proof holds however ties are broken."""
    x, digits = number(value), literal(decimals)
    if not 0 <= digits <= _MOST_DIGITS:
        raise Unreadable(f"round to between 0 and {_MOST_DIGITS} digits")
    if x.is_whole:
        return x
    if not walk.shared.is_public(x.term):
        rounding = walk.shared.roundings.setdefault(
            digits, variable(f"round {digits}", functions(REAL, REAL))
        )
        return replace(x, term=built("apply", rounding, x.term), in_python=None)
    in_python = None if digits or x.in_python is None else _to_nearest(x.in_python, 0)
    return replace(x, term=_to_nearest(x.term, digits), in_python=in_python)


def _to_nearest(term: Term, digits: int) -> Term:
    """A tie goes to the even neighbour."""
    unit = as_term(10**digits)
    lifted = built("add", built("mul", term, unit), _HALF.term)
    nearest = built("floor", lifted)
    even = built("mul", as_term(2), built("floor", built("div", nearest, as_term(2))))
    if lifted.op == "number":
        return built("div", even if lifted == nearest else nearest, unit)
    return built("div", if_else(equal(lifted, nearest), even, nearest), unit)


def python_round(walk: Walk, value: object, /, ndigits: object = None) -> Number:
    return to_int("floor", walk, rounded(walk, value)) if ndigits is None else rounded(walk, value, ndigits)


def to_int(op: str, _: Walk, value: object, /) -> Number:
    x = number(value)
    if x.is_whole:
        return replace(x, origin="python")
    return Number(built(op, x.term), ZERO, in_python=floats.computed(op, x))


def to_whole_float(op: str, _: Walk, value: object, /) -> Number:
    if number(value).is_float != ONE:
        raise Unreadable(f"the type of np.{op} of an int depends on NumPy's version; use math.{op}")
    return Number(built(op, number(value).term), ONE, "numpy", floats.computed(op, number(value)))


def truncated(walk: Walk, value: object, /) -> Number:
    x = numeric(value)
    if x.is_whole:
        return to_int("floor", walk, x)

    def towards_zero(term: Term) -> Term:
        if walk.knows(term >= 0):
            return built("floor", term)
        return built("if", term < 0, built("ceil", term), built("floor", term))

    return Number(
        towards_zero(x.term), ZERO, in_python=None if x.in_python is None else towards_zero(x.in_python)
    )


def as_float(_: Walk, value: object, /) -> Number:
    return Number(numeric(value).term, in_python=floats.computed("float", numeric(value)))


def size_of(_: Walk, value: object, /) -> Number:
    x = number(value)
    return replace(x, term=built("abs", x.term), in_python=floats.computed("abs", x))


def root(walk: Walk, value: object, /) -> Number:
    return replace(power(walk, number(value), _HALF), in_python=floats.computed("sqrt", number(value)))


def logarithm(walk: Walk, value: object, /) -> Number:
    walk.require(number(value).term > 0, "this may be the logarithm of a number that is not positive")
    return Number(log(number(value).term))


def exponential(walk: Walk, value: object, /) -> Number:
    if not walk.shared.is_public(number(value).term):
        raise Unreadable("exp overflows easily, so it is read only for n and the parameters")
    return Number(built("exp", number(value).term))

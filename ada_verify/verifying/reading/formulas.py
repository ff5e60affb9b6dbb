"""What the functions of numbers mean, such as min, round and sqrt. `library` says which is which."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import numpy as np

from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import equal, if_else, log
from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.verifying.program import VALUE
from ada_verify.verifying.reading import floats
from ada_verify.verifying.reading.building import built
from ada_verify.verifying.reading.operators import joined, power, require_no_telling_overflow
from ada_verify.verifying.reading.values import (
    MINUS_ZERO,
    ONE,
    ZERO,
    Infinity,
    Number,
    Unreadable,
    float_term,
    from_python,
    items,
    literal,
    number,
    numeric,
    whole,
)
from ada_verify.verifying.reading.walk import Walk

# A float has no more decimal digits than this to round to.
_MOST_DIGITS = 17

_HALF = from_python(0.5)
_NO_DIGITS = whole(0)


def extreme(op: str, walk: Walk, /, *values: object) -> Number:
    """Python keeps the first of equal numbers, with its type."""

    def better(a: Number, b: Number) -> Number:
        low, high = (b, a) if op == "min" else (a, b)
        beaten = low.term < high.term
        walk.type_tests[beaten] = low.in_python < high.in_python
        is_float, is_numpy = (
            of_a if of_a == of_b else built("if", beaten, of_b, of_a)
            for of_a, of_b in ((a.is_float, b.is_float), (a.is_numpy, b.is_numpy))
        )
        return Number(built(op, a.term, b.term), floats.computed(op, a, b), is_float, is_numpy)

    loser, given = math.inf if op == "min" else -math.inf, items(values[0]) if len(values) == 1 else values
    if not (candidates := [x for x in given if not (isinstance(x, Infinity) and x.value == loser)]):
        raise Unreadable("there is nothing to choose from")
    return reduce(better, map(number, candidates))


def place_of_largest(walk: Walk, values: object, /) -> Number:
    scores, best = [number(each) for each in items(values)], 0
    if not scores or getattr(values, "kind", None) is dict:
        raise Unreadable("this needs a list of numbers")
    for place in range(1, len(scores)):
        old, new = scores[best], scores[place]
        best = place if walk.decide(new.term > old.term, new.in_python > old.in_python) else best
    return replace(whole(best), is_numpy=ONE)


def pairwise(op: str, _: Walk, a: object, b: object, /) -> Number:
    return replace(joined(op, built(op, number(a).term, number(b).term), number(a), number(b)), is_numpy=ONE)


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
        return replace(x, term=built("apply", rounding, x.term), in_python=_rounded_in_python(x, digits))
    return replace(x, term=_to_nearest(x.term, digits), in_python=_rounded_in_python(x, digits))


def _rounded_in_python(x: Number, digits: int) -> Term:
    with suppress(ValueError):
        constant = floats.constant_of(x.in_python)
        if round(constant, digits) == np.round(constant, digits):  # They differ near some ties.
            return float_term(round(constant, digits))
    if not digits and x.in_python == x.term:
        return _to_nearest(x.in_python, 0)
    unit = as_term(10**digits)
    return floats.rounded(built("floor", floats.unknown(x.in_python * unit + _HALF.term)) / unit)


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
        return replace(x, is_numpy=ZERO)
    return Number(built(op, x.term), floats.computed(op, x), ZERO)


def to_whole_float(op: str, _: Walk, value: object, /) -> Number:
    if number(value).is_float != ONE:
        raise Unreadable(f"the type of np.{op} of an int depends on NumPy's version; use math.{op}")
    x = number(value)
    in_python = floats.computed(op, x)
    is_minus_zero = in_python == ZERO and x.in_python.label < 0
    return Number(built(op, x.term), MINUS_ZERO if is_minus_zero else in_python, ONE, ONE)


def truncated(walk: Walk, value: object, /) -> Number:
    x = numeric(value)
    if x.is_whole:
        return to_int("floor", walk, x)

    def towards_zero(term: Term) -> Term:
        if walk.knows(term >= 0):
            return built("floor", term)
        return built("if", term < 0, built("ceil", term), built("floor", term))

    return Number(towards_zero(x.term), towards_zero(x.in_python), ZERO)


def as_float(_: Walk, value: object, /) -> Number:
    return Number(numeric(value).term, floats.computed("float", numeric(value)))


def size_of(_: Walk, value: object, /) -> Number:
    x = number(value)
    return replace(x, term=built("abs", x.term), in_python=floats.computed("abs", x))


def root(walk: Walk, value: object, /) -> Number:
    return replace(power(walk, number(value), _HALF), in_python=floats.computed("sqrt", number(value)))


def logarithm(walk: Walk, value: object, /) -> Number:
    walk.require_of(
        number(value), lambda x: x > 0, "this may be the logarithm of a number that is not positive"
    )
    return Number(log(number(value).term), floats.computed("log", number(value)))


def exponential(walk: Walk, value: object, /) -> Number:
    if not walk.shared.is_public(number(value).term):
        raise Unreadable("exp overflows easily, so it is read only for n and the parameters")
    x = number(value)
    require_no_telling_overflow(walk, x.term, built("max", ZERO, x.term))
    return Number(built("exp", x.term), floats.computed("exp", x))

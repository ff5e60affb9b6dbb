"""The planner's floating-point tools: rounding, the normal tail, and searches that only propose values.

Importing scipy.optimize takes several times as long as a whole plan, so the planner does without it.
"""

import math
import operator
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from statistics import NormalDist

from ada_verify.bounds.compiled import Operations, evaluator
from ada_verify.bounds.formula import Formula

_IN_DOUBLES: Operations = {
    "number": float,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": math.pow,
    "exp": math.exp,
    "log": math.log,
    "sqrt": math.sqrt,
    "Phi": lambda z: above(-z),
}


def in_doubles(formula: Formula) -> Callable[..., float]:
    """Unlike the formula itself, the result neither checks the domain nor guards against cancellation."""
    evaluate = evaluator(formula.expression, _IN_DOUBLES)
    return lambda **values: evaluate(values)


def above(z: float) -> float:
    """P[Z > z]."""
    return math.erfc(z / math.sqrt(2)) / 2


def cut(probability: float) -> float:
    """The z that Z exceeds with this probability."""
    return -NormalDist().inv_cdf(probability)


def two_sided_cut(shift: float, probability: float) -> float:
    """The w that |Z + shift| exceeds with this probability."""

    def surplus(beyond: float) -> float:
        return math.log((above(beyond) + above(beyond + 2 * abs(shift))) / probability)

    return abs(shift) + crossing(surplus, max(cut(probability), -abs(shift)), cut(probability / 2), 1e-11)


def largest_cut(draws: int, probability: float, *, sides: int) -> float:
    """What the largest of `draws` values of Z (one side) or |Z| (two) exceeds with this probability."""
    return cut(-math.expm1(math.log1p(-probability) / draws) / sides)


def safely_above(value: Fraction, digits: int) -> float:
    """A float of `digits` significant digits that is at least `value`, read as a decimal or in binary."""
    context = Context(prec=digits, rounding=ROUND_CEILING)
    rounded = context.divide(value.numerator, value.denominator)
    return float(rounded if Fraction(float(rounded)) >= value else context.next_plus(rounded))


def rounded_up(value: float, digits: int) -> float:
    """Rounds the decimal that `value` prints as, so 0.1 stays 0.1."""
    return _rounded(value, digits, ROUND_CEILING)


def rounded_down(value: float, digits: int) -> float:
    return _rounded(value, digits, ROUND_FLOOR)


def _rounded(value: float, digits: int, direction: str) -> float:
    assert math.isfinite(value)
    return float(Context(prec=digits, rounding=direction).plus(Decimal(repr(value))))


Curve = Callable[[float], float]

_GOLDEN = (math.sqrt(5) - 1) / 2
_MOST_STEPS = 100


def minimiser(curve: Curve, low: float, high: float, tolerance: float) -> float:
    """Where a curve with one valley is least, by golden sections."""
    left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
    at_left, at_right = curve(left), curve(right)
    while high - low > tolerance:
        if at_left <= at_right:
            high, right, at_right = right, left, at_left
            left = high - _GOLDEN * (high - low)
            at_left = curve(left)
        else:
            low, left, at_left = left, right, at_right
            right = low + _GOLDEN * (high - low)
            at_right = curve(right)
    return left if at_left <= at_right else right


def log_minimiser(curve: Curve, low: float, high: float, tolerance: float) -> float:
    """`minimiser` for a positive variable, with a relative tolerance."""
    return math.exp(minimiser(lambda x: curve(math.exp(x)), math.log(low), math.log(high), tolerance))


def crossing(curve: Curve, low: float, high: float, tolerance: float) -> float:
    """Where a monotone curve is zero, by the Illinois method, or else the end at which it comes nearest."""
    older, at_older, newer, at_newer = low, curve(low), high, curve(high)
    if at_older * at_newer >= 0:
        return older if abs(at_older) <= abs(at_newer) else newer
    for _ in range(_MOST_STEPS):
        if at_newer == 0 or abs(newer - older) <= tolerance:
            break
        point = newer - at_newer * (newer - older) / (at_newer - at_older)
        if point == newer:
            break
        value = curve(point)
        if value * at_newer < 0:
            older, at_older = newer, at_newer
        else:
            at_older /= 2
        newer, at_newer = point, value
    return newer


def last_true(holds: Callable[[int], bool], good: int, bad: int, guess: int) -> int:
    """The last whole number on the way from `good` to `bad` that `holds`. The ends are taken on trust.

    Steps double outward from `guess`, so a guess that is right costs two calls.
    """
    toward_bad = 1 if bad > good else -1
    point, stride = min(max(guess, min(good, bad) + 1), max(good, bad) - 1), 1
    while abs(bad - good) > 1:
        if not min(good, bad) < point < max(good, bad):
            point = (good + bad) // 2
        if holds(point):
            good, point = point, point + toward_bad * stride
        else:
            bad, point = point, point - toward_bad * stride
        stride *= 2
    return good

"""The values of terms at points, as Arb balls. An undefined value is a NaN."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

from flint import arb, fmpq

from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.terms import Term, as_term, fresh, head_unfolded, subterms, unfolded
from ada_verify.notation.reading.constructs import (
    CONTINUOUS,
    applied,
    binomial,
    factorial,
    integral_of,
    product_between,
    series_from,
    sum_between,
)
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.terms import parts

Ball: TypeAlias = Any
Point: TypeAlias = Mapping[str, Ball]

# The working precision, which callers set. Two sides may agree to 60 digits and still be told apart.
BITS = 384
# A sum or a product of at most this many terms can be written out.
MOST_TERMS = 400
# A sum whose terms depend on the point must be added up again at each point, so its limit is lower.
_MOST_TERMS_AT_A_POINT = 41
# A series is estimated from 2 to this power of its terms, or to the second if they depend on the point.
_DOUBLINGS, _DOUBLINGS_AT_A_POINT = 9, 5
# An integral is estimated in floating point, so only where each variable is 0 or within this factor of 1.
_FARTHEST_ESTIMATE = 1e6
# A decimal is written out only if its power of ten is at most this far from 0.
_LONGEST_EXPONENT = 600
_NAN = arb("nan")
# A ball with a smaller radius than this is taken to be an exact value that rounding has blurred.
_NEGLIGIBLE = arb(2) ** -150


def ball(value: Fraction) -> Ball:
    return arb(fmpq(value.numerator, value.denominator))


def fraction(value: Ball) -> Fraction:
    """The middle of a ball of ordinary size."""
    mantissa, exponent = value.mid().man_exp()
    return Fraction(int(mantissa) * Fraction(2) ** int(exponent)) if exponent > -8 * BITS else Fraction(0)


def is_ordinary(value: Ball) -> bool:
    """Whether the ball is narrow, and its value is small enough to be written out as a fraction."""
    return bool(abs(value) < 1e300 and value.rad() <= _NEGLIGIBLE * (1 + abs(value)))


def is_about_zero(value: Ball) -> bool:
    return bool(value.contains(0) and value.rad() < _NEGLIGIBLE)


def _sqrt(value: Ball) -> Ball:
    return arb(0) if is_about_zero(value) else value.sqrt()


def _power(base: Ball, exponent: Ball) -> Ball:
    if exponent.is_integer() and 0 <= exponent <= 64:
        return base ** exponent.unique_fmpz() if not base.contains(0) else _repeated(base, exponent)
    return arb(0) if is_about_zero(base) and exponent > 0 else base**exponent


def _repeated(base: Ball, times: Ball) -> Ball:
    result = arb(1)
    for _ in range(int(times.unique_fmpz())):
        result *= base
    return result


def _rounding(direction: Callable[[Ball], Ball]) -> Callable[[Ball], Ball]:
    """Floor or ceiling, where a narrow ball around a whole number is taken to be that number."""

    def rounded(value: Ball) -> Ball:
        nearest = (value + 0.5).mid().floor()
        return nearest if is_about_zero(value - nearest) else direction(value)

    return rounded


def _normal_probability(x: Ball) -> Ball:
    """Phi(x). Far out, Arb's erfc gives no significant digits, so the incomplete gamma function is used."""
    if x < -1000:
        return (x * x / 2).gamma_upper(0.5) / (2 * arb.pi().sqrt())
    return (-x / arb(2).sqrt()).erfc() / 2


def _equal(left: Ball, right: Ball) -> bool:
    return bool((left - right).is_finite() and left.overlaps(right))


# A tie that the precision cannot break counts as equality.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
    "pow": _power,
    "min": arb.min,
    "max": arb.max,
    "exp": arb.exp,
    "log": arb.log,
    "sqrt": _sqrt,
    "erf": arb.erf,
    "Phi": _normal_probability,
    "floor": _rounding(arb.floor),
    "ceil": _rounding(arb.ceil),
    "pi": arb.pi,
    "lt": operator.lt,
    "le": lambda left, right: left < right or _equal(left, right),
    "eq": _equal,
    "integer": lambda x: is_about_zero(x - (x + 0.5).mid().floor()),
    "true": lambda: True,
    "not": operator.not_,
    "and": operator.and_,
    "or": operator.or_,
    "implies": lambda premise, conclusion: conclusion or not premise,
    "if": lambda condition, then, otherwise: then if condition else otherwise,
}


@cache
def evaluator(term: Term) -> Callable[[Point], Any]:
    """The function that gives a term's value, or a proposition's truth, at a point."""
    places = {part: place for place, part in enumerate(parts(term))}
    start = [ball(part.label) if part.op == "number" else None for part in places]
    inputs = [(place, part.label) for part, place in places.items() if part.op == "var"]
    constructs = [(place, _construct(part)) for part, place in places.items() if part.op == "apply"]
    program = [
        (place, OPERATIONS[part.op], [places[argument] for argument in part.args])
        for part, place in places.items()
        if part.op not in ("number", "var", "apply")
    ]

    def evaluate(point: Point) -> Any:
        values = start.copy()
        for place, name in inputs:
            values[place] = point[name]
        for place, construct in constructs:
            values[place] = construct(point)
        for place, operation, arguments in program:
            values[place] = operation(*[values[argument] for argument in arguments])
        return values[-1]

    return evaluate


def _construct(term: Term) -> Callable[[Point], Ball]:
    """The evaluator of a construct. It gives NaN for a sum of too many terms."""
    head, arguments = applied(term)
    if head in (sum_between, product_between):
        return _total(sum if head == sum_between else math.prod, *arguments)
    if head == series_from:
        return _series(*arguments)
    if head == integral_of:
        return _integral(*arguments)
    if head in (factorial, binomial):
        operation, operands = _factorial if head == factorial else _binomial, list(map(evaluator, arguments))
        return lambda point: operation(*(operand(point) for operand in operands))
    body = head_unfolded(term)
    return (lambda _: _NAN) if body is None else evaluator(body)


def is_estimated(term: Term) -> bool:
    """Whether its value has an estimate of a series or an integral in it, so that its ball may be wrong."""
    return any(part in (series_from, integral_of) for part in subterms(term))


def _whole(value: Ball, most: float = 1e15) -> int | None:
    nearest = (value + 0.5).mid().floor()
    return int(nearest.unique_fmpz()) if abs(value) <= most and is_about_zero(value - nearest) else None


def _factorial(n: Ball) -> Ball:
    count = _whole(n)
    return _NAN if count is None or count < 0 else arb.fac_ui(count)


def _binomial(n: Ball, k: Ball) -> Ball:
    top, count = _whole(n), _whole(k)
    if count is None or count < 0:
        return _NAN
    return arb(0) if top is not None and 0 <= top < count else (n - count + 1).rising(count) / _factorial(k)


def _total(fold: Callable[..., Any], f: Term, low: Term, high: Term) -> Callable[[Point], Ball]:
    i = fresh("_i", REAL, f)
    summand, ends = evaluator(f(i)), (evaluator(low), evaluator(high))
    known: dict[tuple[int, int], Ball] = {}
    most = _MOST_TERMS_AT_A_POINT if f.free else MOST_TERMS

    def total(point: Point) -> Ball:
        first, last = (_whole(end(point)) for end in ends)
        if first is None or last is None or last - first >= most:
            return _NAN
        if f.free or (first, last) not in known:
            known[first, last] = arb(
                fold(summand({**point, i.label: arb(j)}) for j in range(first, last + 1))
            )
        return known[first, last]

    return total


def _series(f: Term, low: Term) -> Callable[[Point], Ball]:
    """An estimate from the partial sums, which only guides the search. It is NaN if they do not settle."""
    i = fresh("_i", REAL, f)
    summand, start = evaluator(f(i)), evaluator(low)
    doublings = _DOUBLINGS_AT_A_POINT if f.free or low.free else _DOUBLINGS

    def estimate(point: Point) -> Ball:
        if (first := _whole(start(point))) is None:
            return _NAN
        sums = list(accumulate(summand({**point, i.label: arb(first + j)}) for j in range(2**doublings)))
        return _extrapolated([sums[2**k - 1] for k in range(doublings - 4, doublings + 1)])

    if f.free or low.free:
        return estimate
    once = cache(lambda: estimate({}))
    return lambda _: once()


def secant_root(term: Term, x: Term, point: Point) -> Ball:
    """Where a sum or the gap in a comparison is 0, if it is linear in x. Otherwise this is a rough guess."""
    gap = evaluator(term if term.sort == REAL else term.args[0] - term.args[1])
    first, second = (gap({**point, x.label: arb(at)}) for at in (1, 2))
    return 1 - first / (second - first)


def _integral(f: Term) -> Callable[[Point], Ball]:
    """An estimate, which only guides the search. It is NaN where it cannot be trusted even for that."""
    x = fresh("_x", REAL, f)
    steps = [part for part in parts(unfolded(f(x), frozenset(CONTINUOUS))) if part.mentions(x)]
    fixed = {part for step in steps if step.op != "apply" for part in step.args if not part.mentions(x)}
    landmarks = [step for step in steps if step.op in ("add", "sub", "lt", "le")]
    names = sorted(name for name, _ in f.free)

    @lru_cache(maxsize=2000)
    def estimate(values: tuple[float, ...]) -> Ball:
        from ada_verify.proofs.search import quadrature  # NumPy is slow to import.

        point = dict(zip(names, map(arb, values), strict=True))
        roots = (float(secant_root(step, x, point)) for step in landmarks)
        cuts = sorted({0.0, *filter(math.isfinite, roots)})
        known = {part: float(evaluator(part)(point)) for part in fixed}
        total, error = quadrature.estimate(steps, x, known, cuts)
        return arb(total, error) if math.isfinite(error) else _NAN

    def at(point: Point) -> Ball:
        values = [point[name] for name in names]
        is_near = all(v.is_zero() or 1 / _FARTHEST_ESTIMATE < abs(v) < _FARTHEST_ESTIMATE for v in values)
        is_plain = steps and all(step.op in OPERATIONS for step in steps if step != x)
        return estimate(tuple(map(float, values))) if is_near and is_plain else _NAN

    return at


def _extrapolated(sums: list[Ball]) -> Ball:
    """The limit of sums of twice as many terms each, by Aitken's method. Its radius is a guess."""
    gains = [later - earlier for earlier, later in pairwise(sums)]
    if abs(gains[-1]) < _NEGLIGIBLE * abs(sums[-1]) or 100 * abs(gains[-1]) < abs(gains[-2]):
        return sums[-1] + arb(0, abs(gains[-1]).upper())
    if not abs(gains[-1]) < 0.95 * abs(gains[-2]):
        return _NAN
    better = [total + b * b / (a - b) for total, (a, b) in zip(sums[2:], pairwise(gains), strict=True)]
    if len(better) > 2 and (best := _extrapolated(better)).is_finite():
        return best
    return better[-1] + arb(0, abs(better[-1] - (better[-2] if len(better) > 1 else sums[-1])).upper())


def value(closed: Term) -> Ball:
    return evaluator(closed)({})


def decimal_beside(near: Ball, side: int, digits: int) -> Fraction | None:
    """A number with this many significant digits, just above the value or, if `side` is -1, just below it."""
    if not (is_ordinary(near) and abs(near) > 1e-300):
        return None
    unit = Fraction(10) ** (math.floor(float(abs(near).log() / arb(10).log())) + 1 - digits)
    return Fraction((round(fraction(near) / unit) + side) * unit)


def decimals_around(near: Ball, digits: int) -> tuple[Term, Term]:
    """Decimals just outside the ball. They have at most this many digits, and few more than they share."""
    largest = abs(near).upper() + arb(10) ** -_LONGEST_EXPONENT
    if not largest < arb(10) ** _LONGEST_EXPONENT:
        raise ProofError("the number is too large to write out")
    step = max((largest / 10 ** (digits - 1)).mid(), (near.rad() / 10).mid())
    unit = Fraction(10) ** math.floor(float(step.log() / arb(10).log()))
    scaled = near / ball(unit) + arb(0, 0.001)
    low, high = (int(end.unique_fmpz()) for end in (scaled.lower().floor(), scaled.upper().ceil()))
    return as_term(low * unit), as_term(high * unit)


def simple_fraction(near: Ball, tolerance: float = 1e-25) -> Fraction | None:
    """A fraction with few digits that the value seems to be."""
    if not is_ordinary(near):
        return None
    guess = fraction(near).limit_denominator(10**6)
    return guess if abs(near - ball(guess)) < tolerance and (guess or near.contains(0)) else None

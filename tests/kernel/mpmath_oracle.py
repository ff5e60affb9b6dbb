"""The value of a kernel term, by exact fractions and mpmath. It shares no arithmetic with the kernel.

A number is a Fraction for as long as it can be, and then an mpmath float, whose exponent is unlimited. A
function is a callable, a pair is a tuple, and a distribution is a list of outcomes with their masses.
"""

import math
import operator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache, reduce

import mpmath

from ada_verify.kernel.sorts import BOOL, REAL

mp = mpmath.mp.clone()
mp.prec = 700

# Two inexact numbers count as equal, and have no known order, if they differ by less than this share.
TIE = mp.ldexp(1, -150)
# exp magnifies the error of its argument by the argument's size, so it takes none larger than this.
LARGEST_LOGARITHM = mp.ldexp(1, 210)
# A power stays a Fraction if it has at most about this many bits.
MOST_EXACT_BITS = 4000
# A function counts as integrable if the mean of its size is below this.
LARGEST_MEAN = mp.ldexp(1, 10**5)
# A function that takes this value with positive mass stands for one that is not integrable.
INFINITE = LARGEST_MEAN**2
# A mean under a density is a trapezoid sum on this grid. For a smooth integrand that falls off as a normal
# density of deviation between 4/5 and 5/4 does, its error is far below QUADRATURE_TIE.
GRID = [Fraction(half, 2) for half in range(-28, 29)]
QUADRATURE_TIE = mp.mpf("1e-15")
# One point this far out stands for each tail. An integrand that has not died out there is not integrable.
TAIL = Fraction(10**9)


class Undecided(Exception):
    """The oracle's precision or range is not enough for this case."""


class Undefined(Exception):
    """An operation left its domain."""


@dataclass(frozen=True)
class Oracle:
    """`values` gives each free variable by name, and `points` what a quantifier tries, by sort.

    `undefined` is the value of 1/0, log 0 and the like. If it is None, they raise Undefined.
    """

    values: dict = field(default_factory=dict)
    points: dict = field(default_factory=dict)
    undefined: Fraction | None = None
    tie: object = TIE

    def __call__(self, term, **values):
        return (self.where(**values) if values else self)._value(term, ())

    def where(self, **values):
        return replace(self, values=self.values | values)

    def _value(self, term, bound):
        def part(place):
            return self._value(term.args[place], bound)

        match term.op:
            case "bound":
                return bound[term.label]
            case "var":
                return self.values[term.label]
            case "number":
                return term.label
            case "lambda":
                return lambda argument: self._value(term.args[0], (argument, *bound))
            case "defined" | "real":
                return part(0)
            case "and":
                return part(0) and part(1)
            case "or":
                return part(0) or part(1)
            case "implies":
                return not part(0) or part(1)
            case "if":
                return part(1) if part(0) else part(2)
            case "forall":
                return all(map(part(0), self._points(term.args[0].sort.args[0])))
            case "eq":
                return self._equal(term.args[0].sort, part(0), part(1))
            case "div":
                return multiply(part(0), self._apply(reciprocal, part(1)))
        return self._apply(_OPERATIONS[term.op], *map(part, range(len(term.args))))

    def _apply(self, operation, *arguments):
        try:
            return operation(*arguments)
        except Undefined:
            if self.undefined is None or operation in (normal, discrete):
                raise
            return self.undefined

    def _points(self, sort):
        return [False, True] if sort == BOOL else self.points[sort]

    def _equal(self, sort, x, y):
        if sort.name == "function":
            return all(self._equal(sort.args[1], x(at), y(at)) for at in self._points(sort.args[0]))
        if sort != REAL or is_exact(x, y):
            return x == y
        x, y = inexact(x), inexact(y)
        return abs(x - y) <= self.tie * max(abs(x), abs(y))


def is_exact(*numbers):
    return all(isinstance(number, Fraction | int) for number in numbers)


def inexact(x):
    return mp.mpf(x.numerator) / x.denominator if is_exact(x) else x


def compare(x, y=0):
    """The sign of x - y. One function at one exact point gives the very same object, which equals itself."""
    difference = 0 if x is y else add(x, -y)
    return (difference > 0) - (difference < 0)


def add(*numbers):
    if is_exact(*numbers):
        return sum(numbers, Fraction(0))
    numbers = list(map(inexact, numbers))
    total = mp.fsum(numbers)
    if abs(total) <= TIE * max(map(abs, numbers)):
        raise Undecided
    return total


def multiply(x, y):
    if x == 0 or y == 0:
        return Fraction(0)
    return x * y if is_exact(x, y) else inexact(x) * inexact(y)


def reciprocal(x):
    if x == 0:
        raise Undefined
    return Fraction(1) / x if is_exact(x) else 1 / x


@lru_cache(maxsize=1000, typed=True)
def exp(x):
    if abs(inexact(x)) > LARGEST_LOGARITHM:
        raise Undecided
    return mp.exp(inexact(x)) if x else Fraction(1)


def log(x):
    if x <= 0:
        raise Undefined
    return mp.log(inexact(x)) if compare(x, 1) else Fraction(0)


@lru_cache(maxsize=1000, typed=True)
def sqrt(x):
    if x < 0:
        raise Undefined
    root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator)) if is_exact(x) else None
    return root if root is not None and root**2 == x else mp.sqrt(inexact(x))


@lru_cache(maxsize=1000, typed=True)
def normal_cdf(x):
    if x > 40:
        return mp.mpf(1)
    if inexact(x) ** 2 > LARGEST_LOGARITHM:
        raise Undecided
    return mp.ncdf(inexact(x)) if x else Fraction(1, 2)


def erf(x):
    return Fraction(0) if x == 0 else mp.sign(inexact(x)) if abs(x) > 40 else mp.erf(inexact(x))


def floor(x):
    if is_exact(x):
        return Fraction(math.floor(x))
    if abs(x) * TIE > 1:
        raise Undecided
    nearest = int(mp.nint(x))
    return Fraction(nearest - (compare(x, nearest) < 0))


def power(base, exponent):
    if base == 0:
        if exponent < 0:
            raise Undefined
        return Fraction(exponent == 0)
    if is_exact(base, exponent) and exponent.denominator == 1:
        bits = base.numerator.bit_length() + base.denominator.bit_length()
        if bits * abs(exponent) < MOST_EXACT_BITS:
            return Fraction(base) ** exponent
    if base < 0 and not is_integer(exponent):
        raise Undefined
    size = exp(multiply(exponent, log(abs(base))))
    return -size if base < 0 and exponent % 2 else size


def is_integer(x):
    below = floor(x)
    return is_exact(x) and below == x


def indices(count):
    return map(Fraction, range(int(-floor(-count))))


def iterate(count, start, step):
    if not is_integer(count) or count < 0:
        raise Undefined
    return reduce(lambda value, i: step(i)(value), indices(count), start)


def is_integrable(law, f):
    return inexact(add(*(abs(multiply(mass, f(x))) for x, mass in law))) < LARGEST_MEAN


def mean(law, f):
    parts = [multiply(mass, f(x)) for x, mass in law]
    if any(abs(inexact(part)) >= LARGEST_MEAN for part in parts):
        raise Undefined
    return add(*parts)


def with_density(p):
    tails = [(x, multiply(p(x), INFINITE)) for x in (-TAIL, TAIL)]
    return [(x, multiply(p(x), GRID[1] - GRID[0])) for x in GRID] + tails


def normal_density(x):
    return multiply(exp(-x * x / 2), 1 / sqrt(2 * mp.pi))


_STANDARD_NORMAL = with_density(normal_density)


def normal(centre, deviation):
    if deviation <= 0:
        raise Undefined
    return [(add(centre, multiply(deviation, z)), mass) for z, mass in _STANDARD_NORMAL]


def discrete(count, mass):
    law = [(i, mass(i)) for i in indices(count)]
    if any(mass < 0 for _, mass in law) or add(*(mass for _, mass in law)) != 1:
        raise Undefined
    return law


_OPERATIONS = {
    "add": add,
    "sub": lambda x, y: add(x, -y),
    "mul": multiply,
    "neg": operator.neg,
    "abs": abs,
    "pow": power,
    "min": lambda x, y: x if compare(x, y) < 0 else y,
    "max": lambda x, y: y if compare(x, y) < 0 else x,
    "clip": lambda x: Fraction(0) if x < 0 else Fraction(1) if x > 1 else x,
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "exp": exp,
    "log": log,
    "sqrt": sqrt,
    "erf": erf,
    "Phi": normal_cdf,
    "pi": lambda: +mp.pi,
    "true": lambda: True,
    "not": operator.not_,
    "le": lambda x, y: compare(x, y) <= 0,
    "lt": lambda x, y: compare(x, y) < 0,
    "integer": is_integer,
    "apply": operator.call,
    "pair": lambda x, y: (x, y),
    "first": operator.itemgetter(0),
    "second": operator.itemgetter(1),
    "iterate": iterate,
    "sum": lambda count, f: add(*map(f, indices(count))),
    "expect": mean,
    "integrable": is_integrable,
    "certain": lambda x: [(x, Fraction(1))],
    "bind": lambda law, following: [(y, multiply(p, q)) for x, p in law for y, q in following(x)],
    "normal": normal,
    "density": with_density,
    "discrete": discrete,
}

"""The constants of a density's shape: how steep and how curved its logarithm is, and how its tails fall.

Each is guessed from values on a grid. Nothing rests on a guess until the kernel has accepted a proof of it.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from flint import arb

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.domains import defined, regular
from ada_verify.kernel.syntax import all_of, exp, fn, if_else, implies, log, reals
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import Theorem
from ada_verify.notation import sentence
from ada_verify.proofs.derivatives import increasing, least_at
from ada_verify.proofs.integrating import closed_form, simplest, worked_out
from ada_verify.proofs.rules.logic import ProofError, at, for_all, suppose
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.terms import is_elementary, parts
from ada_verify.proofs.steps import identity, show

x, y, z = reals("x y z")

# The grid has eight points to each doubling, from 1/64 to 1024 on either side of 0.
_NEAR = [0.0, *(side * 2 ** (step / 8) for side in (1, -1) for step in range(-48, 81))]
# Limits are read off at these distances, which are beyond any feature of a standard shape.
_FAR, _FARTHER = 2.0**40, 2.0**41
# A largest value that is no simple fraction is raised by this factor, since it may lie between grid points.
_MARGIN = 1.01
# A value this close to a fraction with a small denominator is taken to be that fraction.
_TOLERANCE = 1e-10
# A tail's rate is taken for 0 below the first of these, and for infinite above the second.
_SLOWEST, _FASTEST = 1e-4, 1e4
# A tail that falls faster than any rate of its kind is given this rate.
_USUAL_RATE = 4
# A shape such as (1 + |z|) exp(-|z|) needs a slower rate than its own, so these shares of it are tried.
_SHARES_OF_THE_RATE = (1, 0.9, 0.75, 0.5, 0.25)

LEAVES_GAPS = (
    "it leaves some answers impossible, so one sample can give an answer that its neighbour cannot, "
    "and the KL divergence of a single round is infinite"
)


class TailDecay(NamedTuple):
    """Far out, the shape is about exp(-rate z^2), exp(-rate |z|) or |z|^-rate, on its heavier side."""

    kind: Literal["normal", "exponential", "power"]
    rate: Fraction


class LogDensity:
    """`shape` is a function with no parameters, and `logarithm` is its logarithm, simplified."""

    def __init__(self, shape: Term) -> None:
        self.shape = shape
        with suppose(alone=True):
            self.logarithm = fn(z, simplest(log(shape(z))))
        self.slope = fn(z, derivative(self.logarithm(z), z))

    @cached_property
    def _kinks(self) -> list[Term]:
        """From left to right, the points at which an abs, min or max changes its branch."""
        gaps = [
            part.args[0] if part.op == "abs" else part.args[0] - part.args[1]
            for part in parts(self.logarithm(z))
            if part.op in ("abs", "min", "max")
        ]
        found = {float(numeric.value(root)): root for gap in gaps for root in roots(gap, z)}
        return [found[place] for place in sorted(filter(math.isfinite, found))]

    @cached_property
    def steepness(self) -> Term | None:
        """A bound on the size of the logarithm's slope, if there seems to be one."""
        return _largest(abs(self.slope(z)))

    @cached_property
    def curvature(self) -> Term | None:
        """A bound on minus the logarithm's second derivative, if there seems to be one."""
        return None if self._kinks else _largest(-derivative(self.slope(z), z))

    def is_lipschitz(self, most: Term) -> Theorem:
        """For all x and y, the logarithm f has f(x) - f(y) <= `most` |x - y|."""
        f = self.logarithm
        with suppose(alone=True):
            rising = [_rising(fn(z, most * z + side * f(z)), self._kinks) for side in (1, -1)]
            facts = (at(each, *ends) for each in rising for ends in ((x, y), (y, x)))
            why = sentence("the slope of {} is at most {} in size", f(z), most)
            return for_all([x, y], show(f(x) - f(y) <= most * abs(x - y), *facts, why=why))

    def is_above_parabolas(self, most: Term) -> Theorem:
        """For all x and y, the logarithm at y is at least its tangent at x, less `most` (y - x)^2/2."""
        f = self.logarithm
        with suppose(alone=True):
            rising = _rising(fn(z, self.slope(z) + most * z), [])
            tilted = fn(z, f(z) + most * z**2 / 2 - (self.slope(x) + most * x) * z)
            smooth = (worked_out(regular(f(z), z, smooth=each)) for each in (True, False))
            facts = at(rising, x, z), at(rising, z, x), *smooth
            least = least_at(tilted, x, y, *(for_all([z], each) for each in facts))
            tangent = f(x) + self.slope(x) * (y - x) - most * (y - x) ** 2 / 2
            same = identity(
                tilted(y) - tilted(x),
                f(y) - tangent,
                *map(worked_out, (defined(f(x)), defined(f(y)), defined(self.slope(x)))),
            )
            why = sentence("the second derivative of {} is at least {}", f(z), -most)
            return for_all([x, y], show(f(y) >= tangent, least, same, why=why))

    def tails(self) -> list[TailDecay]:
        """Decays that may bound the shape: the one that it seems to have, and slower ones of its kind."""
        growths: dict[Literal["normal", "exponential", "power"], Callable[[float], float]] = {
            "normal": lambda far: far**2,
            "exponential": lambda far: far,
            "power": math.log,
        }
        for kind, growth in growths.items():
            falls = (
                _at(self.logarithm(z), side * _FAR) - _at(self.logarithm(z), side * _FARTHER)
                for side in (1, -1)
            )
            rate = min(float(fall) for fall in falls) / (growth(_FARTHER) - growth(_FAR))
            if rate > _SLOWEST:
                rate = _USUAL_RATE if rate > _FASTEST else rate
                return [TailDecay(kind, -_rounded_up(-share * rate)) for share in _SHARES_OF_THE_RATE]
        return []

    def multiple_of(self, envelope: Term) -> Term | None:
        """A number c for which the shape seems to be at most c times the function `envelope`."""
        return _largest(exp(self.logarithm(z) - log(envelope(z))))

    @cached_property
    def minorant(self) -> tuple[Term, Term]:
        """A function that is at most the shape, and its integral: the shape itself, or else a rectangle."""
        with suppose(alone=True):
            mass, _ = closed_form(z, self.shape(z))
        if is_elementary(mass):
            return self.shape, mass
        heights = {point: float(_at(self.shape(z), point)) for point in sorted(_NEAR)}
        peak = max(heights, key=heights.__getitem__)

        def lowest(width: float) -> float:
            ends = (float(_at(self.shape(z), peak + side * width)) for side in (1, -1))
            return min(*ends, *(height for point, height in heights.items() if abs(point - peak) <= width))

        width = max((each for each in _NEAR[::4] if each > 0), key=lambda each: each * lowest(each))
        low, high = _rounded_up(peak - width), -_rounded_up(-peak - width)
        height = -_rounded_up(-lowest(width))
        return fn(z, if_else((low < z) & (z < high), height, 0)), as_term((high - low) * height)


def require_positive(shape: Term) -> None:
    """Say what is wrong with a shape that is not positive at every point of the grid."""
    values = [_at(shape(z), point) for point in _NEAR]
    if any(value < 0 for value in values):
        raise ProofError("it is no distribution: its body is negative somewhere")
    if any(not value.is_finite() for value, point in zip(values, _NEAR, strict=True) if abs(point) < 8):
        raise ProofError("it is no distribution: its body is undefined somewhere")
    if (zeros := sum(value.is_zero() for value in values)) > 8:
        raise ProofError(LEAVES_GAPS)
    if zeros:
        raise ProofError("its density is 0 at a point, so the likelihood ratio of two answers has no bound")


def _at(term: Term, point: float) -> numeric.Ball:
    return numeric.evaluator(term)({z.label: arb(point)})


def _largest(term: Term) -> Term | None:
    """A short number just above the term's values, or None if they seem to have no bound."""
    far, farther, farthest = (
        max(float(_at(term, side * distance)) for side in (1, -1))
        for distance in (_FAR, _FARTHER, _FARTHER**2)
    )
    values = [far, farther, *(float(_at(term, point)) for point in _NEAR)]
    if any(value == math.inf or math.isnan(value) for value in values) or farthest > max(values) * _MARGIN:
        return None
    return as_term(_rounded_up(max(values)))


def _rounded_up(value: float) -> Fraction:
    """The simple fraction that the value seems to be, or else a slightly larger number of three digits."""
    simple = Fraction(value).limit_denominator(1000)
    if abs(simple - value) <= _TOLERANCE * abs(value):
        return simple
    unit = Fraction(10) ** (math.floor(math.log10(abs(value))) - 2)
    return Fraction(math.ceil((value + (_MARGIN - 1) * abs(value)) / unit) * unit)


def _rising(f: Term, kinks: list[Term]) -> Theorem:
    """For all x and y, x <= y implies f(x) <= f(y). Between the kinks, f' is never negative."""
    continuous = for_all([z], worked_out(regular(f(z), z, smooth=False)))
    so_far = None
    for low, high in pairwise([None, *kinks, None]):
        inside = all_of(*([] if low is None else [low < z]), *([] if high is None else [z < high]))
        with suppose(inside, each=[z]) as scope:
            sloping = scope.close(worked_out(all_of(regular(f(z), z, smooth=True), derivative(f(z), z) >= 0)))
        until = [] if high is None else [y <= high]
        with suppose(*([] if low is None else [low <= x]), *until, each=[x, y]) as scope:
            piece = scope.close(increasing(f, x, y, sloping, continuous))
        if low is not None and so_far is not None:
            facts = at(so_far, x, y), at(so_far, x, low), at(piece, x, y), at(piece, low, y)
            ordered = [] if high is None else [worked_out(low <= high)]
            piece = for_all([x, y], show(implies(all_of(x <= y, *until), f(x) <= f(y)), *facts, *ordered))
        so_far = piece
    assert so_far is not None
    return so_far

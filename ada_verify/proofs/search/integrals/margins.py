"""The part of an integral that lies next to an end, where quadrature cannot reach.

The end is infinite, singular or irrational. There the integrand is at most a power of the distance.
"""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import ceil, floor
from typing import NamedTuple

from flint import arb

from ada_verify.kernel import laws
from ada_verify.kernel.enclosure import enclosure, interval
from ada_verify.kernel.integrals import Extended, SignedInfinity, fundamental_theorem, inside
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import exp, fn, if_else, log
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import Theorem, assume, discharge, generalise, modus_ponens
from ada_verify.proofs.rules.integral_laws import integral_of_dominated, is_within
from ada_verify.proofs.rules.logic import ProofError, where
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.closed_forms.antiderivatives import clear_sign
from ada_verify.proofs.search.goals import Goal, Proof, cut_conditions, each, linearly, routine
from ada_verify.proofs.search.integrals.sizes import Size, Sizes, claimed, whole_above
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import ZERO, conditions

# A margin starts about 2 to one of these powers out, or that many times closer to a finite end than 1 is.
_DEPTHS = (0, 1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 26, 34, 44, 56, 72, 92, 120, 160, 200)
# Bounds are guessed from the points that lie 2 to these powers times further into the margin.
_FURTHER = (0, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
# The power in a bound is a multiple of one over this.
_GRID = 120


def window(body: Term, x: Term, low: Extended, high: Extended) -> Term:
    """The function that is `body` between the ends, and 0 elsewhere."""
    return fn(x, if_else(inside(low, x, high), body, 0))


class End(NamedTuple):
    """The upper end of a stretch, or the lower if `side` is -1."""

    at: Extended
    side: int

    @property
    def outward(self) -> int:
        """1 if `distance` grows on the way to the end, and -1 if it shrinks."""
        return -1 if isinstance(self.at, Term) else 1

    def distance(self, x: Term) -> Term:
        if isinstance(self.at, Term) and self.at != ZERO:
            return self.at - x if self.side > 0 else x - self.at
        return x if self.side * self.outward > 0 else -x

    def point(self, depth: float) -> numeric.Ball:
        base = numeric.value(self.at) if isinstance(self.at, Term) else 0
        return base + self.side * self.outward * (arb(2) ** (self.outward * depth)).mid()

    def points(self, x: Term, depth: int) -> Samples:
        return Samples([{x.label: self.point(depth + more)} for more in _FURTHER])

    def edge(self, depth: int) -> Fraction:
        """A short fraction at that depth, or a little deeper."""
        unit = Fraction(2) ** (self.outward * depth - 8)
        return (ceil if self.side > 0 else floor)(numeric.fraction(self.point(depth)) / unit) * unit

    def mass_near(self, body: Term, x: Term, depth: float) -> numeric.Ball:
        """Roughly the integral of the size of `body` from this depth to the next."""
        return abs(numeric.evaluator(body * self.distance(x))({x.label: self.point(depth)})).mid()


class Margin(NamedTuple):
    """From `edge` to the end, `size` bounds the integrand, and is at most exp(`scale`) distance^`power`."""

    body: Term
    x: Term
    end: End
    edge: Fraction
    size: Size
    scale: int
    power: Fraction

    @property
    def ends(self) -> tuple[Extended, Extended]:
        return (as_term(self.edge), self.end.at) if self.end.side > 0 else (self.end.at, as_term(self.edge))

    @property
    def _antiderivative(self) -> Term:
        rise = exp(self.scale + (self.power + 1) * log(self.end.distance(self.x)))
        return fn(self.x, self.end.side * self.end.outward / (self.power + 1) * rise)

    @property
    def most(self) -> Term:
        """The bound on the size of the integral."""
        return abs(self._antiderivative(self.edge))

    @property
    def value(self) -> numeric.Ball:
        return arb(0, numeric.value(self.most).upper())

    def proof(self, goal: Goal) -> Proof:
        x, (low, high), distance = self.x, self.ends, self.end.distance(self.x)
        exponent = self.scale + self.power * log(distance) if self.power else as_term(self.scale)
        f, h = (window(body, x, low, high) for body in (self.body, exp(exponent)))
        cuts = [end for end in (low, high) if isinstance(end, Term)]
        zero = [fn(x, 0)]
        pieces = zero * (low in cuts) + [self._antiderivative] + zero * (high in cuts)
        rule = fundamental_theorem(h, cuts, pieces, lambda term: clear_sign(term, Goal(term).samples))
        within = inside(low, x, high)
        inner = Goal(within, tuple(conditions(within)))
        size = yield from self.size.proof(inner)
        below = yield from routine(inner, self.size.exponent <= exponent)
        order = where(laws.EXP_INCREASES, a=exponent, b=self.size.exponent)
        smaller = linearly(abs(self.body) <= exp(exponent), size, below, order)
        smaller = discharge(within, cut_conditions(smaller, assume(within)))
        area = yield from by_pieces(goal, rule, x)
        value = area.conclusion.args[1].args[1]
        law = where(integral_of_dominated(), f=f, h=h, a=value, b=value)
        law = modus_ponens(law, linearly(is_within(h, value, value), area))
        return modus_ponens(law, generalise(x, linearly(abs(f(x)) <= h(x), smaller)))


def by_pieces(goal: Goal, rule: Theorem, x: Term, *facts: Theorem) -> Proof:
    """The conclusion of the fundamental theorem. On most pieces its premise follows from the facts."""
    premise = rule.conclusion.args[0]
    order = yield from each(goal.needs(part) for part in conditions(premise) if part.op != "forall")
    shown = []
    for part in (part for part in conditions(premise) if part.op == "forall"):
        try:
            shown.append(generalise(x, linearly(part.args[0](x), *facts, *order)))
        except KernelError:
            shown.append((yield goal.needs(part)))
    return modus_ponens(rule, linearly(premise, *order, *shown))


def margin(body: Term, x: Term, end: End, limit: numeric.Ball, allowed: numeric.Ball) -> Margin:
    """The widest margin beyond `limit` whose integral is at most `allowed`, or else the narrowest."""
    depths = [depth for depth in _DEPTHS if end.side * (end.point(depth) - limit) > 0]
    found = None
    for depth in depths:
        if depth == depths[-1] or not end.mass_near(body, x, depth) > allowed:
            with suppress(KernelError):
                found = _margin(body, x, end, depth)
                if found.value.rad() <= allowed:
                    break
    if found is None:
        raise ProofError("the integrand could not be bounded near an end of its range")
    return found


@cache
def _margin(body: Term, x: Term, end: End, depth: int) -> Margin:
    points, edge, logarithm = end.points(x, depth), end.edge(depth), log(end.distance(x))
    size = _by_interval(body, x, end, depth) or Sizes(points, end.distance(x)).of(body, 1)
    # The mass at each depth must fall at a steady rate. A logarithm may slow that, so half of it will do.
    masses = points.values(size.exponent + logarithm)
    rate = (masses[-2] - masses[-1]) / ((_FURTHER[-1] - _FURTHER[-2]) * arb(2).log())
    if not rate > 2 / _GRID:
        raise ProofError("the integral seems to diverge")
    steps = _GRID if rate > 1 else round(float(rate) * _GRID)
    steps = steps if rate > 1 or abs(rate * _GRID - steps) < 1e-6 else steps // 2
    power = -end.outward * Fraction(steps, _GRID) - 1
    return Margin(body, x, end, edge, size, whole_above(size.exponent - power * logarithm, points), power)


def over_a_jump(body: Term, x: Term, low: Extended, high: Extended) -> Margin:
    """A constant bound on a piece so short that the integrand hardly changes on either side of its jump."""
    assert isinstance(low, Term)
    assert isinstance(high, Term)
    scale = _exponent_above(numeric.value(abs(fn(x, body)(low)) + abs(fn(x, body)(high))))
    return Margin(body, x, End(high, 1), low.label, claimed(body, as_term(scale), 1), scale, Fraction(0))


def _exponent_above(size: numeric.Ball) -> int:
    if not abs(logarithm := (size.upper() + arb(2) ** -1000).log()) < 1e15:
        raise ProofError("the integrand is too large")
    return ceil(float(logarithm)) + 1


def _by_interval(body: Term, x: Term, end: End, depth: int) -> Size | None:
    """A constant bound, if the integrand is also defined a little beyond the end."""
    if isinstance(end.at, SignedInfinity):
        return None
    low, high = sorted([end.edge(depth), End(end.at, -end.side).edge(depth)])
    try:
        largest = interval(abs(body), {x: (low, high)})[1]
    except KernelError:
        return None
    exponent = as_term(_exponent_above(largest))
    return Size(exponent, lambda: enclosure(abs(body) <= exp(exponent), {x: (low, high)}))

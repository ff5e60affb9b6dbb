"""Inequalities from derivatives: a monotone function is least at one end of its range.

The function is first divided by the coefficient of one of its atoms, so that differentiating removes a
logarithm, an exponential or a power, and the goal about the slope is simpler than the goal itself.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product as pairs

from ada_verify.kernel.calculus import derivative, mean_value
from ada_verify.kernel.domains import regular
from ada_verify.kernel.syntax import equal, fn, implies
from ada_verify.kernel.terms import Term, variable
from ada_verify.kernel.theorem import Theorem, assume, discharge, generalise, instantiate, remark
from ada_verify.notation import sentence
from ada_verify.proofs.rules.rewriting import replaced
from ada_verify.proofs.search.goals import (
    Attempt,
    Goal,
    Proof,
    aside,
    cut,
    deduce,
    each,
    general,
    linearly,
)
from ada_verify.proofs.search.normal_form import normal_form, oriented_factors
from ada_verify.proofs.search.polynomials import atoms, coefficients, product
from ada_verify.proofs.search.sample_points import POSITIVE, Samples, Sign, samples
from ada_verify.proofs.search.tactics.conditions import LOWER, UPPER, Bound, bounds, projection, proofs
from ada_verify.proofs.search.tactics.signs import through_normal_form
from ada_verify.proofs.search.terms import ONE, ZERO, compare, parts, replace, signed, variables

# No name that a user can type begins with an underscore.
INNER = variable("_inner")


@dataclass(frozen=True)
class Segment:
    """The goal's conditions, where of the bounds on x only `bounds` are kept.

    They must hold at every point between x and the end that the argument starts from.
    """

    goal: Goal
    x: Term
    bounds: tuple[Bound, ...]

    @cached_property
    def _implied(self) -> dict[Term, tuple[Bound, Bound]]:
        return projection(bounds(self.goal, self.x))

    @cached_property
    def _others(self) -> tuple[Term, ...]:
        return (*(c for c in self.goal.given if not c.mentions(self.x)), *self._implied)

    def conditions(self, *, closed_at: Sequence[Bound] = (), inside: bool = False) -> tuple[Term, ...]:
        ends = (bound.stated(inside or (bound.strict and bound not in closed_at)) for bound in self.bounds)
        return (*self._others, *ends)

    @cached_property
    def interior(self) -> Samples:
        return samples(self.conditions(inside=True), self.goal.variables)

    @property
    def facts(self) -> list[Theorem]:
        return [assume(bound.claim) for bound in self.bounds]

    def is_continuous_at(self, g: Term, bound: Bound) -> bool:
        points = self.goal.samples
        condition = replace(regular(g, self.x, smooth=False), {self.x: bound.end})
        return points.defines(replace(g, {self.x: bound.end})) and points.allow(condition)

    def monotonicity(
        self, g: Term, slope: Sign, *, closed_at: Sequence[Bound] = (), inside: bool = False
    ) -> Generator[Goal, Theorem, "Monotonicity"]:
        """Prove that the derivative of g has this sign."""
        sloping = yield from through_normal_form(
            Goal.of(slope.of(derivative(g, self.x)), self.conditions(inside=True))
        )
        continuous, smooth = yield from self.regularity(g, closed_at=closed_at, inside=inside)
        return Monotonicity(g, self.x, slope, (continuous, smooth), general(sloping, self.x))

    def regularity(
        self, g: Term, *, closed_at: Sequence[Bound] = (), inside: bool = False
    ) -> Generator[Goal, Theorem, tuple[Theorem, Theorem]]:
        closure = self.conditions(closed_at=closed_at, inside=inside)
        continuous = yield Goal.of(regular(g, self.x, smooth=False), closure)
        smooth = yield Goal.of(regular(g, self.x, smooth=True), self.conditions(inside=True))
        return general(aside(continuous), self.x), general(aside(smooth), self.x)

    def at_end(self, g: Term, bound: Bound) -> Theorem:
        """The theorem that if x equals the bound's end, then g equals g at that end."""
        there = equal(self.x, bound.end)
        return discharge(there, replaced(g, assume(there)))

    def close(self, theorem: Theorem) -> Proof:
        """Turn a theorem under the segment's conditions into one under the goal's own."""
        for condition, pair in self._implied.items():
            if condition in theorem.hypotheses and condition not in self.goal.given:
                theorem = cut(theorem, linearly(condition, *(yield from proofs(self.goal, pair))))
        return cut(theorem, *(yield from proofs(self.goal, self.bounds)))


@dataclass(frozen=True)
class Monotonicity:
    """Theorems that g is continuous, is differentiable and has a slope of one sign.

    Each has the conditions on x as its premises, so it can be used at any point.
    """

    g: Term
    x: Term
    sign: Sign
    regularity: tuple[Theorem, Theorem]
    slope: Theorem

    def between(self, a: Term, b: Term, *facts: Theorem, inner: Term = INNER) -> Theorem:
        """If a < b then g(a) and g(b) are in order. The facts place a and b within the segment."""
        continuous, smooth, slope = (instantiate(t, {self.x: inner}) for t in (*self.regularity, self.slope))
        return ordered(fn(self.x, self.g), a, b, self.sign, (continuous, smooth, slope), facts, inner)


def ordered(
    f: Term, a: Term, b: Term, sign: Sign, known: Sequence[Theorem], facts: Sequence[Theorem], inner: Term
) -> Theorem:
    """By the mean value theorem, if a < b then f(a) and f(b) are in the order that `sign` gives.

    `known` are three theorems about the variable `inner`: that f is continuous there, is differentiable
    there, and has a slope of this sign. `facts` show that every point between a and b meets their premises.
    """
    rule = mean_value(f, a, b)
    premises, somewhere = rule.conclusion.args
    regularity = [
        generalise(inner, linearly(everywhere.args[0](inner), theorem, *facts))
        for everywhere, theorem in zip(premises.args[1].args, known, strict=False)
    ]
    claim = compare(f(a), f(b), sign.strict, sign.direction)
    slope, width = derivative(f(inner), inner), b - a
    rise = deduce(
        implies(sign.of(slope) & signed(width, 1, True), sign.of(slope * width)), about=[slope, width]
    )
    nowhere = linearly(somewhere.args[0].args[0](inner), assume(~claim), known[2], rise, *facts)
    return linearly(implies(a < b, claim), rule, *regularity, discharge(~claim, generalise(inner, nowhere)))


_FALLING = Sign(-1, False)
_OUTER = variable("_outer")


@dataclass(frozen=True)
class Quotient:
    """The right side of a goal 0 <= f, divided by `divisor`, and seen as a function g of x."""

    goal: Goal
    x: Term
    divisor: Term
    cost: float

    @cached_property
    def g(self) -> Term:
        return self.goal.claim.args[1] if self.divisor == ONE else self.goal.claim.args[1] / self.divisor

    @cached_property
    def slope(self) -> Term:
        return derivative(self.g, self.x)

    @property
    def is_strict(self) -> bool:
        return self.goal.claim.op == "lt"

    @property
    def name(self) -> str:
        return (
            "the left side"
            if self.divisor == ONE
            else sentence("the left side, divided by {},", self.divisor)
        )

    def sloping(self, sign: Sign) -> str:
        points = self.goal.samples
        weight, powers = oriented_factors(normal_form(self.slope, points).right, points)
        side = "positive" if sign.direction < 0 else "negative"
        return sentence(
            "{} has the derivative {} in {}, never {}", self.name, product(powers, weight), self.x, side
        )

    def at(self, end: Term, strict: bool) -> Goal:
        return self.goal.needs(compare(ZERO, replace(self.g, {self.x: end}), strict))

    def conclude(self, segment: Segment, why: str, *facts: Theorem) -> Proof:
        """The goal, from facts that give the quotient its sign."""
        theorem = yield from segment.close(linearly(compare(ZERO, self.g, self.is_strict), *facts))
        if self.divisor != ONE:
            positive = aside((yield self.goal.needs(self.divisor > 0)))
            theorem = deduce(self.goal.claim, theorem, positive, about=self.g.args)
        return remark(theorem, why)


@cache
def quotients(goal: Goal) -> list[Quotient]:
    """The ways to divide the goal's right side before differentiating it, in each variable.

    A divisor here may be 0 or negative at some points. `usable_quotients` keeps only the positive ones.
    """
    found = []
    for x in variables(goal.claim):
        functions = sum(p.op in ("log", "exp", "Phi", "sqrt") and p.mentions(x) for p in parts(goal.claim))
        found += [Quotient(goal, x, d, cost + 0.05 * functions) for d, cost in _divisors(goal, x).items()]
    return found


def _divisors(goal: Goal, x: Term) -> dict[Term, float]:
    """Divisors that would make the derivative in x simpler, each with a cost.

    The cost grows with the number of logarithms and values of Phi that would remain in the derivative.
    """
    f, found = goal.claim.args[1], {ONE: 0.0}
    hard = []
    for atom in (atom for atom in atoms(f) if atom.mentions(x)):
        weights = coefficients(f, atom)
        for power in weights if atom.op == "exp" else list(weights)[-1:]:
            moving = [(p, k) for p, k in oriented_factors(weights[power], goal.samples)[1] if p.mentions(x)]
            found.setdefault(divisor := product(moving + [(atom, power)] * (atom.op == "exp")), 0)
            hard += [divisor] * (atom.op in ("log", "Phi"))
            if atom == x and not moving:
                found.setdefault(product([(x, power)]), 0.8)
    left = {divisor: sum(other != divisor for other in hard) for divisor in found}
    return {d: cost + 0.3 * left[d] + (0 if d in hard else 0.7 if hard else 0.3) for d, cost in found.items()}


def usable_quotients(goal: Goal) -> list[Quotient]:
    return [quotient for quotient in quotients(goal) if goal.samples.sign(quotient.divisor) == POSITIVE]


def towards(quotient: Quotient, side: int, end: Bound | None) -> tuple[Segment, Sign] | None:
    """The segment that reaches `end` on this side, and the slope's sign on it.

    It is None unless the quotient decreases all the way towards that end.
    """
    others = [bound for bound in bounds(quotient.goal, quotient.x) if bound.side != side]
    segment = Segment(quotient.goal, quotient.x, (*others, *([end] if end else [])))
    if quotient.goal.samples.sign(quotient.slope).direction != -side and not _is_flat(quotient):
        return None
    sign = segment.interior.sign(quotient.slope)
    falls = sign.direction == -side or segment.interior.vanishes(quotient.slope)
    return (segment, sign) if falls and segment.interior.defines(quotient.g) else None


def _is_flat(quotient: Quotient) -> bool:
    return quotient.goal.samples.vanishes(quotient.slope)


def by_monotonicity(goal: Goal) -> Iterator[Attempt]:
    for quotient in usable_quotients(goal):
        for end in bounds(goal, quotient.x):
            if (way := towards(quotient, end.side, end)) is None:
                continue
            segment, sign = way
            strict_there = quotient.is_strict and quotient.at(end.end, strict=True).is_plausible
            strict_slope = quotient.is_strict and not strict_there
            if strict_slope and not (sign.strict and end.strict):
                continue
            there = quotient.at(end.end, strict_there)
            if segment.is_continuous_at(quotient.g, end) and there.is_plausible:
                slope = Sign(-end.side, strict_slope)
                solved = sum(bound.claim != bound.source for bound in segment.bounds)
                yield Attempt(
                    0.2 + quotient.cost + 0.3 * solved, _from_end(quotient, segment, end, slope, there)
                )


def _from_end(quotient: Quotient, segment: Segment, end: Bound, slope: Sign, there: Goal) -> Proof:
    x, g = quotient.x, quotient.g
    monotonicity = yield from segment.monotonicity(g, slope, closed_at=[end])
    start = yield there
    is_tight = quotient.goal.samples.vanishes(there.claim.args[1])
    start = aside(start) if is_tight or not there.claim.free else start
    a, b = (end.end, x) if end.side == LOWER else (x, end.end)
    facts = start, monotonicity.between(a, b, *segment.facts), segment.at_end(g, end), *segment.facts
    why = sentence(
        "{}, so it is least at {}" + ", where it is 0" * is_tight, quotient.sloping(slope), equal(x, end.end)
    )
    return (yield from quotient.conclude(segment, why, *facts))


def by_concavity(goal: Goal) -> Iterator[Attempt]:
    for quotient in usable_quotients(goal):
        found = bounds(goal, quotient.x)
        for ends in pairs(*([bound for bound in found if bound.side == side] for side in (LOWER, UPPER))):
            segment, curvature = Segment(goal, quotient.x, ends), derivative(quotient.slope, quotient.x)
            if goal.samples.allow(curvature <= 0) and all(
                segment.is_continuous_at(quotient.g, end)
                and quotient.at(end.end, quotient.is_strict).is_plausible
                for end in ends
            ):
                yield Attempt(0.3 + quotient.cost, _from_both_ends(quotient, segment))


def _from_both_ends(quotient: Quotient, segment: Segment) -> Proof:
    """A concave function is least at one of its ends.

    If its slope at x is not negative, it rises all the way from the lower end to x. Otherwise it falls all
    the way from x to the upper end.
    """
    x, g, (low, high) = quotient.x, quotient.g, segment.bounds
    bend = yield from segment.monotonicity(quotient.slope, _FALLING, inside=True)
    regular = yield from segment.regularity(g, closed_at=segment.bounds)
    facts = yield from each(quotient.at(end.end, quotient.is_strict) for end in segment.bounds)
    for sign, (a, b), (u, v) in (
        (Sign(1, False), (low.end, x), (INNER, x)),
        (_FALLING, (x, high.end), (x, INNER)),
    ):
        within = (low.end < u) & (v < high.end)
        slopes = discharge(within, bend.between(u, v, assume(within), inner=_OUTER))
        case = sign.of(quotient.slope) & (low.end < x) & (x < high.end)
        known = [*(instantiate(theorem, {x: INNER}) for theorem in regular), slopes]
        facts.append(discharge(case, ordered(fn(x, g), a, b, sign, known, [assume(case)], INNER)))
    facts += [*(segment.at_end(g, end) for end in segment.bounds), *segment.facts]
    why = sentence("{} is concave in {}, so it is least at {} or at {}", quotient.name, x, low.end, high.end)
    return (yield from quotient.conclude(segment, why, *facts))

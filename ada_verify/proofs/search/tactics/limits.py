"""Proving that a function is not negative, because it decreases towards a limit that is not negative.

The limit is at infinity, or at an end where the function has no value. The kernel has no rule for such
limits. So the function is shown to be at least -C/x far out, or at least -C times the distance to a finite
end. A negative value anywhere would contradict that bound at some point further on.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from ada_verify.kernel.syntax import all_of, smaller
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import assume, discharge, instantiate
from ada_verify.notation import sentence
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, deduce, general, linearly
from ada_verify.proofs.search.sample_points import Sign
from ada_verify.proofs.search.tactics.conditions import LOWER, UPPER, Bound, bounds
from ada_verify.proofs.search.tactics.derivatives import Quotient, Segment, towards, usable_quotients
from ada_verify.proofs.search.terms import compare, replace

# These values of the constant C are tried, in turn.
_SCALES = (4, 100)


@dataclass(frozen=True)
class _Approach:
    """The way in which x nears the end on one side, or infinity if `end` is None. `scale` is the C above."""

    x: Term
    side: int
    end: Bound | None
    scale: int

    def step(self, start: Term, by: Term | Fraction | int) -> Term:
        return start + by if self.side == UPPER else start - by

    def before(self, a: Term, b: Term, strict: bool = True) -> Term:
        return compare(a, b, strict, self.side)

    def way_to(self, y: Term) -> tuple[Term, Term]:
        return (self.x, y) if self.side == UPPER else (y, self.x)

    def distance(self, y: Term) -> Term:
        if self.end is None:
            return self.side / y
        return self.end.end - y if self.side == UPPER else y - self.end.end

    def is_near(self, y: Term) -> Term:
        if self.end is None:
            return self.before(as_term(self.side * self.scale), y, strict=False)
        return self.before(self.step(self.end.end, Fraction(-1, self.scale)), y, strict=False)

    def beyond(self, deficit: Term) -> Term:
        """A point between x and the end, where `scale` times the distance to the end is below `deficit`."""
        if self.end is None:
            return self.step(as_term(0), abs(self.x) + self.scale + self.scale / deficit)
        gap = smaller(smaller(self.distance(self.x), deficit / self.scale), Fraction(1, self.scale)) / 2
        return self.step(self.end.end, -gap)

    def further(self) -> Term:
        return self.step(self.x, 1) if self.end is None else (self.x + self.end.end) / 2


def by_limit(goal: Goal) -> Iterator[Attempt]:
    for quotient in usable_quotients(goal):
        for side in (UPPER, LOWER):
            ends: list[Bound | None] = [bound for bound in bounds(goal, quotient.x) if bound.side == side]
            for end in ends or [None]:
                if (way := towards(quotient, side, end)) is None:
                    continue
                segment, sign = way
                if end and (not end.strict or segment.is_continuous_at(quotient.g, end)):
                    continue
                approaches = (_Approach(quotient.x, side, end, scale) for scale in _SCALES)
                approach = next((a for a in approaches if _near(quotient, segment, a).is_plausible), None)
                if approach and (sign.strict or not quotient.is_strict):
                    yield Attempt(0.4 + quotient.cost, _from_limit(quotient, segment, approach))


def _near(quotient: Quotient, segment: Segment, approach: _Approach) -> Goal:
    x = quotient.x
    claim = -(approach.scale * approach.distance(x)) <= quotient.g
    return Goal.of(claim, (*segment.conditions(), approach.is_near(x)))


def _from_limit(quotient: Quotient, segment: Segment, approach: _Approach) -> Proof:
    x, g, end = quotient.x, quotient.g, approach.end
    monotonicity = yield from segment.monotonicity(g, Sign(-approach.side, quotient.is_strict))
    near = general((yield _near(quotient, segment, approach)), x)
    y, negative = approach.beyond(-g), g < 0
    placed = all_of(
        approach.before(x, y),
        approach.is_near(y),
        approach.scale * approach.distance(y) < -g,
        *([replace(end.claim, {x: y})] if end else []),
    )
    chosen = deduce(placed, assume(negative), *([assume(end.claim)] if end else []), about=[g, x])
    falls = monotonicity.between(*approach.way_to(y), chosen, *segment.facts)
    absurd = linearly(g >= 0, chosen, falls, instantiate(near, {x: y}), *segment.facts)
    facts = [linearly(g >= 0, discharge(negative, absurd))]
    if quotient.is_strict:
        y = approach.further()
        falls = monotonicity.between(*approach.way_to(y), *segment.facts)
        facts = [falls, instantiate(general(facts[0], x), {x: y}), *segment.facts]
    target = end.end if end else "infinity" if approach.side == UPPER else "-infinity"
    why = sentence(
        "{}, so it falls to its limit at {}, which is at least 0", quotient.sloping(monotonicity.sign), target
    )
    return (yield from quotient.conclude(segment, why, *facts))

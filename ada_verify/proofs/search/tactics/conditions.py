"""Solving a goal's conditions for one variable, and putting them in their simplest form."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

from ada_verify.kernel.syntax import FALSE, equal, integer
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import Theorem, assume
from ada_verify.proofs.search.goals import Goal, Proof, cut, linearly, under
from ada_verify.proofs.search.numeric import OPERATIONS, fraction, is_about_zero, is_ordinary, value
from ada_verify.proofs.search.sample_points import edges, samples
from ada_verify.proofs.search.tactics.decide import decided
from ada_verify.proofs.search.terms import COMPARISONS, compare, variables

LOWER, UPPER = -1, 1


@dataclass(frozen=True)
class Bound:
    """`x` is on one side of `end`, which does not mention it, because of the condition `source`."""

    x: Term
    end: Term
    side: int
    strict: bool
    source: Term

    @property
    def claim(self) -> Term:
        return self.stated(self.strict)

    def stated(self, strict: bool) -> Term:
        return compare(self.x, self.end, strict, self.side)

    def proof(self, goal: Goal) -> Proof:
        if self.claim in goal.given:
            return assume(self.claim)
        return (yield from _solved(Goal.of(self.claim, goal.given), self.source))


def _solved(goal: Goal, source: Term) -> Proof:
    """Prove a bound from the condition `source`. z3 does best with only that and the variables' ranges."""
    plain = [condition for condition in goal.given if _as_stated(condition) and len(condition.free) == 1]
    few = Goal.of(goal.claim, [source, *plain])
    return (yield from decided(few if few.is_plausible else goal))


def _as_stated(condition: Term) -> list[Bound]:
    """The bounds that a comparison gives with no solving, because a variable stands alone on one side."""
    if condition.op not in COMPARISONS:
        return []
    left, right = condition.args
    return [
        Bound(x, end, side, condition.op == "lt", condition)
        for x, end, side in ((right, left, LOWER), (left, right, UPPER))
        if x.op == "var" and not end.mentions(x)
    ]


@cache
def _bounds_from(condition: Term, x: Term, given: tuple[Term, ...]) -> list[Bound]:
    if condition.op not in COMPARISONS or not condition.mentions(x):
        return []
    if stated := [bound for bound in _as_stated(condition) if bound.x == x]:
        return stated
    points, found = samples(given, variables(*given)), []
    for end in edges(condition, x) if points.points else ():
        sign = points.sign(x - end)
        if sign.direction and points.defines(end):
            strict = sign.strict and not points.with_variable(x, end).allow(condition)
            found.append(Bound(x, end, -sign.direction, strict, condition))
    return found


def bounds(goal: Goal, x: Term) -> list[Bound]:
    """The bounds on x in the conditions. Of the constant ones, only the tightest on each side is kept."""
    found = [bound for condition in goal.given for bound in _bounds_from(condition, x, goal.given)]
    kept = [bound for bound in found if bound.end.free]
    for side in (LOWER, UPPER):
        kept += _tightest(bound for bound in found if bound.side == side and not bound.end.free)
    return list({bound.claim: bound for bound in kept}.values())


def _tightest(candidates: Iterable[Bound]) -> list[Bound]:
    best: list[Bound] = []
    for bound in candidates:
        gain = (value(best[0].end) - value(bound.end)) * bound.side if best else None
        if gain is None or gain > 0 or (is_about_zero(gain) and bound.strict > best[0].strict):
            best = [bound]
    return best


def constant_bounds(goal: Goal, x: Term) -> dict[int, Bound]:
    return {bound.side: bound for bound in bounds(goal, x) if not bound.end.free}


def proofs(goal: Goal, found: Iterable[Bound]) -> Generator[Goal, Theorem, list[Theorem]]:
    theorems = []
    for bound in found:
        theorems.append((yield from bound.proof(goal)))
    return theorems


def projection(found: Sequence[Bound]) -> dict[Term, tuple[Bound, Bound]]:
    """What the bounds on a variable say of the other variables: each lower end is below each upper one."""
    lowers, uppers = ([bound for bound in found if bound.side == side] for side in (LOWER, UPPER))
    return {
        compare(low.end, high.end, low.strict or high.strict): (low, high)
        for low, high in product(lowers, uppers)
        if (low.end.free or high.end.free) and low.end != high.end
    }


def by_simpler_conditions(goal: Goal) -> Proof | None:
    if goal.claim == FALSE or not goal.samples.points:
        return None
    for simplify in (_by_tightening, _by_solving, _by_projecting):
        if (proof := simplify(goal)) is not None:
            return proof
    return None


def _by_solving(goal: Goal) -> Proof | None:
    """Replace a condition by equivalent constant bounds on one variable."""
    for condition in goal.given:
        if any(len(condition.free) == 1 for _ in _as_stated(condition)):
            continue
        for x in variables(condition):
            found = [bound for bound in _bounds_from(condition, x, goal.given) if not bound.end.free]
            simpler = Goal.of(FALSE, (*goal.without(condition), *(bound.claim for bound in found)))
            if found and samples(simpler.given, goal.variables).allow(condition):
                return _with_bounds(goal, simpler.given, found)
    return None


def _with_bounds(goal: Goal, given: Sequence[Term], found: Sequence[Bound]) -> Proof:
    facts = yield from proofs(goal, found)
    return cut((yield Goal.of(goal.claim, given)), *facts)


def _by_tightening(goal: Goal) -> Proof | None:
    """Keep the best constant bounds, round those on integers, and notice when they leave one value."""
    for x in goal.variables:
        stated = [b for condition in goal.given for b in _as_stated(condition) if b.x == x and not b.end.free]
        best = [bound for side in (LOWER, UPPER) for bound in _tightest(b for b in stated if b.side == side)]
        if len(best) < len(stated):
            return _with_bounds(goal, goal.without(*(b.claim for b in stated if b not in best)), [])
        for bound in best if integer(x) in goal.given else ():
            is_rounded = bound.end.op == "number" and bound.end.label.denominator == 1 and not bound.strict
            if not is_rounded and is_ordinary(value(bound.end)):
                return _rounded(goal, bound)
        if len(best) == 2 and is_about_zero(value(best[1].end - best[0].end)):
            return _single_value(goal, *best)
    return None


def _rounded(goal: Goal, bound: Bound) -> Proof:
    inward, outward = ("ceil", "floor") if bound.side == LOWER else ("floor", "ceil")
    whole = fraction(OPERATIONS[outward if bound.strict else inward](value(bound.end)))
    end = whole - bound.side * bound.strict
    tighter = Bound(bound.x, as_term(end), bound.side, False, bound.source).claim
    beyond = Bound(bound.end, as_term(end + bound.side), bound.side, not bound.strict, bound.source).claim
    fact = linearly(tighter, (yield Goal(beyond)), assume(bound.claim), assume(integer(bound.x)))
    return cut((yield Goal.of(goal.claim, (*goal.without(bound.claim), tighter))), fact)


def _single_value(goal: Goal, low: Bound, high: Bound) -> Proof:
    meet = yield Goal(high.end <= low.end)
    fact = linearly(equal(low.x, low.end), meet, assume(low.claim), assume(high.claim))
    given = (*goal.without(low.claim, high.claim), fact.conclusion)
    return cut((yield from under(goal.claim, given)), fact)


def _by_projecting(goal: Goal) -> Proof | None:
    """Leave out a variable that only the conditions mention."""
    for x in goal.variables:
        own = [condition for condition in goal.given if condition.mentions(x)]
        if goal.claim.mentions(x) or not all(c == integer(x) or _bounds_from(c, x, goal.given) for c in own):
            continue
        implied = projection(bounds(goal, x))
        smaller = Goal.of(goal.claim, (*goal.without(*own), *implied))
        if len(implied) <= len(own) and smaller.is_plausible:
            return _projected(goal, smaller, implied)
    return None


def _projected(goal: Goal, smaller: Goal, implied: dict[Term, tuple[Bound, Bound]]) -> Proof:
    theorem = yield smaller
    for condition, pair in implied.items():
        if condition in theorem.hypotheses and condition not in goal.given:
            theorem = cut(theorem, linearly(condition, *(yield from proofs(goal, pair))))
    return theorem

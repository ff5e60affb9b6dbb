"""Where to split a domain, so that on each part a function has a slope of one sign."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, pairwise
from math import ceil, floor

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import between, equal, exp, integer, log, sqrt
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import remark
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, by_cases, cases_named, linearly, supposing
from ada_verify.proofs.search.normal_form import normal_form, oriented_factors
from ada_verify.proofs.search.numeric import Ball, evaluator, fraction, is_ordinary, simple_fraction, value
from ada_verify.proofs.search.polynomials import canonical
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.sample_points import POSITIVE, Samples, samples
from ada_verify.proofs.search.tactics.boxes import is_settled
from ada_verify.proofs.search.tactics.conditions import LOWER, UPPER, bounds, constant_bounds
from ada_verify.proofs.search.tactics.derivatives import Quotient, quotients, usable_quotients
from ada_verify.proofs.search.terms import ONE, ZERO, parts, size, trichotomy, variables

# A domain is split at no more than this many turning points.
_MOST_TURNS = 4
# A turning point is located by this many bisections, which gives about 39 digits.
_HALVINGS = 130


def on_sign(goal: Goal, term: Term) -> Proof:
    """Split the goal into the cases in which the term is positive, negative or 0, as far as they occur."""
    sign = goal.samples.sign(term)
    return by_cases(goal, trichotomy(term)) if not sign.direction else _or_zero(goal, term, sign.direction)


def _or_zero(goal: Goal, term: Term, direction: int) -> Proof:
    cases = [term > 0 if direction > 0 else term < 0, equal(term, 0)]
    facts = [(yield goal.needs(term >= 0 if direction > 0 else term <= 0))]
    for case in cases:
        facts.append((yield from supposing(goal, case, goal.claim)))
    return remark(linearly(goal.claim, *facts), cases_named(cases))


def _at(goal: Goal, x: Term, point: Term) -> Proof:
    """Split the goal at x = point.

    For a strict claim the point is a case of its own, since the slope may be strict only away from it.
    """
    if goal.claim.op == "lt":
        return by_cases(goal, [x < point, point < x, equal(x, point)])
    return by_cases(goal, [x <= point, point <= x])


def by_special_points(goal: Goal) -> Iterator[Attempt]:
    """Split the goal at a point inside its domain where a quotient or its slope is 0."""
    found = []
    for x in variables(goal.claim):
        along = [quotient for quotient in usable_quotients(goal) if quotient.x == x]
        guesses = [
            *_special_values(goal, x),
            *(point for quotient in along[:3] for point in _stationary(quotient)),
        ]
        for point in _distinct_inside(goal, x, guesses):
            there = goal.samples.with_variable(x, point, few=True)
            costs = [cost for quotient in along if (cost := _split_cost(quotient, point, there)) is not None]
            found += [(min(costs), x, point)] if costs else []
    for rank, (cost, x, point) in enumerate(sorted(found, key=lambda entry: entry[0])):
        yield Attempt(cost + 0.25 * rank, _at(goal, x, point))


def _distinct_inside(goal: Goal, x: Term, guesses: list[Term]) -> list[Term]:
    points, kept = goal.samples, list[Term]()
    for guess in sorted(dict.fromkeys(guesses), key=size):
        is_inside = not points.sign(x - guess).direction and points.defines(guess)
        if is_inside and not any(points.vanishes(guess - other) for other in kept):
            with suppress(KernelError):
                kept.append(min(guess, normal_form(guess, points).right, key=size))
    return kept


def _split_cost(quotient: Quotient, point: Term, there: Samples) -> float | None:
    """The cost of a split at the point, or None if the quotient and its slope are not 0 there.

    It is least where the quotient is 0 and falls towards the point from both sides.
    """
    is_tight = there.vanishes(quotient.g)
    if not (is_tight or there.vanishes(quotient.slope)):
        return None
    if quotient.goal.samples.sign((quotient.x - point) * quotient.slope).direction > 0:
        return quotient.cost - (1.25 if is_tight else 0.6)
    return -0.1 if is_tight else 1.7


def _special_values(goal: Goal, x: Term) -> list[Term]:
    f = goal.claim.args[1]
    found = [ZERO, ONE, as_term(Fraction(1, 2)), *(y for y in variables(f) if y != x)]
    inner = [part for part in parts(f) if part.op in ("exp", "log", "Phi", "sqrt") and part.mentions(x)]
    for part in inner:
        found += roots(part.args[0] - (ONE if part.op in ("log", "sqrt") else ZERO), x)
    for first, second in combinations(inner[:5], 2):
        found += roots(first.args[0] - second.args[0], x) if first.op == second.op else []
    return found


def _stationary(quotient: Quotient) -> tuple[Term, ...]:
    with suppress(KernelError):
        return roots(normal_form(quotient.slope, quotient.goal.samples).right, quotient.x)
    return ()


def by_other_cases(goal: Goal) -> Iterator[Attempt]:
    """Split on the sign of a divisor or of a slope's factor, or on which of two bounds is the tighter."""
    points = goal.samples
    unclear: dict[Term, float] = {}
    for quotient in quotients(goal):
        for factor, _ in oriented_factors(quotient.divisor, points)[1]:
            if points.sign(factor) != POSITIVE and equal(factor, 0) not in goal.given:
                unclear.setdefault(factor, quotient.cost + size(factor) / 20)
    yield from (Attempt(cost, on_sign(goal, factor)) for factor, cost in unclear.items())
    changing: dict[Term, float] = {}
    for quotient in usable_quotients(goal):
        with suppress(KernelError):
            for factor, k in oriented_factors(normal_form(quotient.slope, points).right, points)[1]:
                if k % 2 and not factor.mentions(quotient.x):
                    changing.setdefault(factor, 0.5 + quotient.cost)
    for x in variables(goal.claim):
        for first, second in combinations(bounds(goal, x), 2):
            if first.side == second.side:
                changing.setdefault(canonical(first.end - second.end), 1)
        if len(goal.variables) > 1:
            changing |= {x: changing.get(x, 2.5), x - 1: changing.get(x - 1, 3.5)}
    for term, cost in changing.items():
        if not points.sign(term).direction:
            yield Attempt(cost, by_cases(goal, [term >= 0, term <= 0]))


def by_turning_points(goal: Goal) -> Iterator[Attempt]:
    """Split a goal in one variable where the slope changes sign.

    A turning point with no simple value gets a narrow interval around it, which interval arithmetic settles.
    """
    if len(goal.variables) != 1:
        return
    (x,) = goal.variables
    for quotient in usable_quotients(goal):
        turns = _turning_points(quotient)
        brackets = [_bracket(goal, x, turn) for turn in turns[:_MOST_TURNS]]
        if turns and all(brackets):
            cuts = list(dict.fromkeys(cut for bracket in brackets for cut in bracket))
            yield Attempt(0.2 + quotient.cost, _between_cuts(goal, x, cuts))


def by_tails(goal: Goal) -> Iterator[Attempt]:
    """Split a goal in one variable, whose sides never meet, into a bounded middle and its tails.

    Interval arithmetic can then settle the middle, and coarse bounds the tails.
    """
    f = goal.claim.args[1]
    if len(goal.variables) != 1 or not goal.samples.sign(f).strict:
        return
    (x,), quotient = goal.variables, min(usable_quotients(goal), key=lambda quotient: quotient.cost)
    ends = constant_bounds(goal, x)
    turns = [abs(turn) for turn in _turning_points(quotient) if 1e-6 < abs(turn) < 1e12]
    if not turns:
        return
    far, near = 4 * ceil(fraction(max(turns))), Fraction(1, 4 * ceil(1 / fraction(min(turns))))
    cuts = [as_term(side * far) for side in (LOWER, UPPER) if side not in ends]
    if LOWER in ends and ends[LOWER].strict and ends[LOWER].end == ZERO:
        cuts.insert(0, as_term(near))
    if cuts:
        yield Attempt(0, _between_cuts(goal, x, cuts))


def _between_cuts(goal: Goal, x: Term, cuts: list[Term]) -> Proof:
    return by_cases(goal, [x <= cuts[0], *(between(a, x, b) for a, b in pairwise(cuts)), x >= cuts[-1]])


def _turning_points(quotient: Quotient) -> list[Ball]:
    goal, name = quotient.goal, quotient.x.label
    points = samples(goal.without(integer(quotient.x)), goal.variables)
    pairs = zip(points.values(quotient.x), points.values(quotient.slope), strict=True)
    rising = sorted((x.mid(), bool(slope > 0)) for x, slope in pairs if slope > 0 or slope < 0)
    slope_at, found = evaluator(quotient.slope), []
    for (low, at_low), (high, at_high) in pairwise(rising):
        if at_low != at_high:
            for _ in range(_HALVINGS):
                middle = ((low + high) / 2).mid()
                slope = slope_at({name: middle})
                if not (slope > 0 or slope < 0):
                    break
                low, high = (middle, high) if bool(slope > 0) == at_low else (low, middle)
            found.append(middle)
    return found


def _bracket(goal: Goal, x: Term, turn: Ball) -> list[Term]:
    """The turning point itself if it has a simple form, or else two short decimals around it.

    The decimals are close enough for interval arithmetic to prove the claim between them.
    """
    if not is_ordinary(turn):
        return []
    exact = Fraction(0) if abs(turn) < 1e-20 else simple_fraction(turn, 1e-20)
    if exact is not None:
        return [as_term(exact)]
    for places in range(32):
        low = Fraction(floor(fraction(turn) * 10**places), 10**places)
        high = low + Fraction(1, 10**places)
        if is_settled(goal.claim, {x: (low, high)}):
            return [as_term(low), as_term(high)]
    guesses = ((exp, turn.log()), (log, turn.exp()), (sqrt, turn * turn))
    found = (form(as_term(inner)) for form, near in guesses if (inner := simple_fraction(near, 1e-20)))
    signed = (point for guess in found for point in (guess, -guess))
    return [point for point in signed if abs(value(point) - turn) < 1e-20][:1]

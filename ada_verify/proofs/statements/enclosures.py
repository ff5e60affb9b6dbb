"""A value or an optimum with no closed form, enclosed between two numbers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace as changed
from itertools import pairwise

from ada_verify.kernel.calculus import derivative, mean_value
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import all_of, between, fn, implies, integer
from ada_verify.kernel.terms import Term, as_term, fresh, substitute, variable
from ada_verify.kernel.theorem import Theorem, assume, discharge, modus_ponens
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import sentence, text
from ada_verify.proofs.outline import Math, Step
from ada_verify.proofs.rules.logic import ProofError, eliminate, property_of
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.best_first import BestFirstSearch
from ada_verify.proofs.search.closed_forms.explicit import Explicit
from ada_verify.proofs.search.goals import Goal, cut_conditions, deduce, linearly
from ada_verify.proofs.search.tactics.integral_bounds import closed_integrals_in, integral_bounds
from ada_verify.proofs.search.tactics.lemmas import Proved
from ada_verify.proofs.search.tactics.series_bounds import series_bounds, series_in
from ada_verify.proofs.search.terms import compare, is_elementary, replace
from ada_verify.proofs.statements.claims import bounds_claim, enclosure_claim
from ada_verify.proofs.statements.judge import Judge
from ada_verify.proofs.statements.result import Derivation, DeriveResult, derived

# The bounds and the point are given to this many significant digits.
_DIGITS = 10
# The ends of the stretch around the turning point have this many.
_DIGITS_OF_THE_STRETCH = 18
# The turning point is found by halving an interval this many times.
_HALVINGS = 200
# Each part of the proof gets this many steps of the search.
_STEPS = 200


def enclosed_value(derivation: Derivation, goal: Goal, rounds: int | None) -> Iterator[DeriveResult]:
    """The result for an expression with integrals or series and no variables, if it is proved."""
    if goal.claim.free:
        return
    with working_precision(numeric.BITS), suppress(KernelError):
        form = Explicit(()).of(goal.claim)
        bounds = {term: integral_bounds(term) for term in closed_integrals_in(form)}
        bounds |= {term: series_bounds(term) for term in series_in(form)}
        letters = {term: variable(f"_{place}") for place, term in enumerate(bounds)}
        point = {
            letters[term].label: numeric.value(a).union(numeric.value(b)) for term, (a, b) in bounds.items()
        }
        if bounds:
            low, high = numeric.decimals_around(numeric.evaluator(replace(form, letters))(point), _DIGITS)
            for result in Judge(bounds_claim(derivation, low, high), rounds=rounds).results():
                if result.verdict == "proved":
                    yield changed(derived(derivation, result), enclosure=(text(low), text(high)))


def enclosed_optimum(derivation: Derivation, goal: Goal, rounds: int | None) -> Iterator[DeriveResult]:
    """The result if it is proved, and otherwise nothing. The goal's claim is the expression.

    It must fall up to one point and rise after it, or the reverse. Interval arithmetic bounds it on a short
    stretch around that point, and the mean value theorem carries the bound to either side.
    """
    x, direction, expression = derivation.over, derivation.direction, goal.claim
    if x is None or goal.variables != (x,) or integer(x) in goal.given or not is_elementary(expression):
        return
    with working_precision(numeric.BITS), suppress(KernelError):
        turn = _turning_point(goal, x, direction)
        stretch = [_decimal(turn, side, _DIGITS_OF_THE_STRETCH) for side in (-1, 1)]
        at, best = _decimal(turn, 0, _DIGITS), numeric.evaluator(expression)({x.label: turn})
        low, high = (_decimal(best, side, _DIGITS) for side in (-1, 1))
        bound = low <= expression if direction < 0 else expression <= high
        theorem = _everywhere(goal.needs(bound), expression, direction, stretch)
        lemma = Proved("the bound", Statement(goal.given, bound), _without_hypotheses(theorem, goal), (x,))
        judge = Judge(enclosure_claim(derivation, low, high, at), rounds=rounds).knowing(lemma)
        for result in (each for each in judge.results() if each.verdict == "proved"):
            why = sentence(
                "by interval arithmetic where {}, and by the sign of the derivative on either side",
                between(stretch[0], x, stretch[1]),
            )
            steps = (
                Step(why, (Math.of(bound),), (), (), (), (), ()),
                Step("from the above, and by interval arithmetic", result.outline.shows, (), (), (), (), ()),
            )
            shown = derived(derivation, changed(result, outline=changed(result.outline, steps=steps)))
            yield changed(shown, at=text(at), enclosure=(text(low), text(high)))


def _decimal(near: numeric.Ball, side: int, digits: int) -> Term:
    if (found := numeric.decimal_beside(near, side, digits)) is None:
        raise ProofError("the number is too large or too small to write out")
    return as_term(found)


def _turning_point(goal: Goal, x: Term, direction: int) -> numeric.Ball:
    """The first point at which the expression stops improving, as x grows."""
    slope = numeric.evaluator(direction * derivative(goal.claim, x))
    points = sorted(point[x.label].mid() for point in goal.samples.points)
    for left, right in pairwise(points):
        if slope({x.label: left}) > 0 and slope({x.label: right}) < 0:
            for _ in range(_HALVINGS):
                middle = ((left + right) / 2).mid()
                left, right = (middle, right) if slope({x.label: middle}) > 0 else (left, middle)
            return left
    raise ProofError("it has no turning point")


def _shown(goal: Goal) -> Theorem:
    if (theorem := BestFirstSearch().prove(goal, _STEPS)) is None:
        raise ProofError(f"cannot show {goal}")
    return theorem


def _without_hypotheses(theorem: Theorem, goal: Goal) -> Theorem:
    given = all_of(*goal.given)
    return discharge(given, cut_conditions(theorem, assume(given))) if goal.given else theorem


def _everywhere(goal: Goal, expression: Term, direction: int, stretch: list[Term]) -> Theorem:
    (x,), (start, end) = goal.variables, stretch
    inside = _shown(goal.needs(goal.claim, x >= start, x <= end))
    facts = [discharge(x >= start, discharge(x <= end, inside))]
    for side, edge in ((-1, start), (1, end)):
        facts.append(_shown(Goal(substitute(goal.claim, {x: edge}))))
        facts.append(_no_better_beyond(goal, expression, direction, edge, side))
    return linearly(goal.claim, *facts)


def _no_better_beyond(goal: Goal, expression: Term, direction: int, edge: Term, side: int) -> Theorem:
    """If x lies beyond the edge on this side, the expression is no better at x than at the edge."""
    (x,) = goal.variables
    y, f, beyond = fresh("y", REAL, x), fn(x, expression), compare(edge, x, strict=True, direction=side)
    rule = mean_value(f, *((edge, x) if side > 0 else (x, edge)))
    somewhere = modus_ponens(rule, _shown(goal.needs(rule.conclusion.args[0], beyond)))
    found, slope = property_of(somewhere, y), substitute(derivative(expression, x), {x: y})
    there = [substitute(condition, {x: y}) for condition in (*goal.given, beyond)]
    sign = _shown(Goal.of(compare(slope, as_term(0), strict=False, direction=side * direction), there))
    sign = cut_conditions(sign, linearly(all_of(*there), assume(found), *map(assume, goal.given)))
    claim = compare(expression, f(edge), strict=False, direction=direction)
    follows = deduce(implies(found, claim), discharge(found, sign), about=[slope, expression, f(edge)])
    return discharge(beyond, eliminate(somewhere, y, follows))

"""Claims that hold for integers and not for all real numbers."""

from collections.abc import Iterator
from functools import reduce
from math import floor
from operator import mul

from ada_verify.kernel import laws
from ada_verify.kernel.syntax import integer
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import Theorem, assume, remark
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, cases_named, cut, deduce, linearly, supposing
from ada_verify.proofs.search.normal_form import oriented_factors
from ada_verify.proofs.search.numeric import fraction, is_ordinary, value
from ada_verify.proofs.search.polynomials import canonical, is_rational_operation, product
from ada_verify.proofs.search.tactics.conditions import LOWER, UPPER, constant_bounds
from ada_verify.proofs.search.tactics.decide import decided
from ada_verify.proofs.search.terms import ONE, ZERO, slack, variables


def _relaxed(goal: Goal) -> Goal:
    return Goal(goal.claim, tuple(condition for condition in goal.given if condition.op != "integer"))


def is_whole(term: Term, given: tuple[Term, ...]) -> bool:
    """Whether it is a polynomial in integers, with whole coefficients."""
    if term.op == "number":
        return bool(term.label.denominator == 1)
    if term.op != "div" and is_rational_operation(term):
        return all(is_whole(argument, given) for argument in term.args)
    return integer(term) in given or term.op in ("floor", "ceil")


def wholeness(term: Term) -> Theorem:
    """The theorem that a term is an integer, for a term that satisfies `is_whole`."""
    match term.op, term.args:
        case "var", _:
            return assume(integer(term))
        case "neg", (u,):
            return deduce(integer(term), wholeness(ZERO - u), about=[u])
        case "pow", (u, k):
            factors = [u] * int(k.label) or [ONE]
            return deduce(integer(term), wholeness(reduce(mul, factors)), about=[u])
        case "add" | "sub" | "mul", (u, v):
            ring = where(laws.INTEGERS_FORM_A_RING, a=u, b=v)
            return linearly(integer(term), ring, wholeness(u), wholeness(v))
    return linearly(integer(term))


def by_rounding(goal: Goal) -> Iterator[Attempt]:
    """Use that an integer above -1 is not negative, or that integers a < b satisfy a + 1 <= b."""
    if _relaxed(goal).is_plausible:
        return
    f = goal.claim.args[1]
    if goal.claim.op == "le" and is_whole(f, goal.given):
        yield Attempt(0, _from_above(goal, f))
    for condition in (condition for condition in goal.given if condition.op == "lt"):
        weight, powers = oriented_factors(slack(condition), goal.samples)
        numerator = canonical(product([(factor, k) for factor, k in powers if k > 0]))
        if weight > 0 and is_whole(numerator, goal.given) and (numerator >= 1) not in goal.given:
            yield Attempt(0.1, _with_gap(goal, condition, numerator))


def _from_above(goal: Goal, f: Term) -> Proof:
    theorem = deduce(goal.claim, (yield goal.needs(f > -1)), wholeness(f), about=[f])
    return remark(theorem, "it is an integer above -1")


def _with_gap(goal: Goal, condition: Term, whole: Term) -> Proof:
    gap = deduce(whole >= 1, (yield from decided(goal.needs(whole > 0))), wholeness(whole), about=[whole])
    return cut((yield Goal.of(goal.claim, (*goal.without(condition), gap.conclusion))), gap)


def by_integers(goal: Goal) -> Iterator[Attempt]:
    """Split an integer's range between two neighbouring values.

    The split leaves out a gap in which the claim fails for real numbers, or else separates the first value.
    """
    whole = [x for x in variables(goal.claim) if integer(x) in goal.given]
    relaxed = _relaxed(goal)
    for x in whole:
        ends = {side: value(bound.end) for side, bound in constant_bounds(goal, x).items()}
        truths = zip(relaxed.samples.values(x), relaxed.samples.values(goal.claim), strict=True)
        failing = (
            [n for n, holds in truths if not holds and abs(n) < 1000] if not relaxed.is_plausible else []
        )
        near = min(failing, key=lambda n: abs(n).mid()) if failing else ends.get(LOWER, ends.get(UPPER))
        if near is not None and is_ordinary(near):
            last = floor(fraction(near)) - (UPPER in ends and bool(near >= ends[UPPER]))
            yield Attempt(
                (0.3 if len(goal.variables) == 1 else 1.5) if failing else 3, _either_side(goal, x, last)
            )


def _either_side(goal: Goal, x: Term, last: int) -> Proof:
    cases = [x <= last, x >= last + 1]
    facts = [assume(integer(x))]
    for case in cases:
        facts.append((yield from supposing(goal, case, goal.claim)))
    return remark(linearly(goal.claim, *facts), cases_named(cases))

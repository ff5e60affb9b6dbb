"""Claims that are not comparisons: and, or, implies, = and !=, and that the conditions are impossible."""

from collections.abc import Iterator
from contextlib import suppress

from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import FALSE
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import assume, remark
from ada_verify.proofs.rules.logic import both
from ada_verify.proofs.search.effort import FEW_STEPS
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, deduce, each, linearly, supposing
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.tactics.integers import is_whole, wholeness
from ada_verify.proofs.search.terms import COMPARISONS, ZERO, negation, size, slack


def by_logic(goal: Goal) -> Proof | None:
    claim = goal.claim
    match claim.op, claim.args:
        case "and", _:
            return _conjunction(goal)
        case "implies", (premise, conclusion):
            return supposing(goal, premise, conclusion)
        case "integer", (term,) if is_whole(term, goal.given):
            return _whole(term)
        case "or", _:
            return _disjunction(goal)
        case "eq", _ if normal_form(slack(claim), goal.samples).right == ZERO:
            return _identity(goal)
        case "not", (inner,) if inner.op == "eq" and (sign := goal.samples.sign(slack(inner))).strict:
            left, right = inner.args
            return _from(goal, [left < right if sign.direction > 0 else right < left], inner.args)
        case "not", (inner,) if inner.op == "eq":
            return _unequal(goal, inner)
        case "not", (inner,) if negation(inner) != claim:
            return _from(goal, [negation(inner)], ())
    return None


def _conjunction(goal: Goal) -> Proof:
    return both(*(yield from each(map(goal.needs, goal.claim.args))))


def _whole(term: Term) -> Proof:
    yield from ()
    return wholeness(term)


def _disjunction(goal: Goal) -> Proof:
    first, second = goal.claim.args
    # Samples would miss the one point at which "abs(u) > 0 or abs(u) = 0" needs its second side.
    with suppress(KernelError):
        return arithmetic(goal.claim, method="linear", effort=FEW_STEPS)
    for side in (first, second):
        if goal.samples.allow(side):
            return deduce(goal.claim, (yield goal.needs(side)), about=[first, second])
    return linearly(goal.claim, (yield from supposing(goal, negation(first), second)))


def _identity(goal: Goal) -> Proof:
    vanishing = yield from normal_form(slack(goal.claim), goal.samples).proof(goal)
    theorem = deduce(goal.claim, vanishing, about=goal.claim.args)
    return remark(theorem, "the two sides have one normal form") if size(goal.claim) > 8 else theorem


def _unequal(goal: Goal, equation: Term) -> Proof:
    return deduce(goal.claim, (yield from supposing(goal, equation, FALSE)), about=[equation])


def _from(goal: Goal, stronger: list[Term], about: tuple[Term, ...]) -> Proof:
    return deduce(goal.claim, *(yield from each(map(goal.needs, stronger))), about=about)


def by_both_inequalities(goal: Goal) -> Iterator[Attempt]:
    if goal.claim.op == "eq":
        left, right = goal.claim.args
        yield Attempt(0.5, _from(goal, [left <= right, right <= left], (left, right)))


def by_contradiction(goal: Goal) -> Iterator[Attempt]:
    """Show that the conditions are impossible, because one of them fails wherever the others hold."""
    if goal.claim == FALSE:
        for condition in reversed(goal.given):
            if condition.op in (*COMPARISONS, "eq", "not"):
                yield Attempt(1, _against(condition, Goal.of(negation(condition), goal.without(condition))))


def _against(condition: Term, opposite: Goal) -> Proof:
    return linearly(FALSE, assume(condition), (yield opposite))

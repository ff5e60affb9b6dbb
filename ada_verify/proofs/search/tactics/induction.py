"""Induction on an integer that counts the terms of a sum, a factorial or a power."""

from collections.abc import Iterator
from math import ceil, floor

from ada_verify.kernel.syntax import TRUE, all_of, equal, fn, implies, integer
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import modus_ponens, remark
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import applied
from ada_verify.proofs.rules.counting_laws import from_start, induction, induction_step, with_integers
from ada_verify.proofs.search.closed_forms.summation import COUNTED, whole_powers
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, aside, by_cases, general, linearly, routine
from ada_verify.proofs.search.numeric import fraction, is_ordinary, value
from ada_verify.proofs.search.polynomials import canonical
from ada_verify.proofs.search.tactics.conditions import LOWER, bounds
from ada_verify.proofs.search.tactics.integers import is_whole
from ada_verify.proofs.search.terms import conditions, constructs_in, is_elementary, variables


def by_induction(goal: Goal) -> Iterator[Attempt]:
    """Induction on each count, from each of its lower bounds.

    A costlier attempt proves the first value separately, which lets the induction start one later.
    """
    if goal.claim.op == "implies":
        return
    if is_elementary(goal.claim):
        counts = [power.args[1] for power in whole_powers([goal.claim], goal.samples)]
    else:
        counts = [
            arguments[-1] for head, arguments in map(applied, constructs_in(goal.claim)) if head in COUNTED
        ]
    found = [(n, start) for n in variables(*counts) if integer(n) in goal.given for start in starts(goal, n)]
    for rank, (n, start) in enumerate(found):
        yield Attempt(0.3 * rank, _from_start(goal, n, start))
        if not start.free:
            yield Attempt(4 + rank, by_cases(goal, [equal(n, start), n >= canonical(start + 1)]))


def starts(goal: Goal, n: Term) -> list[Term]:
    found: list[Term] = []
    for bound in (bound for bound in bounds(goal, n) if bound.side == LOWER):
        if not bound.end.free and is_ordinary(value(bound.end)):
            least = fraction(value(bound.end))
            found.insert(0, as_term(floor(least) + 1 if bound.strict else ceil(least)))
        elif is_whole(bound.end, goal.given):
            found.append(canonical(bound.end + int(bound.strict)))
    return found


def _from_start(goal: Goal, n: Term, start: Term) -> Proof:
    """Induction on n from `start`.

    A condition on n that does not follow from n >= start, such as an upper bound, becomes a premise of the
    claim that is proved by induction.
    """
    others = tuple(condition for condition in goal.given if not condition.mentions(n))
    later = Goal(goal.claim, (*others, *conditions(from_start(start, n))))
    carried = all_of(*(c for c in goal.given if c.mentions(n) and not Goal(c, later.given).is_plausible))

    def under_carried(claim: Term, count: Term) -> Term:
        return claim if carried == TRUE else implies(fn(n, carried)(count), claim)

    claim, at = under_carried(goal.claim, n), fn(n, goal.claim)
    step = yield later.needs(under_carried(implies(goal.claim, at(n + 1)), n + 1))
    earlier = yield from routine(later, under_carried(carried, n + 1))
    base = yield Goal.of(under_carried(at(start), start), others)
    step = with_integers(induction_step(claim, n, start), general(step, n), general(earlier, n))
    base = remark(
        aside(base) if start.op == "number" else base, sentence("the base case, {}", equal(n, start))
    )
    rule = induction(claim, n, start, base, step)
    theorem = modus_ponens(rule, (yield from routine(goal, rule.conclusion.args[0])))
    if carried != TRUE:
        theorem = modus_ponens(theorem, (yield from routine(goal, carried)))
    return remark(linearly(goal.claim, base, theorem), sentence("by induction on {} from {}", n, start))

"""Changes of variable that leave fewer variables or fewer functions."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import equal, integer, log
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import assume, instantiate, remark
from ada_verify.notation import sentence
from ada_verify.proofs.search.difficulty import difficulty
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, aside, cut
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.polynomials import canonical, factors, is_rational_operation
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.tactics.piecewise import rewritten
from ada_verify.proofs.search.terms import COMPARISONS, parts, replace, slack, unused_variable, variables

# At most this many terms are considered as the new variable.
_MOST_CANDIDATES = 24
# This many of the best changes are offered to the search.
_MOST_TRIED = 3
# A change must lower the difficulty of the claim's hardest factor by at least this much.
_LEAST_GAIN = 0.25


def by_change_of_variable(goal: Goal) -> Iterator[Attempt]:
    if goal.claim.op not in COMPARISONS:
        return
    t = unused_variable("tsvw", [goal.claim, *goal.given])
    before = _hardest_factor(normal_form(slack(goal.claim), goal.samples).right)
    found: list[tuple[float, int, Proof]] = []
    for meaning in _candidates(goal):
        points = goal.samples.with_variable(t, meaning, few=True)
        for x in variables(meaning) if points.defines(t) else ():
            inverse = next((root for root in roots(meaning - t, x) if points.vanishes(x - root)), None)
            if inverse is None or not points.defines(inverse):
                continue
            with suppress(KernelError):
                inverse = normal_form(inverse, points).right
                after = _hardest_factor(normal_form(replace(slack(goal.claim), {x: inverse}), points).right)
                if after <= before - _LEAST_GAIN:
                    found.append((after, len(found), _changed(goal, x, inverse, t, meaning)))
    for rank, (_, _, proof) in enumerate(sorted(found)[:_MOST_TRIED]):
        yield Attempt(0.1 + 0.7 * rank, proof)


def _hardest_factor(term: Term) -> float:
    return max((difficulty(factor) for factor, _ in factors(term)[1]), default=0)


def _candidates(goal: Goal) -> list[Term]:
    functions = [p for p in parts(slack(goal.claim)) if p.args and p.free and not is_rational_operation(p)]
    found = [argument for part in functions for argument in part.args] + functions
    found += [log(part.args[0]) for part in functions if part.op == "pow"]
    for first, second in combinations(functions[:5], 2):
        if first.op == second.op and first.op in ("log", "sqrt"):
            found.append(canonical(second.args[0] / first.args[0]))
    for x, y in combinations(variables(goal.claim)[:4], 2):
        found += [x / y, x - y, x * y]
    return [term for term in dict.fromkeys(found) if term.free and term.op != "var"][:_MOST_CANDIDATES]


def _changed(goal: Goal, x: Term, inverse: Term, t: Term, meaning: Term) -> Proof:
    sign = goal.samples.sign(meaning)
    ranges = [sign.of(t)] if sign.direction else []
    points = goal.samples.with_variable(t, meaning)
    inner = [part.args[-1] for part in parts(inverse) if part.op in ("div", "log", "sqrt")]
    ranges += [
        points.sign(part).of(part) for part in inner if part.mentions(t) and points.sign(part).direction
    ]
    equation = equal(x, inverse)
    theorem = yield from rewritten(Goal(goal.claim, goal.without(integer(x))), assume(equation), *ranges)
    theorem = instantiate(theorem, {t: meaning})
    for hypothesis in theorem.hypotheses:
        theorem = cut(theorem, aside((yield goal.needs(hypothesis))))
    return remark(theorem, sentence("with {} = {}", t, meaning))

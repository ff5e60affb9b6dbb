"""The statement that the kernel must accept for each verdict on a user's problem. A verdict rests on this.

The search only hands in theorems and points, which are checked here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, between, equal
from ada_verify.kernel.terms import Term, substitute
from ada_verify.kernel.theorem import Theorem
from ada_verify.kernel.verdicts import Statement, accept, reject
from ada_verify.proofs.statements.result import Derivation, Problem, ProveResult, bare


def with_assumptions(problem: Problem) -> Statement:
    assumptions = tuple(assumption.statement.proposition for assumption in problem.uses)
    return Statement((*problem.statement.given, *assumptions), problem.statement.conclusion)


def derivation_claim(derivation: Derivation, value: Term, at: Term | None) -> Problem:
    """That `value` is the closed form. Or that `at` is allowed, reaches `value`, and cannot be bettered."""
    problem, x = derivation.problem, derivation.over
    given, expression = problem.statement.given, problem.statement.conclusion
    if x is None:
        return replace(problem, statement=Statement(given, equal(expression, value)))
    if at is None or at.mentions(x) or value.mentions(x):
        raise KernelError(f"an optimum over {x.label} cannot depend on {x.label}")
    allowed = [substitute(condition, {x: at}) for condition in given if condition.mentions(x)]
    best = value <= expression if derivation.direction < 0 else expression <= value
    claim = all_of(*allowed, equal(substitute(expression, {x: at}), value), best)
    return replace(problem, statement=Statement(given, claim))


def enclosure_claim(derivation: Derivation, low: Term, high: Term, at: Term) -> Problem:
    """That `at` is allowed and reaches one end of [low, high], and that no allowed point passes the other."""
    problem, x = derivation.problem, derivation.over
    given, expression = problem.statement.given, problem.statement.conclusion
    if x is None or low.free or high.free or at.free:
        raise KernelError("an enclosure has numbers for its ends and its point")
    allowed = [substitute(condition, {x: at}) for condition in given if condition.mentions(x)]
    there = substitute(expression, {x: at})
    ends = (
        (there <= high, low <= expression) if derivation.direction < 0 else (low <= there, expression <= high)
    )
    return replace(problem, statement=Statement(given, all_of(*allowed, *ends)))


def bounds_claim(derivation: Derivation, low: Term, high: Term) -> Problem:
    """That the expression, which is not an optimum, lies in [low, high]."""
    statement = derivation.problem.statement
    if derivation.over is not None or low.free or high.free:
        raise KernelError("an enclosure of a value has numbers for its ends")
    return replace(
        derivation.problem, statement=Statement(statement.given, between(low, statement.conclusion, high))
    )


def proved(
    problem: Problem,
    proof: Theorem,
    *,
    requirements: Sequence[Theorem],
    definedness: Theorem,
    point: Mapping[Term, Term],
    example: Theorem,
) -> ProveResult:
    _require_met(problem, requirements)
    accept(with_assumptions(problem), proof, definedness=definedness, point=point, example=example)
    assumed = tuple(assumption.name for assumption in problem.uses)
    return replace(bare(problem, "conditional" if assumed else "proved"), rests_on=assumed)


def refuted(
    problem: Problem, proof: Theorem, *, requirements: Sequence[Theorem], point: Mapping[Term, Term]
) -> ProveResult:
    _require_met(problem, requirements)
    reject(with_assumptions(problem), point=point, proof=proof)
    return bare(problem, "refuted")


def _require_met(problem: Problem, theorems: Sequence[Theorem]) -> None:
    shown = {theorem.conclusion for theorem in theorems if not theorem.hypotheses}
    for each in problem.requires:
        if each.statement.proposition not in shown:
            raise KernelError(f"a condition of {each.name} was not proved")

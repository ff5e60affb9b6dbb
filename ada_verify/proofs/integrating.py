"""Steps that the search works out, integrals included, from the elementary facts in force."""

from functools import partial

from ada_verify.kernel.integrals import fundamental_theorem
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.syntax import equal, fn, has_integral, integral
from ada_verify.kernel.terms import Operand, Term, as_term
from ada_verify.kernel.theorem import Theorem, remark
from ada_verify.notation import text
from ada_verify.notation.reading.constructs import integral_of
from ada_verify.proofs.rules.counting_laws import definition, linearly
from ada_verify.proofs.rules.logic import ProofError, facts_in_force
from ada_verify.proofs.search.best_first import BestFirstSearch
from ada_verify.proofs.search.closed_forms.antiderivatives import clear_sign
from ada_verify.proofs.search.closed_forms.evaluation import Evaluation
from ada_verify.proofs.search.closed_forms.expansions import tidied
from ada_verify.proofs.search.goals import Goal, cut_conditions, listing
from ada_verify.proofs.search.numeric import BITS
from ada_verify.proofs.search.terms import conditions, is_elementary
from ada_verify.proofs.steps import Reason, use

_STEPS = 600


def _goal(claim: Term) -> Goal:
    known = (condition for fact in facts_in_force() for condition in conditions(fact.conclusion))
    return Goal.of(claim, filter(is_elementary, known))


def worked_out(claim: Term, *, why: str | None = None) -> Theorem:
    """A report prints none of the search's own steps."""
    with working_precision(BITS):
        theorem = BestFirstSearch().prove(_goal(claim), _STEPS)
    if theorem is None:
        raise ProofError(f"cannot show {text(claim)}")
    theorem = cut_conditions(remark(theorem, "", rule="search"), *facts_in_force())
    return remark(theorem, why) if why else theorem


def simplest(term: Term) -> Term:
    with working_precision(BITS):
        return tidied(term, _goal(term).samples)


def closed_form(x: Term, body: Term) -> tuple[Term, str]:
    """A guess at the integral over the whole line, and the working behind it."""
    whole = integral_of(fn(x, body))
    with working_precision(BITS):
        equation = Evaluation(_goal(whole).given).of(whole)
    return equation.right, listing("{}", equation.working, "; ")


def integrated(x: Term, body: Term, value: Term, *, why: str | None = None) -> Theorem:
    """`body` has an integral over the whole line, and this is its value."""
    whole = integral_of(fn(x, body))
    facts = worked_out(equal(whole, value), why=why), worked_out(has_integral(x, body)), definition(whole)
    return linearly(has_integral(x, body) & equal(integral(x, body), value), *facts)


def integrated_in_pieces(
    x: Term, body: Term, value: Term, cuts: list[Term], antiderivatives: list[Term], *, why: str
) -> Theorem:
    """As `integrated`, where the search needs to be told the antiderivative on each piece of the line."""
    with working_precision(BITS):
        guess = partial(clear_sign, samples=_goal(integral_of(fn(x, body))).samples)
        rule = fundamental_theorem(fn(x, body), cuts, [fn(x, each) for each in antiderivatives], guess)
    premise, conclusion = rule.conclusion.args
    rises = worked_out(equal(conclusion.args[1].args[1], value), why=why)
    return linearly(has_integral(x, body) & equal(integral(x, body), value), rule, worked_out(premise), rises)


def by_antiderivative(
    x: Term, body: Term, low: Operand, high: Operand, antiderivative: Term, *by: Reason
) -> Theorem:
    """The integral of a `body` that is 0 outside [low, high] is its antiderivative's rise."""
    pieces = [fn(x, piece) for piece in (0, antiderivative, 0)]
    return use(fundamental_theorem(fn(x, body), [as_term(low), as_term(high)], pieces, lambda _: 1), *by)

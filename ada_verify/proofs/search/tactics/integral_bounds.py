"""Goals about integrals that have no closed form and no variables, proved from their enclosures."""

from collections.abc import Iterator

from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import between, fn
from ada_verify.kernel.terms import Term, fresh
from ada_verify.kernel.theorem import remark
from ada_verify.notation.reading.constructs import applied, integral_of
from ada_verify.proofs.rules.counting_laws import definition
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, linearly
from ada_verify.proofs.search.integrals.enclosures import Enclosure, enclosure_of
from ada_verify.proofs.search.tactics.bounded_values import for_any_values, holds_between
from ada_verify.proofs.search.terms import constructs_in, negation

# Integrals are enclosed to each of these numbers of digits in turn, until the bounds are close enough.
_DIGITS = (3, 6, 10, 15)
# The search gets this many more steps for each stretch or margin of an integral.
_STEPS_A_SPAN = 40


def integrand_in(claim: Term) -> Term:
    """The function of which the claim says that it has an integral."""
    x = fresh(claim.args[1].hint, REAL, claim)
    return fn(x, claim.args[1](x).args[0])


def closed_integrals_in(claim: Term) -> list[Term]:
    return [term for term in constructs_in(claim) if applied(term)[0] == integral_of and not term.free]


def by_integral_bounds(goal: Goal) -> Iterator[Attempt]:
    if goal.claim.op == "integrable":
        enclosure = enclosure_of(integrand_in(goal.claim), _DIGITS[0])
        yield Attempt(0, _exists(goal, enclosure), _STEPS_A_SPAN * len(enclosure.spans))
        return
    for digits in _DIGITS:
        enclosures = {term: enclosure_of(term.args[1], digits) for term in closed_integrals_in(goal.claim)}
        bounds = {term: enclosure.bounds for term, enclosure in enclosures.items()}
        if holds_between(goal, bounds):
            spans = sum(len(enclosure.spans) for enclosure in enclosures.values())
            yield Attempt(0, _from_enclosures(goal, enclosures), _STEPS_A_SPAN * spans)
            return
        if goal.claim.op == "eq" or holds_between(Goal(negation(goal.claim), goal.given), bounds):
            return


def integral_bounds(term: Term) -> tuple[Term, Term]:
    """Close bounds on the integral, which `by_integral_bounds` can prove with room to spare."""
    return enclosure_of(term.args[1], _DIGITS[-2]).bounds


def _exists(goal: Goal, enclosure: Enclosure) -> Proof:
    return linearly(goal.claim, (yield from enclosure.proof(goal)))


def _from_enclosures(goal: Goal, enclosures: dict[Term, Enclosure]) -> Proof:
    facts = []
    for term, enclosure in enclosures.items():
        low, high = enclosure.bounds
        shown = linearly(between(low, term, high), (yield from enclosure.proof(goal)), definition(term))
        facts.append(remark(shown, enclosure.in_words()))
    return (yield from for_any_values(goal, facts))

"""Using a known inequality or equation: subtract the multiple of it that removes an atom from the claim."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import equal
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import assume
from ada_verify.proofs.search.closed_forms.expansions import tidied
from ada_verify.proofs.search.goals import Goal, Proof, aside, deduce
from ada_verify.proofs.search.normal_form import identical, normal_form
from ada_verify.proofs.search.polynomials import atoms, canonical, coefficients
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import COMPARISONS, ONE, ZERO, compare, replace, slack

_RELATIONS = (*COMPARISONS, "eq")


class Combination(NamedTuple):
    """The claim's slack is `multiple` times the fact's, plus `rest`. `proof` argues from that."""

    cost: float
    proof: Proof
    multiple: Term
    rest: Term


def from_fact(goal: Goal, fact: Term, unknowns: Collection[Term] = ()) -> Iterator[Combination]:
    """Ways to prove the goal with the fact as a hypothesis.

    If there are `unknowns`, the atom that is removed must mention one of them.
    """
    if (
        goal.claim.op not in _RELATIONS
        or fact.op not in _RELATIONS
        or (goal.claim.op == "eq" and fact.op != "eq")
    ):
        return
    points = Goal(goal.claim & fact, goal.given).samples
    is_strict = goal.claim.op == "lt" and fact.op != "lt"
    for rank, multiple in enumerate(
        dict.fromkeys(_multiples(slack(goal.claim), slack(fact), points, unknowns))
    ):
        rest = tidied(slack(goal.claim) - multiple * slack(fact), points)
        needed = [equal(rest, 0) if goal.claim.op == "eq" else compare(ZERO, rest, is_strict)]
        if fact.op != "eq":
            needed.append(compare(ZERO, multiple, goal.claim.op == "lt" and not is_strict))
        if all(map(points.allow, needed)):
            yield Combination(0.4 * rank, _combined(goal, fact, multiple, rest, needed), multiple, rest)


def _multiples(wanted: Term, known: Term, points: Samples, unknowns: Collection[Term]) -> Iterator[Term]:
    with suppress(KernelError):
        wanted, known = (normal_form(term, points).right for term in (wanted, known))
        for atom in reversed(atoms(known)):
            if any(map(atom.mentions, unknowns)) if unknowns else atom.free:
                for form in ({}, {atom: 1 / atom}):
                    ours, theirs = (
                        coefficients(canonical(replace(term, form)), atom) for term in (wanted, known)
                    )
                    if (degree := max(theirs, default=0)) and degree == max(ours, default=0):
                        yield tidied(replace(ours[degree] / theirs[degree], form), points)
    yield ONE


def _combined(goal: Goal, fact: Term, multiple: Term, rest: Term, needed: list[Term]) -> Proof:
    facts = [(yield goal.needs(needed[0]))]
    for sign in needed[1:]:
        facts.append(aside((yield goal.needs(sign))))
    identity = yield from identical(
        Goal(goal.claim & fact, goal.given), slack(goal.claim), multiple * slack(fact) + rest
    )
    hidden = [rest, multiple, *goal.claim.args, *fact.args]
    about = [term for term in hidden if term.op != "number"]
    return deduce(goal.claim, assume(fact), identity, *facts, about=about)

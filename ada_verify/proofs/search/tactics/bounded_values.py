"""Proving a goal about series or integrals from bounds on their values."""

from collections.abc import Mapping, Sequence
from itertools import product

from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import Theorem, instantiate, remark
from ada_verify.proofs.search.goals import Goal, Proof, aside, cut_conditions
from ada_verify.proofs.search.terms import replace, unused_variable


def holds_between(goal: Goal, bounds: Mapping[Term, tuple[Term, Term]]) -> bool:
    """Whether the claim seems to hold with each term at either of its bounds, and halfway between them."""
    values = [(low, high, (low + high) / 2) for low, high in bounds.values()]
    corners = (dict(zip(bounds, corner, strict=True)) for corner in product(*values))
    return all(goal.samples.allow(replace(goal.claim, corner)) for corner in corners)


def for_any_values(goal: Goal, facts: Sequence[Theorem]) -> Proof:
    """Each fact puts a term between two bounds. Prove the goal for any such values, and so for the terms."""
    letters, ranges = dict[Term, Term](), list[Term]()
    for fact in facts:
        (low, term), (_, high) = (side.args for side in fact.conclusion.args)
        letters[term] = letter = unused_variable("SUVW", [goal.claim, *goal.given, *letters.values()])
        ranges += [low <= letter, letter <= high]
    general = aside((yield goal.needs(replace(goal.claim, letters), *ranges)))
    proved = cut_conditions(instantiate(general, {letter: term for term, letter in letters.items()}), *facts)
    return remark(proved, "from these bounds")

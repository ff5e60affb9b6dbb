"""A guess at how hard a claim is, by which the search orders its goals."""

from functools import cache
from math import log2

from ada_verify.kernel.terms import Term
from ada_verify.proofs.search.polynomials import is_rational_operation
from ada_verify.proofs.search.terms import TRANSCENDENTAL, is_elementary, parts, variables

# Every term with a sum, an integral or the like has this difficulty.
_OF_A_CONSTRUCT = 3
# Each use of a function of a variable adds this much, before scaling.
_WEIGHTS = {"exp": 0.7, "log": 0.8, "pow": 1.5, "sqrt": 0.45, "Phi": 1.2, "erf": 1.2}


@cache
def difficulty(term: Term) -> float:
    """A score that grows with the term's variables, its functions and its length.

    The search usually works on one variable at a time, so the functions of the variable that has the fewest
    are counted a second time.
    """
    if not is_elementary(term):
        return _OF_A_CONSTRUCT
    atoms = [part for part in parts(term) if part.free and part.args and not is_rational_operation(part)]
    unknowns = variables(term)
    easiest = min((sum(_weight(a) for a in atoms if a.mentions(x)) for x in unknowns), default=0)
    return 0.8 * len(unknowns) + 0.6 * sum(map(_weight, atoms)) + 0.4 * easiest + 0.5 * log2(_length(term))


def _weight(atom: Term) -> float:
    """An atom's share of the difficulty. Nested functions count for more than the same ones side by side."""
    inner = sum(part.op in TRANSCENDENTAL and bool(part.free) for part in parts(atom)[:-1])
    return _WEIGHTS.get(atom.op, 0) + 0.15 * min(inner, 3)


@cache
def _length(term: Term) -> int:
    return 1 + sum(map(_length, term.args)) if term.free else 1

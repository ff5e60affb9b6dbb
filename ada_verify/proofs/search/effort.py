"""How many of its own steps z3 gets for a nonlinear problem. No clock limits it.

A step takes longer when the polynomials have a high degree or the numbers have many digits, and z3 does not
count that. So such a problem gets fewer steps, by a rule that depends on the problem alone.
"""

from collections.abc import Sequence
from functools import cache

from ada_verify.kernel.terms import Term
from ada_verify.proofs.search.polynomials import is_rational_operation
from ada_verify.proofs.search.terms import parts

# An ordinary problem gets at most this many steps, which take z3 about a third of a second.
MOST_STEPS = 400_000
# Every problem that is given to z3 may have this many.
FEW_STEPS = 8_000
# The limit falls in proportion once the degree is above this.
_ORDINARY_DEGREE = 12
# It also falls in proportion once a numerator and its denominator have more bits than this together.
_ORDINARY_BITS = 200
# Above this degree a single step can take minutes, so z3 is not asked at all.
_HIGHEST_DEGREE = 200


def steps_allowed(propositions: Sequence[Term]) -> int:
    found = {part for proposition in propositions for part in parts(proposition)}
    degree = max(map(_degree, found))
    numbers = (part.label for part in found if part.op == "number")
    bits = max((each.numerator.bit_length() + each.denominator.bit_length() for each in numbers), default=0)
    slowdown = max(degree / _ORDINARY_DEGREE, 1) * max(bits / _ORDINARY_BITS, 1)
    return 0 if degree > _HIGHEST_DEGREE else max(int(MOST_STEPS / slowdown), FEW_STEPS)


@cache
def _degree(term: Term) -> int:
    """As a polynomial in its atoms. z3 sees a divisor as one more unknown, its reciprocal."""
    if not is_rational_operation(term):
        return 1
    degrees = list(map(_degree, term.args))
    if term.op == "pow":
        return degrees[0] * int(term.args[1].label)
    if term.op == "div":
        return degrees[0] + min(degrees[1], 1)
    return sum(degrees) if term.op == "mul" else max(degrees, default=0)

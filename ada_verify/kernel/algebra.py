"""Identities between rational functions, by exact polynomial arithmetic.

z3 could decide these, but its cost grows steeply with the number of unknowns.
"""

from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ada_verify.kernel.arithmetic import LARGEST_EXPANDED_POWER
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, equal, implies
from ada_verify.kernel.terms import Term, make, natural_number, subterms
from ada_verify.kernel.theorem import Theorem, _conclude


def algebra(left: Term, right: Term) -> Theorem:
    """If no divisor is 0, the sides are equal. Any part that is not + - * / or a power is an unknown."""
    difference = make("sub", left, right)
    ring = fmpq_mpoly_ctx.get(("x", len(set(subterms(difference)))), "lex")
    unknowns: dict[Term, Any] = {}
    divisors: list[Term] = []
    one = ring.constant(1)

    def fraction(term: Term) -> tuple[Any, Any]:
        if term.op == "number":
            return ring.constant(fmpq(term.label.numerator, term.label.denominator)), one
        if term.op == "neg":
            a, b = fraction(term.args[0])
            return -a, b
        power = natural_number(term.args[1]) if term.op == "pow" else None
        if power is not None and power <= LARGEST_EXPANDED_POWER:
            a, b = fraction(term.args[0])
            return a**power, b**power
        if term.op not in ("add", "sub", "mul", "div"):
            return unknowns.setdefault(term, ring.gen(len(unknowns))), one
        (a, b), (c, d) = map(fraction, term.args)
        if term.op == "mul":
            top, bottom = a * c, b * d
        elif term.op == "div":
            if c.is_zero():
                raise KernelError("a divisor is always 0")
            if term.args[1].op != "number":
                divisors.append(term.args[1])
            top, bottom = a * d, b * c
        else:
            top, bottom = a * d + c * b if term.op == "add" else a * d - c * b, b * d
        common = top.gcd(bottom)
        return top / common, bottom / common

    if not fraction(difference)[0].is_zero():
        raise KernelError("the sides are different rational functions")
    return _conclude("algebra", implies(all_of(*(~equal(d, 0) for d in divisors)), equal(left, right)))

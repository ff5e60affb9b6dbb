"""Inequalities from the sign of a derivative."""

from ada_verify.kernel.calculus import derivative, mean_value
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import fn, forall, implies
from ada_verify.kernel.terms import Operand, Term, as_term, fresh
from ada_verify.kernel.theorem import Theorem, specialise
from ada_verify.proofs.rules.function_laws import product_of_nonnegatives
from ada_verify.proofs.rules.logic import eliminate, property_of, suppose
from ada_verify.proofs.steps import Reason, show, use


def increasing(f: Term, a: Operand, b: Operand, *by: Reason, why: str | None = None) -> Theorem:
    """a <= b implies f(a) <= f(b), because f' >= 0 between them. The reasons may be universal."""
    a, b = as_term(a), as_term(b)
    x = fresh("xi", REAL, f, a, b)
    rising = show(forall(x, implies((a < x) & (x < b), derivative(f(x), x) >= 0)), *by)
    with suppose(a < b) as strictly:
        somewhere = use(mean_value(f, a, b), *by)
        with suppose(property_of(somewhere, x)) as point:
            product = product_of_nonnegatives(derivative(f(x), x), b - a)
            grown = point.close(show(f(a) <= f(b), product, specialise(rising, x)))
        grown = strictly.close(eliminate(somewhere, x, grown))
    return show(implies(a <= b, f(a) <= f(b)), grown, why=why)


def least_at(f: Term, base: Operand, x: Term, *by: Reason, why: str | None = None) -> Theorem:
    """f(base) <= f(x), because f' has the sign of x - base on the way. The reasons may be universal."""
    y = fresh("y", REAL, f)
    right = increasing(f, base, x, *by)
    left = increasing(fn(y, -f(y)), x, base, *by)
    return show(f(base) <= f(x), left, right, why=why)

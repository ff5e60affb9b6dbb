"""Bounds on integrals over the whole line: those of a sum, and those of a function between two others."""

from functools import cache

from ada_verify.kernel import laws
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.averages import pointwise
from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import (
    between,
    equal,
    fn,
    forall,
    has_integral,
    implies,
    integral,
    normal,
    phi,
    reals,
)
from ada_verify.kernel.terms import Operand, Term, variable
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    congruence,
    extensionality,
    generalise,
    specialise,
    unfold,
)
from ada_verify.proofs.rules.counting_laws import law, linearly
from ada_verify.proofs.rules.logic import where

Weights = tuple[Operand, Operand]

a, b, c, d, s, t, x = reals("a b c d s t x")
f, g, h = (variable(name, functions(REAL, REAL)) for name in "fgh")
_STANDARD = normal(0, 1)


def is_within(integrand: Term, low: Term, high: Term) -> Term:
    """That the function has an integral between the bounds. All three may mention any variable."""
    return fn([f, a, b], has_integral(x, f(x)) & between(a, integral(x, f(x)), b))(integrand, low, high)


def _at_each_point(comparison: Term, *facts: Theorem) -> Theorem:
    """That the comparison of integrals holds if they exist. The facts compare their integrands at x."""
    rule = pointwise(comparison, x, _STANDARD)
    everywhere = generalise(x, arithmetic(rule.conclusion.args[0].args[0].args[0](x), facts))
    return linearly(implies(rule.conclusion.args[0].args[1], comparison), rule, everywhere)


def _sum_has_integral(
    whole: Term, first: Term, second: Term, weights: Weights, *facts: Theorem
) -> list[Theorem]:
    """Facts that give `whole` an integral if its two parts have one. All three are divided by phi(x)."""
    p, q = weights
    same = extensionality(x, arithmetic(equal(p * first + q * second, whole), facts))
    combined = where(laws.INTEGRABLE_COMBINATION, P=_STANDARD, a=p, b=q, f=fn(x, first), g=fn(x, second))
    return [combined, congruence("integrable", [unfold(_STANDARD), same])]


def adding(
    whole: Term, first: Term, second: Term, split: Theorem, weights: Weights = (1, 1)
) -> list[Theorem]:
    """Facts that make the integral of `whole` the weighted sum of its parts'. `split` says so at x."""
    p, q = weights
    rule = arithmetic(implies(equal(c, s * a + t * b), equal(c / d, s * (a / d) + t * (b / d))))
    rule = where(rule, c=whole, s=p, a=first, t=q, b=second, d=phi(x))
    divided = linearly(rule.conclusion.args[1], rule, split)
    return [
        *_sum_has_integral(whole / phi(x), first / phi(x), second / phi(x), weights, divided),
        _at_each_point(equal(integral(x, whole), p * integral(x, first) + q * integral(x, second)), divided),
    ]


def squeezing(lower: Term, middle: Term, upper: Term, ordered: Theorem) -> list[Theorem]:
    """Facts that give `middle` an integral between the others'. `ordered` says so of their values at x."""
    u, v, w = (body / phi(x) for body in (lower, middle, upper))
    scaled = arithmetic(implies(between(a, c, b) & (d > 0), between(a / d, c / d, b / d)))
    scaled = where(scaled, a=lower, c=middle, b=upper, d=phi(x))
    weighted = linearly(between(u, v, w), ordered, scaled, arithmetic(phi(x) > 0))
    return [
        where(laws.INTEGRABLE_COMBINATION, P=_STANDARD, a=1, b=-1, f=fn(x, w), g=fn(x, u)),
        where(laws.INTEGRABLE_IF_DOMINATED, P=_STANDARD, f=fn(x, v - u), g=fn(x, 1 * w + -1 * u)),
        generalise(x, linearly(abs(v - u) <= 1 * w + -1 * u, weighted)),
        *_sum_has_integral(v, v - u, u, (1, 1)),
        _at_each_point(integral(x, lower) <= integral(x, middle), weighted),
        _at_each_point(integral(x, middle) <= integral(x, upper), weighted),
    ]


@cache
def integral_of_sum() -> Theorem:
    each = forall(x, equal(f(x), g(x) + h(x)))
    claim = implies(each, is_within(f, a + c, b + d))
    facts = adding(f(x), g(x), h(x), specialise(assume(each), x))
    return law(implies(is_within(g, a, b), implies(is_within(h, c, d), claim)), *facts)


@cache
def integral_of_dominated() -> Theorem:
    """A function whose size is at most that of one with an integral has an integral of at most that size."""
    each = forall(x, abs(f(x)) <= h(x))
    u, w = f(x) / phi(x), h(x) / phi(x)
    scaled = where(
        arithmetic(implies((abs(a) <= b) & (d > 0), abs(a / d) <= b / d)), a=f(x), b=h(x), d=phi(x)
    )
    weighted = linearly(abs(u) <= w, specialise(assume(each), x), scaled, arithmetic(phi(x) > 0))
    facts = [
        where(laws.INTEGRABLE_IF_DOMINATED, P=_STANDARD, f=fn(x, u), g=fn(x, w)),
        generalise(x, weighted),
        _at_each_point(integral(x, f(x)) <= integral(x, h(x)), weighted),
        _at_each_point(-integral(x, h(x)) <= integral(x, f(x)), weighted),
    ]
    return law(implies(is_within(h, a, b), implies(each, is_within(f, -b, b))), *facts)

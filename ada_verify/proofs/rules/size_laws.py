"""How large or small a product, a sum or a power is, from the sizes of its parts.

A size is written |u| <= exp(a), or |u| >= exp(a) if `side` is -1. Each law takes its premises one at a time.
"""

from collections.abc import Sequence
from functools import cache, reduce

from ada_verify.kernel import laws
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.enclosure import enclosure
from ada_verify.kernel.syntax import equal, exp, forall, implies, log, reals
from ada_verify.kernel.terms import Operand, Term, as_term
from ada_verify.kernel.theorem import Theorem, assume, discharge, specialise
from ada_verify.proofs.rules.logic import where

a, b, c, k, u, v = reals("a b c k u v")


def has_size(term: Term, exponent: Term, side: int) -> Term:
    return abs(term) <= exp(exponent) if side > 0 else exp(exponent) <= abs(term)


def _law(premises: Sequence[Term], conclusion: Term, *facts: Theorem) -> Theorem:
    claim = reduce(lambda then, premise: implies(premise, then), reversed(premises), conclusion)
    return arithmetic(claim, facts)


def _order(first: Term, second: Term) -> list[Theorem]:
    return [where(laws.EXP_INCREASES, a=p, b=q) for p, q in ((first, second), (second, first))]


def _times(first: Operand, second: Operand, total: Term) -> list[Theorem]:
    """Facts that give exp(total) as a product, where `total` equals the sum of the two."""
    return [where(laws.EXP_OF_SUM, a=first, b=second), *_order(as_term(first) + second, total)]


@cache
def of_exponential(side: int) -> Theorem:
    return _law([], has_size(exp(a), a, side))


@cache
def by_logarithm(side: int, sign: int) -> Theorem:
    size = u if sign > 0 else -u
    return _law([size > 0], has_size(u, log(size), side), where(laws.EXP_OF_LOG, a=size))


@cache
def of_equal(side: int, sign: int) -> Theorem:
    return _law([has_size(v, a, side), equal(u, v if sign > 0 else -v)], has_size(u, a, side))


@cache
def by_comparison(side: int, sign: int) -> Theorem:
    size = u if sign > 0 else -u
    order = [size >= 0, size <= v] if side > 0 else [v >= 0, v <= size]
    return _law([has_size(v, a, side), *order], has_size(u, a, side))


def slow_exponent(size: Term) -> Term:
    """The exponential of this is at least `size`. If `size` is a logarithm, it is a small power."""
    return size / 60 + 4


@cache
def by_small_power(sign: int) -> Theorem:
    size, always = u if sign > 0 else -u, forall(v, v <= exp(slow_exponent(v)))
    fact = discharge(always, specialise(assume(always), size))
    return _law([always, size >= 0], has_size(u, slow_exponent(size), 1), fact)


@cache
def of_product(side: int) -> Theorem:
    premises = [has_size(u, a, side), has_size(v, b, side)]
    return _law(premises, has_size(u * v, a + b, side), where(laws.EXP_OF_SUM, a=a, b=b))


@cache
def of_quotient(side: int) -> Theorem:
    premises = [has_size(u, a, side), has_size(v, b, -side), *[~equal(v, 0)] * (side < 0)]
    return _law(premises, has_size(u / v, a - b, side), *_times(a - b, b, a))


@cache
def of_power(side: int, sign: int) -> Theorem:
    """The exponent k has this sign."""
    premises = [has_size(u, a, side * sign), u > 0, k >= 0 if sign > 0 else k <= 0]
    facts = where(laws.EXP_OF_LOG, a=u), where(laws.POWER_OF_POSITIVE, a=u, b=k)
    return _law(premises, has_size(u**k, k * a, side), *facts, *_order(log(u), a), *_order(k * log(u), k * a))


@cache
def of_sum() -> Theorem:
    premises = [has_size(u, a, 1), has_size(v, b, 1), a <= c, b <= c]
    facts = *_order(a, c), *_order(b, c), where(laws.EXP_OF_SUM, a=c, b=1), enclosure(exp(1) >= 2)
    return _law(premises, has_size(u + v, c + 1, 1), *facts)


@cache
def of_sum_with_one_sign(sign: int) -> Theorem:
    signs = [u >= 0, v >= 0] if sign > 0 else [u <= 0, v <= 0]
    return _law([has_size(u, a, -1), *signs], has_size(u + v, a, -1))


@cache
def of_sum_with_small_part() -> Theorem:
    premises = [has_size(u, a, -1), has_size(v, b, 1), b <= a - 1]
    facts = *_order(b, a - 1), *_times(a - 1, 1, a), enclosure(exp(1) >= 2)
    return _law(premises, has_size(u + v, a - 1, -1), *facts)


@cache
def of_logarithm() -> Theorem:
    """log(u) lies between the exponents that bound u, so it is no larger than the larger of them."""
    premises = [has_size(u, a, -1), has_size(u, b, 1), has_size(a, c, 1), has_size(b, k, 1), c <= v, k <= v]
    facts = *_order(log(u), a), *_order(log(u), b), *_order(c, v), *_order(k, v)
    return _law([*premises, u > 0], has_size(log(u), v, 1), where(laws.EXP_OF_LOG, a=u), *facts)

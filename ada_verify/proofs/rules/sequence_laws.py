"""Laws of finite sums and products whose terms are unknown. Each is proved here, by induction."""

from collections.abc import Callable
from functools import cache, reduce
from operator import add

from ada_verify.kernel import laws
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import all_of, equal, fn, forall, implies, integer, iterate, log, natural, reals
from ada_verify.kernel.terms import Operand, Term, as_term, make, variable
from ada_verify.kernel.theorem import Theorem, assume, specialise
from ada_verify.notation.reading.constructs import product_between, sum_between
from ada_verify.proofs.rules import function_laws
from ada_verify.proofs.rules.counting_laws import (
    by_induction,
    definition,
    law,
    sum_empty,
    sum_next,
    termwise,
    within,
)
from ada_verify.proofs.rules.logic import where

a, b, c, i, k, m = reals("a b c i k m")
f, w = (variable(name, functions(REAL, REAL)) for name in "fw")
ONES = fn(i, 1)


def for_each(low: Operand, index: Term, high: Operand, claim: Term) -> Term:
    return forall(index, implies(within(low, index, high), claim))


def _product(high: Operand) -> Term:
    return product_between(f, a, high)


def _step(high: Operand) -> Term:
    """The function that the definition of a product up to `high` iterates."""
    return definition(_product(high)).conclusion.args[1].args[1].args[1].args[2]


@cache
def product_empty() -> Theorem:
    facts = definition(_product(b)), where(laws.ITERATE_START, x=1, step=_step(b))
    return law(implies(all_of(integer(a), integer(b), b + 1 <= a), equal(_product(b), 1)), *facts)


@cache
def product_next() -> Theorem:
    """The two products iterate different functions, so these are first shown to agree up to b."""
    steps = _step(b), _step(c)
    alike = implies((m <= b - a + 1) & equal(c, b + 1), equal(*(iterate(m, 1, step) for step in steps)))
    starts = [where(laws.ITERATE_START, x=1, step=step) for step in steps]
    nexts = [where(laws.ITERATE_NEXT, n=m, x=1, step=step) for step in steps]
    agree = where(by_induction(alike, m, 0, starts, nexts), m=b - a + 1)
    last = where(laws.ITERATE_NEXT, n=b - a + 1, x=1, step=steps[1])
    premise = all_of(integer(a), integer(b), a <= b + 1, equal(c, b + 1))
    claim = implies(premise, equal(_product(c), _product(b) * f(c)))
    return law(claim, agree, last, definition(_product(b)), definition(_product(c)))


def _for_any_length(
    each: Term, claim: Callable[[Term], Term], base: list[Theorem], step: list[Theorem]
) -> Theorem:
    """If `each` holds for every i from a to b, the claim holds of b. The step goes from m to m + 1."""
    premise = for_each(a, i, b, each)
    partial = implies(all_of(integer(a), m <= b, premise), claim(m))
    proved = by_induction(partial, m, a - 1, base, [*step, specialise(assume(premise), m + 1)])
    return law(implies(all_of(integer(a), integer(b), a <= b + 1, premise), claim(b)), where(proved, m=b))


def _sum_laws(*summands: Term) -> tuple[list[Theorem], list[Theorem]]:
    """The value of each sum up to a - 1, and up to m + 1."""
    starts = [where(sum_empty(), f=each, b=a - 1) for each in summands]
    return starts, [where(sum_next(), f=each, b=m, c=m + 1) for each in summands]


@cache
def sum_of_ones() -> Theorem:
    proved = by_induction(
        implies(integer(a), equal(sum_between(ONES, a, m), m - a + 1)), m, a - 1, *_sum_laws(ONES)
    )
    premise = all_of(integer(a), integer(b), a <= b + 1)
    return law(implies(premise, equal(sum_between(ONES, a, b), b - a + 1)), where(proved, m=b))


@cache
def positive_where() -> Theorem:
    """If no term of f is negative, and f is positive wherever w is, then so is its sum if that of w is."""

    def follows(value: Term, weight: Term) -> Term:
        return (value >= 0) & implies(weight > 0, value > 0)

    return _for_any_length(
        follows(f(i), w(i)),
        lambda high: follows(sum_between(f, a, high), sum_between(w, a, high)),
        *_sum_laws(f, w),
    )


@cache
def term_at_most_sum() -> Theorem:
    def claim(high: Term) -> Term:
        total = sum_between(f, a, high)
        return (total >= 0) & implies(within(a, k, high), f(k) <= total)

    base, step = _sum_laws(f)
    apart = arithmetic(implies(all_of(integer(k), integer(m), m < k), m + 1 <= k), method="linear")
    return _for_any_length(f(i) >= 0, claim, base, [*step, apart])


# Each of these holds of 1, and of a product of two numbers of which it holds.
KEPT_BY_PRODUCTS: list[Callable[[Term], Term]] = [
    lambda x: x > 0,
    lambda x: x >= 0,
    lambda x: (x >= 0) & (x <= 1),
    lambda x: x >= 1,
]


def _product_laws() -> tuple[Theorem, Theorem]:
    return where(product_empty(), b=a - 1), where(product_next(), b=m, c=m + 1)


@cache
def product_keeps(holds: Callable[[Term], Term]) -> Theorem:
    start, following = _product_laws()
    kept = where(arithmetic(implies(holds(a) & holds(b), holds(a * b))), a=_product(m), b=f(m + 1))
    return _for_any_length(holds(f(i)), lambda high: holds(_product(high)), [start], [following, kept])


@cache
def log_of_product() -> Theorem:
    logs, (start, following) = fn(i, log(f(i))), _product_laws()
    base, step = _sum_laws(logs)
    positive = arithmetic(implies((a > 0) & (b > 0), a * b > 0))
    step += [where(each, a=_product(m), b=f(m + 1)) for each in (positive, function_laws.log_of_product())]

    def claim(high: Term) -> Term:
        return (_product(high) > 0) & equal(log(_product(high)), sum_between(logs, a, high))

    return _for_any_length(f(i) > 0, claim, [*base, start, function_laws.log_of_one()], [*step, following])


def combined(weights: list[Term], values: list[Term]) -> Term:
    products = [weight * value for weight, value in zip(weights, values, strict=True)]
    return reduce(add, products) if products else as_term(0)


@cache
def combinations_compared(op: str, left: int, right: int) -> Theorem:
    """Linear combinations of sums compare as their terms do. Sum number j is of f_j, with the weight c_j."""
    weights = [variable(f"c_{place}") for place in range(left + right)]
    sums = [sum_between(variable(f"f_{place}", f.sort), a, b) for place in range(left + right)]
    sides = combined(weights[:left], sums[:left]), combined(weights[left:], sums[left:])
    return termwise(make(op, *sides), a, b)


@cache
def power_of_sum() -> Theorem:
    claim = implies(natural(k), equal(a ** (k + m), a**k * a**m))
    following = [where(laws.NEXT_POWER, n=count) for count in (k + m, m)]
    regrouped = where(arithmetic(equal(b * c * a, b * (c * a))), b=a**k, c=a**m)
    one = where(arithmetic(equal(b * a**0, b)), b=a**k)
    proved = by_induction(claim, m, 0, [one], [*following, regrouped])
    return law(implies(all_of(natural(k), natural(m), equal(c, k + m)), equal(a**c, a**k * a**m)), proved)

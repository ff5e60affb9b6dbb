"""The binomial theorem, and the moments of the binomial distribution that generalise it."""

from functools import cache, reduce
from math import comb, factorial
from operator import add, mul

from ada_verify.kernel import laws
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.syntax import all_of, equal, exp, fn, implies, integer, natural, reals
from ada_verify.kernel.terms import Operand, Term, as_term
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    congruence,
    generalise,
    unfold,
)
from ada_verify.notation.reading.constructs import binomial, sum_between
from ada_verify.proofs.rules.counting_laws import (
    binomial_laws,
    by_algebra,
    by_induction,
    f,
    law,
    linearly,
    power_next,
    sum_empty,
    sum_next,
    sum_single,
    termwise,
    used,
    with_integers,
)
from ada_verify.proofs.rules.function_laws import exp_of_zero
from ada_verify.proofs.rules.logic import where

i, m, n, r, s, t, u, x, y = reals("i m n r s t u x y")
_ZERO = as_term(0)


def weight(count: Operand, index: Term, heads: Term = x, tails: Term = y) -> Term:
    return binomial(count, index) * heads**index * tails ** (count - index)


def _weighted(count: Operand, values: Term) -> Term:
    return fn(i, weight(count, i) * values(i))


def _total(count: Operand, values: Term, last: Term | None = None) -> Term:
    return sum_between(_weighted(count, values), 0, count if last is None else last)


def _lowered(known: Theorem, base: Term, power: Term, lower: Term) -> Theorem:
    return used(power_next(), known, a=base, m=lower, c=power)


@cache
def _absorption() -> Theorem:
    first, following = binomial_laws()
    claim, known = (
        fn(m, equal(binomial(n + 1, m + 1), binomial(n, m) * (n + 1) / (m + 1))),
        assume(natural(m)),
    )
    true = linearly(_ZERO <= 0)
    ones = [used(first, true, n=top, m=0) for top in (n, n + 1)]
    base = by_algebra(claim(0), used(following, true, n=n + 1, m=0, c=_ZERO + 1), *ones)
    equations = used(following, known, n=n + 1, m=m + 1, c=m + 1 + 1), used(following, known, c=m + 1)
    step = by_algebra(claim(m + 1), *equations, assume(claim(m)), signs=(known,))
    return by_induction(claim(m), m, 0, [base], [step])


_after_a_toss = fn(i, y * f(i) + x * f(i + 1))


@cache
def _one_more_toss() -> Theorem:
    """Pascal's rule, summed: the total over n + 1 tosses is a total over n."""
    first, following = binomial_laws()
    partial = fn(m, equal(_total(n + 1, f, m), _total(n, _after_a_toss, m) - x * weight(n, m) * f(m + 1)))
    summands = _weighted(n + 1, f), _weighted(n, _after_a_toss)
    known = assume(natural(n))
    base = by_algebra(
        partial(0),
        *(used(sum_single(), known, f=summand, a=0, b=0) for summand in summands),
        *(used(first, known, n=top, m=0) for top in (n, n + 1)),
        _lowered(known, y, n + 1 - 0, n - 0),
    )
    inner = assume(all_of(natural(m), integer(n), m + 1 <= n))
    step = by_algebra(
        partial(m + 1),
        *(used(sum_next(), inner, f=summand, a=0, b=m, c=m + 1) for summand in summands),
        assume(partial(m)),
        used(_absorption(), inner),
        used(following, inner, c=m + 1),
        _lowered(inner, x, m + 1, m),
        *(_lowered(inner, y, power, n - (m + 1)) for power in (n - m, n + 1 - (m + 1))),
        signs=(inner,),
    )
    proved = by_induction(implies(integer(n) & (m <= n), partial(m)), m, 0, [base], [step])
    whole = by_algebra(
        equal(_total(n + 1, f), _total(n, _after_a_toss)),
        used(sum_next(), known, f=summands[0], a=0, b=n, c=n + 1),
        with_integers(partial(n), where(proved, m=n), known),
        used(_absorption(), known, m=n),
        _lowered(known, x, n + 1, n),
        linearly(equal(y ** (n + 1 - (n + 1)), y ** (n - n))),
        signs=(known,),
    )
    return law(implies(natural(n), whole.conclusion), whole)


def _power(degree: int) -> Term:
    return fn(i, i**degree * exp(t * i))


def _raw_moment(degree: int, count: Term) -> Term:
    """Of Binomial(count, r), by Stirling's numbers of the second kind."""

    def part(size: int) -> Term:
        partitions = sum((-1) ** j * comb(size, j) * (size - j) ** degree for j in range(size + 1))
        return reduce(mul, (r * (count - j) for j in range(size)), as_term(partitions // factorial(size)))

    return reduce(add, map(part, range(degree + 1)))


@cache
def binomial_moment(degree: int) -> Theorem:
    """The sum of binomial(n, i) x^i y^(n - i) i^degree exp(t i), where x exp(t) = u = r s = s - y."""
    premise = all_of(equal(u, x * exp(t)), equal(y, s - u), *[equal(u, r * s)] * (degree > 0))
    claim = fn(n, equal(_total(n, _power(degree)), s**n * _raw_moment(degree, n)))
    known = assume(natural(n) & premise)
    true = linearly(_ZERO <= 0)
    base = by_algebra(
        claim(0),
        used(sum_single(), true, f=_weighted(0, _power(degree)), a=0, b=0),
        used(binomial_laws()[0], true, n=0, m=0),
        congruence("pow", [unfold(y), linearly(equal(_ZERO - 0, 0))]),
        linearly(equal(exp(t * 0), 1), exp_of_zero()),
    )
    lower = [_total(n, _power(j)) for j in range(degree + 1)]
    tossed = used(_one_more_toss(), known, f=_power(degree))
    spread = y * lower[-1] + u * reduce(add, (comb(degree, j) * total for j, total in enumerate(lower)))
    rule = termwise(equal(tossed.conclusion.args[1], spread), _ZERO, n)
    at_i = rule.conclusion.args[0].args[1].args[0](i)
    shift = [where(laws.EXP_OF_SUM, a=t * i, b=t), by_algebra(equal(t * (i + 1), t * i + t))]
    product = linearly(equal(exp(t * (i + 1)), exp(t * i) * exp(t)), *shift)
    each = linearly(at_i, by_algebra(at_i.args[1], product, linearly(equal(u, x * exp(t)), known)))
    step = by_algebra(
        claim(n + 1),
        tossed,
        with_integers(rule.conclusion.args[1], rule, generalise(i, each), known),
        *(used(binomial_moment(j), known) for j in range(degree)),
        assume(claim(n)),
        _lowered(known, s, n + 1, n),
        linearly(equal(y, s - u), known),
        *[linearly(equal(u, r * s), known) for _ in range(degree > 0)],
    )
    proved = by_induction(implies(premise, claim(n)), n, 0, [base], [step])
    return law(implies(natural(n) & premise, claim(n)), proved)


@cache
def reciprocal_moment() -> Theorem:
    """The sum of binomial(n, i) x^i y^(n - i)/(i + 1), where s = x + y.

    Each term, times (n + 1) x, is the next term of the binomial theorem for n + 1.
    """
    longer, shorter = _weighted(n + 1, fn(i, 1)), fn(i, weight(n, i) / (i + 1))
    partial = fn(
        m, equal(sum_between(longer, 0, m + 1), y ** (n + 1) + (n + 1) * x * sum_between(shorter, 0, m))
    )
    true, before = linearly(_ZERO <= 0), as_term(-1)
    base = by_algebra(
        partial(before),
        used(sum_single(), true, f=longer, a=0, b=before + 1),
        used(sum_empty(), true, f=shorter, a=0, b=before),
        used(binomial_laws()[0], true, n=n + 1, m=0),
        linearly(equal(y ** (n + 1 - 0), y ** (n + 1))),
    )
    known = assume(integer(m) & (m >= -1))
    step = by_algebra(
        partial(m + 1),
        used(sum_next(), known, f=longer, a=0, b=m + 1, c=m + 1 + 1),
        used(sum_next(), known, f=shorter, a=0, b=m, c=m + 1),
        assume(partial(m)),
        used(_absorption(), known, m=m + 1),
        _lowered(known, x, m + 1 + 1, m + 1),
        linearly(equal(y ** (n + 1 - (m + 1 + 1)), y ** (n - (m + 1)))),
        signs=(known,),
    )
    shifted = where(by_induction(partial(m), m, before, [base], [step]), m=n)
    premise = assume(all_of(natural(n), equal(s, x + y), ~equal(x, 0)))
    whole = _total(n + 1, fn(i, i**0 * exp(_ZERO * i)))
    ones = termwise(equal(whole, sum_between(longer, 0, n + 1)), _ZERO, n + 1)
    one = linearly(equal(exp(_ZERO * i), 1), exp_of_zero())
    each = generalise(i, arithmetic(ones.conclusion.args[0].args[1].args[0](i), [one]))
    expanded = where(binomial_moment(0), n=n + 1, t=0, u=x)
    power = arithmetic(equal(expanded.conclusion.args[1].args[1], s ** (n + 1)))
    facts = shifted, ones, each, expanded, arithmetic(equal(x, x * exp(0)), [exp_of_zero()]), power, premise
    total = sum_between(shorter, 0, n)
    cleared = with_integers(equal((n + 1) * x * total, s ** (n + 1) - y ** (n + 1)), *facts)
    value = equal(total, (s ** (n + 1) - y ** (n + 1)) / ((n + 1) * x))
    return law(implies(premise.conclusion, value), arithmetic(value, [cleared, premise]))

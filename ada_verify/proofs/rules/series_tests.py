"""Combining series and shifting their index, and what that gives: the ratio test and the geometric series.

The first premise of each law is its side conditions. Those that follow say which series converge.
"""

from functools import cache

from ada_verify.kernel import laws
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.integrals import telescoping_series
from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import (
    all_of,
    between,
    equal,
    exp,
    floor,
    fn,
    forall,
    implies,
    integer,
    log,
    natural,
    normal,
    phi,
    reals,
    steps,
)
from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.kernel.theorem import Theorem, assume, extensionality, generalise, modus_ponens, specialise
from ada_verify.notation.reading.constructs import factorial, series_from
from ada_verify.notation.reading.statements import conjuncts
from ada_verify.proofs.rules.counting_laws import (
    by_induction,
    from_start,
    integer_gap,
    law,
    linearly,
    power_next,
    with_integers,
)
from ada_verify.proofs.rules.integral_laws import adding
from ada_verify.proofs.rules.logic import folded, where
from ada_verify.proofs.rules.series_laws import as_an_integral, converges, series_between, series_next

a, b, c, d, i, k, r, x = reals("a b c d i k r x")
f, g, h = (variable(name, functions(REAL, REAL)) for name in "fgh")


def _each(claim: Term) -> Term:
    return forall(i, implies(from_start(a, i), claim))


def _at_floor(each: Term) -> Theorem:
    """What `each` says of the term that the step function takes at x."""
    instance = specialise(assume(each), floor(x))
    return linearly(implies(a <= floor(x), instance.conclusion.args[1]), instance)


@cache
def series_of_combination() -> Theorem:
    each = _each(equal(f(i), b * g(i) + c * h(i)))
    whole, first, second = (steps(terms, a, x) for terms in (f, g, h))
    split = arithmetic(equal(whole, b * first + c * second), [_at_floor(each)])
    facts = [
        *adding(whole, first, second, split, (b, c)),
        *(t for u in (f, g, h) for t in as_an_integral(u, a)),
    ]
    conclusion = converges(f, a) & equal(series_from(f, a), b * series_from(g, a) + c * series_from(h, a))
    return law(implies(integer(a) & each, implies(converges(g, a) & converges(h, a), conclusion)), *facts)


@cache
def series_dominated() -> Theorem:
    each, small, large = _each(abs(f(i)) <= g(i)), steps(f, a, x), steps(g, a, x)
    scaled = arithmetic(implies((abs(b) <= c) & (d > 0), abs(b / d) <= c / d))
    u, v = small / phi(x), large / phi(x)
    below = linearly(
        abs(u) <= v, _at_floor(each), where(scaled, b=small, c=large, d=phi(x)), arithmetic(phi(x) > 0)
    )
    dominated = where(laws.INTEGRABLE_IF_DOMINATED, P=normal(0, 1), f=fn(x, u), g=fn(x, v))
    return law(implies(each, implies(converges(g, a), converges(f, a))), dominated, generalise(x, below))


@cache
def series_shifted() -> Theorem:
    """The series of f(i + d) from a is that of f(i) from c = a + d."""
    each, moved = _each(equal(g(i), f(i + d))), floor(x) + d
    gaps = where(integer_gap(), a=moved, b=floor(x + d)), where(integer_gap(), a=floor(x + d), b=moved)
    whole = with_integers(equal(floor(x + d), moved), assume(integer(d)), *gaps)
    facts = whole, _at_floor(each), assume(equal(c, a + d))
    same = extensionality(x, linearly(equal(steps(f, c, x + d) / phi(x), steps(g, a, x) / phi(x)), *facts))
    slid = where(laws.INTEGRAL_OF_SHIFT, v=fn(x, steps(f, c, x)), a=d)
    premise = all_of(integer(a), integer(d), equal(c, a + d), each)
    conclusion = converges(g, a) & equal(series_from(g, a), series_from(f, c))
    claim = implies(premise, implies(converges(f, c), conclusion))
    return law(claim, slid, same, *as_an_integral(f, c), *as_an_integral(g, a))


def advanced(terms: Term) -> Term:
    """The sequence whose term i is term i + 1 of this one."""
    return fn(f, fn(i, f(i + 1)))(terms)


@cache
def series_advanced() -> Theorem:
    """A series is its first term plus the series of the following terms. If either converges, both do."""
    forward = where(series_shifted(), g=advanced(f), c=a + 1, d=1)
    backward = where(series_shifted(), f=advanced(f), g=f, a=a + 1, c=a, d=-1)
    alike = [
        generalise(i, linearly(conjuncts(each.conclusion.args[0])[-1].args[0](i)))
        for each in (forward, backward)
    ]
    first, second = converges(f, a), converges(advanced(f), a)
    conclusion = all_of(first, second, equal(series_from(f, a), f(a) + series_from(advanced(f), a)))
    claim = implies(integer(a), implies(first | second, conclusion))
    return law(claim, forward, backward, *alike, where(series_next(), c=a + 1))


@cache
def ratio_test() -> Theorem:
    """If each term is at most r < 1 times the last in size, the sum is at most c = |f(a)|/(1 - r) in size."""
    each = _each(abs(f(i + 1)) <= r * abs(f(i)))
    known = assume(all_of(r > 0, r < 1, equal(c * (1 - r), abs(f(a)))))
    power = fn(i, exp((i - a) * log(r)))
    logarithm = where(laws.EXP_OF_LOG, a=r)
    one = _exp_of(power(a), as_term(0), as_term(0))
    following = arithmetic(
        equal(power(i + 1), power(i) * r),
        [known, logarithm, *_exp_of(power(i + 1), (i - a) * log(r), log(r))],
    )
    small = abs(f(i)) <= abs(f(a)) * power(i)
    zero = _exp_of(exp(0), as_term(0), as_term(0))
    start = arithmetic(equal(power(a), 1), [*one, *zero])
    is_negative = arithmetic(log(r) < 0, [known, logarithm, *zero, where(laws.EXP_INCREASES, a=log(r), b=0)])
    step = arithmetic(
        implies(from_start(a, i) & small, fn(i, small)(i + 1)),
        [known, following, specialise(assume(each), i)],
    )
    given = known.conclusion & each
    proved = by_induction(implies(given, small), i, a, [arithmetic(fn(i, small)(a), [start])], [step])
    sums, falls = [], []
    for scale in (-c, c):
        rule = telescoping_series(fn(i, scale * power(i)), a, lambda _: -1)
        smooth = [
            generalise(x, linearly(part.args[0](x)))
            for part in conjuncts(rule.conclusion.args[0])
            if part.op == "forall"
        ]
        sums.append(
            modus_ponens(rule, linearly(rule.conclusion.args[0], assume(integer(a)), is_negative, *smooth))
        )
        falls.append(fn(i, scale * power(i) - scale * power(i + 1)))
    low, high = (theorem.conclusion.args[1].args[1] for theorem in sums)
    bounded = arithmetic(implies(small, between(falls[0](i), f(i), falls[1](i))), [known, following])
    inside = law(
        implies(given & integer(a), implies(from_start(a, i), bounded.conclusion.args[1])), bounded, proved
    )
    inside = modus_ponens(inside, assume(given & integer(a)))
    facts = (
        where(series_between(), g=falls[0], h=falls[1], low=low, high=high),
        arithmetic(equal(low, -c) & equal(high, c), [start]),
    )
    conclusion = converges(f, a) & between(-c, series_from(f, a), c)
    return law(
        implies(all_of(integer(a), *conjuncts(known.conclusion), each), conclusion),
        *facts,
        *sums,
        generalise(i, inside),
    )


def _exp_of(value: Term, first: Term, second: Term) -> list[Theorem]:
    """Facts that give `value`, which is exp of a term equal to first + second, as a product."""
    (whole,) = value.args
    order = (
        where(laws.EXP_INCREASES, a=u, b=v) for u, v in ((whole, first + second), (first + second, whole))
    )
    return [where(laws.EXP_OF_SUM, a=first, b=second), *order]


@cache
def geometric_series() -> Theorem:
    """The ratio r may be negative or 0."""
    each, bound = _each(equal(f(i + 1), r * f(i))), (1 + abs(r)) / 2
    known, at_i = assume((r > -1) & (r < 1)), specialise(assume(each), i)
    test = where(ratio_test(), r=bound, c=abs(f(a)) / (1 - bound))
    scaled = where(series_of_combination(), f=advanced(f), g=f, h=f, b=r, c=0)
    needed = [*conjuncts(test.conclusion.args[0])[1:], conjuncts(scaled.conclusion.args[0])[1]]
    facts = [
        generalise(i, arithmetic(part.args[0](i), [known, at_i]))
        if part.op == "forall"
        else arithmetic(part, [known])
        for part in needed
    ]
    total = series_from(f, a)
    solved = arithmetic(implies(equal(total, f(a) + r * total), equal(total, f(a) / (1 - r))), [known])
    claim = implies(all_of(integer(a), r > -1, r < 1, each), converges(f, a) & solved.conclusion.args[1])
    return law(claim, test, scaled, series_advanced(), solved, *facts)


@cache
def exponential_series() -> Theorem:
    terms = fn(i, a**i / factorial(i))
    opened = as_an_integral(terms, as_term(0))
    stated = converges(terms, as_term(0)) & equal(opened[1].conclusion.args[1], exp(a))
    claim = converges(terms, as_term(0)) & equal(series_from(terms, 0), exp(a))
    return linearly(claim, folded(stated, laws.EXP_AS_A_SERIES, factorial), *opened)


@cache
def alternating_sign() -> Theorem:
    """For a natural k, (-1)^k is 1 or -1."""
    claim = equal(as_term(-1) ** k, 1) | equal(as_term(-1) ** k, -1)
    proved = by_induction(claim, k, 0, [], [where(power_next(), a=-1, m=k, c=k + 1)])
    return law(implies(natural(k), claim), proved)

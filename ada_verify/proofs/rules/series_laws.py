"""The laws of series, which follow from those of integrals: comparison, and taking off the first term."""

from functools import cache

from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.integrals import fundamental_theorem
from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import (
    between,
    equal,
    floor,
    fn,
    forall,
    has_integral,
    if_else,
    implies,
    integer,
    integral,
    reals,
    steps,
)
from ada_verify.kernel.terms import Term, variable
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    generalise,
    modus_ponens,
    specialise,
)
from ada_verify.notation.reading.constructs import integral_of, series_from
from ada_verify.notation.reading.statements import conjuncts
from ada_verify.proofs.rules.counting_laws import (
    definition,
    from_start,
    integer_gap,
    law,
    linearly,
    with_integers,
)
from ada_verify.proofs.rules.integral_laws import adding, squeezing
from ada_verify.proofs.rules.logic import where

a, c, i, low, high, x = reals("a c i low high x")
f, g, h = (variable(name, functions(REAL, REAL)) for name in "fgh")


def converges(terms: Term, start: Term) -> Term:
    """That the series converges absolutely. `terms` and `start` may mention any variable."""
    return fn([f, a], has_integral(x, steps(f, a, x)))(terms, start)


def _sums_to(terms: Term, value: Term) -> Term:
    """What the kernel concludes of a telescoping series."""
    return converges(terms, a) & equal(integral(x, steps(terms, a, x)), value)


def as_an_integral(terms: Term, start: Term) -> list[Theorem]:
    return [definition(series_from(terms, start)), definition(integral_of(fn(x, steps(terms, start, x))))]


@cache
def series_between() -> Theorem:
    """A series with terms between those of two convergent ones converges, to between their sums."""
    each = forall(i, implies(from_start(a, i), between(g(i), f(i), h(i))))
    lower, middle, upper = (steps(terms, a, x) for terms in (g, f, h))
    ordered = linearly(between(lower, middle, upper), specialise(assume(each), floor(x)))
    facts = squeezing(lower, middle, upper, ordered)
    conclusion = converges(f, a) & between(low, series_from(f, a), high)
    claim = implies(_sums_to(g, low), implies(_sums_to(h, high), implies(integer(a) & each, conclusion)))
    return law(claim, *facts, *as_an_integral(f, a))


@cache
def series_alike() -> Theorem:
    """A series whose terms are those of a convergent one has the same sum."""
    each = forall(i, implies(from_start(a, i), equal(f(i), g(i))))
    inside = linearly(implies(from_start(a, i), between(g(i), f(i), g(i))), specialise(assume(each), i))
    conclusion = converges(f, a) & equal(series_from(f, a), c)
    claim = implies(_sums_to(g, c), implies(integer(a) & each, conclusion))
    return law(claim, where(series_between(), h=g, low=c, high=c), generalise(i, inside))


@cache
def series_next() -> Theorem:
    """A series is its first term plus the series of the others. If either converges, both do."""
    known = assume(integer(a) & equal(c, a + 1))
    first = if_else((a <= x) & (x < c), f(a), 0)
    rule = fundamental_theorem(fn(x, first), [a, c], [fn(x, 0), fn(x, f(a) * x), fn(x, 0)], lambda _: 1)
    pieces = [part for part in conjuncts(rule.conclusion.args[0]) if part.op == "forall"]
    slopes = [generalise(x, linearly(piece.args[0](x), known)) for piece in pieces]
    area = modus_ponens(rule, linearly(rule.conclusion.args[0], known, *slopes))
    area = arithmetic(has_integral(x, first) & equal(integral(x, first), f(a)), [area, known])
    whole, rest = steps(f, a, x), steps(f, c, x)
    gaps = (where(integer_gap(), a=u, b=v) for u, v in ((a, floor(x)), (floor(x), a), (floor(x), a + 1)))
    split = with_integers(equal(whole, first + rest), known, *gaps)
    facts = [area, *adding(whole, first, rest, split), *adding(rest, whole, first, split, (1, -1))]
    conclusion = converges(f, a) & converges(f, c) & equal(series_from(f, a), f(a) + series_from(f, c))
    claim = implies(known.conclusion, implies(converges(f, a) | converges(f, c), conclusion))
    return law(claim, *facts, *as_an_integral(f, a), *as_an_integral(f, c))

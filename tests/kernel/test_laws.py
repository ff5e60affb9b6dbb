"""Each law against mpmath: it applies exactly where it should, and there it is true."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import NamedTuple

import mpmath_oracle as oracle
import pytest
from extreme_cases import COUNTS, EXTREME, OUTCOMES, POINTS, TINY, distribution, number, table
from mpmath_oracle import (
    INFINITE,
    QUADRATURE_TIE,
    TIE,
    Oracle,
    Undecided,
    indices,
    is_integrable,
)

from ada_verify.kernel import laws
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.laws import P, a, b, f, g, i, r, v, x
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import TRUE, equal, has_integral, implies, integer, integrable, integral, total
from ada_verify.kernel.terms import subterms
from ada_verify.kernel.theorem import Theorem

LAWS = {name: law.conclusion for name, law in vars(laws).items() if isinstance(law, Theorem)}


class Check(NamedTuple):
    """`applies` says, in plain Python, where the law's premises should hold.

    `draw` gives values for those variables that cannot simply be drawn by their sort.
    """

    applies: Callable = lambda **_: True
    draw: Callable = lambda random: {}
    cases: int = 80
    tie: object = TIE


def by_sort(random, sort):
    if sort.name == "function":
        return table(random, lambda random: by_sort(random, sort.args[1]))
    if sort.name == "distribution":
        return distribution(random)
    return number(random) if sort == REAL else random.choice(OUTCOMES)


def natural(n):
    return n.denominator == 1 and n >= 0


def counted(random):
    return {"n": random.choice(COUNTS)}


def perhaps_infinite(random):
    return random.choice([INFINITE, -INFINITE, 1 / INFINITE]) if random.random() < 0.3 else number(random)


def unbounded(*names):
    return lambda random: {name: table(random, perhaps_infinite) for name in names}


def dominating(random):
    f, margin = table(random, perhaps_infinite), random.choice([0, 0, TINY, -TINY, 1, 2 * INFINITE])
    sizes = {x: abs(f(x)) if margin == 0 else oracle.add(abs(f(x)), margin) for x in OUTCOMES}
    return {"f": f, "g": sizes.get}


def claims(random):
    last, first = random.choice([-1, 0, 1, 2, 9, 9, 9, 9]), random.choice([0, 0, 0, 1, -1])
    stride, stray = random.choice([1, 1, 1, 2]), random.choice([None, Fraction(1, 2), -3])
    return counted(random) | {"claim": lambda m: m == stray or (m % stride == 0 and first <= m <= last)}


def masses(random):
    first, second = (random.choice([0, TINY, -TINY, Fraction(1, 3), Fraction(1, 2)]) for _ in range(2))
    listed = {0: first, 1: second, 2: 1 - first - second}
    return {"n": random.choice([Fraction(3), Fraction(5, 2), Fraction(2)]), "p": lambda i: listed.get(i, -1)}


def families(random):
    return counted(random) | {"family": table(random, lambda random: table(random, rarely_infinite))}


def rarely_infinite(random):
    return INFINITE if random.random() < 0.1 else number(random)


def sizes(random):
    shift = random.choice([0, 0, 0, 1])
    return {"h": table(random, lambda random: oracle.add(abs(rarely_infinite(random)), -shift))}


def bell(centre, height=1):
    return lambda x: oracle.multiply(height, oracle.normal_density(x - centre))


def two_normals(random):
    """Two normal distributions of like place and width, at any distance from 0 and on any scale."""
    origin, scale = random.choice(EXTREME), random.choice([Fraction(1), TINY, 1 / TINY])
    s, t = (random.choice([1, Fraction(5, 4), 0, -TINY]) for _ in range(2))
    growth = random.choice([0, 0, 0, 1])

    def v(x):
        z = (x - origin) / scale
        return oracle.multiply(1 + z + z * z, oracle.exp(growth * z * z))

    return {"a": origin + scale / 3, "b": origin - scale / 2, "s": s * scale, "t": t * scale, "v": v}


def densities(random):
    p = random.choice([bell(0), bell(Fraction(1, 2)), bell(TINY), bell(-1), bell(0, height=2)])
    height, growth = number(random), random.choice([0, 0, 0, 1])
    return {"p": p, "v": lambda x: oracle.multiply(height + x + x * x, oracle.exp(growth * x * x))}


def slides(random):
    """The grid follows a slide only so far, so the height takes the extreme values."""
    v = bell(1, random.choice(EXTREME)) if random.random() < 0.8 else lambda x: Fraction(1)
    return {"v": v, "a": random.choice([TINY, Fraction(0), Fraction(-5, 7), Fraction(3)])}


def dies_out(v):
    return is_integrable(oracle.with_density(lambda x: 1), v)


def after_both(P, F):
    return [(y, p * q) for x, p in P for y, q in F(x)]


CHECKS = {
    "EXP_OF_SUM": Check(),
    "EXP_INCREASES": Check(),
    "EXP_OF_LOG": Check(lambda a: a > 0),
    "POWER_OF_POSITIVE": Check(lambda a, b: a > 0),
    "POWER_OF_ZERO": Check(lambda b: b > 0),
    "NEXT_POWER": Check(lambda a, n: n.denominator == 1 and (a != 0 or n >= 0), cases=300),
    "PHI_INCREASES": Check(),
    "PHI_IS_SYMMETRIC": Check(),
    "ERF_BY_PHI": Check(cases=30),
    "INTEGERS_FORM_A_RING": Check(lambda a, b: a.denominator == b.denominator == 1),
    "INDUCTION": Check(lambda claim, n: natural(n) and all(map(claim, indices(6))), claims),
    "ITERATE_START": Check(),
    "ITERATE_NEXT": Check(lambda n, **_: natural(n), counted),
    "SUM_START": Check(),
    "SUM_NEXT": Check(lambda n, v: natural(n), counted),
    "INTEGRABLE_COMBINATION": Check(
        lambda P, f, g, **_: is_integrable(P, f) and is_integrable(P, g), unbounded("f", "g")
    ),
    "INTEGRABLE_IF_DOMINATED": Check(
        lambda P, f, g: is_integrable(P, g) and all(oracle.compare(abs(f(x)), g(x)) <= 0 for x in OUTCOMES),
        dominating,
    ),
    "SUM_OF_MEANS": Check(
        lambda P, n, family: all(is_integrable(P, family(i)) for i in indices(n)), families
    ),
    "MEAN_OF_CERTAIN": Check(),
    "MEAN_OF_DISCRETE": Check(
        lambda n, p, v: min(map(p, indices(n))) >= 0 and sum(map(p, indices(n))) == 1, masses
    ),
    "MEAN_OF_TWO_DRAWS": Check(lambda P, F, h: is_integrable(after_both(P, F), h), unbounded("h"), cases=30),
    "INTEGRABLE_OVER_TWO_DRAWS": Check(
        lambda P, F, h: all(h(x) >= 0 and is_integrable(F(x), h) for x in OUTCOMES), sizes, cases=40
    ),
    "NORMAL_DENSITY": Check(lambda s, t, **_: s > 0 and t > 0, two_normals, 24, QUADRATURE_TIE),
    "MEAN_BY_DENSITY": Check(
        lambda p, v: p(0) < 0.5 and dies_out(lambda x: oracle.multiply(v(x), p(x))),
        densities,
        7,
        QUADRATURE_TIE,
    ),
    "INTEGRAL_OF_SHIFT": Check(lambda a, v: dies_out(v), slides, 6, QUADRATURE_TIE),
}


@pytest.mark.parametrize("at", [Fraction(0), Fraction(1), Fraction(-7, 2), Fraction(9), TINY])
def test_the_steps_of_the_series_of_exp_add_up_to_it(at):
    """The oracle's quadrature cannot follow a step function, so the steps are read off and added here."""
    exists, equation = laws.EXP_AS_A_SERIES.conclusion.args
    total, stated = equation.args
    step, value = total.args[1](r).args[0], Oracle({"a": at})
    assert (exists, total) == (has_integral(r, step), integral(r, step))
    assert value(step, r=-TINY) == value(step, r=Fraction(-3)) == 0
    assert value(step, r=Fraction(2)) == value(step, r=3 - TINY)
    terms = [oracle.inexact(value(step, r=Fraction(j))) for j in range(70)]
    assert abs(sum(terms) / oracle.inexact(value(stated)) - 1) < 1e-30


@pytest.mark.parametrize("name", [name for name in LAWS if name != "EXP_AS_A_SERIES"])
def test_a_law_applies_where_it_should_and_holds_there(name, repeats):
    assert name in CHECKS, "every law needs an entry in CHECKS"
    law, check, random, held = LAWS[name], CHECKS[name], Random(name), 0
    premise, conclusion = law.args if law.op == "implies" else (TRUE, law)
    assert "or" not in {part.op for part in subterms(conclusion)}
    for _ in range(check.cases * repeats):
        with suppress(Undecided):
            values = {label: by_sort(random, sort) for label, sort in sorted(law.free)} | check.draw(random)
            value = Oracle(values, POINTS, undefined=number(random), tie=check.tie)
            applies = value(premise)
            assert applies == check.applies(**values), values
            assert not applies or value(conclusion), values
            held += applies
    assert held >= max(3, check.cases // 8)


@pytest.mark.parametrize(
    ("law", "fact"),
    [
        (laws.POWER_OF_ZERO, equal(0**b, 0)),
        (laws.INTEGERS_FORM_A_RING, integer(a + b) & integer(a - b)),
        (laws.SUM_START, equal(total(i, 0, v(i)), 0)),
        (laws.INTEGRABLE_COMBINATION, integrable(x, P, a * f(x) + b * g(x))),
        (laws.INTEGRAL_OF_SHIFT, has_integral(r, v(r + a)) & equal(integral(r, v(r + a)), integral(r, v(r)))),
    ],
)
def test_a_law_that_would_stay_true_after_a_slip_gives_what_proofs_need(law, fact):
    premise = law.conclusion.args[0] if law.conclusion.op == "implies" else TRUE
    assert arithmetic(implies(premise, fact), [law]).hypotheses == ()


def test_no_check_outlives_its_law():
    assert set(CHECKS) <= set(LAWS)

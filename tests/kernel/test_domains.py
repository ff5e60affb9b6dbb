"""Where a term is defined, continuous, smooth or bounded: neither more often than it is, nor less."""

from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from extreme_cases import POINTS, TINY, number, term
from mpmath_oracle import Oracle, Undecided, Undefined

from ada_verify.kernel.domains import defined, is_bounded, regular
from ada_verify.kernel.sorts import REAL, distributions, functions
from ada_verify.kernel.syntax import (
    TRUE,
    Phi,
    clip,
    define,
    discrete,
    equal,
    erf,
    exp,
    expect,
    floor,
    fn,
    if_else,
    implies,
    integrable,
    iterate,
    larger,
    log,
    normal,
    real,
    reals,
    smaller,
    sqrt,
    total,
)
from ada_verify.kernel.terms import as_term, variable

x, y, i = reals("x y i")
D, f = variable("D", distributions(REAL)), variable("f", functions(REAL, REAL))
EDGES = [Fraction(each) for each in (-2, -1, "-1/2", -TINY, 0, TINY, "1/2", 1, 2, 3)]
inverse = define("inverse_in_a_test", [x], 1 / x)


def has_value(formula, oracle):
    try:
        oracle(formula)
    except Undefined:
        return False
    return True


@pytest.mark.parametrize(
    "formula",
    [
        *(x / y, x / 0, x / 1, x / -1, log(x), sqrt(x), x**y, x**-1, x**0, inverse(x), 1 / (1 / x)),
        *((x > 0) & (log(y) < 9), (x > 0) | (log(y) < 9), implies(x > 0, log(y) < 9)),
        *((1 / x > 0) & (y > 0), (1 / x > 0) | (y > 0), if_else(1 / x > 0, sqrt(y), sqrt(-y))),
        *(total(i, x, 1 / (i - y)), total(i, sqrt(x * x) + 0 / y, 1), normal(x, y)),
        *(iterate(x, y, fn([i, y], y)), iterate(-1, y, fn([i, y], y))),
        discrete(2, fn(i, if_else(equal(i, 0), x, y))),
        discrete(2, fn(i, if_else(i < 2, x + i * (1 - 2 * x), -1))),
    ],
)
def test_a_term_is_called_defined_exactly_where_it_has_a_value(formula):
    condition = defined(formula)
    for at_x, at_y in product(EDGES, EDGES if formula.mentions(y) else [0]):
        oracle = Oracle({"x": at_x, "y": at_y}, {REAL: [Fraction(k, 2) for k in range(-1, 7)]})
        assert oracle(condition) == has_value(formula, oracle), (at_x, at_y)


def test_generated_terms_are_called_defined_exactly_where_they_have_a_value(repeats):
    random, outcomes = Random(0), []
    for _ in range(200 * repeats):
        formula, oracle = term(random, [x, y]), Oracle({"x": number(random), "y": number(random)})
        with suppress(Undecided):
            outcomes.append(has_value(formula, oracle))
            assert oracle(defined(formula)) == outcomes[-1], (formula, oracle)
    assert min(outcomes.count(True), outcomes.count(False)) > 10


def test_a_function_must_be_defined_everywhere():
    assert not Oracle(points=POINTS)(defined(fn(x, 1 / x)))
    assert Oracle(points=POINTS)(defined(fn(x, 1 / (1 + x**2))))


def test_a_mean_must_exist_unless_its_body_is_bounded():
    assert defined(expect(x, D, f(x))) == integrable(x, D, f(x))
    assert defined(expect(x, D, Phi(f(x)))) == TRUE


@pytest.mark.parametrize(
    "formula", [x / 2, x**2, total(i, x, i), iterate(3, x, fn([i, y], y)), (x > 0) & TRUE]
)
def test_what_is_always_defined_has_no_condition(formula):
    assert defined(formula) == TRUE


@pytest.mark.parametrize(
    ("formula", "continuous", "smooth"),
    [
        (-exp(x) * Phi(x) + erf(x) - x**2 + floor(y), lambda x, y: True, lambda x, y: True),
        (x / y, lambda x, y: y != 0, lambda x, y: y != 0),
        (log(x), lambda x, y: x > 0, lambda x, y: x > 0),
        (sqrt(x), lambda x, y: x >= 0, lambda x, y: x > 0),
        (abs(x), lambda x, y: True, lambda x, y: x != 0),
        (smaller(x, y), lambda x, y: True, lambda x, y: x != y),
        (larger(x, y), lambda x, y: True, lambda x, y: x != y),
        (x**y, lambda x, y: x > 0 or (x == 0 and y > 0), lambda x, y: x > 0),
    ],
)
def test_a_term_is_continuous_and_smooth_where_it_should_be(formula, continuous, smooth):
    conditions = [regular(formula, x, smooth=each) for each in (False, True)]
    for point in product(EDGES, repeat=2):
        oracle = Oracle(dict(zip("xy", point, strict=True)))
        assert list(map(oracle, conditions)) == [continuous(*point), smooth(*point)], point


SMALL = real(clip(x))
squared = define("squared_in_a_test", [x], x**2)


@pytest.mark.parametrize(
    "formula",
    [
        *(y, f(y), SMALL, Phi(x), exp(SMALL) - abs(SMALL) * y, SMALL**2, SMALL / y, squared(SMALL)),
        *(if_else(x > 0, SMALL, y), total(i, y, i * SMALL), expect(i, normal(x, 1), Phi(i + x))),
    ],
)
def test_a_bounded_term_is_seen_to_be(formula):
    assert is_bounded(formula, (x,))


def test_the_variable_of_a_mean_is_not_taken_for_a_free_one():
    assert is_bounded(expect(i, D, x * Phi(y)), (y,))


@pytest.mark.parametrize(
    "formula",
    [
        *(x, f(x), f(SMALL), x**2, SMALL**-1, SMALL**y, as_term(2) ** x, 1 / SMALL, x / 2, log(SMALL)),
        *(if_else(y > 0, x, 1), if_else(y > 0, 1, x), total(i, x, 1), total(i, 2, x), squared(x)),
        *(expect(i, normal(x, 1), i), expect(i, D, x), SMALL + x),
    ],
)
def test_an_unbounded_term_is_not_called_bounded(formula):
    assert not is_bounded(formula, (x,))

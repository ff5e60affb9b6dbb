"""What the rule that encloses an integral must show, and what it must refuse."""

from fractions import Fraction

import pytest
from flint import ctx

from ada_verify.kernel.quadrature import area, enclosed_integral
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import (
    between,
    exp,
    floor,
    fn,
    has_integral,
    if_else,
    integral,
    larger,
    log,
    reals,
    smaller,
    sqrt,
)
from ada_verify.kernel.terms import as_term

x, y = reals("x y")
HUGE = as_term(10**9)


def holds(body, cuts, low, high):
    try:
        enclosed_integral(fn(x, body), cuts, as_term(low), as_term(high))
    except KernelError:
        return False
    return True


def test_what_it_concludes():
    body = if_else((as_term(0) < x) & (x < 2), exp(x), 0)
    theorem = enclosed_integral(fn(x, exp(x)), [0, Fraction(1, 2), 2], as_term(6), as_term(7))
    assert theorem.conclusion == has_integral(x, body) & between(as_term(6), integral(x, body), as_term(7))


@pytest.mark.parametrize(
    ("body", "exact"),
    [
        (x**8, Fraction(2, 9)),
        (x**10, Fraction(2, 11)),
        (abs(x - Fraction(1, 3)), Fraction(10, 9)),
        (sqrt(x**2), 1),
        ((x**2) ** Fraction(3, 2), Fraction(1, 2)),
        (larger(x, Fraction(1, 7)), Fraction(32, 49)),
        (smaller(x, Fraction(1, 7)), Fraction(-18, 49)),
        (floor(3 * x), -1),
        (1 / (x - 2) ** 2, Fraction(2, 3)),
    ],
)
@pytest.mark.parametrize("pieces", [1, 3, 64])
def test_the_bounds_hold_the_exact_value(body, exact, pieces):
    cuts, tiny = [Fraction(2 * j, pieces) - 1 for j in range(pieces + 1)], Fraction(1, 10**40)
    assert not holds(body, cuts, exact + tiny, HUGE)
    assert not holds(body, cuts, -HUGE, exact - tiny)
    assert pieces < 64 or holds(body, cuts, exact - Fraction(1, 4), exact + Fraction(1, 4))


def test_a_narrow_peak_between_the_cuts_is_not_missed():
    assert not holds(exp(-(((x - Fraction(1, 7)) * 10**6) ** 2)), [0, 1], 0, Fraction(1, 10**7))


@pytest.mark.parametrize("body", [1 / x, x / x, 0 * log(x**2), sqrt(x), x**x, x * y, 0 * x**-2, x + log(0)])
def test_an_integrand_that_may_be_undefined_is_refused(body):
    assert not holds(body, [-1, Fraction(1, 3), 1], -HUGE, HUGE)


@pytest.mark.parametrize("cuts", [[], [0], [1, 0], [0, 2, 1], [0, 0], [0, y], [0, 0.5]])
def test_the_cuts_are_increasing_exact_numbers(cuts):
    assert not holds(x, cuts, -HUGE, HUGE)


def test_a_lower_limit_on_the_length_of_series_cannot_drop_the_remainder():
    usual, ctx.cap = ctx.cap, 3
    try:
        assert area(11 * x**10 + 0, x, Fraction(-1), Fraction(1)).contains(2)
    finally:
        ctx.cap = usual

"""Formulas as functions of exact numbers, and of floats."""

from fractions import Fraction

import pytest
from flint import fmpq

from ada_verify import bounds
from ada_verify.bounds.compiled import compiled
from ada_verify.bounds.formula import Formula
from ada_verify.kernel.syntax import equal, exp, floor, if_else, indicator, log, reals
from ada_verify.planning.numerics import in_doubles

x, y = reals("x y")


def test_integers_past_the_reach_of_a_float_stay_exact():
    half = compiled(Formula([x], floor(x / 2) + Fraction(1, 3)))
    assert half(x=2**54 + 3) == 2**53 + 1 + fmpq(1, 3)


def test_only_the_branch_that_is_taken_is_computed():
    reciprocal = compiled(Formula([x], if_else(equal(x, 0), 7, 1 / x)))
    assert [reciprocal(x=0), reciprocal(x=0.5)] == [7, 2]


def test_the_domain_is_checked_at_its_very_edge():
    difference = compiled(Formula([x, y], x - y, [x >= 0, y < 1]))
    assert difference(x=0, y=0.5) == fmpq(-1, 2)
    for outside in ({"x": -5e-324, "y": 0}, {"x": 0, "y": 1}):
        with pytest.raises(ArithmeticError, match="needs"):
            difference(**outside)


@pytest.mark.parametrize("compare", [equal, lambda a, b: a <= b, lambda a, b: a < b])
@pytest.mark.parametrize("sides", [(x, exp(log(x))), (exp(log(x)), x)])
def test_a_ball_is_never_compared(compare, sides):
    with pytest.raises(TypeError):
        compiled(Formula([x], indicator(compare(*sides))))(x=3)


def test_the_planners_floats_follow_the_same_expression():
    point = {"mu": 0.7, "epsilon": 0.3}
    assert in_doubles(bounds.gaussian_profile)(**point) == pytest.approx(bounds.gaussian_profile(**point))

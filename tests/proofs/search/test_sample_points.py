"""Points that meet conditions, and the signs that are read from them."""

import pytest

from ada_verify.proofs.search.numeric import evaluator
from ada_verify.proofs.search.sample_points import Sign


@pytest.mark.parametrize(
    "given",
    [
        "0 < x < 1e-9",
        "x + y = 1, 0 < x < y",
        "x^2 <= y < log(3)",
        "x = exp(y)",
        "z = 2*x, x = y^2/(y + log(w)), y > 0, w > 1",
    ],
)
def test_every_point_meets_the_conditions(goal, given):
    each = goal("x = x", given)
    assert len(each.samples.points) > 100
    assert all(evaluator(condition)(point) for condition in each.given for point in each.samples.points)


def test_contradictory_conditions_have_no_point(goal):
    assert not goal("x = x", "x > 1, x^2 < 1").samples.points


@pytest.mark.parametrize(
    ("written", "sign"),
    [
        ("x", Sign(1, False)),
        ("-exp(x)", Sign(-1, True)),
        ("x - 1", Sign(0, False)),
        ("x - x", Sign(1, False)),
    ],
)
def test_the_sign_of_a_term(goal, term, written, sign):
    assert goal("x = x", "x >= 0").samples.sign(term(written)) == sign


def test_an_end_of_the_range_is_sampled_and_overflow_is_no_pole(goal, term):
    points = goal("x = x", "x >= 0").samples
    assert not points.defines(term("1/x"))
    assert points.defines(term("exp(exp(x))/(x + 1)"))

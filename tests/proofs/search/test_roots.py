"""Guesses at where a term is 0."""

import pytest

from ada_verify.kernel.terms import substitute
from ada_verify.proofs.search.roots import roots


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("a*x - 3", 1),
        ("x^2 - 3*x - a", 2),
        ("exp(2*x) - a", 1),
        ("log(x + 1) - log(x) - a", 1),
        ("abs(x - 1) - a", 2),
        ("sqrt(x + a) - 2", 1),
        ("x*exp(x) - a", 0),
    ],
)
def test_each_guess_is_a_root(goal, term, written, count):
    points, x = goal("a = a", "1 < a < 2").samples, term("x")
    found = roots(term(written), x)
    assert [points.vanishes(substitute(term(written), {x: root})) for root in found] == [True] * count

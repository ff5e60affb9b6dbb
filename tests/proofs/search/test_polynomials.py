"""Terms as rational functions of their atoms."""

from fractions import Fraction

import pytest

from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.polynomials import (
    canonical,
    coefficients,
    combinations,
    constant,
    factors,
    product,
)


def test_equal_rational_functions_have_one_form(term):
    assert canonical(term("(x^2 - log(y)^2)/(x + log(y))")) == canonical(term("-log(y) + x"))
    assert constant(term("(x + 1)^2 - x*(x + 2)")) == 1
    assert constant(term("log(2*x) - log(x)")) is None


def test_the_factors_multiply_to_the_term(term):
    whole = term("(6*x^3 - 6*x)/(4*y^2)")
    weight, powers = factors(whole)
    assert (weight, sorted(power for _, power in powers)) == (Fraction(3, 2), [-2, 1, 1, 1])
    assert canonical(product(powers, weight)) == canonical(whole)


def test_an_atom_in_a_divisor_has_no_coefficients(term):
    assert coefficients(term("3*exp(x)^2 + y"), term("exp(x)")) == {0: term("y"), 2: term("3")}
    assert coefficients(term("y/(1 + x)"), term("x")) == {}


def test_a_dependent_term_is_a_combination_of_earlier_ones(term):
    x, y, mixed = map(term, ["x", "1/y", "x/2 - 3/y"])
    assert combinations([x, y, mixed]) == [{x: 1}, {y: 1}, {x: Fraction(1, 2), y: -3}]


def test_a_huge_expansion_is_given_up(term):
    with pytest.raises(ProofError, match="too large"):
        canonical(term("(a + b + c + d)^40"))

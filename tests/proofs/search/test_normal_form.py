"""Identities that the normal form sees, and those that it must not."""

import pytest

from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.terms import ZERO, slack


@pytest.mark.parametrize(
    ("identity", "where_it_holds", "where_it_does_not"),
    [
        ("log(x^2*y) = 2*log(x) + log(y)", "x > 0, y > 0", "y > 0"),
        ("sqrt(x^2) = x", "x >= 0", "x <= 0"),
        ("sqrt(12*x^3) = 2*x*sqrt(3)*sqrt(x)", "x > 0", None),
        ("exp(x + 2*log(y)) = y^2*exp(x/2)^2", "y > 0", None),
        ("x^y*x = exp((y + 1)*log(x))", "x > 0", "x < 0"),
        ("erf(x) = 1 - 2*Phi(-sqrt(2)*x)", "x > 0", None),
    ],
)
def test_the_sides_of_an_identity_have_one_normal_form(goal, identity, where_it_holds, where_it_does_not):
    for given in filter(None, (where_it_holds, where_it_does_not)):
        each = goal(identity, given)
        assert (normal_form(slack(each.claim), each.samples).right == ZERO) == (given == where_it_holds)

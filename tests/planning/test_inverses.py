"""Solving for n or k gives the exact point at which the forward plan crosses alpha."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ada_verify import InputError, plan
from ada_verify.planning.api import recommended
from ada_verify.planning.numerics import last_true
from ada_verify.planning.question import Question


def error(n, k, beta, sigma):
    return recommended(Question(n, k, beta, sigma)).alpha


@pytest.mark.parametrize(
    ("k", "alpha", "beta", "sigma"),
    [
        (1000, 0.02, 0.05, None),
        (1, 0.01, 0.05, None),
        (6, 0.123456789, 0.05, None),
        (10**9, 0.002, 1e-12, None),
        (50, 1e-5, 0.5, None),
        (1000, 0.999, 1e-9, None),
        (1000, 0.1, 0.05, 0.02),
    ],
)
@pytest.mark.slow
def test_one_row_fewer_does_not_suffice(k, alpha, beta, sigma):
    result = plan(k=k, alpha=alpha, beta=beta, sigma=sigma)
    assert result == plan(result.n, k, beta=beta, sigma=sigma)
    assert result.alpha <= alpha < error(result.n - 1, k, beta, sigma)


@pytest.mark.parametrize(
    ("n", "alpha", "beta", "sigma"),
    [
        (10**6, 0.02, 0.05, None),
        (10**6, 0.003, 0.05, None),
        (100, 0.14, 0.05, None),
        (10**12, 0.0004, 1e-12, None),
        (300, 0.99, 0.3, None),
        (10**6, 0.1, 0.05, 0.02),
    ],
)
@pytest.mark.slow
def test_one_query_more_is_too_many(n, alpha, beta, sigma):
    result = plan(n=n, alpha=alpha, beta=beta, sigma=sigma)
    assert result == plan(n, result.k, beta=beta, sigma=sigma)
    assert result.alpha <= alpha < error(n, result.k + 1, beta, sigma)


@pytest.mark.parametrize(("n", "k"), [(5000, 100), (10**6, 1000), (10**6, 4), (10**12, 10**9)])
@pytest.mark.slow
def test_a_plans_own_alpha_leads_back_to_it(n, k):
    alpha = plan(n, k).alpha
    assert n * (1 - 1e-4) <= plan(k=k, alpha=alpha).n <= n
    assert k <= plan(n=n, alpha=alpha).k <= k * (1 + 1e-4)


def test_solutions_stop_at_the_ends_of_the_range():
    assert plan(n=1e12, alpha=0.1).k == 10**9
    assert plan(k=1, alpha=0.9, beta=0.5).n == 1


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"n": 100, "alpha": 0.01}, "even one query gives 0.1358"),
        ({"k": 1e9, "alpha": 1e-5}, "limit of 1,000,000,000,000 rows"),
        ({"k": 1000, "alpha": 0.05, "sigma": 0.02}, "leave sigma out"),
        ({"k": 1, "alpha": 5e-324}, "out of reach"),
    ],
)
def test_an_impossible_request_says_what_is_possible(request_, message):
    with pytest.raises(InputError, match=message):
        plan(**request_)


@settings(database=None, deadline=None)
@given(st.integers(0, 99), st.integers(-50, 150))
def test_the_boundary_is_found_from_any_guess_in_either_direction(edge, guess):
    assert last_true(lambda size: size <= edge, 0, 100, guess) == edge
    assert last_true(lambda size: size > edge, 100, 0, guess) == edge + 1

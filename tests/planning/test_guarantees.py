"""The recommended number: how good it is, and that it is what its claim says."""

import math
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import pytest
from dp_accounting.pld.privacy_loss_distribution import from_gaussian_mechanism
from dp_accounting.pld.privacy_loss_mechanism import GaussianPrivacyLoss
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from ada_verify import InputError, bounds, plan
from ada_verify.gate.claims import all_claims
from ada_verify.planning import certified
from ada_verify.planning.api import recommended
from ada_verify.planning.numerics import rounded_up, safely_above
from ada_verify.planning.question import Question
from ada_verify.planning.tuning import CentredBranch

# Computed apart from the planner, in floating point, at beta = 0.05 and each method's best sigma.
POINTS = [(5e3, 100), (1e4, 1e3), (1e5, 1e3), (1e6, 1e3), (1e6, 1e4), (1e6, 1e5), (1e7, 1e6)]
REFERENCE = {
    "theorem-1": [2.62, 3.65, 1.15, 0.365, 0.697, 1.31, 0.771],
    "lemmas-6-and-7": [1.11, 1.46, 0.480, 0.157, 0.288, 0.521, 0.308],
    "sample-splitting": [0.288, 0.728, 0.230, 0.0728, 0.254, 0.872, 0.936],
    "transfer-theorem": [0.327, 0.430, 0.135, 0.0430, 0.0785, 0.143, 0.0827],
    "rogers-2020": [0.349, 0.447, 0.141, 0.0447, 0.0820, 0.151, 0.0875],
    "tail-bound": [0.187, 0.251, 0.0795, 0.0251, 0.0472, 0.0877, 0.0513],
    "centred-bound": [0.08448, 0.1097, 0.03469, 0.01097, 0.02043, 0.03805, 0.02233],
}
ATTACK = [0.062, 0.088, 0.028, 0.0089, 0.0171, 0.0325, 0.0192]


def magnitudes(least, most):
    return st.floats(least, most).map(lambda power: 10.0**power)


rows, queries = magnitudes(0, 12).map(round), magnitudes(0, 9).map(round)
betas = st.one_of(magnitudes(-12, -1), st.floats(0.01, 1, exclude_max=True)).map(lambda b: max(b, 1e-12))
sigmas = st.none() | magnitudes(-11, 2)
questions = st.builds(Question, rows, queries, betas, sigmas)


def examples(count):
    return settings(max_examples=count, deadline=None, database=None)


@pytest.mark.parametrize("column", range(len(POINTS)))
def test_every_method_matches_the_reference_values(column):
    n, k = POINTS[column]
    result = plan(n, k)
    expected = {method: values[column] for method, values in REFERENCE.items()}
    expected["nonadaptive-bound"] = math.sqrt(math.log(2 * k / 0.05) / (2 * n))
    assert {row.method: row.alpha for row in result.methods} == pytest.approx(expected, rel=0.005)
    assert result.method == "centred-bound"
    assert ATTACK[column] < result.alpha <= 1.01 * expected["centred-bound"]
    assert result.attack.alpha == pytest.approx(ATTACK[column], rel=0.03)


def test_splitting_wins_for_one_or_two_queries():
    few, more = plan(1e6, 2), plan(1e6, 3)
    assert (few.method, few.sigma) == ("sample-splitting", None)
    assert few.alpha == pytest.approx(math.sqrt(math.log(4 / 0.05) / (2 * 500_000)), rel=1e-5)
    assert more.method == "centred-bound"


@pytest.mark.parametrize(("n", "rows", "beta"), [(1, 1, 0.5), (1001, 500, 0.05), (10**6, 500_000, 1e-6)])
def test_the_locked_half_is_hoeffdings_bound_for_one_query_at_the_plans_beta(n, rows, beta):
    half = plan(n, 3, beta=beta).locked_half
    assert half.rows == rows
    assert 1 <= half.alpha / math.sqrt(math.log(2 / beta) / (2 * rows)) <= 1 + 1e-5


@pytest.mark.parametrize(("n", "k", "alpha"), [(10**6, 1000, 0.01097), (5000, 100, 0.05), (1, 1, 0.05)])
def test_the_limit_is_the_lower_bound_at_the_alpha_that_is_shown(n, k, alpha):
    limit, exact = plan(n, k).limit, Fraction(repr(alpha))
    assert limit.alpha == alpha
    assert 0 <= limit.k - (23 * n * exact) ** 2 <= 1
    assert plan(n, k, beta=0.07).limit is None


def test_threads_get_the_plans_that_one_thread_gets_and_leave_arbs_precision_alone():
    sizes = [10**12, 10**9, 10**6, 10**3] * 2
    alone, precision, interval = {n: plan(n, 10) for n in set(sizes)}, ctx.prec, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda n: plan(n, 10), sizes)) == [alone[n] for n in sizes]
    finally:
        sys.setswitchinterval(interval)
    assert ctx.prec == precision


def test_a_given_sigma_is_kept_even_where_splitting_is_better():
    result = plan(1e6, 2, sigma=0.01)
    assert (result.method, result.sigma) == ("centred-bound", 0.01)
    assert result.methods[0].method == "sample-splitting"


def test_no_method_promises_less_than_the_noise_alone():
    # Halving Rogers et al.'s noise term would give 0.0547 here.
    noisy = [row for row in plan(1e6, 1000, sigma=0.02).methods if row.sigma]
    assert len(noisy) == 6
    assert min(row.alpha for row in noisy) > 0.0810


def by_quadrature(method, exact):
    """The claim's bound from the integrals or the inequality that define it, with no Arb."""
    v = {name: mpmath.mpf(value.numerator) / value.denominator for name, value in exact.items()}
    n, k, sigma, beta, z = (v[name] for name in ("n", "k", "sigma", "beta", "z"))
    mu = mpmath.sqrt(k) / (n * sigma)

    def beyond(start, function):
        steps = [start + step for step in (0, 1, 4, 12, 30)]
        return mpmath.quad(lambda x: function(x) * mpmath.npdf(x), steps)

    if method == "tail-bound":
        noise = sigma * (z + 2 * k * beyond(z, lambda x: x - z) / beta)
        level = mpmath.exp(v["epsilon"])
        delta = beyond(v["epsilon"] / mu + mu / 2, lambda x: mpmath.exp(mu * x - mu**2 / 2) - level)
        return noise + (level - 1 + 2 * delta / beta) / (level + 1)

    # The centred bound is the error at which the union bound over the rounds comes to beta.
    theta, rounds = z / sigma, min(k, 1 + 8 * n * sigma**2 * mpmath.sqrt(k) / z)
    last_round = 2 * mpmath.npdf(z) / z * mpmath.exp(z**2 + theta * mu / 4 + theta**2 / (8 * n))
    return mpmath.log(rounds * last_round / beta) / theta


@pytest.mark.parametrize("method", [certified.centred, certified.tail], ids=lambda method: method.claim)
@pytest.mark.parametrize(
    "question",
    [
        Question(10**6, 1000, 0.05),
        Question(10**12, 1, 1e-12),
        Question(10**12, 10**9, 1e-12),
        Question(500, 20, 0.9),
        Question(10**12, 1, 0.05, sigma=1000.0),
        Question(10**4, 100, 0.05, sigma=1e-3),
    ],
    ids=repr,
)
def test_the_certified_number_is_just_above_an_independent_evaluation(method, question):
    guarantee = method(question)
    exact = guarantee.certificate
    assert (exact["n"], exact["k"], exact["beta"]) == (question.n, question.k, question.beta)
    assert exact["sigma"] == guarantee.sigma
    with mpmath.workdps(45):
        assert guarantee.alpha * (1 - 1e-5) <= by_quadrature(guarantee.method, exact) <= guarantee.alpha


def test_parameters_outside_the_claim_are_refused_and_not_certified(monkeypatch):
    monkeypatch.setattr(CentredBranch, "best_z", lambda self, sigma: -1.0)
    with pytest.raises(InputError, match="needs"):
        certified.centred(Question(10**6, 1000, 0.05, sigma=0.002))


@examples(60)
@given(questions)
def test_the_recommendation_is_certified_best_and_above_the_attack(question):
    result = plan(question.n, question.k, beta=question.beta, sigma=question.sigma)
    eligible = [row for row in result.methods if row.adaptive and (row.sigma or not question.sigma)]
    assert (eligible[0].method, eligible[0].alpha) == (result.method, result.alpha)
    assert eligible[0].certified
    assert result.attack.alpha < result.alpha
    assert result.vacuous == (result.alpha >= 0.5)
    assert not (result.limit and result.alpha <= result.limit.alpha and result.k >= result.limit.k)


@pytest.mark.parametrize("beta", [1e-12, 0.05, 1 - 1e-15])
@pytest.mark.parametrize("k", [1, 10**9])
@pytest.mark.parametrize("n", [1, 10**12])
def test_the_corners_of_the_range(n, k, beta):
    result = plan(n, k, beta=beta)
    assert result.attack.alpha < result.alpha <= 1.00001
    assert result.vacuous == (n == 1)


@examples(25)
@given(rows, queries, betas, magnitudes(-2, 2) | st.floats(0.97, 1.03))
def test_no_other_sigma_does_better(n, k, beta, factor):
    best = recommended(Question(n, k, beta))
    sigma = rounded_up(factor * (best.sigma or n**-0.5), 3)
    assert best.alpha <= recommended(Question(n, k, beta, sigma)).alpha + 1e-5 * (best.alpha >= 1)


@examples(25)
@given(questions, magnitudes(-1, 1) | st.floats(0.97, 1.03))
def test_no_other_z_does_better(question, factor):
    best = certified.centred.best(question)
    other = best.arguments | {"z": factor * best.arguments["z"]}
    assert best.upper <= certified.enclose(bounds.centred_bound, **other).upper * (1 + 1e-12)


@examples(50)
@given(questions, st.sampled_from([1, 1.0001, 1.01, 1.5, 30]))
@pytest.mark.slow
def test_error_is_monotone_in_rows_queries_and_beta(question, factor):
    n, k, beta, sigma = question.n, question.k, question.beta, question.sigma
    alpha = recommended(question).alpha
    assert recommended(Question(min(int(n * factor) + 1, 10**12), k, beta, sigma)).alpha <= alpha
    assert recommended(Question(n, min(int(k * factor) + 1, 10**9), beta, sigma)).alpha >= alpha
    assert recommended(Question(n, k, max(beta / factor, 1e-12), sigma)).alpha >= alpha


@examples(100)
@given(st.fractions(Fraction(1, 10**9), 10**4), st.integers(1, 6))
def test_rounding_is_to_the_safe_side_in_binary_and_in_decimal(value, digits):
    rounded = safely_above(value, digits)
    assert value <= min(Fraction(rounded), Fraction(repr(rounded)))
    assert rounded <= value * (1 + 2 * 10 ** (1 - digits))


def test_a_decimal_whose_float_falls_short_is_not_used():
    assert safely_above(Fraction(3, 10), 2) == 0.31


@pytest.mark.parametrize(("n", "k", "sigma"), [(1e6, 1000, 0.002), (5e3, 100, 0.0157), (100, 1e4, 0.25)])
@pytest.mark.parametrize("multiple", [0, 0.5, 1, 2, 4, 6])
def test_the_privacy_curve_agrees_with_dp_accounting(n, k, sigma, multiple):
    mu = bounds.transcript_mu(n=n, k=k, sigma=sigma)
    theirs = GaussianPrivacyLoss(standard_deviation=sigma, sensitivity=math.sqrt(k) / n)
    delta = theirs.get_delta_for_epsilon(multiple * mu)
    assert bounds.gaussian_profile(mu=mu, epsilon=multiple * mu) == pytest.approx(delta, rel=1e-6, abs=0)


@pytest.mark.parametrize("epsilon", [0, 0.05, 0.2, 0.5])
def test_the_privacy_curve_agrees_with_dp_accounting_composing_one_query_at_a_time(epsilon):
    n, k, sigma = 1000, 16, 0.02
    one = from_gaussian_mechanism(sigma, sensitivity=1 / n, value_discretization_interval=2e-5)
    ours = bounds.gaussian_profile(mu=bounds.transcript_mu(n=n, k=k, sigma=sigma), epsilon=epsilon)
    assert ours == pytest.approx(one.self_compose(k).get_delta_for_epsilon(epsilon), abs=1e-6)


def test_every_claim_that_a_plan_names_is_in_the_ledger():
    named = {claim for row in plan(1e6, 1000).methods for claim in row.claims}
    assert {"centred-bound", "tail-bound", "sample-splitting"} <= named <= set(all_claims())

"""Each formula against the same one in floats, inside its domain and across the domain's edges."""

import inspect
from fractions import Fraction
from math import erfc, exp, floor, inf, log, nan, pi, sqrt

import pytest
from flint import arb

from ada_verify import InputError, bounds
from ada_verify.bounds.formula import Formula, exact_ends
from ada_verify.kernel import syntax
from ada_verify.kernel.precision import working_precision


def cdf(z):
    return erfc(-z / sqrt(2)) / 2


def density(z):
    return exp(-z * z / 2) / sqrt(2 * pi)


def where(in_domain, value):
    return value if in_domain else None


def game(n, k, sigma):
    return n > 0 and k >= 0 and sigma > 0


def risk(k, beta):
    return k >= 1 and 0 < beta <= 1


def lemma_7(epsilon, delta):
    return 0 < delta < epsilon / 4 and epsilon < 1 / 3


def profile(mu, epsilon):
    return where(mu > 0, cdf(mu / 2 - epsilon / mu) - exp(epsilon) * cdf(-mu / 2 - epsilon / mu))


def noise_tail(k, beta, z):
    return where(risk(k, beta) and z >= 0, z + 2 * k * (density(z) - z * cdf(-z)) / beta)


def tail_gap(mu, beta, epsilon):
    delta = profile(mu, epsilon)
    return where(risk(1, beta), (exp(epsilon) - 1 + 2 * delta / beta) / (exp(epsilon) + 1))


def centred_bound(n, k, sigma, beta, z):
    rounds = min(k, 1 + 8 * n * sigma**2 * sqrt(k) / z)
    log_odds = log(2 * rounds / (z * beta * sqrt(2 * pi))) - z**2 / 2
    value = (sqrt(k) / 4 + z / 8) / (n * sigma) + sigma * (z + log_odds / z)
    return where(game(n, k, sigma) and risk(k, beta) and z > 0, value)


def tracing_success(n, k, alpha, tau, N):
    gain = (6 - 6 * n / N - 21 * alpha - k * (alpha / tau) ** 2 - 2 * k / N / tau) / 36
    cost = 1 + k / tau**2 / 6
    return where(min(n, k, alpha, gain) >= 0 and tau > 0 and N >= 1, (n * tau + n + cost) / (k * gain + cost))


def weights_scale(n, epsilon, delta, C):
    each = max(epsilon / C, sqrt(2 * (sqrt(epsilon - log(delta)) - sqrt(-log(delta))) ** 2 / C))
    return where(n > 0 and epsilon > 0 and delta < 1 and C >= 1, 5 / n / each)


def weights_samples(N, k, alpha, beta):
    logs = sqrt(log(N) * log(40 / alpha / beta)) * log(80 * k / alpha / beta)
    return where(N >= 2 and risk(k, beta) and 0 < alpha <= 1, 1440 * logs / alpha**3)


IN_FLOATS = {
    "weights_scale": weights_scale,
    "weights_samples": weights_samples,
    "tracing_success": tracing_success,
    "tracing_threshold": lambda k, alpha: where(alpha > 0, alpha * sqrt(k)),
    "transcript_kl": lambda n, k, sigma: where(game(n, k, sigma), k / (n * sigma) ** 2 / 2),
    "transcript_mu": lambda n, k, sigma: where(game(n, k, sigma), sqrt(k) / n / sigma),
    "transcript_epsilon": lambda n, k, sigma, delta: where(
        game(n, k, sigma) and delta < 1, (rho := k / (n * sigma) ** 2 / 2) + 2 * sqrt(-rho * log(delta))
    ),
    "generalisation": lambda n, k, sigma: where(game(n, k, sigma), sqrt(k) / n / sigma / 2),
    "centred_generalisation": lambda n, k, sigma: where(
        game(n, k, sigma) and k >= 1, sqrt(k) / n / sigma / 4
    ),
    "gaussian_max": lambda k, sigma: where(k >= 1 and sigma > 0, sigma * sqrt(2 * log(2 * k))),
    "gaussian_max_simple": lambda k, sigma: where(k >= 2 and sigma > 0, 2 * sigma * sqrt(log(k))),
    "error_at_sigma": lambda n, k, sigma: where(
        game(n, k, sigma) and k > 1, 2 * sigma * sqrt(log(k)) + sqrt(k) / n / sigma / 2
    ),
    "optimal_sigma": lambda n, k: where(k > 1, sqrt(sqrt(k / log(k)) / n) / 2),
    "expected_error": lambda n, k: where(k > 1, 2 * sqrt(sqrt(k * log(k)) / n)),
    "theorem_1_samples": lambda k, alpha: where(k >= 2 and alpha > 0, 40_000 * sqrt(k * log(k)) / alpha**2),
    "theorem_5_samples": lambda k, alpha, beta: where(
        risk(k, beta) and alpha <= 1, 41 * sqrt(k) * log(16 * k / alpha / beta) / alpha**2
    ),
    "theorem_5_sigma": lambda k, alpha, beta: where(
        risk(k, beta) and alpha <= 1, alpha / sqrt(32 * log(16 * k / alpha / beta))
    ),
    "rate_at_sigma": lambda n, k, sigma: where(game(n, k, sigma), sqrt(k) / n / sigma + sigma),
    "rate_sigma": lambda n, k: where(k > 0, sqrt(sqrt(k) / n)),
    "rate_minimum": lambda n, k: where(k > 0, 2 * sqrt(sqrt(k) / n)),
    "gaussian_kl": lambda a, s, b, t: log(t / s) + ((s / t) ** 2 + ((a - b) / t) ** 2 - 1) / 2,
    "pinsker": lambda kl: sqrt(kl / 2),
    "stable_generalisation": lambda kl: sqrt(kl / 2),
    "concentrated_epsilon": lambda rho, delta: where(
        rho >= 0 and delta < 1, rho + sqrt(-4 * rho * log(delta))
    ),
    "private_generalisation": lambda epsilon, delta: where(
        epsilon >= 0 and delta >= 0, 1 - 2 * (1 - delta) / (1 + exp(epsilon))
    ),
    "gaussian_profile": profile,
    "markov": lambda mean, level: where(level > 0, mean / level),
    "hoeffding_mgf": lambda rate: exp(rate * rate / 8),
    "hoeffding_tail": lambda n, alpha: where(n > 0 and alpha >= 0, 2 / exp(2 * n * alpha * alpha)),
    "nonadaptive_samples": lambda k, alpha, beta: where(
        risk(k, beta) and alpha > 0, log(2 * k / beta) / 2 / alpha**2
    ),
    "nonadaptive_error": lambda n, k, beta: where(risk(k, beta), sqrt(log(2 * k / beta) / 2 / n)),
    "splitting_error": lambda n, k, beta: where(risk(k, beta), sqrt(log(2 * k / beta) / 2 / floor(n / k))),
    "reconstruction_value": lambda n, k: where(n > 0 and k > 0, n / k),
    "wacky_boost_accuracy": lambda ratio: cdf(density(2) * sqrt(ratio / cdf(-2))),
    "noise_tail": noise_tail,
    "tail_gap": tail_gap,
    "tail_bound": lambda n, k, sigma, beta, z, epsilon: (
        sigma * noise_tail(k, beta, z) + tail_gap(sqrt(k) / n / sigma, beta, epsilon)
    ),
    "centred_bound": centred_bound,
    "gap_moment": lambda n, k, sigma, theta: where(
        game(n, k, sigma) and k >= 1 and theta > 0, exp(theta * (sqrt(k) / sigma / 4 + theta / 8) / n)
    ),
    "likely_gap": lambda n, k, sigma, beta: where(
        game(n, k, sigma) and risk(k, beta), sqrt(k) / n / sigma / 4 + sqrt(-log(beta) / 2 / n)
    ),
    "lemma_7_error": lambda epsilon: where(epsilon > 0, 10 * epsilon),
    "lemma_7_probability": lambda epsilon, delta: where(lemma_7(epsilon, delta), delta / epsilon),
    "lemma_7_samples": lambda epsilon, delta: where(
        lemma_7(epsilon, delta), log(4 * epsilon / delta) / epsilon**2
    ),
    "transfer_error": lambda alpha, epsilon, c, d: where(
        epsilon >= 0 and c > 0 and d > 0, alpha + exp(epsilon) - 1 + c + 2 * d
    ),
    "transfer_probability": lambda beta, delta, c, d: where(c > 0 and d > 0, beta / c + delta / d),
    "wacky_boost_error": lambda n, d, p: where(n > 0 and d >= 0 and p >= 0, exp(-2 * d * p / n)),
    "wacky_boost_failure": lambda n, d, p: where(n > 0 and d >= 0 and p >= 0, 2**n * exp(-d * p * p / 100)),
    "wacky_boost_enough": lambda n, delta: where(n > 0, 7.2e8 * max(n, -log(delta))),
    "wacky_boost_features": lambda n, p, delta: where(n > 0 and p > 0, n * log(100 / delta) / (2 * p)),
    "pure_transfer_error": lambda n, alpha, epsilon, eta: where(
        epsilon >= 0 and eta <= 1, alpha + exp(epsilon) - 1 + sqrt(-2 * log(eta) / n)
    ),
}
USUAL = {"n": 37, "k": 11, "sigma": 0.7, "epsilon": 0.28125, "delta": 0.03}
USUAL |= {"C": 40, "tau": 1.7, "N": 900, "alpha": 0.17, "beta": 0.13, "a": -0.6, "s": 1.3, "c": 0.21}
EDGES = [-0.5, 0, 0.0625, 0.0703125, 0.375, 0.5, 1, 1.5, 2, 2.5]


@pytest.mark.parametrize("name", IN_FLOATS)
def test_a_formula_has_its_value_inside_its_domain_and_none_outside(name):
    formula, in_floats = getattr(bounds, name), IN_FLOATS[name]
    usual = {parameter: USUAL.get(parameter, 0.45) for parameter in inspect.signature(in_floats).parameters}
    assert formula(**usual) == pytest.approx(in_floats(**usual), rel=1e-9)
    for point in (usual | {parameter: edge} for parameter in usual for edge in EDGES):
        try:
            expected = in_floats(**point)
        except (ArithmeticError, TypeError, ValueError):  # A TypeError comes from a part that has no value.
            expected = None
        if expected is None:
            with pytest.raises(InputError):
                formula(**point)
        else:
            assert formula(**point) == pytest.approx(expected, rel=1e-9), point


def test_the_corrections_of_multiplicative_weights_and_its_chance_of_straying():
    assert bounds.weights_corrections(N=256, a=0.05) == 4437
    assert bounds.weights_sample_failure(k=3, a=0.5, b=0.0125) == pytest.approx(10 * exp(-5))


def test_the_lower_bounds_sizes():
    assert bounds.too_many_queries(n=1000, alpha=Fraction(1, 20)) == 1150**2
    assert bounds.tracing_points(k=2, alpha=0.03) == 943
    with pytest.raises(InputError, match="needs"):
        bounds.too_many_queries(n=1000, alpha=0.051)


def test_digits_survive_cancellation():
    assert bounds.gaussian_profile(mu=1e-40, epsilon=0) == pytest.approx(1e-40 * density(0), rel=1e-14, abs=0)


def test_parts_too_large_for_a_float_may_still_cancel():
    (x,) = syntax.reals("x")
    one = Formula([x], syntax.exp(x) + 1 - syntax.exp(x))
    assert one(x=900) == 1
    with pytest.raises(InputError, match="too large"):
        one(x=9000)
    assert Formula([x], syntax.exp(x))(x=900) == inf


def test_a_condition_that_cannot_be_checked_is_not_taken_to_hold():
    (x,) = syntax.reals("x")
    with pytest.raises(TypeError, match="only for < and <="):
        Formula([x], x, [syntax.equal(x, 1)])(x=0)


def test_a_ball_holds_the_value_over_the_whole_of_a_ball_that_is_given():
    with working_precision(200):
        low, high = exact_ends(bounds.markov.enclose(mean=1, level=3))
        assert 0 < Fraction(1, 3) - low < 1e-55
        assert 0 < high - Fraction(1, 3) < 1e-55
        low, high = exact_ends(bounds.markov.enclose(mean=arb(2, 1), level=4))
        assert 0.24 < low <= 0.25 < 0.75 <= high < 0.76


@pytest.mark.parametrize("value", [nan, inf, arb(nan), arb(0, inf)])
def test_an_argument_that_is_not_finite_is_named(value):
    with pytest.raises(InputError, match="kl must be finite"):
        bounds.pinsker(kl=value)


def test_the_parameters_are_named_when_others_are_given():
    with pytest.raises(TypeError, match="takes mean, level"):
        bounds.markov(mean=1)


def test_a_domain_is_never_missed_by_a_hair():
    third = Fraction(1, 3)
    assert bounds.splitting_error(n=2, k=2, beta=0.05) > 0
    for formula, point in [
        (bounds.splitting_error, {"n": 4 * third - Fraction(1, 10**40), "k": 4 * third, "beta": 0.05}),
        (bounds.lemma_7_probability, {"epsilon": 0.1, "delta": Fraction(0.1) / 4}),
    ]:
        with pytest.raises(InputError, match="needs"):
            formula.enclose(**point)

"""How the error grows with k and falls with n, where constants are left out."""

import math
from functools import partial

import numpy as np
from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.analysts.accuracy.attack import Attack, attack_if_valid
from ada_verify.analysts.accuracy.populations import OnUniverse
from ada_verify.gate.finite.closed_forms import positive_minimiser
from ada_verify.gate.harness.accuracy import AccuracyCase, contests, likely_error, mean_error, named_contest
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, equal, exactly
from ada_verify.gate.harness.experiments import Mean, Quantile
from ada_verify.mechanisms import Empirical, Gaussian, MultiplicativeWeights
from ada_verify.strategies import accuracy_analysts


@exactly("gaussian-rate", examples=2, n=st.integers(10, 10**6), k=st.integers(10, 10**6))
def rate_by_search(n: int, k: int) -> list[Comparison]:
    """A numeric search for the least sqrt(k)/(n sigma) + sigma finds 2 k^(1/4)/sqrt(n), and its exponents."""

    def least(n: int, k: int) -> arb:
        rate = partial(bounds.rate_at_sigma.enclose, n=n, k=k)
        return rate(sigma=positive_minimiser(lambda sigma: rate(sigma=sigma)))

    found = least(n, k)
    return [
        equal("the least rate", found, bounds.rate_minimum.enclose(n=n, k=k)),
        equal("the exponent of k", (least(n, 2 * k) / found).log() / arb(2).log(), fmpq(1, 4)),
        equal("the exponent of 1/n", (found / least(2 * n, k)).log() / arb(2).log(), fmpq(1, 2)),
    ]


def error_without_noise(n: int, k: int) -> float:
    """The mean error that digit packing forces on exact answers, in three runs that never vary."""
    errors = named_contest("digit-packing", n, k).largest_errors(Empirical)
    return float(errors(np.random.default_rng(0), 3).mean())


@estimated(
    "gaussian-rate",
    examples=8,
    screen=4,
    runs=100,
    known=[{"contest": named_contest("digit-packing", 400, 50)}],
    contest=contests((400, 50)),
)
def noise_lowers_the_error(contest: AccuracyCase) -> Mean:
    """With noise of k^(1/4)/sqrt(n), no analyst gets 2/3 of the error that one gets on exact answers."""
    n, k = contest.n, contest.k
    mechanism = partial(Gaussian, sigma=bounds.rate_sigma(n=n, k=k))
    return mean_error(contest, mechanism, at_most=2 / 3 * error_without_noise(n, k))


def on_sixteen_points(analyst: Attack) -> Attack | None:
    """The mechanism's first model is uniform, so a population on all of X would leave it nothing to learn."""
    return attack_if_valid(OnUniverse(16), analyst.program)


@estimated(
    "multiplicative-weights",
    examples=6,
    screen=2,
    runs=30,
    analyst=accuracy_analysts(n=10_000, k=30).map(on_sixteen_points).filter(bool),
    size=st.sampled_from([64, 256]),
)
def multiplicative_weights_error(analyst: Attack, size: int) -> Quantile:
    """With n = 100 sqrt(log |X|) log(k)/alpha^3 records, the error exceeds alpha in at most 10% of runs.

    The source hides the constant, and 100 is what this mechanism needs at epsilon = 1 and delta = 0.001.
    """
    k, alpha = 30, 0.3
    n = math.ceil(100 * math.sqrt(math.log(size)) * math.log(k) / alpha**3)
    mechanism = partial(MultiplicativeWeights, epsilon=1, delta=0.001, alpha=alpha, size=size)
    return likely_error(AccuracyCase(n, k, analyst), mechanism, beta=0.1, at_most=alpha)

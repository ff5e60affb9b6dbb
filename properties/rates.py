"""How the error grows with k and falls with n, where constants are left out."""

from functools import partial

import numpy as np
from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.gate.finite.closed_forms import positive_minimiser
from ada_verify.gate.harness.accuracy import AccuracyCase, contests, mean_error, named_contest
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, equal, exactly
from ada_verify.gate.harness.experiments import Mean
from ada_verify.mechanisms import Empirical, Gaussian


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

"""Private multiplicative weights, as it is built in."""

import math
from functools import partial

import numpy as np
from flint import fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.analysts.accuracy.attack import Attack, attack_if_valid
from ada_verify.analysts.accuracy.populations import OnUniverse
from ada_verify.gate.harness.accuracy import AccuracyCase, Run, named_contest
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_most, equal, exactly
from ada_verify.gate.harness.experiments import Quantile
from ada_verify.mechanisms import MultiplicativeWeights
from ada_verify.strategies import accuracy_analysts


def on_sixteen_points(analyst: Attack) -> Attack | None:
    """The mechanism's first model is uniform, so a population on all of X would leave it nothing to learn."""
    return attack_if_valid(OnUniverse(16), analyst.program)


def analysts(k: int) -> st.SearchStrategy[Attack | None]:
    return accuracy_analysts(n=10_000, k=k).map(on_sixteen_points).filter(bool)


def largest_error(run: Run, *, on_sample: bool = False) -> float:
    """A refusal counts as an error of 1, as it does in the theorem."""
    targets = run.transcript.true_values + [run.gap(j) if on_sample else 0 for j in range(len(run.queries))]
    errors = np.nan_to_num(abs(run.transcript.reported - targets), nan=1.0)
    return min(float(errors.max(initial=0.0)), 1.0)


@exactly(
    "multiplicative-weights",
    examples=20,
    size=st.integers(2, 1_000),
    a=st.floats(0.01, 0.99),
    epsilon=st.floats(0.01, 10),
    delta=st.floats(1e-9, 0.5),
)
def weights_are_set_as_proved(size: int, a: float, epsilon: float, delta: float) -> list[Comparison]:
    """The built-in mechanism allows the corrections, and adds noise of the scale, that the theorem has."""
    mechanism = MultiplicativeWeights(np.zeros(50, int), np.random.default_rng(0), epsilon, delta, a, size)
    corrections = bounds.weights_corrections(N=size, a=a)
    scale = bounds.weights_scale(n=50, epsilon=epsilon, delta=delta, C=corrections)
    return [
        equal("the number of corrections", mechanism.corrections_left, corrections),
        at_most("the scale's relative error", abs(mechanism.scale / scale - 1), fmpq(1, 10**9)),
    ]


@estimated(
    "multiplicative-weights",
    examples=6,
    screen=2,
    runs=30,
    analyst=analysts(30),
    size=st.sampled_from([64, 32]),
)
def weights_stay_near_the_sample(analyst: Attack, size: int) -> Quantile:
    """Some answer is further than a from the sample mean with probability at most (3k + 1) exp(-a/(8b))."""
    n, k, a, epsilon, delta = 10_000, 30, 0.3, 4.0, 0.001
    corrections = bounds.weights_corrections(N=size, a=a)
    scale = bounds.weights_scale(n=n, epsilon=epsilon, delta=delta, C=corrections)
    mechanism = partial(MultiplicativeWeights, epsilon=epsilon, delta=delta, alpha=a, size=size)
    errors = AccuracyCase(n, k, analyst).draws(mechanism, partial(largest_error, on_sample=True))
    beta = bounds.weights_sample_failure(k=k, a=a, b=scale)
    return Quantile(quantity="the largest error on the sample", draw=errors, beta=beta, bound=a)


@estimated(
    "multiplicative-weights",
    examples=3,
    screen=1,
    runs=16,
    known=[{"analyst": named_contest("reconstruction", 10_000, 6).analyst}],
    analyst=analysts(6),
)
def multiplicative_weights_error(analyst: Attack) -> Quantile:
    """With the theorem's number of records, the error exceeds alpha = 0.45 in at most a fifth of the runs."""
    k, size, alpha, beta = 6, 32, 0.45, 0.2
    n = math.ceil(bounds.weights_samples(N=size, k=k, alpha=alpha, beta=beta))
    mechanism = partial(
        MultiplicativeWeights, epsilon=alpha / 4, delta=alpha * beta / 40, alpha=alpha / 2, size=size
    )
    errors = AccuracyCase(n, k, analyst).draws(mechanism, largest_error)
    return Quantile(quantity="the largest error in 80% of runs", draw=errors, beta=beta, bound=alpha)

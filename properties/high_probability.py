"""Theorems 1 and 5, and the steps that turn a small mean error into one that is small with confidence."""

import math
from functools import partial

import numpy as np
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.gate.harness.accuracy import AccuracyCase, contests, last_gap, likely_error, named_contest
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_most, exactly
from ada_verify.gate.harness.experiments import Quantile
from ada_verify.mechanisms import Gaussian
from ada_verify.planning.numerics import crossing
from ada_verify.strategies import accuracy_analysts


@exactly(
    "clipping",
    examples=15,
    contest=contests((20, 10)),
    sigma=st.sampled_from([1.0, 0.3]),
    seed=st.integers(0, 999),
)
def clipping_adds_no_error(contest: AccuracyCase, sigma: float, seed: int) -> list[Comparison]:
    """Given the same noise, a clipped answer is never further from the truth than the unclipped one."""
    run = contest.play(partial(Gaussian, sigma=sigma), np.random.default_rng(seed))
    plain, clipped = (
        Gaussian(run.sample, np.random.default_rng(seed), sigma, clip) for clip in (False, True)
    )
    return [
        at_most(
            "the clipped error", *(abs(each.answer(query) - query.true_value) for each in (clipped, plain))
        )
        for query in run.queries
    ] or [at_most("the error of no answers", 0, 0)]


@estimated(
    "theorem-1",
    examples=5,
    screen=1,
    runs=20,
    analyst=accuracy_analysts(n=10**5, k=3),
    alpha=st.sampled_from([0.45, 0.4]),
)
def theorem_1_error(analyst: Attack, alpha: float) -> Quantile:
    """With n >= sqrt(k log k)/(alpha/200)^2 records, the error exceeds alpha in at most 1% of runs."""
    n, k = math.ceil(bounds.theorem_1_samples(k=3, alpha=alpha)), 3
    mechanism = partial(Gaussian, sigma=bounds.optimal_sigma(n=n, k=k), clip=True)
    return likely_error(AccuracyCase(n, k, analyst), mechanism, beta=0.01, at_most=alpha)


@estimated(
    "theorem-5",
    examples=10,
    screen=5,
    runs=120,
    analyst=accuracy_analysts(n=5_000, k=8),
    alpha=st.sampled_from([0.45, 0.3]),
    beta=st.sampled_from([0.1, 0.02]),
)
def theorem_5_error(analyst: Attack, alpha: float, beta: float) -> Quantile:
    """With Theorem 5's number of records and its sigma, the error exceeds alpha with probability <= beta."""
    k = 8
    n = math.ceil(bounds.theorem_5_samples(k=k, alpha=alpha, beta=beta))
    mechanism = partial(Gaussian, sigma=bounds.theorem_5_sigma(k=k, alpha=alpha, beta=beta), clip=True)
    return likely_error(AccuracyCase(n, k, analyst), mechanism, beta=beta, at_most=alpha)


def private_sigma(n: int, k: int, epsilon: float, delta: float) -> float:
    return crossing(
        lambda s: bounds.transcript_epsilon(n=n, k=k, sigma=s, delta=delta) - epsilon, 0.01, 10, 1e-9
    )


@estimated(
    "lemma-7",
    examples=5,
    screen=1,
    runs=25,
    known=[{"analyst": named_contest("digit-packing", 4_500, 300).analyst}],
    analyst=accuracy_analysts(n=4_500, k=300),
)
def private_transcript_generalises(analyst: Attack) -> Quantile:
    """From an (eps, delta)-private transcript, the last query's gap exceeds Lemma 7's multiple of eps
    with probability at most delta/eps."""
    k, epsilon, delta = 300, 0.025, 0.006  # A larger eps would make the bound say nothing.
    n = math.ceil(bounds.lemma_7_samples(epsilon=epsilon, delta=delta))
    mechanism = partial(Gaussian, sigma=private_sigma(n, k, epsilon, delta))
    return Quantile(
        quantity="the 1 - delta/eps quantile of the last gap",
        draw=AccuracyCase(n, k, analyst).draws(mechanism, lambda run: abs(last_gap(run))),
        beta=bounds.lemma_7_probability(epsilon=epsilon, delta=delta),
        bound=bounds.lemma_7_error(epsilon=epsilon),
    )

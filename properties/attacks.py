"""What adaptive analysts achieve, against exact answers and against any accurate ones."""

import math

import numpy as np
from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.bounds.sampling import LEAST_KEEP_RATE
from ada_verify.gate.finite.boosting import chance_of_no_gap, expected_holdout_accuracy, keep_rate
from ada_verify.gate.finite.numbers import Rational
from ada_verify.gate.finite.strategies import magnitudes
from ada_verify.gate.harness.accuracy import named_contest
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_least, at_most, equal, exactly
from ada_verify.gate.harness.experiments import Mean, Quantile
from ada_verify.mechanisms import Empirical


@exactly(
    "reconstruction", examples=15, n=st.integers(2, 30), k=st.integers(100, 300), seed=st.integers(0, 999)
)
def reconstruction_overfits(n: int, k: int, seed: int) -> list[Comparison]:
    """After asking for each of k points, the set found has empirical value 1 and true value at most n/k."""
    run = named_contest("reconstruction", n, k + 1).play(Empirical, np.random.default_rng(seed))
    true_value = fmpq(int(run.queries[-1](np.arange(k)).sum()), k)
    return [
        at_most("the true value", true_value, bounds.reconstruction_value.enclose(n=n, k=k)),
        equal("the answer", run.transcript.reported[-1], 1),
    ]


@estimated(
    "wacky-boost", examples=3, screen=4, runs=150, n=st.sampled_from([16, 9]), d=st.sampled_from([100, 60])
)
def wacky_boost_on_exact_answers(n: int, d: int) -> Mean:
    """On random labels, the attack's mean holdout accuracy is the one computed exactly for its n and d."""
    accuracy = named_contest("wacky-boost", n, d + 1).draws(
        Empirical, lambda run: run.transcript.reported[-1]
    )
    expected = float(expected_holdout_accuracy(n, d))
    return Mean(quantity="E[holdout accuracy]", draw=accuracy, relation="=", bound=expected)


@exactly("wacky-boost", examples=30, n=st.integers(4, 400), known=[{"n": n} for n in range(4, 16)])
def wacky_boost_keeps_features(n: int) -> Comparison:
    """From four records on, the exact chance that a feature is kept is at least 1/2048."""
    return at_least("P[a feature is kept]", keep_rate(n), fmpq(*LEAST_KEEP_RATE.as_integer_ratio()))


@exactly(
    "wacky-boost",
    examples=10,
    d=st.integers(0, 200_000),
    delta=magnitudes(-9, 0),
    known=[{"d": 0, "delta": fmpq(1, 2)}],
)
def wacky_boost_on_four_records(d: int, delta: Rational) -> list[Comparison]:
    """On four records, the exact chance of a gap below 0.49 is within its bound at every d, and at most
    delta once d is c max(n, log(1/delta))."""
    enough = math.ceil(bounds.wacky_boost_enough(n=4, delta=delta))
    bound = bounds.wacky_boost_failure.enclose(n=4, d=d, p=keep_rate(4))
    return [
        at_most("P[gap < 0.49]", chance_of_no_gap(4, d, fmpq(49, 100)), bound),
        at_most("P[gap < 0.49]", chance_of_no_gap(4, enough, fmpq(49, 100)), delta),
    ]


@exactly("wacky-boost-limit", examples=8, n=st.integers(1_000, 2_500), ratio=st.sampled_from([1, 10, 3, 42]))
def wacky_boost_curve(n: int, ratio: int) -> Comparison:
    """As n grows with d/n fixed, that exact accuracy stays within 1/sqrt(n) of the limiting curve."""
    distance = abs(expected_holdout_accuracy(n, ratio * n) - bounds.wacky_boost_accuracy.enclose(ratio=ratio))
    return at_most("the distance from the curve", distance, 1 / arb(n).sqrt())


@exactly("wacky-boost-limit", examples=5, extra=st.integers(0, 100))
def wacky_boost_constant(extra: int) -> Comparison:
    """From d/n = c on, the curve is at least 0.49 above the true accuracy of 1/2."""
    accuracy = bounds.wacky_boost_accuracy.enclose(ratio=bounds.wacky_boost_constant.enclose() + extra)
    return at_least("the limiting gap", accuracy - fmpq(1, 2), fmpq(49, 100))


@exactly(
    "wacky-boost-finite", examples=12, n=st.integers(4, 60), d=st.integers(0, 3_000), known=[{"n": 7, "d": 1}]
)
def wacky_boost_training_error(n: int, d: int) -> Comparison:
    """At every n, the exact expected training error is at most exp(-2 d p/n)."""
    bound = bounds.wacky_boost_error.enclose(n=n, d=d, p=keep_rate(n))
    return at_most("E[training error]", 1 - expected_holdout_accuracy(n, d), bound)


@estimated("wacky-boost-finite", examples=2, screen=1, runs=20, n=st.sampled_from([4, 9]))
def wacky_boost_with_enough_features(n: int) -> Quantile:
    """With n log(100/delta)/(2p) features, the attack reaches a holdout accuracy of 0.99, at delta = 1/10."""
    d = math.ceil(bounds.wacky_boost_features(n=n, p=keep_rate(n), delta=0.1))
    accuracy = named_contest("wacky-boost", n, d + 1).draws(
        Empirical, lambda run: run.transcript.reported[-1]
    )
    return Quantile(
        quantity="the accuracy reached in 90% of runs", draw=accuracy, beta=0.9, relation=">=", bound=0.99
    )

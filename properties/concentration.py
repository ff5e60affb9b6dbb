"""Tail bounds, and what they give when no query depends on the records that answer it."""

import math
from functools import partial

from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.gate.finite.distributions import Finite, binomial_deviation, coin, expectation, probability
from ada_verify.gate.finite.games import Query
from ada_verify.gate.finite.numbers import Rational, total
from ada_verify.gate.finite.strategies import laws, queries, rationals
from ada_verify.gate.harness.accuracy import (
    AccuracyCase,
    contests,
    fixed_contests,
    likely_error,
    named_contests,
)
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_most, exactly
from ada_verify.gate.harness.experiments import Quantile
from ada_verify.mechanisms import Empirical, Splitting

HALF, THE_BIT = fmpq(1, 2), (fmpq(0), fmpq(1))
betas = st.sampled_from([0.1, 0.3])


@exactly(
    "markov",
    known=[{"p": coin(fmpq(1, 4)), "x": THE_BIT, "level": fmpq(1)}],
    p=laws(4),
    x=queries(4),
    level=rationals("1/10", 1, steps=9),
)
def markov(p: Finite, x: Query, level: Rational) -> Comparison:
    """For X >= 0, P[X >= level] <= E[X]/level."""
    bound = bounds.markov.enclose(mean=expectation(p, x.__getitem__), level=level)
    return at_most("P[X >= level]", probability(p, lambda outcome: x[outcome] >= level), bound)


@exactly(
    "union-bound", p=laws(6), events=st.lists(st.sets(st.integers(0, 5)).map(sorted), min_size=2, max_size=4)
)
def union_bound(p: Finite, events: list[list[int]]) -> Comparison:
    """The probability that some event occurs is at most the sum of their probabilities."""
    some = probability(p, lambda outcome: any(outcome in event for event in events))
    return at_most("P[some event]", some, total(probability(p, event.__contains__) for event in events))


@exactly(
    "hoeffding-lemma",
    known=[{"p": coin(HALF), "x": THE_BIT, "rate": HALF}],
    p=laws(3),
    x=queries(3),
    rate=rationals(-8, 8, steps=31),
)
def hoeffding_lemma(p: Finite, x: Query, rate: Rational) -> Comparison:
    """For X in [0, 1], log E exp(rate (X - E X)) <= rate^2/8."""
    centre = expectation(p, x.__getitem__)
    moment = arb(expectation(p, lambda outcome: arb(rate * (x[outcome] - centre)).exp()))
    return at_most("log E exp(rate (X - E X))", moment.log(), bounds.hoeffding_mgf.enclose(rate=rate).log())


@exactly(
    "hoeffding",
    root=st.integers(2, 14),
    heads=st.just(HALF) | rationals(0, 1),
    z=rationals("3/5", 2, steps=14),
)
def hoeffding_binomial(root: int, heads: Rational, z: Rational) -> Comparison:
    """The share of heads in n coins is alpha or more off with probability at most 2 exp(-2 alpha^2 n)."""
    n, alpha = root**2, z / root  # which keeps the bound below 1
    tail = probability(binomial_deviation(n, heads), lambda deviation: deviation >= alpha)
    return at_most("P[deviation >= alpha]", tail, bounds.hoeffding_tail.enclose(n=n, alpha=alpha))


@exactly(
    "nonadaptive-bound",
    examples=25,
    k=st.integers(1, 1000),
    alpha=rationals("1/8", "2/5", steps=11),
    beta=rationals("1/100", "1/2", steps=49),
)
def samples_for_independent_coins(k: int, alpha: Rational, beta: Rational) -> Comparison:
    """With n >= log(2k/beta)/(2 alpha^2) records of k fair bits, all means are within alpha but for beta."""
    n = math.ceil(bounds.nonadaptive_samples(k=k, alpha=alpha, beta=beta))
    each = probability(binomial_deviation(n, HALF), lambda deviation: deviation > alpha)
    return at_most("P[largest error > alpha]", 1 - (1 - arb(each)) ** k, beta)


@estimated(
    "nonadaptive-bound",
    examples=8,
    screen=20,
    runs=400,
    contest=fixed_contests((200, 20), (50, 4)),
    beta=betas,
)
def fixed_queries_error(contest: AccuracyCase, beta: float) -> Quantile:
    """Exact answers to k fixed queries are all within sqrt(log(2k/beta)/(2n)), but for probability beta."""
    alpha = bounds.nonadaptive_error(n=contest.n, k=contest.k, beta=beta)
    return likely_error(contest, Empirical, beta=beta, at_most=alpha)


@estimated(
    "sample-splitting",
    examples=12,
    screen=10,
    runs=300,
    known=[{"contest": contest, "beta": 0.3} for contest in named_contests(500, 12)],
    contest=contests((500, 12), (100, 3)),
    beta=betas,
)
def splitting_error(contest: AccuracyCase, beta: float) -> Quantile:
    """On a fresh block for each query, the error is within sqrt(log(2k/beta)/(2 floor(n/k))) but for beta."""
    alpha = bounds.splitting_error(n=contest.n, k=contest.k, beta=beta)
    return likely_error(contest, partial(Splitting, k=contest.k), beta=beta, at_most=alpha)

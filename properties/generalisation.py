"""A stable transcript cannot overfit, so noisy answers stay near the population's."""

from functools import partial
from typing import Literal

from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.gate.finite.distributions import mean
from ada_verify.gate.finite.games import FiniteGame
from ada_verify.gate.finite.strategies import finite_games
from ada_verify.gate.harness.accuracy import (
    AccuracyCase,
    contests,
    last_gap,
    mean_error,
    mean_gap,
    named_contests,
    worst_gap,
)
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_most, exactly
from ada_verify.gate.harness.experiments import Mean
from ada_verify.mechanisms import Gaussian


@exactly("lemma-3", examples=60, game=finite_games())
def stability_prevents_overfitting(game: FiniteGame) -> Comparison:
    """If the transcripts of neighbours are within KL 2 eps^2, no query picked from one overfits by more
    than eps on average. The complement of a query underfits by as much, so this covers both sides."""
    epsilon = bounds.stable_generalisation.enclose(kl=game.largest_kl())
    return at_most("E[the best query's gap]", mean(game.best_gap()), epsilon)


@estimated(
    "generalisation",
    examples=15,
    screen=16,
    runs=600,
    known=[{"contest": contest, "sigma": 0.15, "query": "last"} for contest in named_contests(60, 16)],
    contest=contests((60, 16), (30, 8)),
    sigma=st.sampled_from([0.15, 0.25]),
    query=st.sampled_from(["last", "worst"]),
)
def generalisation_gap(contest: AccuracyCase, sigma: float, query: Literal["last", "worst"]) -> Mean:
    """The last query, or the worst answered, overfits by at most sqrt(k)/(2 n sigma) on average."""
    bound = bounds.generalisation(n=contest.n, k=contest.k, sigma=sigma)
    gap = last_gap if query == "last" else worst_gap
    return mean_gap(contest, partial(Gaussian, sigma=sigma), gap, at_most=bound)


@estimated(
    "expected-error",
    examples=20,
    screen=6,
    runs=200,
    known=[{"contest": contest} for contest in named_contests(400, 50)],
    contest=contests((400, 50), (150, 20), (50, 2)),
)
def expected_largest_error(contest: AccuracyCase) -> Mean:
    """At the optimal sigma, the largest error is at most 2 sqrt(sqrt(k log k)/n) on average."""
    n, k = contest.n, contest.k
    mechanism = partial(Gaussian, sigma=bounds.optimal_sigma(n=n, k=k))
    return mean_error(contest, mechanism, at_most=bounds.expected_error(n=n, k=k))

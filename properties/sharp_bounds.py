"""The bounds behind `ada-verify plan`, at the parameters that the planner would choose for them."""

from functools import partial

from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.gate.finite.closed_forms import NoisyCoins
from ada_verify.gate.finite.distributions import upper_tail_mean
from ada_verify.gate.finite.games import FiniteGame
from ada_verify.gate.finite.numbers import Rational
from ada_verify.gate.finite.strategies import finite_games, noisy_coins, rationals
from ada_verify.gate.harness.accuracy import (
    AccuracyCase,
    contests,
    last_gap,
    likely_error,
    mean_gap,
    named_contests,
)
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_least, at_most, exactly
from ada_verify.gate.harness.experiments import Mean, Quantile
from ada_verify.mechanisms import Gaussian
from ada_verify.planning.tuning import centred_parameters, noise_cut, tail_parameters

betas = st.sampled_from([fmpq(1, 20), fmpq(1, 2), fmpq(1, 5), fmpq(1, 1000)])
# Without noise, digit packing forces an error above 1/2 in the first of these games.
attacked = partial(
    estimated,
    examples=10,
    screen=5,
    runs=200,
    known=[{"contest": contest, "sigma": 0.05, "beta": 0.2} for contest in named_contests(300, 30)],
    contest=contests((300, 30), (150, 8)),
    sigma=st.sampled_from([0.05, 0.08]),
    beta=st.sampled_from([0.2, 0.05]),
)


def tail_bound(n: int, k: int, sigma: float | Rational, beta: float | Rational) -> arb:
    free = tail_parameters(bounds.transcript_mu(n=n, k=k, sigma=sigma), float(beta))
    return bounds.tail_bound.enclose(n=n, k=k, sigma=sigma, beta=beta, z=noise_cut(k, float(beta)), **free)


def centred_bound(n: int, k: int, sigma: float | Rational, beta: float | Rational) -> arb:
    free = centred_parameters(bounds.transcript_mu(n=n, k=k, sigma=sigma), float(beta))
    return bounds.centred_bound.enclose(n=n, k=k, sigma=sigma, beta=beta, z=noise_cut(k, float(beta)), **free)


def centred_gap(mu: Rational, beta: Rational) -> arb:
    return bounds.centred_gap.enclose(mu=mu, beta=beta, **centred_parameters(float(mu), float(beta)))


@attacked("tail-bound")
def tail_bound_error(contest: AccuracyCase, sigma: float, beta: float) -> Quantile:
    """Against Gaussian noise, the largest error exceeds the tail bound with probability at most beta."""
    alpha = float(tail_bound(contest.n, contest.k, sigma, beta))
    return likely_error(contest, partial(Gaussian, sigma=sigma), beta=beta, at_most=alpha)


@exactly(
    "tail-bound", examples=40, game=finite_games(faint=True).filter(lambda game: game.mu() > 0), beta=betas
)
def tail_gap_in_finite_games(game: FiniteGame, beta: Rational) -> Comparison:
    """On any event of probability beta, no query picked from a mu-Gaussian-DP transcript overfits by
    more than the tail bound's generalisation term, on average."""
    mu = game.mu().upper()
    bound = bounds.tail_gap.enclose(mu=mu, beta=beta, **tail_parameters(float(mu), float(beta)))
    return at_most("the best gap on the worst event", upper_tail_mean(game.best_gap(), beta), bound)


@attacked("centred-bound")
def centred_bound_error(contest: AccuracyCase, sigma: float, beta: float) -> Quantile:
    """Against Gaussian noise, the largest error exceeds the centred bound with probability at most beta."""
    alpha = float(centred_bound(contest.n, contest.k, sigma, beta))
    return likely_error(contest, partial(Gaussian, sigma=sigma), beta=beta, at_most=alpha)


@exactly("centred-bound", examples=12, game=noisy_coins(), beta=betas)
def centred_bound_on_coins(game: NoisyCoins, beta: Rational) -> list[Comparison]:
    """For one noisy count of coins, both the error and its generalisation term are within the bound's."""
    return [
        at_most("the error", game.error_quantile(beta), centred_bound(game.n, 1, game.sigma, beta)),
        at_most("the gap in the worst runs", game.gap_when_worst(beta), centred_gap(game.mu, beta)),
    ]


@exactly("centred-bound", examples=8, mu=rationals("1/1000", "2/25", steps=79))
def one_bit_nearly_attains_it(mu: Rational) -> list[Comparison]:
    """For mu <= 0.08 and beta = 0.05, one fair bit comes within 2% of the generalisation term."""
    beta = fmpq(1, 20)
    share = NoisyCoins(1, fmpq(1, 2), 1 / mu).gap_when_worst(beta) / centred_gap(mu, beta)
    return [
        at_most("the gap over its bound", share, 1),
        at_least("the gap over its bound", share, fmpq(49, 50)),
    ]


@estimated(
    "centred-generalisation",
    examples=10,
    screen=12,
    runs=600,
    known=[{"contest": contest, "sigma": 0.15} for contest in named_contests(60, 16)],
    contest=contests((60, 16), (30, 8)),
    sigma=st.sampled_from([0.15, 0.25]),
)
def centred_generalisation_gap(contest: AccuracyCase, sigma: float) -> Mean:
    """The last query overfits by at most sqrt(k)/(4 n sigma) on average."""
    bound = bounds.centred_generalisation(n=contest.n, k=contest.k, sigma=sigma)
    return mean_gap(contest, partial(Gaussian, sigma=sigma), last_gap, at_most=bound)


@exactly("centred-generalisation", examples=12, game=noisy_coins())
def centred_generalisation_on_coins(game: NoisyCoins) -> Comparison:
    """So does the better of heads and tails, picked after one noisy count of coins."""
    bound = bounds.centred_generalisation.enclose(n=game.n, k=1, sigma=game.sigma)
    return at_most("E[q(sample) - q(population)]", game.gap(), bound)

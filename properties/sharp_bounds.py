"""The bounds behind `ada-verify plan`, at the parameters that the planner would choose for them."""

from functools import partial

from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.gate.finite.closed_forms import NoisyCoins
from ada_verify.gate.finite.distributions import upper_tail_mean
from ada_verify.gate.finite.games import FiniteGame
from ada_verify.gate.finite.numbers import Rational
from ada_verify.gate.finite.strategies import finite_games, magnitudes, noisy_coins
from ada_verify.gate.harness.accuracy import (
    AccuracyCase,
    contests,
    last_gap,
    likely_error,
    mean_gap,
    named_contest,
    named_contests,
)
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_most, exactly
from ada_verify.gate.harness.experiments import Mean, Quantile
from ada_verify.mechanisms import Gaussian
from ada_verify.planning.question import Question
from ada_verify.planning.tuning import centred_branches, noise_cut, tail_parameters

# One fair bit under heavy noise comes within 2% of both the gap's bound and the error's.
FAINT_BIT = NoisyCoins(1, fmpq(1, 2), fmpq(1_000))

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
    branches = centred_branches(Question(n, k, float(beta)))
    values = (
        bounds.centred_bound.enclose(n=n, k=k, sigma=sigma, beta=beta, z=branch.best_z(float(sigma)))
        for branch in branches
    )
    return min(values, key=float)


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


@estimated(
    "centred-bound",
    examples=4,
    screen=2,
    runs=100,
    known=[{"contest": named_contest(name, 5_000, 100)} for name in ("weighted-majority", "digit-packing")],
    contest=contests((5_000, 100)),
)
def centred_bound_at_a_real_size(contest: AccuracyCase) -> Quantile:
    """So it does on 5,000 records and 100 queries, at the noise that `plan` recommends for beta = 1/4."""
    sigma = min(branch.best_sigma() for branch in centred_branches(Question(contest.n, contest.k, 0.25)))
    alpha = float(centred_bound(contest.n, contest.k, sigma, 0.25))
    return likely_error(contest, partial(Gaussian, sigma=sigma), beta=0.25, at_most=alpha)


@exactly(
    "centred-bound",
    examples=20,
    known=[{"game": FAINT_BIT, "k": 1, "beta": fmpq(1, 10**6)}],
    game=noisy_coins(),
    k=st.sampled_from([1, 10, 1_000]),
    beta=betas,
)
def centred_bound_on_coins(game: NoisyCoins, k: int, beta: Rational) -> Comparison:
    """When one count of coins is asked for k times, the exact chance of a larger error is at most beta."""
    alpha = centred_bound(game.n, k, game.sigma, beta)
    return at_most("P[largest error > bound]", game.chance_of_error(alpha, repeats=k), beta)


@exactly(
    "gap-moment",
    examples=20,
    known=[{"game": FAINT_BIT, "theta": fmpq(1, 4)}],
    game=noisy_coins(),
    theta=magnitudes(-2, 1),
)
def gap_moment_on_coins(game: NoisyCoins, theta: Rational) -> Comparison:
    """The better of heads and tails, picked after one noisy count of coins, has a gap whose moment
    generating function is at most exp(theta mu/4 + theta^2/(8n))."""
    moment = game.mean_of_gap(lambda gap: arb(theta * gap).exp())
    bound = bounds.gap_moment.enclose(n=game.n, k=1, sigma=game.sigma, theta=theta)
    return at_most("log E[exp(theta gap)]", moment.log(), bound.log())


@estimated(
    "gap-moment",
    examples=6,
    screen=8,
    runs=200,
    known=[{"contest": named_contest(name, 60, 16)} for name in ("weighted-majority", "digit-packing")],
    contest=contests((60, 16)),
)
def picked_gap_is_rarely_large(contest: AccuracyCase) -> Quantile:
    """The last query overfits by more than mu/4 + sqrt(log(1/beta)/(2n)) with probability at most beta."""
    sigma, beta = 0.15, 0.2
    gaps = contest.draws(partial(Gaussian, sigma=sigma), lambda run: max(last_gap(run), 0.0))
    bound = bounds.likely_gap(n=contest.n, k=contest.k, sigma=sigma, beta=beta)
    return Quantile(quantity="the gap in 80% of runs", draw=gaps, beta=beta, bound=bound)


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
    return at_most("E[q(sample) - q(population)]", game.mean_of_gap(), bound)

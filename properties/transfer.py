"""Privacy and accuracy on the sample give accuracy on the population."""

import math
from functools import partial

from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.gate.finite.distributions import upper_quantile
from ada_verify.gate.finite.games import FiniteGame
from ada_verify.gate.finite.numbers import Rational
from ada_verify.gate.finite.strategies import accurate_games, finite_games, rationals
from ada_verify.gate.harness.accuracy import AccuracyCase, contests, likely_error
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, at_most, exactly
from ada_verify.gate.harness.experiments import Quantile
from ada_verify.mechanisms import Laplace


@exactly(
    "transfer-approx",
    examples=30,
    game=finite_games(faint=True),
    odds=rationals(1, "6/5", steps=10),
    d=rationals("1/100", "1/10", steps=9),
)
def posterior_stays_near_the_population(game: FiniteGame, odds: Rational, d: Rational) -> Comparison:
    """The theorem's main step: given an (eps, delta)-private transcript, no query can expect to overfit
    by more than e^eps - 1 + 2d, but for transcripts of probability delta/d."""
    no_sample_error = {"c": fmpq(1, 10**30), "d": d}
    risk = bounds.transfer_probability.enclose(beta=0, delta=game.delta(odds), **no_sample_error)
    bound = bounds.transfer_error.enclose(alpha=0, epsilon=arb(odds).log(), **no_sample_error)
    return at_most("the best query's gap", upper_quantile(game.best_gap(), risk), bound)


@exactly(
    "transfer-approx",
    examples=3,
    game=accurate_games(leaks=True),
    odds=rationals("53/50", "11/10", steps=2),
    beta=rationals("1/100", "1/50", steps=1),
)
def approximate_transfer(game: FiniteGame, odds: Rational, beta: Rational) -> list[Comparison]:
    """(alpha, beta) accuracy on the sample and (eps, delta) privacy give an error of at most
    alpha + e^eps - 1 + c + 2d on the population, but for probability beta/c + delta/d."""
    alpha, epsilon, delta = upper_quantile(game.sample_error(), beta), arb(odds).log(), game.delta(odds)
    error = game.population_error()

    def with_slack(c: Rational, d: Rational) -> Comparison:
        risk = bounds.transfer_probability.enclose(beta=beta, delta=delta, c=c, d=d)
        bound = bounds.transfer_error.enclose(alpha=alpha, epsilon=epsilon, c=c, d=d)
        return at_most(f"the error, at c = {c} and d = {d}", upper_quantile(error, risk), bound)

    return [with_slack(fmpq(1, c), fmpq(1, d)) for c in (10, 20, 40) for d in (50, 500)]


@exactly(
    "transfer-pure",
    examples=3,
    game=accurate_games(leaks=False),
    beta=rationals("1/20", "1/5", steps=3),
    eta=rationals("1/20", "1/2", steps=9),
)
def pure_transfer(game: FiniteGame, beta: Rational, eta: Rational) -> Comparison:
    """(alpha, beta) accuracy on the sample and pure privacy give an error of at most
    alpha + e^eps - 1 + sqrt(2 log(1/eta)/n) on the population, but for probability beta + eta."""
    alpha, epsilon = upper_quantile(game.sample_error(), beta), arb(game.largest_odds()).log()
    bound = bounds.pure_transfer_error.enclose(n=game.n, alpha=alpha, epsilon=epsilon, eta=eta)
    return at_most("the error", upper_quantile(game.population_error(), beta + eta), bound)


@estimated(
    "transfer-pure",
    examples=12,
    screen=10,
    runs=300,
    contest=contests((2_000, 8), (1_000, 2)),
    scale=st.sampled_from([0.04, 0.02]),
)
def pure_transfer_for_laplace_noise(contest: AccuracyCase, scale: float) -> Quantile:
    """So it is for the Laplace mechanism, whose eps is k/(n scale) and whose alpha is scale log(k/beta)."""
    n, k, beta, eta = contest.n, contest.k, 0.1, 0.1
    alpha, epsilon = scale * math.log(k / beta), k / (n * scale)
    bound = bounds.pure_transfer_error(n=n, alpha=alpha, epsilon=epsilon, eta=eta)
    return likely_error(contest, partial(Laplace, scale=scale), beta=beta + eta, at_most=bound)

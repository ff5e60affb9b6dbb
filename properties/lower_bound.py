"""What the analyst of the lower bound does to the built-in mechanisms."""

from functools import partial

from flint import fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.analysts.accuracy.named import tracing
from ada_verify.game.contract import Factory
from ada_verify.game.rules import Game
from ada_verify.gate.finite.fingerprints import sampled_gain
from ada_verify.gate.finite.games import Query
from ada_verify.gate.finite.strategies import queries
from ada_verify.gate.harness.accuracy import AccuracyCase, named_contest
from ada_verify.gate.harness.estimated import estimated
from ada_verify.gate.harness.exactly import Comparison, equal, exactly
from ada_verify.gate.harness.experiments import Mean, Quantile
from ada_verify.mechanisms import Empirical, Gaussian, Laplace, Rounded

BUILT_INS: dict[str, Factory] = {
    "gaussian": partial(Gaussian, sigma=0.02),
    "empirical": Empirical,
    "laplace": partial(Laplace, scale=0.01),
    "rounded": partial(Rounded, digits=1),
}
against_each = partial(
    estimated, "lower-bound", examples=4, screen=1, mechanism=st.sampled_from(list(BUILT_INS))
)


@exactly("lower-bound", examples=20, answers=queries(8), sampled=st.integers(1, 3), others=st.integers(1, 4))
def sampled_points_gain_a_sixth(answers: Query, sampled: int, others: int) -> Comparison:
    """Whatever the answers, the sampled points' scores gain a sixth of the unsampled share, on top of the
    mean of (2p - 1) times the error."""
    gain, with_bias = sampled_gain(answers, sampled, sampled + others)
    return equal("E[the sampled points' gain]", gain, fmpq(others, 6 * (sampled + others)) + with_bias)


@against_each(runs=30)
def tracing_is_rarely_survived(mechanism: str) -> Mean:
    """The chance that a mechanism keeps all its answers within alpha is at most the theorem's."""
    n, k, alpha, points = 2, 500, 0.1, 1_000
    contest = AccuracyCase(n, k, tracing(Game(n, k), alpha, points))
    threshold = bounds.tracing_threshold(k=k, alpha=alpha)
    return Mean(
        quantity="P[every answer is within alpha]",
        draw=contest.draws(BUILT_INS[mechanism], lambda run: run.transcript.largest_error() <= alpha),
        bound=bounds.tracing_success(n=n, k=k, alpha=alpha, tau=threshold, N=points),
    )


@against_each(runs=12)
def tracing_exposes_the_sample(mechanism: str) -> Quantile:
    """On 30 records, where fixed queries get errors near 0.3, it forces 0.6 in nine runs out of ten."""
    contest = AccuracyCase(30, 900, tracing(Game(30, 900), alpha=0.15, points=1_500))
    errors = contest.largest_errors(BUILT_INS[mechanism])
    return Quantile(
        quantity="the error reached in 90% of runs", draw=errors, beta=0.9, relation=">=", bound=0.6
    )


@estimated(
    "lower-bound-computational",
    examples=2,
    screen=1,
    runs=12,
    n=st.just(12),
    sigma=st.sampled_from([0.1, 0.03]),
)
def fingerprinting_defeats_noise(n: int, sigma: float) -> Quantile:
    """With k = 3 n^2 queries, the fingerprinting attack forces an error of 1/2 in nine runs out of ten."""
    errors = named_contest("fingerprinting", n, 3 * n**2).largest_errors(
        partial(Gaussian, sigma=sigma, clip=True)
    )
    return Quantile(
        quantity="the error reached in 90% of runs", draw=errors, beta=0.9, relation=">=", bound=0.5
    )

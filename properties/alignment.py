"""Shifting noise proves privacy, and what that privacy then gives."""

from collections.abc import Sequence
from itertools import product

from flint import arb, fmpq
from hypothesis import strategies as st

from ada_verify import bounds
from ada_verify.gate.finite.distributions import Finite, coin, collect, from_weights, mean
from ada_verify.gate.finite.games import FiniteGame, QueryTree, RandomisedResponse
from ada_verify.gate.finite.numbers import Rational
from ada_verify.gate.finite.strategies import finite_games, magnitudes, rationals
from ada_verify.gate.harness.exactly import Comparison, at_most, exactly

# Noise, states and values lie on a circle of this many points, so that a shift keeps them finite.
POINTS = 4

_points = st.integers(0, POINTS - 1)
_noises = st.lists(st.integers(1, 9), min_size=POINTS, max_size=POINTS).map(from_weights)
# A query is its value on the first sample and its value on the second.
_queries = st.tuples(_points, _points)


def price(noise: Finite, shift: int) -> Rational:
    """The exponential of what it costs to shift this noise: the most that a point's mass falls by."""
    return max(noise[point] / noise[(point + shift) % POINTS] for point in noise)


@exactly(
    "alignment",
    examples=60,
    bar_noise=_noises,
    noise=_noises,
    queries=st.lists(_queries, min_size=3, max_size=3),
    known=[
        {
            "bar_noise": from_weights([9, 3, 1, 1]),
            "noise": from_weights([9, 1, 1, 3]),
            "queries": [(0, 1)] * 3,
        }
    ],
)
def prices_bound_the_privacy_loss(
    bar_noise: Finite, noise: Finite, queries: Sequence[tuple[int, int]]
) -> Comparison:
    """A mechanism hides a noisy bar, and says twice whether a noisy value lies just past it. The first
    answer picks the second query. Any offset of the bar gives an alignment, whose prices bound the loss."""

    def transcripts(run: int) -> dict[tuple[bool, bool], Rational]:
        masses = []
        for bar, one, two in product(range(POINTS), repeat=3):
            first = (queries[0][run] + one - bar) % POINTS == 0
            second = (queries[1 + first][run] + two - bar) % POINTS == 0
            masses.append(((first, second), bar_noise[bar] * noise[one] * noise[two]))
        return collect(masses)

    def total_price(offset: int) -> Rational:
        first, *seconds = (price(noise, value - other + offset) for value, other in queries)
        return price(bar_noise, offset) * first * max(seconds)

    one, other = transcripts(0), transcripts(1)
    loss = max(one[transcript] / other[transcript] for transcript in one)
    return at_most(
        "the largest privacy loss", arb(loss).log(), arb(min(map(total_price, range(POINTS)))).log()
    )


@exactly("concentrated-privacy", mu=rationals("1/20", 4), delta=magnitudes(-12, 0))
def concentrated_privacy_is_approximate(mu: Rational, delta: Rational) -> Comparison:
    """Two normal laws that lie mu apart have rho = mu^2/2. At the epsilon which that gives for delta, their
    exact delta is no larger."""
    epsilon = bounds.concentrated_epsilon.enclose(rho=mu**2 / 2, delta=delta)
    return at_most("the exact delta", bounds.gaussian_profile.enclose(mu=mu, epsilon=epsilon), delta)


_ONE_COIN = FiniteGame(
    coin(fmpq(1, 2)), 1, RandomisedResponse(fmpq(1, 2)), QueryTree((fmpq(0), fmpq(1)), fmpq(0), None, None)
)


@exactly(
    "private-generalisation",
    examples=30,
    game=finite_games(),
    odds=rationals(1, 2, steps=4),
    known=[{"game": _ONE_COIN, "odds": fmpq(3)}],
)
def privacy_prevents_overfitting(game: FiniteGame, odds: Rational) -> Comparison:
    """No query picked from an (eps, delta)-private transcript overfits, on average, by more than
    (e^eps - 1 + 2 delta)/(e^eps + 1)."""
    epsilon = arb(odds).log() if odds > 1 else fmpq(0)
    bound = bounds.private_generalisation.enclose(epsilon=epsilon, delta=game.delta(odds))
    return at_most("E[the best query's gap]", mean(game.best_gap()), bound)

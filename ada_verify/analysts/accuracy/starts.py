"""Where a search starts: the named attacks, and variants for answers that are rounded, noisy or held back."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ada_verify.analysts.accuracy import board_starts, named
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import (
    Adopt,
    Ask,
    Constant,
    Feature,
    Fit,
    Flip,
    If,
    Remember,
    Repeat,
    Statement,
    Vote,
)
from ada_verify.analysts.accuracy.populations import OnLabels, OnUniverse
from ada_verify.game.rules import Game
from ada_verify.game.scoring import AreaUnderCurve

# Digit packing is tried at the precision of a float32, and of answers rounded to 6, 5, 4, 3 or 2 decimals.
_RESOLUTIONS = (2**-30, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)
# Learning while voting pays only in a game of at least this many rounds.
_MIN_ROUNDS_WITH_TABLES = 100
# It needs a universe that grows with the rounds, and in a game longer than this its queries would be slow.
_MAX_ROUNDS_WITH_TABLES = 2048
# No starting attack writes its queries as tables over more points than this.
_MAX_POINTS = 16_000
# This share of the rounds repeats the final vote, so that one of the answers gets an unusually large noise.
_VOTING_SHARE = 0.15
# Hill climbing is tried with steps that flip these shares of the points, and with steps of a few points.
_FLIPPED_SHARES = (1 / 50, 1 / 12, 1 / 4)
# Answers that are rounded to one or to two decimals jump at these true values.
_ROUNDING_BOUNDARIES = (0.55, 0.505)
# Learning while voting has three phases. This share of the rounds is left for the second and the third.
_REFINING_SHARE = 0.23
# This share of the rounds is left for the third phase.
_FINISHING_SHARE = 0.11
# In the second phase, this share of the points gets a coin flip in place of the vote.
_REFINING_UNDECIDED = 0.27
# In the third phase, this share does.
_FINISHING_UNDECIDED = 0.13


def known_shapes(game: Game) -> list[Attack]:
    """The attacks that a search starts from. The most useful come first, as a small budget ends early."""
    return list(dict.fromkeys(_shapes(game)))


def shapes_ending_early(game: Game, rounds: int) -> list[Attack]:
    """The known shapes for a mechanism that answers only in the first rounds of the game."""
    return [ending_early(shape, game.k - rounds) for shape in known_shapes(replace(game, k=rounds))]


def ending_early(shape: Attack, unused_rounds: int) -> Attack:
    def hurried(statement: Statement) -> Statement:
        if isinstance(statement, Repeat) and statement.leave:
            return replace(statement, leave=statement.leave + unused_rounds)
        return statement

    return Attack(shape.population, tuple(map(hurried, shape.program)))


def shapes_that_persist(game: Game, spare: int) -> list[Attack]:
    """The known shapes for a mechanism that skips some rounds: the last question gets `spare` more tries."""
    return [
        Attack(shape.population, (*shape.program[:-1], Repeat(shape.program[-1:])))
        for shape in shapes_ending_early(game, max(1, game.k - spare))
        if isinstance(shape.program[-1], Ask)
    ]


def repeated_vote(game: Game) -> Attack:
    """The weighted majority, with its vote asked many times so that the largest noise adds to the error."""
    return named.weighted_majority(game, _votes(game))


def _votes(game: Game) -> int:
    return max(1, round(_VOTING_SHARE * game.k))


def _shapes(game: Game) -> Iterator[Attack]:
    if game.error != "each":
        yield from (_hill_climbing(game, min(share, 0.5)) for share in (1.5 / game.k, *_FLIPPED_SHARES))
    if _MIN_ROUNDS_WITH_TABLES <= game.k <= _MAX_ROUNDS_WITH_TABLES:
        yield _learning_while_voting(game)
    yield repeated_vote(game)
    if game.public:
        yield named.memorisation(game)
    yield every_level(game)
    if game.scoring.takes_probabilities:
        yield from board_starts.decoding_shapes(game)
    if not isinstance(game.scoring, AreaUnderCurve):
        yield named.coin_weighing(game) if game.leaderboard else named.digit_packing(game)
    yield named.weighted_majority(game)
    yield _improvements(game)
    if game.public:
        yield _past_the_training_set(game)
        yield named.feature_selection(game)
    if game.leaderboard:
        yield _solving(game)
    else:
        for resolution in _RESOLUTIONS:
            if (bits := math.log2(1 / (resolution * game.n))) >= 1:
                yield named.digit_packing(game, bits + 1)
        yield named.reconstruction(game)
        yield from (_at_rounding_boundary(game, mean) for mean in _ROUNDING_BOUNDARIES)
        if game.n**2 <= 100 * game.k:
            yield named.fingerprinting(game)
    yield named.leaderboard_boosting(game)
    yield Attack(named.features(game), (Repeat((Ask(Feature()),)),))


def every_level(game: Game) -> Attack:
    """Finds answers that are wrong at some true value, or in some round, whatever the sample."""
    population = OnLabels(max(0.1, min(game.scoring.balances))) if game.leaderboard else named.features(game)
    levels = tuple(Ask(Constant(level)) for level in (0.0, 1.0, 0.49, 0.51))
    return Attack(population, (Repeat((Ask(Feature(None)), *levels), times=1), Repeat((Ask(Feature(None)),))))


def _improvements(game: Game) -> Attack:
    """For a mechanism that repeats its best answer so far: learns only from the rounds where it changes."""
    keep = (If("change", ">=", 1e-6, (Remember(1),)), If("change", "<=", -1e-6, (Remember(-1),)))
    return Attack(
        named.features(game), (Repeat((Ask(Feature()), *keep), leave=1), *named.final_votes(game, 1))
    )


def _hill_climbing(game: Game, share: float) -> Attack:
    """Keeps each small change that improves on the best so far, which is all that a ladder reveals."""
    population: OnLabels | OnUniverse
    if game.leaderboard:
        population, points = OnLabels(), max(3, round(share * game.n))
    else:
        # An even number of flips, half of them up and half down, leaves the true value where it was.
        population = OnUniverse(min(4 * game.k, _MAX_POINTS))
        points = 2 * max(1, round(share * population.size / 2))
    if named.seeks_low_answers(game):
        keep = If("change", "<=", -1e-6, (Adopt(),))
    else:
        keep = If("change", ">=", 1e-6, (Adopt(),))
    return Attack(population, (Ask(Feature()), Adopt(), Repeat((Ask(Flip(points)), keep))))


def _past_the_training_set(game: Game) -> Attack:
    """Makes the public records disagree with the rest, so that a reusable holdout answers from the rest."""
    learn = Repeat((Ask(Feature(), on_public=0), Remember()), leave=_votes(game))
    vote = Ask(Vote(named.seeks_low_answers(game)), on_public=0)
    return Attack(named.features(game), (learn, Repeat((vote,))))


def _learning_while_voting(game: Game) -> Attack:
    """Late queries are the vote, but with coin flips on the points where it is least sure.

    Each has nearly the vote's error, and so a chance of a large noise on top, and its answer still teaches.
    """
    low = named.seeks_low_answers(game)
    population = OnLabels() if game.leaderboard else OnUniverse(min(16 * game.k, _MAX_POINTS))
    learn = Repeat((Ask(Feature()), Fit(None)), leave=round(_REFINING_SHARE * game.k))
    refine = Repeat((Ask(Vote(low, _REFINING_UNDECIDED)), Fit(None)), leave=round(_FINISHING_SHARE * game.k))
    return Attack(population, (learn, refine, Repeat((Ask(Vote(low, _FINISHING_UNDECIDED)), Fit(None)))))


def _solving(game: Game) -> Attack:
    """Exact scores are equations in the labels: later ones are spent on the labels still in doubt."""
    low = named.seeks_low_answers(game)
    solve = Repeat((Ask(Vote(low, undecided=0.7)), Fit()), leave=1)
    return Attack(named.features(game), (solve, Ask(Vote(low))))


def _at_rounding_boundary(game: Game, mean: float) -> Attack:
    """A true value where rounding tips over turns even a coarse answer into one bit about the sample."""
    learn = Repeat((Ask(Feature(mean)), Remember()), leave=1)
    return Attack(named.features(game), (learn, *named.final_votes(game, 1)))

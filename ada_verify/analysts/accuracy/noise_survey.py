"""Finds the part of a mechanism's noise that can be foreseen, on samples that the search may look at.

It records the noise of two runs, and of two more in batches if the mechanism takes those. A fit that leaves
much less than the noise itself becomes an attack. Whether that works is settled, as ever, on fresh runs.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ada_verify.analysts.accuracy import board_starts, named
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.cancelling import (
    SHRINKAGE,
    can_scale_weights,
    grid_shrinkage,
    largest_digits_mean,
    with_scaled_weights,
)
from ada_verify.analysts.accuracy.grammar import (
    MAX_BATCH,
    MAX_KNOWN_ROUNDS,
    MAX_SERIES,
    Ask,
    Batches,
    Cancel,
    Decode,
    Feature,
    GridNoise,
    Repeat,
    Solve,
    Weighing,
)
from ada_verify.analysts.accuracy.noise_fits import NO_NOISE, Cancellation, is_much_less, size_of, useful_fits
from ada_verify.analysts.accuracy.observer import Observer
from ada_verify.analysts.accuracy.populations import Setting
from ada_verify.analysts.accuracy.scores import WILD
from ada_verify.analysts.accuracy.starts import ending_early
from ada_verify.game.contract import Factory, Query, Values
from ada_verify.game.loop import QueryBatch, Question, Questions, View, play
from ada_verify.game.outcomes import Usage
from ada_verify.game.rules import Game
from ada_verify.game.scoring import AreaUnderCurve
from ada_verify.stats.seeds import Seed

# Two runs are the fewest that can show whether every run has the same noise.
NOISE_RUNS = 2
# Fewer rounds than this show no pattern, and would leave an analyst no time to use one.
FEWEST_ROUNDS = 6
# Each query is multiplied by this irrational number, so that its mean lies on no grid that the noise might.
_OFF_GRID = 2 / math.e
# An answer near 1/2 is only exact to about this much.
_FLOAT_ERROR = 2.0**-53
# Batches of these sizes are tried in turn, since a mechanism may refuse large ones.
_BATCH_SIZES = (MAX_BATCH, 4, 2)
# A batch has at most this share of the rounds, so that the noise of several batches can be compared.
_LARGEST_BATCH_SHARE = 1 / 3
# Packing is tried with the bits that the fit seems to leave, and with this many more or fewer.
_BIT_CHANGES = (0, 2, -3)
# This many fits, the most promising, are made into attacks.
_FITS_KEPT = 2
# A series of m weighings moves a count by about sqrt(m). A grid's step must be this many times that.
_WEIGHING_ROOM = (7, 5)


class NoiseFit(NamedTuple):
    """After these `statements` have cancelled the noise, answers are within `blur` of exact.

    The mechanism answers so many `rounds`, and the `share` of them that measure no noise is left to learn in.
    """

    statements: tuple[Cancel, ...]
    blur: float
    share: float
    rounds: int

    @property
    def step(self) -> float | None:
        return next((each.step for each in self.statements if isinstance(each, GridNoise)), None)


def survey_calls(game: Game, *, batches: bool) -> int:
    """The most calls that a survey makes. A size of batch is given up after one that gets no answer."""
    return NOISE_RUNS * game.k + batches * (NOISE_RUNS * game.k + sum(_BATCH_SIZES))


def survey_noise(
    game: Game, population: Setting, seed: Seed, factory: Factory, *, batches: bool = False
) -> tuple[list[NoiseFit], Usage]:
    """The best ways to foresee the noise of single questions or, with `batches`, of `answer_many`."""
    alone, usage = _recorded_noise(game, population, seed, factory, 1)
    if alone.shape[1] < FEWEST_ROUNDS:
        return [], usage
    fits = [_summed_up(each, alone, game) for each in useful_fits(alone, game)]
    largest = max(2, int(_LARGEST_BATCH_SHARE * alone.shape[1]))
    for size in dict.fromkeys(min(each, largest) for each in _BATCH_SIZES) if batches else ():
        together, spent = _recorded_noise(game, population, seed, factory, size)
        usage += spent
        if together.shape[1] >= FEWEST_ROUNDS:
            fits += [_summed_up(each, together, game) for each in _of_batches(together, alone, game, size)]
        if together.shape[1] >= size:
            break
    usable = (fit for fit in fits if _can_use_grid(fit, game))
    return sorted(usable, key=lambda fit: -fit.share * max(_bits(fit, game), 1))[:_FITS_KEPT], usage


def _recorded_noise(
    game: Game, population: Setting, seed: Seed, factory: Factory, batch: int
) -> tuple[Values, Usage]:
    """The noise of random questions, sent `batch` at a time, with a row for each run."""
    features = Attack(population, (Repeat((Ask(Feature()),), times=min(game.k, MAX_KNOWN_ROUNDS)),))

    def analyst(view: View) -> Questions:
        questions = (_off_grid(each, view) for each in features(view) if not isinstance(each, QueryBatch))
        if batch == 1:
            for question in questions:  # noqa: UP028 - `yield from` would send outcomes to the features.
                yield question
        while queries := [each for each in islice(questions, batch) if isinstance(each, Query)]:
            yield (sent := QueryBatch(queries))
            if not all(isinstance(outcome, tuple) for outcome in sent.outcomes):
                return

    observer, usage, noises = Observer(factory, analyst), Usage(), []
    for run in range(NOISE_RUNS):
        rng = np.random.default_rng([*seed, run])
        transcript = play(observer.mechanism, population.build(), observer.analyst, game, rng)
        usage += transcript.usage
        noise = transcript.reported - observer.on_sample
        # A mechanism with a budget stops answering, and only the rounds before that count.
        noises.append(noise[: np.append(np.abs(noise) < WILD, False).argmin()])
        if batch > 1 and len(noises[-1]) < batch:
            break
    rounds = min(map(len, noises))
    return np.array([noise[:rounds] for noise in noises]), usage


def _off_grid(question: Question, view: View) -> Question:
    if isinstance(question, Query):
        return Query(lambda records: _OFF_GRID * question(records), _OFF_GRID * question.true_value)
    is_scalable = can_scale_weights(view.game.scoring)
    return with_scaled_weights(question, _OFF_GRID, view) if is_scalable else question


def _of_batches(together: Values, alone: Values, game: Game, size: int) -> Iterator[Cancellation]:
    if size_of(alone) > NO_NOISE and is_much_less(together, size_of(alone)):
        yield Cancellation(
            (Batches(size, "none" if size_of(together) < NO_NOISE else "faint"),), together, 1.0
        )
    for fit in useful_fits(together, game, size):
        is_said = isinstance(fit.statements[0], Batches)
        yield fit if is_said else fit._replace(statements=(Batches(size), *fit.statements))


def _summed_up(fit: Cancellation, noise: Values, game: Game) -> NoiseFit:
    rounds = game.k if noise.shape[1] == MAX_KNOWN_ROUNDS else noise.shape[1]
    return NoiseFit(fit.statements, max(float(np.abs(fit.left).max()), _FLOAT_ERROR), fit.share, rounds)


def _can_use_grid(fit: NoiseFit, game: Game) -> bool:
    """An accuracy is itself a whole number of rows, so noise on that grid hides it as well as any."""
    if fit.step is None or not game.leaderboard or can_scale_weights(game.scoring):
        return True
    return not game.scoring.takes_probabilities and round(fit.step * game.n) >= min(_WEIGHING_ROOM)


def _bits(fit: NoiseFit, game: Game) -> float:
    """How many bits of a `Digits` query's total can be read, counting the two of its leading digit."""
    shrinkage = grid_shrinkage(fit.step, largest_digits_mean(game.n)) if fit.step else SHRINKAGE
    return 2 + math.log2(shrinkage / (2 * fit.blur * game.n))


def shapes_cancelling(fit: NoiseFit, game: Game) -> Iterator[Attack]:
    """The attacks on exact answers, sized for the rounds and the precision that are left."""
    shorter = replace(game, k=max(2, int(fit.share * fit.rounds)))
    sizes = [
        min(bits, named.EXACT_BITS) for change in _BIT_CHANGES if (bits := _bits(fit, game) + change) >= 2
    ]
    shapes: list[Attack] = []
    if not game.leaderboard:
        shapes += [named.digit_packing(shorter, bits) for bits in sizes]
    elif game.scoring.takes_probabilities:
        # The digits of a score no longer show how it was rounded, once noise has been taken off it.
        shapes += [named.decoding(shorter, Decode(int(bits) - 1)) for bits in sizes[:1]]
        shapes += board_starts.decoding_shapes(shorter)
    elif fit.step:
        for room in _WEIGHING_ROOM:
            # A series tells the most labels for its length if that is 1 less than a power of 2.
            length = 2 ** max(2, round(2 * math.log2(fit.step * game.n / room))) - 1
            series = min(length, MAX_SERIES, max(1, shorter.k - 2))
            shapes.append(named.on_board(game, (Repeat((Ask(Weighing(series)), Solve()), leave=1),)))
    if game.leaderboard and not isinstance(game.scoring, AreaUnderCurve):
        shapes.append(named.coin_weighing(shorter))
    for shape in (*shapes, named.weighted_majority(game)):
        yield ending_early(replace(shape, program=(*fit.statements, *shape.program)), game.k - fit.rounds)

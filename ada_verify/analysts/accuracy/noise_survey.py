"""Finds the part of a mechanism's noise that can be foreseen, on samples that the search may look at.

It records the noise of two runs, and fits each kind of `Cancel` statement to it. A fit that leaves much less
than the noise itself becomes an attack. Whether that attack works is settled, as ever, on fresh runs.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ada_verify.analysts.accuracy import board_starts, named
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.cancelling import SHRINKAGE, grid_shrinkage, largest_digits_mean
from ada_verify.analysts.accuracy.grammar import (
    MAX_KNOWN_ROUNDS,
    Ask,
    Cancel,
    Feature,
    GridNoise,
    KnownNoise,
    Repeat,
    RepeatingNoise,
    SteadyNoise,
)
from ada_verify.analysts.accuracy.observer import Observer
from ada_verify.analysts.accuracy.populations import Setting
from ada_verify.analysts.accuracy.scores import WILD
from ada_verify.analysts.accuracy.starts import ending_early
from ada_verify.game.contract import Factory, Query, Values
from ada_verify.game.loop import Questions, View, play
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
# Differences below this are rounding errors, and no noise.
_NO_NOISE = 1e-13
# A fit counts if the noise that it leaves is below this share of the whole, in root mean square.
_USEFUL = 0.5
# Each length of cycle is first tried on this many rounds of each run.
_CYCLE_WINDOW = 64
# Cycles up to this long are looked for.
_LONGEST_CYCLE = 4096
# A change in the noise is a new draw if it is this many times the lower quartile of the changes.
_JUMP = 10
# Measuring on demand misses some changes, so its rounds count for this share of those of a fixed schedule.
_ON_DEMAND_SHARE = 0.95
# Packing is tried with the bits that the fit seems to leave, and with this many more or fewer.
_BIT_CHANGES = (0, 2, -3)
# This many fits, the most promising, are made into attacks.
_FITS_KEPT = 2


class NoiseFit(NamedTuple):
    """After this `noise` is cancelled, answers are within `blur` of exact.

    The mechanism answers so many `rounds`, and the `share` of them that measure no noise is left to learn in.
    """

    noise: Cancel
    blur: float
    share: float
    rounds: int


def survey_noise(
    game: Game, population: Setting, seed: Seed, factory: Factory
) -> tuple[list[NoiseFit], Usage]:
    features = Attack(population, (Repeat((Ask(Feature()),), times=min(game.k, MAX_KNOWN_ROUNDS)),))

    def analyst(view: View) -> Questions:
        for question in features(view):
            yield _off_grid(question) if isinstance(question, Query) else question

    observer, usage, noises = Observer(factory, analyst), Usage(), []
    for run in range(NOISE_RUNS):
        rng = np.random.default_rng([*seed, run])
        transcript = play(observer.mechanism, population.build(), observer.analyst, game, rng)
        usage += transcript.usage
        noises.append(transcript.reported - observer.on_sample)
    # A mechanism with a budget stops answering, and only the rounds before that count.
    usable = np.append((np.abs(noises) < WILD).all(axis=0), False)
    return fits_to(np.array(noises)[:, : usable.argmin()], game), usage


def _off_grid(query: Query) -> Query:
    return Query(lambda records: _OFF_GRID * query(records), _OFF_GRID * query.true_value)


def fits_to(noise: Values, game: Game) -> list[NoiseFit]:
    """The best ways to foresee this noise, which has a row for each run and a column for each round."""
    if noise.shape[1] < FEWEST_ROUNDS or (size := _size(noise)) < _NO_NOISE:
        return []
    rounds = game.k if noise.shape[1] == MAX_KNOWN_ROUNDS else noise.shape[1]
    tried = [*_same_in_each_run(noise), *_cyclic(noise), *_held(noise)]
    tried += _steady(noise, has_digits=not game.leaderboard)
    if not game.leaderboard:
        tried += _on_a_grid(noise, game.n)
    fits = [
        NoiseFit(cancel, max(float(np.abs(left).max()), _FLOAT_ERROR), share, rounds)
        for cancel, left, share in tried
        if left.size and _size(left) < _USEFUL * size
    ]
    return sorted(fits, key=lambda fit: -fit.share * max(_bits(fit, game), 1))[:_FITS_KEPT]


# Each kind of fit gives its statement, the noise that it leaves, and the share of rounds left to learn in.
_Fits = Iterator[tuple[Cancel, Values, float]]


def _same_in_each_run(noise: Values) -> _Fits:
    yield KnownNoise(tuple(noise.mean(axis=0).tolist())), noise[0] - noise[1], 1.0


def _cyclic(noise: Values) -> _Fits:
    """A multiple of the true period fits as well, so the shortest that fits about as well as any is taken."""
    rounds = noise.shape[1]
    periods = range(1, min(rounds * 3 // 4, _LONGEST_CYCLE) + 1)
    windows = (noise[:, period : period + _CYCLE_WINDOW] for period in periods)
    misfits = np.array([_size(window - noise[:, : window.shape[1]]) for window in windows])
    period = 1 + int(np.argmax(misfits <= 2 * misfits.min() + _NO_NOISE))
    yield RepeatingNoise(period=period), noise - noise[:, np.arange(rounds) % period], 1 - period / rounds


def _held(noise: Values) -> _Fits:
    """Noise that is drawn anew at regular times."""
    changes = np.diff(noise)
    is_jump = (np.abs(changes) > _jump_size(changes)).any(axis=0)
    if len(draws := 1 + np.flatnonzero(is_jump)):
        hold = int(np.gcd.reduce(np.diff(draws))) or noise.shape[1]
        if hold > 1:
            yield RepeatingNoise(hold=hold, shift=-int(draws[0]) % hold), changes[:, ~is_jump], 1 - 1 / hold


def _steady(noise: Values, *, has_digits: bool) -> _Fits:
    """Noise that drifts, or that is drawn anew at random times."""
    before, after = noise[:, :-2], noise[:, 2:]
    misfits = noise[:, 1:-1] - (before + after) / 2
    is_smooth = np.abs(misfits) <= _jump_size(misfits)
    # Another run may drift faster than these did, so the tolerance is generous.
    tolerance = float(f"{_JUMP * np.abs(after - before)[is_smooth].max() + _NO_NOISE:.1g}")
    left, share = misfits[is_smooth], float(is_smooth.mean())
    yield SteadyNoise(tolerance), left, share / 2
    if has_digits and tolerance < 10 * _NO_NOISE:
        yield SteadyNoise(tolerance, on_demand=True), left, share * _ON_DEMAND_SHARE


def _on_a_grid(noise: Values, n: int) -> _Fits:
    """The coarsest step of which all the noise is a multiple: a round number, or the least gap in it."""
    gaps = np.diff(np.sort(np.append(noise, 0)))
    least = float(gaps[gaps > _NO_NOISE].min(initial=1))
    multiples = np.round(noise / least)
    fitted = float((multiples * noise).sum() / max((multiples**2).sum(), 1))
    fractions = [*(2.0**-power for power in range(34)), *(10.0**-power for power in range(1, 11))]
    # The round steps come first, so that one of them is preferred to a fitted step that is equal to it.
    steps = [*(each / n for each in fractions), *fractions, fitted]
    fitting = [
        step
        for step in steps
        if step > 100 * _NO_NOISE and np.abs(noise - step * np.round(noise / step)).max() < _NO_NOISE
    ]
    if fitting:
        step = next(step for step in fitting if step > 0.999 * max(fitting))
        yield GridNoise(step), noise - step * np.round(noise / step), 1.0


def _size(noise: Values) -> float:
    return math.sqrt(float(np.mean(noise**2)))


def _jump_size(changes: Values) -> float:
    return _JUMP * float(np.quantile(np.abs(changes), 0.25)) + _NO_NOISE


def _bits(fit: NoiseFit, game: Game) -> float:
    """How many bits of a `Digits` query's total can be read, counting the two of its leading digit."""
    shrinkage = SHRINKAGE
    if isinstance(fit.noise, GridNoise):
        shrinkage = grid_shrinkage(fit.noise.step, largest_digits_mean(game.n))
    return 2 + math.log2(shrinkage / (2 * fit.blur * game.n))


def shapes_cancelling(fit: NoiseFit, game: Game) -> Iterator[Attack]:
    """The attacks on exact answers, sized for the rounds and the precision that are left."""
    shorter = replace(game, k=max(2, int(fit.share * fit.rounds)))
    shapes: list[Attack] = []
    if not game.leaderboard:
        sizes = (_bits(fit, game) + change for change in _BIT_CHANGES)
        shapes += [named.digit_packing(shorter, min(bits, named.EXACT_BITS)) for bits in sizes if bits >= 2]
    elif game.scoring.takes_probabilities:
        shapes += board_starts.decoding_shapes(shorter)
    if game.leaderboard and not isinstance(game.scoring, AreaUnderCurve):
        shapes.append(named.coin_weighing(shorter))
    for shape in (*shapes, named.weighted_majority(game)):
        yield ending_early(replace(shape, program=(fit.noise, *shape.program)), game.k - fit.rounds)
